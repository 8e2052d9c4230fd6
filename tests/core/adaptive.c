// The basis follows edits and new couplings, by a low-rank update where that will do.
#include "core/reference.h"
#include "core/suites.h"
#include "core/terms.h"

static const double time_step = 0.01;

// Large enough that a rebuild costs several iterations.
static problem *bar(void) {
    problem *p = problem_grid(3, (int[]){12, 4, 4}, (double[]){1, 0.25, 0.25});
    problem_fill(p, 1, (condense_fem_material[]){rubber(1e7)}, NULL);
    problem_pin_side(p, 0, 0, ALL_AXES);
    p->gravity[2] = -9.81;
    return p;
}

// Joins the bar's tip to its middle.
static solver_term brace(const problem *p, double stiffness) {
    return ties(p, 2, 1, (int[]){p->n - 1, 6}, stiffness);
}

static int take_step(problem *p, double h) {
    expect_equal(problem_solve(p, h), SOLVER_CONVERGED);
    expect_at_most(reference_residuals(p).relative, 1.01e-5);
    return p->stats.iterations;
}

static void start(problem *p, solver_options o) {
    problem_open(p, o);
    take_step(p, time_step);
    expect_equal(p->stats.rebuild_cause, SOLVER_REBUILD_FIRST);
}

// What a new handle needs for the step that p is about to take.
static int fresh_iterations(const problem *p, solver_options o, double h) {
    problem twin = *p;
    twin.solver = NULL;
    twin.x = numbers(p->size);
    twin.v = numbers(p->size);
    problem_open(&twin, o);
    memcpy(twin.x, p->x, p->size * sizeof *p->x);
    memcpy(twin.v, p->v, p->size * sizeof *p->v);
    const int iterations = take_step(&twin, h);
    problem_close(&twin);
    return iterations;
}

static void expect_low_rank_update(problem *p) {
    const int in_basis = fresh_iterations(p, (solver_options){0}, time_step);
    expect_at_most(take_step(p, time_step), 2 * in_basis);
    expect_equal(p->stats.factorizations, 0);
    expect_at_least(p->stats.basis_updates, 1);
}

static void new_coupling_becomes_a_low_rank_update(void) {
    problem *p = bar();
    start(p, (solver_options){0});
    const int added = problem_add_term(p, brace(p, 1e9));
    expect_low_rank_update(p);
    take_step(p, time_step);
    expect_equal(p->stats.factorizations + p->stats.basis_updates, 0);
    problem_remove_term(p, added);
    expect_at_most(take_step(p, time_step), 8);
    expect_equal(p->stats.factorizations, 0);
}

static void stiffened_coupling_becomes_a_low_rank_update(void) {
    for (int k = 0; k < 4; k++) {
        problem *p = bar();
        describe("%s, from %s", k % 2 ? "user data" : "replaced", k / 2 ? "soft" : "nothing");
        const int index = problem_add_term(p, brace(p, k / 2 ? 1e3 : 0));
        start(p, (solver_options){0});
        if (k % 2) {
            data_of(p, index)->stiffness = 1e9;
        } else {
            problem_replace_term(p, index, brace(p, 1e9));
        }
        expect_low_rank_update(p);
    }
}

static void coupling_that_moves_about_needs_no_factorisation(void) {
    problem *p = bar();
    const int index = problem_add_term(p, ties(p, 2, 0, (int[]){0}, 1e9));
    start(p, (solver_options){0});
    p->gravity[2] = -1;
    problem_send(p);
    for (int k = 0; k < 10; k++) {
        describe("step %d", k);
        problem_replace_term(p, index, ties(p, 2, 1, (int[]){p->n - 1 - k % 8, 7 + k % 3}, 1e9));
        expect_at_most(take_step(p, time_step), 10);
        expect(p->stats.factorizations == 0 || p->stats.rebuild_cause == SOLVER_REBUILD_DRIFT);
    }
}

