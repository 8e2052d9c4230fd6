// Newmark's scheme keeps vibrations and spins, where the others lose them.
#include "core/reference.h"
#include "core/suites.h"
#include "core/terms.h"

enum { STEPS_A_PERIOD = 40 };

static const solver_options NEWMARK = {.integrator = SOLVER_NEWMARK};

// A force of -c times the step's mean velocity.
static int dashpot(void *user, const solver_batch *batch) {
    const double stiffness = *(const double *)user / batch->time_step;
    const double move = batch->x[0] - batch->start[0];
    batch->energy[0] = stiffness / 2 * move * move;
    batch->gradient[0] = stiffness * move;
    if (batch->hessian) {
        batch->hessian[0] = stiffness;
    }
    return 0;
}

// x'' + 2 zeta x' + x = sin t settles at the amplitude 1 / (2 zeta), whether a force or the base
// drives it. Returns the share of that which is reached.
static double resonance(solver_options o, double zeta, bool shaken, double unevenness) {
    problem *p = problem_empty(1, 2);
    double *c = copy_of(1, (double[]){2 * zeta}), time = 0, highest = 0;
    p->masses[0] = 1;
    p->pins[1] = ALL_AXES;
    problem_add_term(p, ties(p, 2, 1, (int[]){0, 1}, 1));
    problem_add_term(p, (solver_term){sizeof(solver_term), 1, 1, (int[]){0}, dashpot, c,
                                      .flags = SOLVER_TERM_NEEDS_START});
    o.tolerance = 1e-8;
    problem_open(p, o);
    while (time < 8 / zeta) {
        const double h = 2 * M_PI / STEPS_A_PERIOD * (1 + unevenness * random_between(-1, 1));
        time += h;
        *(shaken ? &p->targets[1] : &p->forces[0]) = sin(time);
        problem_send(p);
        expect_equal(problem_solve(p, h), SOLVER_CONVERGED);
        highest = fmax(highest, fabs(p->x[0]));
    }
    return highest * 2 * zeta;
}

static void newmark_keeps_a_resonance(void) {
    solver_options o;
    for (int b = 0; backend(b, &o); b++) {
        o.integrator = SOLVER_NEWMARK;
        expect_between(resonance(o, 0.02, false, 0), 0.99, 1.01);
    }
    expect_between(resonance(NEWMARK, 0.02, true, 0), 0.99, 1.01);
    expect_between(resonance(NEWMARK, 0.02, false, 0.3), 0.98, 1.02);
    expect_between(resonance((solver_options){.integrator = SOLVER_BDF2}, 0.02, false, 0), 0.9,
                   0.93);
}

// A damped beam is pushed at its tip, at its first frequency. With the damping ratio
// zeta = damping w / 2, that mode settles at its static response over 2 zeta.
static void newmark_keeps_a_beams_resonance(void) {
    const double zeta = 0.02, push = 0.05;
    condense_fem_material made_of = rubber(1e8);
    problem *p = problem_beam(2, made_of);
    double frequency, *shape = numbers(p->size), highest = 0;
    const solver_modes first = {sizeof first, 1, &frequency, .shapes = shape};
    solver_status status;
    problem_open(p, NEWMARK);
    expect_ok(p, solver_find_modes(p->solver, p->x, &first, &status));
    const double w = 2 * M_PI * frequency;
    made_of.damping = 2 * zeta / w;
    p = problem_beam(2, made_of);
    p->gravity[1] = 0;
    problem_open(p, NEWMARK);
    for (int step = 1; step <= 60 * STEPS_A_PERIOD; step++) {
        p->forces[p->size - 1] = push * sin(2 * M_PI * step / STEPS_A_PERIOD);
        problem_send(p);
        expect_equal(problem_solve(p, 1 / (frequency * STEPS_A_PERIOD)), SOLVER_CONVERGED);
        double amount = 0;
        for (int k = 0; k < p->size; k++) {
            amount += shape[k] * p->masses[k / 2] * (p->x[k] - p->rest[k]);
        }
        highest = fmax(highest, amount);
    }
    expect_between(highest * 2 * zeta * w * w / (push * fabs(shape[p->size - 1])), 0.99, 1.01);
}

