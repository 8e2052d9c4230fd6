// Bodies on each other, against closed forms.
#include "collision/stage.h"

static void free_bodies_keep_their_momentum(void **state) {
    (void)state;
    for (int d = 2; d <= 3; d++) {
        stage s = stage_open(
            &(stage_plan){.dimension = d,
                          .friction = 0.4,
                          .block_count = 2,
                          .blocks = {{.cells = {2, 2, 2}, .velocity = {3, 0.5, 0}, .young = 1e6},
                                     {.cells = {3, 2, 2}, .at = {1.1, 0.3, 0.2}, .density = 400}}});
        const double energy = stage_kinetic_energy(&s), momentum = 3 * stage_mass(&s, 0);
        for (int step = 0; step < 25; step++) {
            stage_run(&s, 0.01, 1);
            assert_true(stage_kinetic_energy(&s) <= energy * (1 + 1e-6));
        }
        assert_true(stage_mean(&s, 1, s.v, 0) > 1.5);
        for (int i = 0; i < d; i++) {
            assert_near(stage_mass(&s, 0) * stage_mean(&s, 0, s.v, i) +
                            stage_mass(&s, 1) * stage_mean(&s, 1, s.v, i),
                        i == 0   ? momentum
                        : i == 1 ? momentum / 6
                                 : 0,
                        1e-4 * momentum);
        }
        stage_close(&s);
    }
}

static void check_stack(int dimension, double gap, double stagger) {
    stage_plan plan = {.dimension = dimension,
                       .gravity = {0, -GRAVITY},
                       .friction = 0.5,
                       .block_count = 10,
                       .obstacle_count = 1,
                       .obstacles = {stage_floor(0.5)}};
    for (int b = 0; b < 10; b++) {
        plan.blocks[b] = (block_plan){.cells = {2, 1, 2},
                                      .size = {1, 0.5, 1},
                                      .at = {b % 2 * stagger, b * (0.5 + gap), b % 3 * stagger},
                                      .young = 1e8};
    }
    stage s = stage_open(&plan);
    assert_false(solver_prepare(s.solver, 0.05, s.x));
    stage_run(&s, 0.05, 50);
    assert_int_equal(condense_collision_crossing_count(s.collision), 0);
    const double height = stage_mean(&s, 9, s.x, UP), side = stage_mean(&s, 9, s.x, 0);
    stage_run(&s, 0.05, 20);
    assert_near(stage_top_speed(&s), 0, 1e-4);
    assert_near(stage_mean(&s, 9, s.x, UP), height, 1e-5);
    assert_near(stage_mean(&s, 9, s.x, 0), side, 1e-4);
    assert_near(height, 4.75, 3e-3);
    assert_near(side, 0.5 + stagger, 0.01);
    assert_near(stage_obstacle_force(&s, 0, UP) / (10 * stage_mass(&s, 0) * GRAVITY), 1, 1e-3);
    stage_close(&s);
}

static void a_stack_that_starts_touching_stays(void **state) {
    (void)state;
    check_stack(2, 0, 0);
    check_stack(3, 0, 0);
    check_stack(3, -5e-8, 0);
}

static void a_stack_that_is_dropped_comes_to_rest(void **state) {
    (void)state;
    check_stack(2, 0.01, 0.03);
    check_stack(3, 0.01, 0);
    check_stack(3, 0.01, 0.03);
}

// Turned off every axis, and rounded as a file in single precision would be.
static void aslant(double point[3]) {
    const double x = 0.8 * point[0] - 0.6 * point[1], y = 0.6 * point[0] + 0.8 * point[1];
    point[0] = (float)x;
    point[1] = (float)(0.96 * y - 0.28 * point[2]);
    point[2] = (float)(0.28 * y + 0.96 * point[2]);
}

// The bricks lie three to a row, on a slab whose parameter is -1.
static void brick(const block_plan *plan, double point[3]) {
    const int place = (int)plan->parameter, row = place / 3;
    point[0] += place < 0 ? -1 : 0.6 * (place % 3);
    point[1] += place < 0 ? -1 : 0.3 * row;
    point[2] += place < 0 ? -0.3 : 0;
    aslant(point);
}

