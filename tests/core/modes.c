// Natural frequencies, against closed forms and dense algebra.
#include "core/reference.h"
#include "core/suites.h"
#include "core/terms.h"

static solver_modes room_for(const problem *p, int count) {
    return (solver_modes){sizeof(solver_modes), count, numbers(count),
                          .shapes = numbers(count * p->size)};
}

static solver_modes find(problem *p, solver_modes modes) {
    solver_status status = SOLVER_UNFINISHED;
    expect_ok(p, solver_find_modes(p->solver, p->x, &modes, &status));
    expect_equal(status, SOLVER_CONVERGED);
    return modes;
}

static double eigenvalue_of(double frequency) {
    return 4 * M_PI * M_PI * frequency * fabs(frequency);
}

// Sylvester's law: there are as many below `value` as K - value M has negative pivots.
static int eigenvalues_below(const problem *p, const double *K, double value) {
    const int n = p->size;
    double *A = copy_of(n * n, K);
    int negative = 0;
    for (int k = 0; k < n; k++) {
        if (is_pinned(p, k)) {
            continue;
        }
        const double pivot = A[k * n + k] - value * p->masses[k / p->d];
        negative += pivot < 0;
        for (int i = k + 1; i < n; i++) {
            for (int j = k + 1; j <= i; j++) {
                A[i * n + j] -= A[i * n + k] * A[j * n + k] / pivot;
            }
        }
    }
    return negative;
}

// None is missed or found twice, and the shapes diagonalise both matrices.
static solver_modes expect_dense_modes(problem *p, int count) {
    const solver_modes modes = find(p, room_for(p, count));
    const int n = p->size;
    double *K = numbers(n * n), *force = numbers(n);
    p->h = 0;
    reference_energy(p, p->x, NULL, K);
    const double margin = 1e-8 * fmax(eigenvalue_of(modes.frequencies[count - 1]),
                                      -eigenvalue_of(modes.frequencies[0]));
    for (int a = 0; a < count; a++) {
        const double value = eigenvalue_of(modes.frequencies[a]), *u = modes.shapes + a * n;
        expect_at_most(eigenvalues_below(p, K, value - margin), a);
        expect_at_least(eigenvalues_below(p, K, value + margin), a + 1);
        for (int i = 0; i < n; i++) {
            expect(!is_pinned(p, i) || u[i] == 0);
            force[i] = 0;
            for (int j = 0; j < n; j++) {
                force[i] += K[i * n + j] * u[j];
            }
        }
        for (int b = 0; b <= a; b++) {
            double mass = 0, stiffness = 0;
            for (int i = 0; i < n; i++) {
                mass += modes.shapes[b * n + i] * p->masses[i / p->d] * u[i];
                stiffness += modes.shapes[b * n + i] * force[i];
            }
            expect_at_most(fabs(mass - (a == b)), 1e-9);
            expect_at_most(fabs(stiffness - (a == b) * value), margin);
        }
    }
    return modes;
}

static problem *rod(int cells, double length, double young, double density) {
    problem *p = problem_grid(1, &cells, &length);
    condense_fem_material made_of = rubber(young);
    made_of.density = density;
    problem_fill(p, 1, &made_of, NULL);
    p->pins[0] = ALL_AXES;
    problem_open(p, (solver_options){0});
    return p;
}

// Each bar's mass matrix is [2 1; 1 2] times a third of the mass at the rod's end.
static int consistent_mass(void *user, const double *u, double *product) {
    const problem *p = user;
    memset(product, 0, p->n * sizeof *product);
    for (int v = 0; v + 1 < p->n; v++) {
        product[v] += p->masses[0] / 3 * (2 * u[v] + u[v + 1]);
        product[v + 1] += p->masses[0] / 3 * (u[v] + 2 * u[v + 1]);
    }
    return 0;
}