static void many_new_couplings_are_cheaper_to_rebuild(void) {
    problem *p = bar();
    start(p, (solver_options){0});
    problem_add_term(p, ties(p, 2, 40, random_permutation(p->n), 1e8));
    expect_at_most(take_step(p, time_step), 8);
    expect_equal(p->stats.factorizations, 1);
    expect_equal(p->stats.rebuild_cause, SOLVER_REBUILD_EDIT);
}

static void stiff_floor_that_is_met_within_a_step_is_noticed(void) {
    int iterations[2] = {0};
    solver_options o;
    for (int b = 0; b <= SOLVER_NEWTON && backend(b, &o); b++) {
        problem *p = bar();
        problem_add_term(p, penalty_floor(p, -0.002, 1e9));
        problem_open(p, o);
        for (int step = 0; step < 10; step++) {
            iterations[b] += take_step(p, time_step);
        }
        expect_between(p->x[3 * 12 + 2], -0.00201, -0.002);
    }
    expect_at_most(iterations[SOLVER_CC], 4 * iterations[SOLVER_NEWTON]);
}

static void grabbing_dragging_and_releasing_costs_no_factorisation(void) {
    problem *p = bar();
    const int grabbed = p->n - 1;
    start(p, (solver_options){0});
    memcpy(p->targets + 3 * grabbed, p->x + 3 * grabbed, 3 * sizeof *p->x);
    for (int step = 0; step < 7; step++) {
        describe("step %d", step);
        p->pins[grabbed] = step < 5 ? ALL_AXES : 0;
        p->targets[3 * grabbed + 1] += 0.001 * step;
        problem_send(p);
        expect_at_most(take_step(p, time_step), 10);
        expect_equal(p->stats.factorizations, 0);
        expect(step >= 5 || identical(3, p->x + 3 * grabbed, p->targets + 3 * grabbed));
    }
}

// Returns the time step to go on with.
static double edit(problem *p, int which, int index) {
    static const char *const names[] = {"heavier",  "lighter", "released", "pinned",  "removed",
                                        "softened", "moved",   "longer",   "shorter", "statics"};
    describe("%s", names[which]);
    for (int v = 0; which < 2 && v < p->n; v++) {
        p->masses[v] *= which == 0 ? 100 : 0.01;
    }
    if (which == 2) {
        memset(p->pins, 0, p->n);
    } else if (which == 3) {
        memcpy(p->targets, p->x, p->size * sizeof *p->x);
        problem_pin_side(p, 0, 1, SOLVER_AXIS_Z);
    } else if (which == 4) {
        problem_remove_term(p, index);
    } else if (which == 5) {
        problem_replace_term(p, index, brace(p, 1e2));
    } else if (which == 6) {
        problem_replace_term(p, index, ties(p, 2, 1, (int[]){12, 3}, 1e9));
    }
    problem_send(p);
    return which == 7 ? 0.2 : which == 8 ? 0.001 : which == 9 ? 0 : time_step;
}

static void no_edit_leaves_a_stale_basis(void) {
    const solver_options variants[] = {
        {0}, {.basis_policy = SOLVER_POLICY_FIXED}, {.block_refresh = SOLVER_BLOCKS_EACH_STEP}};
    for (int k = 0; k < 10 * COUNT(variants); k++) {
        problem *p = bar();
        const int index = problem_add_term(p, brace(p, 1e9));
        describe_backend((const char *[]){"default", "fixed", "blocks each step"}[k / 10]);
        start(p, variants[k / 10]);
        const double h = edit(p, k % 10, index);
        const int fresh = fresh_iterations(p, variants[k / 10], h);
        expect_at_most(take_step(p, h), fresh + 2);
        expect_at_least(p->stats.factorizations, 1);
    }
}

static void body_changed_through_user_data_is_rebuilt_within_the_step(void) {
    for (int k = 0; k < 2; k++) {
        problem *p = bar();
        const int index = problem_add_term(p, truss(p, k ? 1e9 : 0));
        describe("%s", k ? "softer" : "stiffer");
        start(p, (solver_options){0});
        data_of(p, index)->stiffness = k ? 0 : 1e9;
        expect_at_most(take_step(p, time_step), 30);
        expect_equal(p->stats.rebuild_cause, SOLVER_REBUILD_SLOW);
        expect_between(p->stats.contraction, 0, 1);
    }
}

