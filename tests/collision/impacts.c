// Meetings that are exact, fast or cut short. The stage checks every step for crossings.
#include "collision/stage.h"

#include "collision/crossing.h"

#include <stdlib.h>
#include <string.h>

// The unit block narrows to a spike at the middle of its lower face, or upper if the parameter
// is 1.
static void spike(const block_plan *plan, double point[3]) {
    const double aside = fmax(fabs(point[0] - 0.5), plan->cells[2] > 1 ? fabs(point[2] - 0.5) : 0);
    const bool upwards = plan->parameter == 1;
    point[1] += (upwards ? -point[1] : 1 - point[1]) * 1.6 * aside;
}

// A ridge along x, where `spike` with one cell along z makes one along z.
static void turned_wedge(const block_plan *plan, double point[3]) {
    point[1] += (1 - point[1]) * 1.6 * fabs(point[2] - 0.5) * plan->size[1];
}

static void notch(const block_plan *plan, double point[3]) {
    point[1] -= point[1] * plan->parameter * (0.5 - fabs(point[0] - 0.5));
}

// Throws the first block down on the second, which is pinned. Returns how low its first vertex
// gets.
static double throw_down(int dimension, block_plan upper, block_plan lower, double friction) {
    upper.at[UP] = 1.05;
    upper.velocity[UP] = -5;
    upper.young = 1e8;
    lower.pinned = true;
    stage s = stage_open(&(stage_plan){.dimension = dimension,
                                       .gravity = {0, -GRAVITY},
                                       .friction = friction,
                                       .block_count = 2,
                                       .blocks = {upper, lower}});
    const double energy = stage_kinetic_energy(&s) + stage_mass(&s, 0) * GRAVITY;
    double lowest = INFINITY;
    for (int step = 0; step < 12; step++) {
        stage_run(&s, 0.02, 1);
        lowest = fmin(lowest, stage_least(&s, 0, s.x, UP));
        assert_true(stage_kinetic_energy(&s) < energy);
    }
    stage_close(&s);
    return lowest;
}

static const block_plan SPIKE = {.cells = {2, 1, 2}, .shape = spike};
static const block_plan WEDGE = {.cells = {2, 1, 1}, .shape = spike};

static block_plan upwards(block_plan plan) {
    plan.parameter = 1;
    return plan;
}

static void spikes_meet_tip_to_tip(void **state) {
    (void)state;
    assert_near(throw_down(3, SPIKE, upwards(SPIKE), 1), 1, 2e-4);
    assert_near(throw_down(2, WEDGE, upwards(WEDGE), 1), 1, 2e-4);
    // With no friction they may slip past each other.
    throw_down(3, SPIKE, upwards(SPIKE), 0);
    throw_down(2, WEDGE, upwards(WEDGE), 0);
}

static void wedges_meet_edge_on_edge(void **state) {
    (void)state;
    const block_plan turned = {.cells = {1, 1, 2}, .shape = turned_wedge};
    assert_near(throw_down(3, WEDGE, upwards(WEDGE), 1), 1, 0.01);
    assert_near(throw_down(3, turned, upwards(WEDGE), 1), 1, 0.05);
    assert_near(throw_down(3, SPIKE, upwards(WEDGE), 1), 1, 2e-4);
    throw_down(3, WEDGE, upwards(WEDGE), 0);
    throw_down(3, turned, upwards(WEDGE), 0);
}

static void spikes_and_wedges_stop_in_a_crack(void **state) {
    (void)state;
    // The second crack fits the wedge exactly.
    for (int k = 0; k < 4; k++) {
        const double slope = k % 2 ? 1.6 : 0.8, friction = k < 2 ? 0 : 0.5, bottom = 1 - slope / 2;
        const block_plan crack = {.cells = {2, 1, 1}, .shape = notch, .parameter = slope};
        assert_near(throw_down(3, SPIKE, crack, friction), bottom, 5e-3);
        assert_near(throw_down(3, WEDGE, crack, friction), bottom, 5e-3);
        assert_near(throw_down(2, WEDGE, crack, friction), bottom, 5e-3);
    }
}

// In one step it would go a thousand times the plate's thickness.
static stage open_range(int dimension, double speed, bool pinned, solver_options options) {
    return stage_open(&(stage_plan){.dimension = dimension,
                                    .options = options,
                                    .friction = 0.3,
                                    .block_count = 2,
                                    .blocks = {{.size = {0.02, 0.02, 0.02},
                                                .at = {0.52, 0.1, 0.44},
                                                .velocity = {0, -speed},
                                                .density = 8000,
                                                .young = 1e11},
                                               {.cells = {5, 1, 5},
                                                .size = {1, 0.002, 1},
                                                .at = {0, -0.002},
                                                .young = 1e10,
                                                .pinned = pinned}}});
}

static void a_bullet_does_not_pass_a_thin_plate(void **state) {
    (void)state;
    for (int k = 0; k < 4; k++) {
        const bool pinned = k < 2;
        stage s = open_range(2 + k % 2, pinned ? 1e3 : 200, pinned, (solver_options){0});
        const double momentum = stage_mass(&s, 0) * stage_mean(&s, 0, s.v, UP);
        stage_run(&s, 0.002, 3);
        if (pinned) {
            assert_true(stage_least(&s, 0, s.x, UP) > 0);
        } else {
            const double given = stage_mass(&s, 1) * stage_mean(&s, 1, s.v, UP) / momentum;
            assert_true(given > 0.3);
            assert_near(given + stage_mean(&s, 0, s.v, UP) / -200, 1, 1e-3);
        }
        stage_close(&s);
    }
}

