// Inverted elements, barriers, and Hessians that are indefinite or singular.
#include "core/reference.h"
#include "core/suites.h"
#include "core/terms.h"
#include <stdio.h>
#include <unistd.h>

static int expect_upright(void *user, const solver_stats *stats, const double *x) {
    (void)stats;
    expect_at_least(problem_least_volume(user, x), 1e-300);
    return 0;
}

static void step_that_would_invert_a_barrier_element_is_shortened(void) {
    problem *p = problem_empty(3, 4);
    solver_options o;
    p->elements = (int[]){0, 1, 2, 3};
    p->element_count = 1;
    p->rest[3] = p->rest[7] = p->rest[11] = 1;
    problem_fill(p, 1, (condense_fem_material[]){material(CONDENSE_FEM_NEO_HOOKEAN, 1e4)}, NULL);
    problem_pin_side(p, 2, 0, ALL_AXES);
    for (int b = 0; backend(b / 2, &o); b++) {
        o.no_line_search = b % 2;
        o.tolerance = 1e-7;
        problem_open(p, o);
        p->v[11] = -50;
        expect_ok(p, solver_set_trace(p->solver, expect_upright, p, 1));
        expect_solves(p, 0.1);
    }
}

// Flattened, mirrored, collapsed to a point, or scattered.
static void ruin(problem *p, int how) {
    describe("ruin %d", how);
    for (int k = 0; k < p->size; k++) {
        const double scales[] = {k % 3 != 2, k % 3 == 2 ? -1 : 1, 0, random_between(-1, 1)};
        p->x[k] *= scales[how];
    }
}

static void energy_never_rises_on_the_way_out_of_inversion(void) {
    problem *p = problem_cube(3, 2, rubber(1e6));
    solver_options o;
    for (int b = 0; backend(b / 4, &o); b++) {
        o.max_iterations = 2000;
        problem_open(p, o);
        ruin(p, b % 4);
        for (int step = 0; step < 3; step++) {
            const witness *w = witness_attach(p, -1);
            expect_equal(problem_solve(p, 0.05), SOLVER_CONVERGED);
            expect_at_most(w->worst_rise, 1e-10 * fabs(w->first_energy));
            expect(isfinite(distance(p->size, p->x, p->v)));
        }
        expect(b % 4 != 0 || problem_least_volume(p, p->x) > 0);
    }
}

static void inverted_start_of_a_barrier_material_names_the_element(void) {
    problem *p = problem_cube(3, 2, material(CONDENSE_FEM_NEO_HOOKEAN, 1e6));
    solver_options o;
    for (int b = 0; backend(b / 3, &o); b++) {
        problem_open(p, o);
        ruin(p, b % 3);
        const double *start = copy_of(p->size, p->x);
        expect_error(p, problem_try(p, 0.01), SOLVER_INFEASIBLE, "term 0, element 0");
        expect(identical(p->size, p->x, start));
    }
}

// Returns the number of bytes that the solve printed.
static long solve_overheard(problem *p, double h) {
    FILE *heard = tmpfile();
    int saved[3];
    fflush(NULL);
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        saved[stream] = dup(stream);
        dup2(fileno(heard), stream);
    }
    problem_try(p, h);
    fflush(NULL);
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        dup2(saved[stream], stream);
        close(saved[stream]);
    }
    const long bytes = lseek(fileno(heard), 0, SEEK_END);
    fclose(heard);
    return bytes;
}

static void indefinite_hessian_is_repaired_in_silence(void) {
    problem *p = problem_beam(3, rubber(1e7));
    solver_options o;
    problem_pin_side(p, 0, 1, ALL_AXES);
    problem_shift_side(p, 0, 1, 0, -0.5);
    for (int b = 0; backend(b, &o); b++) {
        o.max_iterations = 500;
        o.tolerance = 1e-7;
        problem_open(p, o);
        for (int v = 0; v < p->n; v++) {
            p->x[3 * v] /= 2;
        }
        p->h = 1;
        expect(!reference_newton_step(p, p->x, numbers(p->size)));
        const witness *w = witness_attach(p, -1);
        expect_equal(solve_overheard(p, 1), 0);
        expect_at_most(w->worst_rise, 1e-10 * w->first_energy);
        expect_at_most(w->energy, 0.9 * w->first_energy);
        expect_solved_or_slow(p, o, false);
    }
}

// Straight and slack, it has no stiffness sideways.
static void slack_chain_of_springs_finds_its_sag(void) {
    enum { LINKS = 8 };
    solver_options o;
    for (int b = 0; backend(b, &o); b++) {
        problem *p = problem_empty(2, LINKS + 1);
        int ends[2 * LINKS];
        double stiffnesses[LINKS];
        for (int k = 0; k < 2 * LINKS; k++) {
            ends[k] = (k + 1) / 2;
            p->rest[2 * ends[k]] = p->targets[2 * ends[k]] = (double)ends[k] / LINKS;
            p->masses[ends[k]] = 0.1;
            stiffnesses[k / 2] = 1e3;
        }
        const condense_fem_springs chain = {sizeof chain, LINKS, ends, stiffnesses, NULL};
        expect_ok(p, condense_fem_create(2, p->n, p->rest, &p->fem));
        expect_ok(p, condense_fem_add_springs(p->fem, &chain));
        problem_add_term(p, *condense_fem_term(p->fem, 0));
        p->pins[0] = p->pins[LINKS] = ALL_AXES;
        p->gravity[1] = -9.81;
        problem_open(p, o);
        expect_equal(problem_solve(p, 0), SOLVER_CONVERGED);
        expect_at_most(reference_error(p), 1e-5);
    }
}

static void massless_free_body_regains_its_shape(void) {
    problem *p = problem_cube(3, 2, rubber(1e6));
    solver_options o;
    memset(p->masses, 0, p->n * sizeof *p->masses);
    for (int b = 0; backend(b, &o); b++) {
        problem_open(p, o);
        problem_scatter(p, p->x, 0.05);
        // No force acts at the answer, so the solve runs down to round-off.
        expect(problem_solve(p, 0.01) == SOLVER_CONVERGED ||
               (o.method == SOLVER_JGS2 && p->stats.status == SOLVER_PRECISION_LIMIT));
        expect_between(problem_least_volume(p, p->x), 1 - 1e-9, 1 + 1e-9);
    }
}

static void nearly_incompressible_beam_is_solved_or_flagged(void) {
    solver_options o;
    for (int b = 0; backend(b / 3, &o); b++) {
        condense_fem_material stubborn = rubber(1e7);
        stubborn.poisson = 0.5 - pow(0.1, 2 + b % 3);
        describe("Poisson ratio %g", stubborn.poisson);
        problem *p = problem_beam(3, stubborn);
        o.max_iterations = 1000;
        problem_open(p, o);
        problem_solve(p, 0.01);
        expect_solved_or_slow(p, o, false);
    }
}

int run_hard_start_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(step_that_would_invert_a_barrier_element_is_shortened),
        TEST(energy_never_rises_on_the_way_out_of_inversion),
        TEST(inverted_start_of_a_barrier_material_names_the_element),
        TEST(indefinite_hessian_is_repaired_in_silence),
        TEST(slack_chain_of_springs_finds_its_sag),
        TEST(massless_free_body_regains_its_shape),
        TEST(nearly_incompressible_beam_is_solved_or_flagged),
    };
    return cmocka_run_group_tests_name("hard starts", tests, NULL, NULL);
}
