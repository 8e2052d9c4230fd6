// Statics ends at a stable equilibrium, or says why there is none.
#include "core/reference.h"
#include "core/suites.h"
#include "core/terms.h"

// Two springs of length 1 and stiffness K in a line, with their joint anchored by k and their ends
// pushed in. Straight is an equilibrium by symmetry, and a saddle once they are shorter than
// 2 K / (2 K + k), which is the length that they then keep.
static problem *two_links(double push) {
    problem *p = problem_empty(2, 3);
    const condense_fem_springs links = {sizeof links, 2, (int[]){0, 1, 1, 2}, (double[]){100, 100},
                                        NULL};
    p->rest[0] = -1;
    p->rest[4] = 1;
    p->targets[0] = push - 1;
    p->targets[4] = 1 - push;
    p->pins[0] = p->pins[2] = ALL_AXES;
    expect_ok(p, condense_fem_create(2, 3, p->rest, &p->fem));
    expect_ok(p, condense_fem_add_springs(p->fem, &links));
    problem_add_term(p, *condense_fem_term(p->fem, 0));
    problem_add_term(p, ties(p, 1, 1, (int[]){1}, 10));
    return p;
}

static void symmetric_saddle_is_left_for_the_buckled_shape(void) {
    const double pushes[] = {0.045, 0.05, 0.3}, length = 200. / 210;
    solver_options o;
    for (int b = 0; backend(b / 9, &o); b++) {
        const double push = pushes[b % 3];
        problem *p = two_links(push);
        o.basis_policy = b / 3 % 3 == 1 ? SOLVER_POLICY_FIXED : SOLVER_POLICY_ADAPTIVE;
        o.defer_rebuilds = b / 3 % 3 == 2;
        o.tolerance = 1e-8;
        describe("push %g, policy %d, deferred %d", push, o.basis_policy, o.defer_rebuilds);
        problem_open(p, o);
        expect_equal(problem_solve(p, 0), SOLVER_CONVERGED);
        const double expected = sqrt(fmax(0, length * length - (1 - push) * (1 - push)));
        expect_at_most(fabs(fabs(p->x[3]) - expected), 1e-5);
    }
}

// The same links, with their joint tied to a large and very stiff lattice in place of the ground.
static problem *two_links_on_a_lattice(int side) {
    const int count = side * side;
    problem *p = problem_empty(2, 3 + count);
    const condense_fem_springs links = {sizeof links, 2, (int[]){0, 1, 1, 2}, (double[]){100, 100},
                                        NULL};
    int *pairs = scratch(4 * (size_t)count, sizeof *pairs), ends = 0;
    p->rest[0] = -1;
    p->rest[4] = 1;
    for (int k = 0; k < count; k++) {
        const int v = 3 + k, row = k / side, column = k % side;
        p->rest[2 * v] = 0.05 * column;
        p->rest[2 * v + 1] = 0.05 * (row + 1);
        p->pins[v] = row == side - 1 ? ALL_AXES : 0;
        for (int across = 0; across < 2; across++) {
            if ((across ? column : row) > 0) {
                pairs[ends++] = v;
                pairs[ends++] = v - (across ? 1 : side);
            }
        }
    }
    memcpy(p->targets, p->rest, p->size * sizeof *p->rest);
    p->pins[0] = p->pins[2] = ALL_AXES;
    expect_ok(p, condense_fem_create(2, p->n, p->rest, &p->fem));
    expect_ok(p, condense_fem_add_springs(p->fem, &links));
    problem_add_term(p, *condense_fem_term(p->fem, 0));
    problem_add_term(p, ties(p, 2, ends / 2, pairs, 1e6));
    problem_add_term(p, ties(p, 2, 1, (int[]){1, 3}, 10));
    return p;
}

// One mode in thousands turns unstable, at a push of 1 / 21, and the factor at hand knows nothing
// of that.
static void old_factor_shows_stability_and_never_hides_a_saddle(void) {
    const double pushes[] = {0.0478, 0.05, 0.3}, length = 200. / 210;
    for (int k = 0; k < 2 * COUNT(pushes); k++) {
        problem *p = two_links_on_a_lattice(40);
        describe("push %g, method %d", pushes[k / 2], k % 2);
        problem_open(p, (solver_options){.method = k % 2 ? SOLVER_NEWTON : SOLVER_CC,
                                         .force_tolerance = 1e-5});
        problem_prepare(p, 0);
        for (int step = 0; step < 2; step++) {
            const double push = step == 0 ? 0.03 : pushes[k / 2];
            const double expected = sqrt(fmax(0, length * length - (1 - push) * (1 - push)));
            p->targets[0] = push - 1;
            p->targets[4] = 1 - push;
            problem_send(p);
            expect_equal(problem_solve(p, 0), SOLVER_CONVERGED);
            expect_at_most(fabs(fabs(p->x[3]) - expected), 1e-4);
            expect_equal(p->stats.factorizations > 0, step > 0);
        }
    }
}