// Rounding in the history must not grow, or strain it.
static void newmark_carries_steel_along_a_parabola(void) {
    for (int far = 0; far < 2; far++) {
        for (int falls = 0; falls < 2; falls++) {
            describe("far %d, falls %d", far, falls);
            problem *p = problem_cube(3, 2, rubber(2e11));
            p->gravity[2] = -10 * falls;
            problem_open(p, NEWMARK);
            for (int k = 0; k < p->size; k++) {
                p->x[k] += 1e5 * far;
                p->v[k] = 0.3;
            }
            for (int step = 0; step < 300; step++) {
                expect_equal(problem_solve(p, 0.01), SOLVER_CONVERGED);
            }
            for (int k = 0; k < p->size; k++) {
                const double move = 0.9 - (k % 3 == 2 ? 45 * falls : 0);
                expect_at_most(fabs(p->x[k] - p->rest[k] - 1e5 * far - move), 1e-6);
            }
        }
    }
}

static void angular_momentum(const problem *p, double L[3]) {
    L[0] = L[1] = L[2] = 0;
    for (int v = 0; v < p->n; v++) {
        const double *x = p->x + 3 * v, *u = p->v + 3 * v;
        for (int i = 0; i < 3; i++) {
            const int j = (i + 1) % 3, k = (i + 2) % 3;
            L[i] += p->masses[v] * (x[j] * u[k] - x[k] * u[j]);
        }
    }
}

// A brick that tumbles, at one turn a second. Returns how far its angular momentum has strayed from
// the first, as a share of that: at worst, and from the third turn to the last.
typedef struct {
    double worst, drift;
} straying;

static straying tumble(solver_options o, double young, int steps_a_turn, int turns) {
    const double lengths[] = {0.2, 0.1, 0.05}, spin[] = {0.48, 0.6, 0.64};
    problem *p = problem_grid(3, (int[]){2, 2, 2}, lengths);
    for (int k = 0; k < p->size; k++) {
        p->rest[k] -= lengths[k % 3] / 2;
    }
    problem_fill(p, 1, (condense_fem_material[]){rubber(young)}, NULL);
    problem_open(p, o);
    for (int k = 0; k < p->size; k++) {
        const double *x = p->x + k / 3 * 3;
        const int i = (k + 1) % 3, j = (k + 2) % 3;
        p->v[k] = 2 * M_PI * (spin[i] * x[j] - spin[j] * x[i]);
    }
    double first[3], settled[3] = {0}, L[3];
    straying found = {0};
    angular_momentum(p, first);
    const double size = hypot(hypot(first[0], first[1]), first[2]);
    for (int step = 1; step <= turns * steps_a_turn; step++) {
        expect_equal(problem_solve(p, 1.0 / steps_a_turn), SOLVER_CONVERGED);
        angular_momentum(p, L);
        found.worst = fmax(found.worst,
                           hypot(hypot(L[0] - first[0], L[1] - first[1]), L[2] - first[2]) / size);
        if (step == 2 * steps_a_turn) {
            memcpy(settled, L, sizeof L);
        }
    }
    found.drift = distance(3, L, settled) / size;
    return found;
}

static void newmark_keeps_a_spin(void) {
    const double youngs[] = {1e4, 1e7, 2e11};
    for (int k = 0; k < 2 * COUNT(youngs); k++) {
        describe("method %d, modulus %g", k % 2, youngs[k / 2]);
        const solver_options o = {.method = k % 2, .integrator = SOLVER_NEWMARK};
        const straying found = tumble(o, youngs[k / 2], STEPS_A_PERIOD, 20);
        expect_at_most(found.worst, 0.02);
        expect_at_most(found.drift, 0.005);
    }
}

static void newmark_is_stable_in_a_spin_that_is_too_fast_for_it(void) {
    for (int steps = 5; steps <= 15; steps += 5) {
        describe("%d steps a turn", steps);
        expect_at_most(tumble(NEWMARK, 2e11, steps, 10).worst, 1);
    }
}