// A soft beam that swings far down.
static int swing(solver_options o, int *factorizations, solver_rebuild_cause cause) {
    problem *p = problem_beam(3, rubber(3e5));
    int iterations = 0, due = 0;
    problem_open(p, o);
    problem_prepare(p, 0.02);
    *factorizations = 0;
    for (int step = 0; step < 30; step++) {
        iterations += take_step(p, 0.02);
        expect(!due || p->stats.factorizations > 0);
        due = p->stats.rebuild_due;
        *factorizations += p->stats.factorizations > 0 && p->stats.rebuild_cause == cause;
    }
    return iterations;
}

static void each_policy_rebuilds_as_it_says(void) {
    int count;
    const int fixed =
        swing((solver_options){.basis_policy = SOLVER_POLICY_FIXED}, &count, SOLVER_REBUILD_DRIFT);
    expect_equal(count, 0);
    const int corotated = swing((solver_options){.basis_policy = SOLVER_POLICY_COROTATED}, &count,
                                SOLVER_REBUILD_DRIFT);
    expect_equal(count, 0);
    const int periodic =
        swing((solver_options){.basis_policy = SOLVER_POLICY_PERIODIC, .rebuild_interval = 5},
              &count, SOLVER_REBUILD_SCHEDULE);
    expect_equal(count, 5);
    const int adaptive = swing((solver_options){0}, &count, SOLVER_REBUILD_DRIFT);
    expect_between(count, 1, 29);
    expect(adaptive < corotated && corotated < fixed && periodic < fixed);
}

static void expect_strip_to_sag_soon(int cells) {
    describe("%d cells", cells);
    problem *p = problem_grid(2, (int[]){cells, 1}, (double[]){1, 1. / cells});
    problem_fill(p, 1, (condense_fem_material[]){material(CONDENSE_FEM_LINEAR, 1e13)}, NULL);
    problem_pin_side(p, 0, 0, ALL_AXES);
    p->gravity[1] = -9.81;
    problem_open(p, (solver_options){.method = SOLVER_NEWTON});
    expect_equal(problem_solve(p, 1), SOLVER_CONVERGED);
    const double sag = p->x[p->size - 1] - p->rest[p->size - 1];
    problem_open(p, (solver_options){0});
    expect_equal(problem_solve(p, 1), SOLVER_CONVERGED);
    expect_at_most(p->stats.iterations, 8);
    expect_between((p->x[p->size - 1] - p->rest[p->size - 1]) / sag, 0.999, 1.001);
}

static void sixteen_bits_give_way_where_they_are_too_coarse(void) {
    for (int cells = 40; cells <= 800; cells += 40) {
        expect_strip_to_sag_soon(cells);
    }
}

static void explicit_basis_that_would_not_fit_is_refused(void) {
    problem *p = problem_cube(1, 20000, rubber(1e7));
    problem_open(p, (solver_options){.basis_form = SOLVER_BASIS_EXPLICIT});
    expect_error(p, problem_try(p, time_step), SOLVER_TOO_LARGE, "use the implicit one");
    problem_configure(p, (solver_options){0});
    expect_equal(problem_solve(p, time_step), SOLVER_CONVERGED);
}

int run_adaptive_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(new_coupling_becomes_a_low_rank_update),
        TEST(stiffened_coupling_becomes_a_low_rank_update),
        TEST(coupling_that_moves_about_needs_no_factorisation),
        TEST(many_new_couplings_are_cheaper_to_rebuild),
        TEST(stiff_floor_that_is_met_within_a_step_is_noticed),
        TEST(grabbing_dragging_and_releasing_costs_no_factorisation),
        TEST(no_edit_leaves_a_stale_basis),
        TEST(body_changed_through_user_data_is_rebuilt_within_the_step),
        TEST(each_policy_rebuilds_as_it_says),
        TEST(sixteen_bits_give_way_where_they_are_too_coarse),
        TEST(explicit_basis_that_would_not_fit_is_refused),
    };
    return cmocka_run_group_tests_name("adaptive basis", tests, NULL, NULL);
}