static void beam_that_bends_far_keeps_its_basis_on_the_way(void) {
    problem *p = problem_grid(3, (int[]){24, 2, 2}, (double[]){1, 0.05, 0.05});
    problem_fill(p, 1, (condense_fem_material[]){rubber(5e6)}, NULL);
    problem_pin_side(p, 0, 0, ALL_AXES);
    p->gravity[2] = -9.81;
    problem_open(p, (solver_options){0});
    problem_prepare(p, 0);
    expect_solves(p, 0);
    expect_at_least(distance(p->size, p->x, p->rest), 0.25);
    expect_at_most(p->stats.factorizations, 5);
}

static void column_is_stable_at_every_load_and_buckles(void) {
    solver_options o;
    for (int b = 0; b / 2 <= SOLVER_NEWTON && backend(b / 2, &o); b++) {
        const int d = 2 + b % 2;
        problem *p = problem_grid(d, (int[]){20, 1, 1}, (double[]){1, 0.03, 0.04});
        problem_fill(p, 1, (condense_fem_material[]){rubber(1e7)}, NULL);
        problem_pin_side(p, 0, 0, ALL_AXES);
        problem_pin_side(p, 0, 1, ALL_AXES);
        problem_open(p, o);
        for (int step = 1; step <= 8; step++) {
            describe("%dD, step %d", d, step);
            problem_shift_side(p, 0, 1, 0, -0.01 * step);
            problem_send(p);
            expect_equal(problem_solve(p, 0), SOLVER_CONVERGED);
            expect_at_most(reference_error(p), 1e-4);
        }
        expect_at_least(distance(d - 1, p->x + d * 10 + 1, NULL), 0.1);
    }
}

// It refuses a long move, and the steepest one that the solver then tries.
static int refuse_long_moves(void *user, solver_update *update) {
    bool *refused_latest = user;
    const bool is_long = update->dx && distance(2 * 21, update->dx, NULL) > 0.04;
    update->fraction = is_long || *refused_latest ? 0 : 1;
    *refused_latest = is_long;
    return 0;
}

static problem *beam_that_stalls_under_its_whole_load(void) {
    problem *p = problem_beam(2, rubber(5e6));
    solver_term limit = ties(p, 1, 0, (int[]){0}, 1);
    assert_int_equal(p->n, 21);
    limit.update = refuse_long_moves;
    limit.user = scratch(1, sizeof(bool));
    problem_add_term(p, limit);
    return p;
}

static void stalled_solve_is_retried_in_smaller_increments(void) {
    problem *p = beam_that_stalls_under_its_whole_load();
    problem_open(p, (solver_options){.method = SOLVER_NEWTON, .no_subdivision = 1});
    expect_equal(problem_solve(p, 0), SOLVER_STALLED);
    problem_open(p, (solver_options){.method = SOLVER_NEWTON});
    expect_solves(p, 0);
    expect_at_most(fabs(p->stats.energy - reference_energy(p, p->x, NULL, NULL)), 1e-8);
}

static void budget_holds_for_all_increments_and_leaves_an_answer_to_the_whole_load(void) {
    problem *p = beam_that_stalls_under_its_whole_load();
    problem_open(p, (solver_options){.method = SOLVER_NEWTON});
    problem_solve(p, 0);
    const int budget = p->stats.iterations - 1;
    for (int cancelled = 0; cancelled < 2; cancelled++) {
        problem_open(
            p, (solver_options){.method = SOLVER_NEWTON, .max_iterations = cancelled ? 0 : budget});
        witness_attach(p, cancelled ? budget : -1);
        expect_equal(problem_solve(p, 0), cancelled ? SOLVER_CANCELLED : SOLVER_ITERATION_LIMIT);
        expect_equal(p->stats.iterations, budget);
        expect_between(p->stats.residual / reference_residuals(p).norm, 0.999, 1.001);
    }
}

static void expect_not_held(problem *p, const char *words) {
    problem_send(p);
    expect_error(p, problem_try(p, 0), SOLVER_NOT_HELD, words);
    expect(identical(p->size, p->x, p->rest));
}

static void body_that_the_pins_do_not_hold_is_named(void) {
    solver_options o;
    for (int b = 0; backend(b, &o); b++) {
        problem *p = problem_cube(3, 1, rubber(1e7));
        p->gravity[2] = -9.81;
        problem_open(p, o);
        expect_not_held(p, "along x");
        problem_pin_side(p, 0, 0, SOLVER_AXIS_X | SOLVER_AXIS_Z);
        expect_not_held(p, "along y");
        memset(p->pins, 0, p->n);
        p->pins[0] = ALL_AXES;
        expect_not_held(p, "turn");
        p->pins[1] = ALL_AXES;
        expect_not_held(p, "turn");
        p->pins[2] = SOLVER_AXIS_Z;
        problem_send(p);
        expect_solves(p, 0);
    }
}