static void newmark_is_exact_for_a_parabola_under_changing_steps(void) {
    const double steps[] = {0.1, 0.2, 0.05, 0.11, 0.11, 1, 0.3};
    problem *p = problem_empty(1, 1);
    double time = 0;
    p->masses[0] = 2;
    p->gravity[0] = 3;
    problem_open(p, (solver_options){.integrator = SOLVER_NEWMARK, .tolerance = 1e-10});
    for (int k = 0; k < COUNT(steps); k++) {
        expect_equal(problem_solve(p, steps[k]), SOLVER_CONVERGED);
        time += steps[k];
        expect_at_most(fabs(p->x[0] - 1.5 * time * time) + fabs(p->v[0] - 3 * time), 1e-9);
    }
}

// A mass of 3 hangs by a stiff tie from one of 2, which is pinned and carried along x = 1 - cos t.
static void newmark_gives_a_moving_pins_reaction(void) {
    problem *p = problem_empty(1, 2);
    const double h = 0.02;
    double reactions[2];
    p->masses[0] = 2;
    p->masses[1] = 3;
    p->pins[0] = ALL_AXES;
    problem_add_term(p, ties(p, 2, 1, (int[]){0, 1}, 1e9));
    problem_open(p, NEWMARK);
    for (int step = 1; step <= 400; step++) {
        p->targets[0] = 1 - cos(h * step);
        problem_send(p);
        expect_equal(problem_solve(p, h), SOLVER_CONVERGED);
        expect_ok(p, solver_get_reactions(p->solver, reactions));
        expect(step < 20 || fabs(reactions[0] - 5 * cos(h * step)) <= 0.01 * 5);
    }
}

// A cube is thrown at a rough floor, at times so hard that its steps are taken in parts.
static void newmark_gains_no_energy_from_contact(void) {
    solver_options o;
    size_t most_parts = 0;
    for (int k = 0; backend(k / 12, &o); k++) {
        const bool gentle = k >= 24;
        const double speed = gentle ? 1 : pow(10, random_between(0, 1.7));
        const double young = gentle ? 1e4 : pow(10, random_between(5, 10));
        describe("speed %g, modulus %g", speed, young);
        problem *p = problem_grid(2, (int[]){2, 2}, (double[]){0.1, 0.1});
        problem_fill(p, 1, (condense_fem_material[]){rubber(young)}, NULL);
        const condense_fem_obstacle floor = {
            .size = sizeof floor, .point = {0, -0.1}, .normal = {0, 1}, .friction = 0.8};
        expect_ok(p, condense_fem_add_obstacle(p->fem, &floor));
        problem_add_term(p, *condense_fem_term(p->fem, 1));
        p->gravity[1] = -9.81;
        o.integrator = SOLVER_NEWMARK;
        problem_open(p, o);
        const double spin = speed * random_between(-5, 5);
        for (int v = 0; v < p->n; v++) {
            p->v[2 * v] = speed - spin * (p->x[2 * v + 1] - 0.05);
            p->v[2 * v + 1] = spin * (p->x[2 * v] - 0.05) - speed;
        }
        double least = reference_total_energy(p);
        const double in_play = least + 9.81 * 10 * 0.1; // measured from the floor
        for (int step = 0; step < 60; step++) {
            expect_equal(problem_solve(p, 0.01), SOLVER_CONVERGED);
            most_parts = p->stats.parts > most_parts ? p->stats.parts : most_parts;
            const double energy = reference_total_energy(p);
            expect_at_most(energy - least, 0.005 * in_play);
            least = fmin(least, energy);
            for (int v = 0; v < p->n; v++) {
                expect_at_least(p->x[2 * v + 1], -0.1);
            }
        }
    }
    expect_at_least(most_parts, 2);
}

int run_newmark_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(newmark_keeps_a_resonance),
        TEST(newmark_keeps_a_beams_resonance),
        TEST(newmark_carries_steel_along_a_parabola),
        TEST(newmark_keeps_a_spin),
        TEST(newmark_gives_a_moving_pins_reaction),
        TEST(newmark_gains_no_energy_from_contact),
        TEST(newmark_is_stable_in_a_spin_that_is_too_fast_for_it),
        TEST(newmark_is_exact_for_a_parabola_under_changing_steps),
    };
    return cmocka_run_group_tests_name("newmark", tests, NULL, NULL);
}
