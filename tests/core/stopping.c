// "Converged" is always true, and a solve that has its answer says so.
#include "core/reference.h"
#include "core/suites.h"
#include "core/terms.h"

static void expect_true_residuals(const problem *p) {
    const residuals found = reference_residuals(p);
    expect_between(p->stats.residual / found.norm, 0.99, 1.01);
    expect_between(p->stats.relative_residual / found.relative, 0.9, 1.1);
}

static void iteration_limit_is_reported_with_the_true_residual(void) {
    problem *p = problem_beam(3, rubber(1e7));
    solver_options o;
    for (int b = 0; backend(b, &o); b++) {
        o.max_iterations = 1;
        o.tolerance = 1e-10;
        problem_open(p, o);
        expect_equal(problem_solve(p, 1), SOLVER_ITERATION_LIMIT);
        expect_equal(p->stats.iterations, 1);
        expect_true_residuals(p);
        expect_at_most(fabs(p->stats.energy - reference_energy(p, p->x, NULL, NULL)), 1e-9);
    }
}

static void short_steps_are_not_mistaken_for_a_solution(void) {
    problem *p = problem_beam(3, rubber(1e11));
    solver_options o;
    for (int b = 0; backend(b / 2, &o); b++) {
        o.no_acceleration = b % 2;
        o.max_iterations = 300;
        describe("acceleration %d", !o.no_acceleration);
        problem_open(p, o);
        if (problem_solve(p, 0.1) == SOLVER_CONVERGED) {
            expect_at_most(reference_residuals(p).relative, 1e-5);
        } else {
            expect(o.method == SOLVER_CD || o.method == SOLVER_JGS2);
            expect_equal(p->stats.status, SOLVER_ITERATION_LIMIT);
        }
    }
}

static void warm_started_solves_follow_a_slowly_rising_load(void) {
    solver_options o;
    for (int b = 0; backend(b, &o); b++) {
        problem *p = problem_beam(3, rubber(beam_young(o)));
        memcpy(p->predicted, p->rest, p->size * sizeof *p->rest);
        problem_open(p, o);
        for (int k = 0; k <= 20; k++, p->gravity[2] *= 1.01) {
            describe("load %d", k);
            problem_send(p);
            problem_minimize(p, 0.01);
            expect_solved(p);
        }
    }
}

static void body_at_rest_converges_at_once(void) {
    solver_options o;
    for (int b = 0; backend(b / 6, &o); b++) {
        problem *p = problem_beam(b % 3 + 1, rubber(1e7));
        const double h = b % 2 ? 0.01 : 0;
        describe("%dD, h %g", p->d, h);
        p->gravity[p->d - 1] = 0;
        problem_open(p, o);
        expect_equal(problem_solve(p, h), SOLVER_CONVERGED);
        expect_at_most(p->stats.iterations, 1);
        expect_at_most(distance(p->size, p->x, p->rest), 1e-14);
        expect(isfinite(p->stats.energy + p->stats.residual + p->stats.relative_residual +
                        p->stats.contraction + p->stats.seconds));
    }
}

static void unloaded_body_in_flight_converges_at_once(void) {
    problem *p = problem_cube(3, 2, rubber(1e7));
    solver_options o;
    for (int b = 0; backend(b, &o); b++) {
        problem_open(p, o);
        for (int k = 0; k < p->size; k++) {
            p->v[k] = 1.7 * (k % 3 + 1);
        }
        for (int step = 0; step < 20; step++) {
            expect_equal(problem_solve(p, 0.01), SOLVER_CONVERGED);
            expect_at_most(p->stats.iterations, 3);
        }
        expect_between(p->x[0], 0.34 - 1e-11, 0.34 + 1e-11);
    }
}

// Two layers, of which the upper is `ratio` times as stiff, with both ends pinned.
static problem *bimetal(double ratio, double stretch) {
    problem *p = problem_bare_beam(3);
    int *layer = scratch(p->element_count, sizeof *layer);
    for (int k = 0; k < 4 * p->element_count; k++) {
        layer[k / 4] |= p->rest[3 * p->elements[k] + 1] > 0.1;
    }
    problem_fill(p, 2, (condense_fem_material[]){rubber(1e5), rubber(1e5 * ratio)}, layer);
    problem_pin_side(p, 0, 1, ALL_AXES);
    problem_shift_side(p, 0, 1, 0, stretch);
    return p;
}