// A wave that advances by the angle t in each bar is exact for both kinds of mass.
static void modes_of_a_rod_in_any_units(void) {
    enum { CELLS = 200, MODES = 12 };
    const double units[][3] = {{1, 2e11, 7800}, {1e-9, 1e-12, 1e20}, {1e6, 1e25, 1e-20}};
    for (int k = 0; k < 2 * COUNT(units); k++) {
        describe("units %d, consistent %d", k / 2, k % 2);
        const double *own = units[k / 2], rate = sqrt(own[1] / own[2]) * CELLS / own[0];
        problem *p = rod(CELLS, own[0], own[1], own[2]);
        solver_modes modes = room_for(p, MODES);
        modes.multiply_mass = k % 2 ? consistent_mass : NULL;
        modes.user = p;
        find(p, modes);
        for (int j = 0; j < MODES; j++) {
            const double t = (j + 0.5) * M_PI / CELLS, *u = modes.shapes + j * p->size;
            const double exact = rate * 2 * sin(t / 2) * (k % 2 ? sqrt(3 / (2 + cos(t))) : 1);
            expect_at_most(fabs(2 * M_PI * modes.frequencies[j] / exact - 1), 1e-9);
            expect_at_most(fabs(u[70] / u[CELLS] - sin(70 * t) / sin(CELLS * t)), 1e-4);
        }
    }
}

// Unit masses a unit apart, between pins, on springs that pull with `tension`.
static problem *string_of_beads(int cells, double tension) {
    enum { STIFFNESS = 1000 };
    problem *p = problem_empty(3, cells + 1);
    int *ends = scratch(2 * cells, sizeof *ends);
    double *stiffnesses = numbers(p->n);
    for (int v = 0; v <= cells; v++) {
        p->rest[3 * v] = v * (1 - tension / STIFFNESS);
        p->masses[v] = 1;
        stiffnesses[v] = STIFFNESS;
    }
    for (int k = 0; k < 2 * cells; k++) {
        ends[k] = (k + 1) / 2;
    }
    const condense_fem_springs springs = {sizeof springs, cells, ends, .stiffnesses = stiffnesses};
    assert_int_equal(condense_fem_create(3, p->n, p->rest, &p->fem), SOLVER_OK);
    assert_int_equal(condense_fem_add_springs(p->fem, &springs), SOLVER_OK);
    problem_add_term(p, *condense_fem_term(p->fem, 0));
    p->pins[0] = p->pins[cells] = ALL_AXES;
    problem_open(p, (solver_options){0});
    for (int v = 0; v <= cells; v++) {
        p->x[3 * v] = v;
    }
    return p;
}

// Each comes twice. Under compression the shortest wave is the most unstable.
static void modes_of_a_string_follow_its_tension(void) {
    enum { CELLS = 30, MODES = 6 };
    for (int tension = -2; tension <= 4; tension += 2) {
        describe("tension %d", tension);
        problem *p = string_of_beads(CELLS, tension);
        const solver_modes modes = find(p, room_for(p, MODES));
        for (int j = 0; j < MODES; j++) {
            const int waves = tension < 0 ? CELLS - 1 - j / 2 : 1 + j / 2;
            const double exact = 4 * tension * pow(sin(waves * M_PI / CELLS / 2), 2);
            expect_at_most(fabs(eigenvalue_of(modes.frequencies[j]) - exact), 1e-8 * fabs(exact));
        }
    }
}

static void modes_of_a_free_body_start_with_the_rigid_ones(void) {
    for (int d = 1; d <= 3; d++) {
        describe("dimension %d", d);
        const int rigid = d * (d + 1) / 2;
        problem *p = problem_cube(d, d == 3 ? 2 : 6, rubber(2e11));
        problem_open(p, (solver_options){0});
        const solver_modes modes = expect_dense_modes(p, rigid + 5);
        expect_equal(distance(rigid, modes.frequencies, NULL), 0);
        expect_at_least(modes.frequencies[rigid], 100);
        expect_equal(find(p, room_for(p, 1)).frequencies[0], 0);
    }
}