// The first pair is pinned, and the second is pulled.
static problem *two_tied_pairs(void) {
    problem *p = problem_empty(1, 4);
    p->pins[0] = ALL_AXES;
    p->forces[3] = 6;
    problem_add_term(p, ties(p, 2, 2, (int[]){0, 1, 2, 3}, 3));
    return p;
}

static void every_body_must_be_held_by_a_pin_or_a_term(void) {
    solver_options o;
    for (int b = 0; backend(b, &o); b++) {
        problem *p = two_tied_pairs();
        problem_open(p, o);
        expect_not_held(p, "vertex 2");
        const int anchor = problem_add_term(p, ties(p, 1, 1, (int[]){2}, 2));
        expect_equal(problem_solve(p, 0), SOLVER_CONVERGED);
        expect_at_most(distance(4, p->x, (double[]){0, 0, 3, 5}), 1e-3);
        problem_remove_term(p, anchor);
        expect_error(p, problem_try(p, 0), SOLVER_NOT_HELD, "vertex 2");
    }
}

static void expect_no_equilibrium(problem *p) {
    const solver_error error = problem_try(p, 0);
    expect(error == SOLVER_NOT_HELD || (error == SOLVER_OK && p->stats.status != SOLVER_CONVERGED));
}

// Far enough away, the round-off of its positions is more than any load.
static void body_that_lifts_off_its_floor_is_never_converged(void) {
    solver_options o;
    for (int b = 0; backend(b / 2, &o); b++) {
        problem *p = problem_cube(1 + b % 2, 2, rubber(1e7));
        describe("%dD", p->d);
        problem_pin_side(p, 0, 0, p->d == 2 ? SOLVER_AXIS_X : 0);
        problem_add_term(p, penalty_floor(p, 0, 1e8));
        p->gravity[p->d - 1] = 9.81;
        o.max_iterations = 200;
        problem_open(p, o);
        expect_no_equilibrium(p);
    }
}

static void body_is_not_held_by_a_term_that_was_removed(void) {
    solver_options o;
    for (int b = 0; backend(b, &o); b++) {
        problem *p = two_tied_pairs();
        const int link = problem_add_term(p, ties(p, 2, 1, (int[]){1, 2}, 2));
        problem_open(p, o);
        expect_equal(problem_solve(p, 0), SOLVER_CONVERGED);
        problem_remove_term(p, link);
        expect_error(p, problem_try(p, 0), SOLVER_NOT_HELD, "vertex 2");
    }
}

// A linear bar has no stiffness across it, though the pins hold the body as a whole.
static void mechanism_under_load_is_never_converged(void) {
    solver_options o;
    for (int b = 0; backend(b, &o); b++) {
        problem *p = problem_empty(2, 3);
        const condense_fem_bars bars = {sizeof bars, 2, (int[]){0, 1, 1, 2}, 1e6, 1, 1};
        memcpy(p->rest, (double[]){0, 0, 1, 1, 2, 2}, sizeof(double[6]));
        memcpy(p->targets, p->rest, sizeof(double[6]));
        p->pins[0] = p->pins[2] = ALL_AXES;
        p->forces[2] = 1;
        expect_ok(p, condense_fem_create(2, 3, p->rest, &p->fem));
        expect_ok(p, condense_fem_add_bars(p->fem, &bars));
        problem_add_term(p, *condense_fem_term(p->fem, 0));
        problem_open(p, o);
        expect_no_equilibrium(p);
    }
}

static void rigid_motion_of_the_pins_carries_an_unloaded_body(void) {
    solver_options o;
    for (int b = 0; b / 2 <= SOLVER_NEWTON && backend(b / 2, &o); b++) {
        problem *p = problem_beam(2 + b % 2, material(CONDENSE_FEM_NEO_HOOKEAN, 1e7));
        double rotation[9];
        describe("%dD", p->d);
        p->gravity[p->d - 1] = 0;
        rotation_by(p->d, 1.5, rotation);
        move_rigidly(p, rotation, 3, p->targets);
        problem_open(p, o);
        expect_equal(problem_solve(p, 0), SOLVER_CONVERGED);
        expect_at_most(distance(p->size, p->x, p->targets), 1e-8);
    }
}

int run_statics_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(body_that_lifts_off_its_floor_is_never_converged),
        TEST(body_is_not_held_by_a_term_that_was_removed),
        TEST(mechanism_under_load_is_never_converged),
        TEST(rigid_motion_of_the_pins_carries_an_unloaded_body),
        TEST(symmetric_saddle_is_left_for_the_buckled_shape),
        TEST(old_factor_shows_stability_and_never_hides_a_saddle),
        TEST(beam_that_bends_far_keeps_its_basis_on_the_way),
        TEST(column_is_stable_at_every_load_and_buckles),
        TEST(stalled_solve_is_retried_in_smaller_increments),
        TEST(budget_holds_for_all_increments_and_leaves_an_answer_to_the_whole_load),
        TEST(body_that_the_pins_do_not_hold_is_named),
        TEST(every_body_must_be_held_by_a_pin_or_a_term),
    };
    return cmocka_run_group_tests_name("statics", tests, NULL, NULL);
}