static void tolerance_past_round_off_ends_at_the_precision_limit(void) {
    problem *p = bimetal(1e4, 0.2);
    solver_options o;
    for (int b = 0; b <= SOLVER_NEWTON && backend(b, &o); b++) {
        for (int k = 0; k < 4; k++) {
            describe("case %d", k);
            o.tolerance = k % 2 ? 1e-16 : 0;
            o.force_tolerance = k % 2 ? 0 : 1e-16;
            problem_open(p, o);
            expect_equal(problem_solve(p, k / 2 ? 0.01 : 0), SOLVER_PRECISION_LIMIT);
            expect_at_most(p->stats.iterations, 100);
            expect_at_most(reference_error(p), 1e-10);
        }
    }
}

static void no_back_end_claims_too_much_at_a_large_stiffness_ratio(void) {
    solver_options o;
    for (int b = 0; backend(b / 3, &o); b++) {
        const double ratio = pow(1e3, b % 3);
        problem *p = bimetal(ratio, 0);
        describe("ratio %g", ratio);
        o.max_iterations = 1000;
        problem_open(p, o);
        problem_solve(p, 0.01);
        expect_solved_or_slow(p, o, b % 3 == 0);
    }
}

// The reactions of the stiff layer dwarf the weight that bends the soft one.
static void stress_in_a_stiff_part_does_not_hide_the_load_on_a_soft_one(void) {
    problem *p = bimetal(1e6, 0.01);
    solver_options o;
    for (int b = 0; b <= SOLVER_NEWTON && backend(b, &o); b++) {
        problem_open(p, o);
        for (int step = 0; step < 5; step++) {
            describe("step %d", step);
            expect_solves(p, 0.01);
        }
    }
}

static void no_hidden_cap_keeps_a_step_from_a_distant_prediction(void) {
    problem *p = problem_cube(3, 2, rubber(1e7));
    solver_options o;
    for (int k = 0; k < p->size; k++) {
        p->predicted[k] = p->rest[k] + 1e4;
    }
    for (int b = 0; backend(b, &o); b++) {
        o.max_iterations = o.method == SOLVER_NEWTON ? 3 : 100;
        problem_open(p, o);
        problem_minimize(p, 0.01);
        expect_solved_or_slow(p, o, false);
    }
}

// Rounding one position changes a force by more than the vertex weighs, but the body as a whole
// still has to fall.
static void small_stiff_body_far_from_the_origin_falls(void) {
    solver_options o;
    for (int b = 0; b / 3 <= SOLVER_NEWTON && backend(b / 3, &o); b++) {
        problem *p = problem_grid(3, (int[]){2, 2, 2}, (double[]){1e-3, 1e-3, 1e-3});
        const double place = pow(100, b % 3);
        describe("at %g", place);
        for (int v = 0; v < p->n; v++) {
            p->rest[3 * v] += place;
        }
        problem_fill(p, 1, (condense_fem_material[]){rubber(2e10)}, NULL);
        problem_open(p, o);
        expect_equal(problem_solve(p, 0.01), SOLVER_CONVERGED);
        p->gravity[2] = -9.81;
        problem_send(p);
        expect_equal(problem_solve(p, 0.01), SOLVER_CONVERGED);
        expect_between(p->v[2] / -0.0981, 1 - 1e-4, 1 + 1e-4);
    }
}

static void stiff_beam_far_from_the_origin_sags_as_it_does_there(void) {
    solver_options o;
    for (int b = 0; b <= SOLVER_NEWTON && backend(b, &o); b++) {
        double sag[2];
        for (int far = 0; far < 2; far++) {
            problem *p = problem_bare_beam(3);
            for (int v = 0; v < p->n; v++) {
                p->rest[3 * v + 1] += far * 1e6;
            }
            problem_fill(p, 1, (condense_fem_material[]){rubber(2e11)}, NULL);
            problem_open(p, o);
            problem_solve(p, 0);
            sag[far] = p->x[p->size - 1] - p->rest[p->size - 1];
        }
        expect_between(sag[1] / sag[0], 0.999, 1.001);
    }
}