static void modes_about_a_loaded_pose_with_massless_vertices(void) {
    for (int trial = 0; trial < 12; trial++) {
        describe("trial %d", trial);
        problem *p = problem_cube(2 + trial % 2, trial % 2 ? 2 : 4, rubber(1e5));
        problem_pin_side(p, 0, 0, ALL_AXES);
        problem_pin_side(p, 0, 1, SOLVER_AXIS_X);
        int available = 0;
        for (int v = 0; v < p->n; v++) {
            p->masses[v] *= random_below(3) ? pow(10, random_between(-2, 0)) : 0;
        }
        for (int k = 0; k < p->size; k++) {
            available += p->masses[k / p->d] > 0 && !is_pinned(p, k);
        }
        p->gravity[1] = -50;
        problem_open(p, (solver_options){.tolerance = 1e-6});
        expect_solves(p, 0);
        expect_dense_modes(p, trial < 4 ? available : 1 + random_below(available));
    }
}

// Nearly all the modes, so that the search runs out of room.
static void modes_of_free_bodies_with_massless_vertices(void) {
    for (int trial = 0; trial < 40; trial++) {
        describe("trial %d", trial);
        problem *p = problem_cube(2, 3, rubber(pow(10, random_between(3, 11))));
        int available = 0;
        for (int v = 0; v < p->n; v++) {
            p->masses[v] *= v < 6 || random_below(2) ? pow(10, random_between(-3, 0)) : 0;
            available += p->masses[v] > 0 ? 2 : 0;
        }
        problem_open(p, (solver_options){0});
        expect_dense_modes(p, available - random_below(8));
    }
}

// A tie so stiff that its rounding is a share of the weak one's stiffness.
static void modes_near_round_off_do_not_converge(void) {
    problem *p = problem_empty(1, 2);
    const solver_modes modes = room_for(p, 1);
    solver_status status;
    p->masses[0] = p->masses[1] = 1;
    problem_add_term(p, ties(p, 1, 1, (int[]){0}, 1));
    problem_add_term(p, ties(p, 2, 1, (int[]){0, 1}, 5e13));
    problem_open(p, (solver_options){0});
    expect_ok(p, solver_find_modes(p->solver, p->x, &modes, &status));
    expect_equal(status, SOLVER_PRECISION_LIMIT);
    expect_between(eigenvalue_of(modes.frequencies[0]), 0.45, 0.55);
}

// Equal chains of two masses, each an island with the eigenvalues 0 and 2.
static void modes_of_many_equal_bodies_all_come_out(void) {
    enum { BODIES = 9, VERTICES = 2 * BODIES };
    problem *p = problem_empty(1, VERTICES + 1); // the last is joined to nothing
    int pairs[VERTICES];
    for (int v = 0; v < VERTICES; v++) {
        p->masses[v] = 1;
        pairs[v] = v;
    }
    problem_add_term(p, ties(p, 2, BODIES, pairs, 1));
    problem_open(p, (solver_options){0});
    const solver_modes modes = find(p, room_for(p, BODIES + 4));
    for (int j = 0; j < BODIES + 4; j++) {
        expect_at_most(fabs(eigenvalue_of(modes.frequencies[j]) - (j < BODIES ? 0 : 2)), 1e-9);
    }
}

// The lowest mode is that of two specks: on a weak tie to a chain, or free and very stiff.
static void modes_of_light_and_stiff_parts_are_not_missed(void) {
    enum { CELLS = 40 };
    for (int apart = 0; apart < 2; apart++) {
        describe("apart %d", apart);
        problem *p = problem_empty(1, CELLS + 3);
        int chain[2 * CELLS];
        for (int k = 0; k < 2 * CELLS; k++) {
            chain[k] = (k + 1) / 2;
            p->masses[chain[k]] = 1;
        }
        p->pins[0] = ALL_AXES;
        p->masses[CELLS + 1] = p->masses[CELLS + 2] = 1e-18;
        problem_add_term(p, ties(p, 2, CELLS, chain, 1));
        problem_add_term(p, ties(p, 2, 1, (int[]){CELLS + 1, CELLS + 2}, apart ? 1e9 : 1e-18));
        if (!apart) {
            problem_add_term(p, ties(p, 2, 1, (int[]){1, CELLS + 1}, 2e-23));
        }
        problem_open(p, (solver_options){0});
        const solver_modes modes = find(p, room_for(p, 2));
        expect_at_most(fabs(eigenvalue_of(modes.frequencies[0]) - (apart ? 0 : 1e-5)), 1e-9);
        const double chains = 2 * sin(M_PI / (4 * CELLS + 2));
        expect_at_most(fabs(2 * M_PI * modes.frequencies[1] / chains - 1), 1e-9);
    }
}