static void a_wall_whose_corners_coincide_stands(void **state) {
    (void)state;
    for (int k = 0; k < 6; k++) {
        stage_plan plan = {.gravity = {0, -GRAVITY}, .friction = 0.6, .block_count = 7};
        aslant(plan.gravity);
        plan.blocks[6] = (block_plan){.size = {4}, .shape = brick, .parameter = -1, .pinned = true};
        for (int b = 0; b < 6; b++) {
            plan.blocks[b] = (block_plan){.size = {0.6, 0.3, 0.4},
                                          .shape = brick,
                                          .parameter = b,
                                          .young = 2e6 * pow(100, k % 3)};
        }
        stage s = stage_open(&plan);
        stage_run(&s, k < 3 ? 0.05 : 0, k < 3 ? 15 : 1);
        assert_int_equal(condense_collision_crossing_count(s.collision), 0);
        assert_near(stage_top_speed(&s), 0, 1e-3);
        assert_near(stage_mean(&s, 4, s.x, UP), stage_mean(&s, 4, s.rest, UP), 2e-3);
        stage_close(&s);
    }
}

enum { STONES = 9 };

static void voussoir(const block_plan *plan, double point[3]) {
    const double angle = M_PI * (plan->parameter + point[1]) / STONES, radius = 2 + point[0];
    point[0] = radius * cos(angle);
    point[1] = radius * sin(angle);
}

static void an_arch_stands(void **state) {
    (void)state;
    for (int d = 2; d <= 3; d++) {
        stage_plan plan = {.dimension = d,
                           .gravity = {0, -GRAVITY},
                           .friction = 0.7,
                           .block_count = STONES,
                           .obstacle_count = 1,
                           .obstacles = {stage_floor(0.7)}};
        for (int b = 0; b < STONES; b++) {
            plan.blocks[b] = (block_plan){
                .cells = {2}, .size = {0.6}, .shape = voussoir, .parameter = b, .young = 1e9};
        }
        stage s = stage_open(&plan);
        stage_run(&s, 0.05, 40);
        assert_near(stage_top_speed(&s), 0, 1e-5);
        assert_near(stage_mean(&s, STONES / 2, s.x, UP), stage_mean(&s, STONES / 2, s.rest, UP),
                    2e-3);
        stage_close(&s);
    }
}

// The acceleration of a block on a pinned, meshed slope of this gradient, with friction 0.5.
static double slide(int dimension, double gradient) {
    const double angle = atan(gradient);
    stage s = stage_open(&(stage_plan){
        .dimension = dimension,
        .gravity = {GRAVITY * sin(angle), -GRAVITY * cos(angle)},
        .friction = 0.5,
        .block_count = 2,
        .blocks = {
            {.cells = {2, 1, 2}, .size = {1, 0.3, 1}, .young = 1e8},
            {.cells = {15, 1, 5}, .size = {6, 1, 2}, .at = {-0.4, -1, -0.4}, .pinned = true}}});
    stage_run(&s, 0.02, 10);
    const double before = stage_mean(&s, 0, s.v, 0);
    for (int step = 0; step < 40; step++) {
        stage_run(&s, 0.02, 1);
        assert_true(stage_least(&s, 0, s.x, UP) < 2e-4);
    }
    const double acceleration = (stage_mean(&s, 0, s.v, 0) - before) / 0.8;
    if (gradient < 0.5) {
        assert_near(stage_mean(&s, 0, s.v, 0), 0, 1e-6);
    }
    stage_close(&s);
    return acceleration / (GRAVITY * cos(angle));
}

static void a_block_slides_on_a_meshed_slope_as_coulomb_says(void **state) {
    (void)state;
    for (int d = 2; d <= 3; d++) {
        assert_near(slide(d, 0.495), 0, 1e-5);
        assert_near(slide(d, 0.505), 0.005, 5e-4);
        assert_near(slide(d, 0.8), 0.3, 3e-3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(free_bodies_keep_their_momentum),
        cmocka_unit_test(a_stack_that_starts_touching_stays),
        cmocka_unit_test(a_stack_that_is_dropped_comes_to_rest),
        cmocka_unit_test(a_wall_whose_corners_coincide_stands),
        cmocka_unit_test(an_arch_stands),
        cmocka_unit_test(a_block_slides_on_a_meshed_slope_as_coulomb_says)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