// Friction with a narrow stick zone, on top of an energy so large that its changes are lost.
static int buried_friction(void *user, const solver_batch *batch) {
    (void)user;
    const double zone = 1e-3, x = batch->x[0];
    const bool sticks = fabs(x) < zone;
    batch->energy[0] = 1e18;
    batch->gradient[0] = sticks ? x / zone : copysign(1, x);
    if (batch->hessian) {
        batch->hessian[0] = sticks ? 1 / zone : 0.01;
    }
    return 0;
}

static void steps_do_not_go_to_and_fro_across_a_kink(void) {
    for (solver_method method = SOLVER_CC; method <= SOLVER_NEWTON; method++) {
        problem *p = problem_empty(1, 1);
        p->masses[0] = 1;
        problem_add_term(
            p, (solver_term){sizeof(solver_term), 1, 1, (int[]){0}, .evaluate = buried_friction});
        problem_open(p, (solver_options){.method = method, .max_iterations = 100});
        p->x[0] = 1.2;
        p->v[0] = -1;
        expect_equal(problem_solve(p, 1), SOLVER_CONVERGED);
        expect_between(p->x[0], 0.999 * 0.2 / 1001, 1.001 * 0.2 / 1001);
    }
}

static void force_tolerance_bounds_the_norm(void) {
    solver_options o;
    for (int b = 0; backend(b / 2, &o); b++) {
        problem *p = problem_beam(3, rubber(beam_young(o)));
        o.force_tolerance = b % 2 ? 1e-1 : 1e-4;
        problem_open(p, o);
        expect_equal(problem_solve(p, 0.01), SOLVER_CONVERGED);
        expect_at_most(reference_residuals(p).norm, o.force_tolerance + 1e-10);
    }
}

static int (*honest_evaluate)(void *user, const solver_batch *batch);

static int uphill_gradient(void *user, const solver_batch *batch) {
    const int code = honest_evaluate(user, batch);
    for (int k = 0; k < 6 * batch->count; k++) {
        batch->gradient[k] = -batch->gradient[k];
    }
    return code;
}

static void wrong_gradient_stalls_and_the_checker_finds_it(void) {
    problem *p = problem_cube(3, 1, rubber(1e7));
    solver_options o;
    p->terms[0] = truss(p, 1e7);
    honest_evaluate = p->terms[0].evaluate;
    p->terms[0].evaluate = uphill_gradient;
    for (int b = 0; backend(b, &o); b++) {
        double gradient_error, hessian_error;
        o.max_iterations = 500;
        problem_open(p, o);
        problem_scatter(p, p->x, 0.1);
        expect_ok(p, solver_check_term(p->solver, 0, p->x, &gradient_error, &hessian_error));
        expect_at_least(fmin(gradient_error, hessian_error), 0.5);
        expect_equal(problem_solve(p, 0.1), SOLVER_STALLED);
    }
}

int run_stopping_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(iteration_limit_is_reported_with_the_true_residual),
        TEST(short_steps_are_not_mistaken_for_a_solution),
        TEST(warm_started_solves_follow_a_slowly_rising_load),
        TEST(body_at_rest_converges_at_once),
        TEST(unloaded_body_in_flight_converges_at_once),
        TEST(tolerance_past_round_off_ends_at_the_precision_limit),
        TEST(no_back_end_claims_too_much_at_a_large_stiffness_ratio),
        TEST(stress_in_a_stiff_part_does_not_hide_the_load_on_a_soft_one),
        TEST(no_hidden_cap_keeps_a_step_from_a_distant_prediction),
        TEST(small_stiff_body_far_from_the_origin_falls),
        TEST(stiff_beam_far_from_the_origin_sags_as_it_does_there),
        TEST(steps_do_not_go_to_and_fro_across_a_kink),
        TEST(force_tolerance_bounds_the_norm),
        TEST(wrong_gradient_stalls_and_the_checker_finds_it),
    };
    return cmocka_run_group_tests_name("stopping", tests, NULL, NULL);
}