// The factor is large enough for CHOLMOD's own solves.
static void modes_ignore_the_threads_and_leave_the_motion_alone(void) {
    problem *p = problem_cube(3, 8, rubber(1e6));
    const double *shapes = NULL, *x = NULL;
    p->gravity[0] = 10;
    problem_pin_side(p, 2, 0, ALL_AXES);
    for (int threads = 0; threads <= 2; threads++) {
        problem_open(p, (solver_options){.integrator = SOLVER_NEWMARK, .threads = threads});
        problem_solve(p, 0.01);
        if (threads > 0) {
            const solver_modes modes = find(p, room_for(p, 3));
            shapes = shapes ? shapes : modes.shapes;
            expect(identical(3 * p->size, modes.shapes, shapes));
            // A cube bends alike both ways, but for the direction of its tets.
            expect_between(modes.frequencies[1] / modes.frequencies[0], 1, 1.05);
        }
        problem_solve(p, 0.01);
        x = x ? x : copy_of(p->size, p->x);
        expect_at_most(distance(p->size, p->x, x), 1e-7);
    }
}

static int spoilt_mass(void *user, const double *u, double *product) {
    const problem *p = user;
    consistent_mass(user, u, product);
    product[3] = NAN;
    return p->n == 5;
}

static void modes_refuse_what_they_cannot_give(void) {
    solver_status status;
    for (int cells = 4; cells <= 5; cells++) {
        problem *p = rod(cells, 1, 1, 1);
        solver_modes modes = room_for(p, cells + 1);
        expect_error(p, solver_find_modes(p->solver, p->x, &modes, &status), SOLVER_BAD_ARGUMENT,
                     "free axes");
        modes.count = 0;
        expect_error(p, solver_find_modes(p->solver, p->x, &modes, &status), SOLVER_BAD_ARGUMENT,
                     "from 1");
        expect_error(p, solver_find_modes(p->solver, p->x, NULL, &status), SOLVER_BAD_ARGUMENT,
                     "NULL");
        modes.count = 1;
        modes.multiply_mass = spoilt_mass;
        modes.user = p;
        expect_error(p, solver_find_modes(p->solver, p->x, &modes, &status),
                     cells == 4 ? SOLVER_CALLBACK_FAILED : SOLVER_NOT_FINITE, "multiply_mass");
        expect_equal(modes.frequencies[0], 0);
    }
    problem *p = string_of_beads(4, -1);
    solver_modes modes = room_for(p, 1);
    p->masses[2] = 0;
    problem_send(p);
    expect_error(p, solver_find_modes(p->solver, p->x, &modes, &status), SOLVER_NOT_HELD,
                 "no mass");

    p = rod(200, 1, 1, 1);
    modes = room_for(p, 5);
    problem_configure(p, (solver_options){.max_iterations = 1});
    expect_ok(p, solver_find_modes(p->solver, p->x, &modes, &status));
    expect_equal(status, SOLVER_ITERATION_LIMIT);
}

int run_mode_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(modes_of_a_rod_in_any_units),
        TEST(modes_of_a_string_follow_its_tension),
        TEST(modes_of_a_free_body_start_with_the_rigid_ones),
        TEST(modes_about_a_loaded_pose_with_massless_vertices),
        TEST(modes_of_free_bodies_with_massless_vertices),
        TEST(modes_near_round_off_do_not_converge),
        TEST(modes_of_many_equal_bodies_all_come_out),
        TEST(modes_of_light_and_stiff_parts_are_not_missed),
        TEST(modes_ignore_the_threads_and_leave_the_motion_alone),
        TEST(modes_refuse_what_they_cannot_give),
    };
    return cmocka_run_group_tests_name("modes", tests, NULL, NULL);
}
