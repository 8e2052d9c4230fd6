// What a real-time host needs: budgets, cancelling, rebuilds when it suits, and going back.
#include "core/reference.h"
#include "core/suites.h"
#include "core/terms.h"

static void expect_best_iterate(const problem *p, const witness *w) {
    const double energy = reference_energy(p, p->x, NULL, NULL);
    expect_at_most(energy - w->lowest_energy, 1e-10 * fabs(w->first_energy));
    expect_between(p->stats.residual / reference_residuals(p).norm, 0.999, 1.001);
}

static void each_budget_returns_the_best_iterate_with_its_status(void) {
    problem *p = problem_beam(3, rubber(1e6));
    solver_options o;
    for (int b = 0; backend(b / 8, &o); b++) {
        const int kind = b % 4, iterations[] = {2, 0, 2, 0};
        const solver_status statuses[] = {SOLVER_ITERATION_LIMIT, SOLVER_TIME_LIMIT,
                                          SOLVER_CANCELLED, SOLVER_CANCELLED};
        o.no_line_search = b / 4 % 2;
        o.max_iterations = kind == 0 ? 2 : 0;
        o.max_seconds = kind == 1 ? 1e-300 : 0;
        describe("%s, line search %d", solver_status_name(statuses[kind]), !o.no_line_search);
        problem_open(p, o);
        const witness *w = witness_attach(p, kind < 2 ? -1 : iterations[kind]);
        expect_equal(problem_solve(p, 0.5), statuses[kind]);
        expect_equal(p->stats.iterations, iterations[kind]);
        expect_equal(w->calls, iterations[kind] + 1);
        expect_best_iterate(p, w);
    }
}

static void budgets_hold_while_pins_are_carried_against_a_barrier(void) {
    problem *p = problem_cube(2, 6, material(CONDENSE_FEM_NEO_HOOKEAN, 1e4));
    const solver_status statuses[] = {SOLVER_ITERATION_LIMIT, SOLVER_TIME_LIMIT, SOLVER_CANCELLED};
    solver_options o;
    problem_pin_side(p, 0, 0, ALL_AXES);
    problem_shift_side(p, 0, 0, 0, 0.5);
    for (int b = 0; backend(b / 3, &o); b++) {
        describe("%s", solver_status_name(statuses[b % 3]));
        o.max_iterations = b % 3 == 0 ? 3 : 0;
        o.max_seconds = b % 3 == 1 ? 1e-300 : 0;
        problem_open(p, o);
        witness_attach(p, b % 3 == 2 ? 3 : -1);
        expect_equal(problem_solve(p, 0.01), statuses[b % 3]);
        expect_equal(p->stats.iterations, b % 3 == 1 ? 0 : 3);
        expect(p->x[0] > 0 && p->x[0] < 0.5 && problem_least_volume(p, p->x) > 0);
        // Later solves bring them the rest of the way.
        witness_attach(p, -1);
        for (int step = 0; step < 100 && p->x[0] < 0.5; step++) {
            memset(p->v, 0, p->size * sizeof *p->v);
            problem_solve(p, 0.01);
        }
        expect(b % 3 == 1 || p->x[0] == 0.5);
    }
}

// Each of these would otherwise cause a rebuild.
static void disturb(problem *p, int step) {
    if (step == 3) {
        problem_add_term(p, ties(p, 2, 10, random_permutation(p->n), 1e3));
    } else if (step == 6) {
        problem_remove_term(p, 1);
    } else if (step == 9) {
        p->pins[0] = 0;
    } else if (step == 12) {
        p->masses[6] *= 5;
    } else if (step == 15) {
        problem_shift_side(p, 0, 0, 1, 0.05);
    }
    problem_send(p);
}

static void deferred_rebuilds_wait_for_prepare(void) {
    const solver_options variants[] = {
        {0}, {.block_refresh = SOLVER_BLOCKS_EACH_STEP}, {.basis_policy = SOLVER_POLICY_PERIODIC}};
    for (int k = 0; k < COUNT(variants); k++) {
        problem *p = problem_beam(3, rubber(1e6));
        solver_options o = variants[k];
        o.defer_rebuilds = o.rebuild_interval = 1;
        problem_open(p, o);
        problem_prepare(p, 0.01);
        expect_equal(p->stats.factorizations, 1);
        for (int step = 0; step < 18; step++) {
            describe("variant %d, step %d", k, step);
            disturb(p, step);
            expect_solves(p, 0.01);
            expect_equal(p->stats.factorizations, 0);
        }
        const int late = p->stats.iterations;
        expect(p->stats.rebuild_due);
        problem_prepare(p, 0.01);
        expect_equal(p->stats.rebuild_cause, SOLVER_REBUILD_SCHEDULE);
        expect_solves(p, 0.01);
        expect_at_most(p->stats.iterations, late - 1);
    }
}