static void a_step_that_stops_on_a_budget_crosses_nothing(void **state) {
    (void)state;
    for (int budget = 1; budget <= 4; budget++) {
        stage s = open_range(3, 1e3, true, (solver_options){.max_iterations = budget});
        for (int step = 0; step < 5; step++) {
            stage_solve(&s, 0.002);
            assert_true(stage_least(&s, 0, s.x, UP) > 0);
        }
        stage_close(&s);
        stage_plan plan = {.gravity = {0, -GRAVITY},
                           .friction = 0.3,
                           .options.max_iterations = budget,
                           .block_count = 4,
                           .obstacle_count = 1,
                           .obstacles = {stage_floor(0.3)}};
        for (int b = 0; b < 4; b++) {
            plan.blocks[b] = (block_plan){.cells = {3, 2, 3},
                                          .at = {0.21 * b, 0.1 + 1.1 * b, 0.13 * b},
                                          .velocity = {0, -2 * b},
                                          .young = 3e5};
        }
        s = stage_open(&plan);
        int stopped = 0;
        for (int step = 0; step < 25; step++) {
            stopped += stage_solve(&s, 0.02).status == SOLVER_ITERATION_LIMIT;
            assert_true(stage_least(&s, 0, s.x, UP) >= 0);
        }
        assert_true(stopped > 5);
        assert_true(stage_mean(&s, 3, s.x, UP) < 3.4); // it has not frozen
        stage_close(&s);
    }
}

// A hairpin, whose upper arm sags on to the lower.
static void hairpin(const block_plan *plan, double point[3]) {
    const double along = point[0] - 1, radius = 0.03 + point[1] * plan->parameter;
    const double angle = M_PI / 2 * fmax(-1, fmin(1, along / 0.2));
    point[0] = radius * cos(angle) - fmax(0, fabs(along) - 0.2);
    point[1] = radius * sin(angle);
}

static void a_body_meets_itself(void **state) {
    (void)state;
    for (int k = 0; k < 4; k++) {
        const bool passes = k >= 2;
        stage s = stage_open(&(stage_plan){.dimension = 2 + k % 2,
                                           .gravity = {0, -GRAVITY},
                                           .block_count = 1,
                                           .blocks = {{.cells = {30, 1, 2},
                                                       .size = {2, 0.05, 0.2},
                                                       .at = {0, 0.08},
                                                       .shape = hairpin,
                                                       .parameter = 1,
                                                       .young = 1e5,
                                                       .only_obstacles = passes}},
                                           .obstacle_count = 1,
                                           .obstacles = {stage_floor(0.5)}});
        int crossings = 0;
        for (int step = 0; step < 20; step++) {
            solver_status status;
            assert_false(solver_step(s.solver, 0.02, s.x, s.v, &status));
            assert_int_equal(status, SOLVER_CONVERGED);
            crossings += stage_crossings(&s);
        }
        assert_int_equal(crossings > 0, passes);
        stage_close(&s);
    }
}

static void run_heap(double unit, int threads, double *x, size_t count) {
    stage_plan plan = {.unit = unit,
                       .gravity = {0, -GRAVITY},
                       .friction = 0.3,
                       .options.threads = threads,
                       .block_count = 3,
                       .blocks = {{.cells = {16, 1, 16}, .size = {2, 0.2, 2}, .pinned = true},
                                  {.cells = {3, 2, 3}, .at = {0.3, 0.21, 0.4}, .velocity = {1}},
                                  {.cells = {2, 2, 2}, .at = {0.5, 1.25, 0.3}}}};
    stage s = stage_open(&plan);
    stage_run(&s, 0.02, 10);
    for (size_t k = 0; k < count; k++) {
        x[k] = s.x[(size_t)3 * s.count - 1 - k] / unit;
    }
    stage_close(&s);
}

static void threads_and_units_change_nothing(void **state) {
    (void)state;
    enum { COUNT = 200 };
    double plain[COUNT], other[COUNT];
    run_heap(1, 1, plain, COUNT);
    run_heap(1, 3, other, COUNT);
    assert_memory_equal(plain, other, sizeof plain);
    for (int k = 0; k < 2; k++) {
        run_heap(k ? 0x1p20 : 0x1p-20, 1, other, COUNT);
        for (int j = 0; j < COUNT; j++) {
            assert_near(other[j], plain[j], 1e-4);
        }
    }
}

// An argument picks tests by name, with * as a wildcard.
int main(int argc, char **argv) {
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spikes_meet_tip_to_tip),
        cmocka_unit_test(wedges_meet_edge_on_edge),
        cmocka_unit_test(spikes_and_wedges_stop_in_a_crack),
        cmocka_unit_test(a_bullet_does_not_pass_a_thin_plate),
        cmocka_unit_test(a_step_that_stops_on_a_budget_crosses_nothing),
        cmocka_unit_test(a_body_meets_itself),
        cmocka_unit_test(threads_and_units_change_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
