// Where a gradient cannot be right, the call fails and changes nothing.
#include "core/terms.h"
#include "gradient/reversing.h"

static problem *hanging_bead(solver_options options) {
    problem *p = problem_empty(2, 1);
    p->masses[0] = 1;
    p->gravity[1] = -10;
    problem_add_term(p, ties(p, 1, 1, (int[]){0}, 100));
    problem_record(p, options);
    return p;
}

static void expect_refusal(const problem *p, solver_error error, const char *words) {
    const solver_adjoint adjoint = problem_adjoint(p), given = problem_adjoint(p);
    const int recorded = solver_recorded(p->solver);
    expect_error(p, problem_try_reverse(p, &adjoint), error, words);
    expect(identical(p->size, adjoint.x, given.x) && identical(p->size, adjoint.v, given.v));
    expect_equal(distance(p->size, adjoint.forces, NULL), 0);
    expect_equal(solver_recorded(p->solver), recorded);
}

static void bad_arguments(void) {
    problem *p = hanging_bead((solver_options){0});
    solver_handle *s = p->solver;
    const solver_adjoint good = problem_adjoint(p);
    double out[2] = {0};
    expect(solver_record(NULL, 1) == SOLVER_BAD_ARGUMENT && solver_recorded(NULL) == 0);
    expect_refusal(p, SOLVER_BAD_ARGUMENT, "no solve on the record");
    problem_solve(p, 0.1);
    expect_error(p, solver_reverse_parameters(s, 0, 0, 1, out), SOLVER_BAD_ARGUMENT, "no solve");
    expect_error(p, solver_reverse_elements(s, p->terms, out), SOLVER_BAD_ARGUMENT, "no solve");
    solver_adjoint bad[] = {good, good, good};
    bad[0].v = NULL;
    bad[1].x = (double[]){0, NAN};
    bad[2].tolerance = -1;
    expect_error(p, problem_try_reverse(p, &bad[0]), SOLVER_BAD_ARGUMENT, "v");
    expect_error(p, problem_try_reverse(p, &bad[1]), SOLVER_NOT_FINITE, "x");
    expect_error(p, problem_try_reverse(p, &bad[2]), SOLVER_BAD_ARGUMENT, "tolerance");
    expect_ok(p, problem_try_reverse(p, &good));
    expect_error(p, solver_reverse_parameters(s, 0, 1, 2, out), SOLVER_BAD_ARGUMENT, "has 2 param");
    expect_error(p, solver_reverse_parameters(s, 5, 0, 1, out), SOLVER_BAD_ARGUMENT, "5");
    solver_term stray = p->terms[0];
    stray.stencils = (int[]){7};
    expect_error(p, solver_reverse_elements(s, &stray, out), SOLVER_BAD_ARGUMENT, "vertex 7");
    stray = p->terms[0];
    stray.flags = SOLVER_TERM_ANCHORED;
    stray.parameter_count = 1;
    expect_error(p, solver_add_term(s, &stray, NULL), SOLVER_BAD_ARGUMENT, "anchors");
    expect_ok(p, solver_record(s, 0));
    problem_solve(p, 0.1);
    expect_refusal(p, SOLVER_BAD_ARGUMENT, "call solver_record");
}

static void terms_or_vertices_that_have_changed(void) {
    problem *p = hanging_bead((solver_options){0});
    problem_solve(p, 0);
    data_of(p, 0)->stiffness = 100.001;
    expect_refusal(p, SOLVER_BAD_ARGUMENT, "other forces");
    data_of(p, 0)->stiffness = 100;
    const solver_adjoint adjoint = problem_reverse_all(p);
    expect_between(100 * adjoint.forces[1] / weight_at(1), 1 - 1e-8, 1 + 1e-8);

    problem_solve(p, 0);
    expect_ok(p, solver_add_vertices(p->solver, 1));
    const solver_adjoint longer = {sizeof longer, .x = numbers(4)};
    expect_error(p, problem_try_reverse(p, &longer), SOLVER_BAD_ARGUMENT, "have been added");
}

static void solves_that_have_no_gradient(void) {
    problem *p = problem_beam(2, rubber(1e5));
    problem_record(p, (solver_options){.max_iterations = 1});
    expect_equal(problem_solve(p, 0), SOLVER_ITERATION_LIMIT);
    expect_refusal(p, SOLVER_BAD_ARGUMENT, "did not converge");

    p = hanging_bead((solver_options){0});
    problem_minimize(p, 0.1);
    expect_refusal(p, SOLVER_BAD_ARGUMENT, "solver_minimize");

    p->terms[0].update = watch_idly;
    problem_record(p, (solver_options){0});
    problem_solve(p, 0.1);
    expect_refusal(p, SOLVER_BAD_ARGUMENT, "update callback");
}