static void advance(problem *p, int steps) {
    for (int step = 0; step < steps; step++) {
        expect_equal(problem_solve(p, 0.01), SOLVER_CONVERGED);
    }
}

static void going_back_to_a_saved_state_repeats_the_motion(void) {
    solver_options o;
    for (int b = 0; backend(b / 3, &o); b++) {
        problem *p = problem_beam(2, rubber(1e5));
        o.integrator = b % 3;
        o.tolerance = 1e-7;
        describe("integrator %d", o.integrator);
        problem_open(p, o);
        advance(p, 2);
        const double *x_before = copy_of(p->size, p->x), *v_before = copy_of(p->size, p->v);
        advance(p, 1);
        const double *x = copy_of(p->size, p->x), *v = copy_of(p->size, p->v);
        advance(p, 4);
        const double *later = copy_of(p->size, p->x);
        for (int with_history = 0; with_history < 2; with_history++) {
            memcpy(p->x, x, p->size * sizeof *x);
            memcpy(p->v, v, p->size * sizeof *v);
            if (with_history) {
                expect_ok(p, solver_set_history(p->solver, 0.01, x_before, v_before));
                advance(p, 1);
            } else if (o.integrator == SOLVER_NEWMARK) {
                advance(p, 1);
            } else {
                expect_solves(p, 0.01); // as backward Euler
            }
            advance(p, 3);
            const bool same_scheme = with_history || o.integrator == SOLVER_BACKWARD_EULER;
            expect(!same_scheme || distance(p->size, p->x, later) <= 1e-7);
        }
    }
}

// Under constant acceleration BDF2 is exact for any steps, once it has an exact history.
static void bdf2_is_exact_for_a_parabola_under_changing_steps(void) {
    const double steps[] = {0.1, 0.2, 0.05, 0.11, 0.11};
    problem *p = problem_empty(1, 1);
    double time = 0;
    p->masses[0] = 2;
    p->gravity[0] = 3;
    problem_open(p, (solver_options){.integrator = SOLVER_BDF2, .tolerance = 1e-10});
    expect_ok(p, solver_set_history(p->solver, 0.1, (double[]){0.015}, (double[]){-0.3}));
    for (int k = 0; k < COUNT(steps); k++) {
        expect_equal(problem_solve(p, steps[k]), SOLVER_CONVERGED);
        time += steps[k];
        expect_at_most(fabs(p->x[0] - 1.5 * time * time) + fabs(p->v[0] - 3 * time), 1e-9);
    }
    expect_solves(p, 1); // too great a jump for BDF2, so it is backward Euler
}

static void refused_prepare_keeps_the_basis(void) {
    problem *p = problem_beam(3, material(CONDENSE_FEM_NEO_HOOKEAN, 1e7));
    problem_open(p, (solver_options){.defer_rebuilds = 1});
    problem_prepare(p, 0.01);
    for (int k = 0; k < p->size; k++) {
        p->v[k] = -p->x[k]; // a pose with every element inverted
    }
    expect_error(p, solver_prepare(p->solver, 0.01, p->v), SOLVER_INFEASIBLE, "element");
    memset(p->v, 0, p->size * sizeof *p->v);
    expect_equal(problem_solve(p, 0.01), SOLVER_CONVERGED);
    expect_equal(p->stats.factorizations, 0);
}

int run_budget_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(refused_prepare_keeps_the_basis),
        TEST(each_budget_returns_the_best_iterate_with_its_status),
        TEST(budgets_hold_while_pins_are_carried_against_a_barrier),
        TEST(deferred_rebuilds_wait_for_prepare),
        TEST(going_back_to_a_saved_state_repeats_the_motion),
        TEST(bdf2_is_exact_for_a_parabola_under_changing_steps),
    };
    return cmocka_run_group_tests_name("budgets", tests, NULL, NULL);
}