static void a_step_that_fails_in_its_second_part_leaves_no_record(void) {
    problem *p = hanging_bead((solver_options){0});
    bool fails = false;
    problem_add_term(p,
                     (solver_term){sizeof(solver_term), 1, .user = &fails, .update = halve_steps});
    problem_solve(p, 0.1);
    expect_equal(p->stats.parts, 2);
    fails = true;
    expect_equal(problem_try(p, 0.1), SOLVER_CALLBACK_FAILED);
    expect_equal(solver_recorded(p->solver), 1);
    // Two steps of backward Euler from rest, with h = 0.05, k = 100 and m = 1.
    const double v1 = 0.04, x1 = 0.002, v2 = (v1 + 0.05 * (1 - 100 * x1)) / 1.25;
    const double slope = weight_at(0) * (x1 + 0.05 * v2 + 0.1 * v2);
    expect_between(problem_reverse_all(p).forces[0] / slope, 1 - 1e-6, 1 + 1e-6);
}

static void a_constant_contact_in_a_step_in_parts(void) {
    problem *p = hanging_bead((solver_options){0});
    const solver_contact floor = {sizeof floor, 1,      {0},
                                  {1},          {0, 1}, .form = SOLVER_CONTACT_CONSTANT};
    problem_add_term(p, (solver_term){sizeof(solver_term), 1, .update = halve_steps});
    expect_ok(p, solver_set_contacts(p->solver, 1, &floor));
    problem_solve(p, 0.1);
    expect_refusal(p, SOLVER_BAD_ARGUMENT, "in parts");
}

static void a_curved_contact_counts_only_under_load(void) {
    for (int touches = 0; touches < 2; touches++) {
        problem *p = hanging_bead((solver_options){0});
        const solver_contact ball = {
            sizeof ball, 1, {0}, {1}, {0, 1}, touches ? 0.01 : 1, .form = SOLVER_CONTACT_CURVED};
        expect_ok(p, solver_set_contacts(p->solver, 1, &ball));
        problem_solve(p, 0.1);
        solver_adjoint adjoint = problem_adjoint(p);
        if (touches) {
            expect_refusal(p, SOLVER_BAD_ARGUMENT, "curved");
            adjoint.approximate = 1;
        }
        expect_ok(p, problem_try_reverse(p, &adjoint));
        expect_equal(fabs(adjoint.forces[1]) < 1e-9, touches);
    }
}

static void too_many_contacts(void) {
    enum { BEADS = 3001 };
    problem *p = problem_empty(2, BEADS);
    solver_contact *floor = scratch(BEADS, sizeof *floor);
    p->gravity[1] = -10;
    for (int v = 0; v < BEADS; v++) {
        p->masses[v] = 1;
        floor[v] = (solver_contact){sizeof *floor, 1, {v}, {1}, {0, 1}, .friction = 0.5};
    }
    problem_record(p, (solver_options){.threads = 1});
    expect_ok(p, solver_set_contacts(p->solver, BEADS, floor));
    problem_solve(p, 0.1);
    expect_refusal(p, SOLVER_TOO_LARGE, "6002 directions");
}

static void a_ball_is_curved(void) {
    problem *p = problem_cube(2, 2, rubber(1e5));
    const condense_fem_obstacle ball = {sizeof ball, CONDENSE_FEM_SPHERE, {0.5, -1}, .radius = 1};
    p->gravity[1] = -10;
    expect_equal(condense_fem_add_obstacle(p->fem, &ball), SOLVER_OK);
    problem_add_term(p, *condense_fem_term(p->fem, condense_fem_term_count(p->fem) - 1));
    problem_record(p, (solver_options){0});
    problem_solve(p, 0.02);
    expect_refusal(p, SOLVER_BAD_ARGUMENT, "curved");
}

static void a_linear_solve_that_falls_short_says_so(void) {
    for (int k = 0; k < 4; k++) {
        const bool touches = k % 2, has_budget = k < 2;
        problem *p = problem_beam(2, rubber(1e5));
        const solver_contact prop = {sizeof prop, 1, {p->n - 1}, {1}, {0, 1}, .friction = 0.1};
        problem_record(p, (solver_options){0});
        expect_ok(p, solver_set_contacts(p->solver, touches, &prop));
        expect_equal(problem_solve(p, 0.2), SOLVER_CONVERGED);
        problem_configure(p, (solver_options){.max_iterations = has_budget});
        solver_adjoint adjoint = problem_adjoint(p);
        solver_status status;
        adjoint.tolerance = has_budget ? 0 : 1e-30;
        expect_ok(p, solver_reverse(p->solver, &adjoint, &status));
        expect_equal(status, has_budget ? SOLVER_ITERATION_LIMIT : SOLVER_PRECISION_LIMIT);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(bad_arguments),
                                       TEST(terms_or_vertices_that_have_changed),
                                       TEST(solves_that_have_no_gradient),
                                       TEST(a_step_that_fails_in_its_second_part_leaves_no_record),
                                       TEST(a_constant_contact_in_a_step_in_parts),
                                       TEST(a_curved_contact_counts_only_under_load),
                                       TEST(too_many_contacts),
                                       TEST(a_ball_is_curved),
                                       TEST(a_linear_solve_that_falls_short_says_so)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
