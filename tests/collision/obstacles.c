// Each shape of obstacle, at rest and moving.
#include "collision/stage.h"

#include <string.h>

static const double TRAY[] = {-2, 0, -2, 3, 0, -2, 3, 0, 3, -2, 0, 3}, LINE[] = {-2, 0, 3, 0};
static const int TRAY_FACES[] = {0, 1, 2, 0, 3, 2}, LINE_FACES[] = {0, 1};

// A plan whose obstacles hold a unit block level, at the height 0.
static stage_plan support(int dimension, condense_collision_shape shape, double friction) {
    stage_plan plan = {.dimension = dimension,
                       .gravity = {0, -GRAVITY},
                       .block_count = 1,
                       .blocks = {{.size = {1, 0.3, 1}, .young = 1e8}},
                       .obstacle_count = 1};
    condense_collision_obstacle *o = plan.obstacles;
    switch (shape) {
    case CONDENSE_COLLISION_PLANE:
        o[0] = stage_floor(friction);
        break;
    case CONDENSE_COLLISION_SPHERE: // far smaller than the elements, and under no vertex
        plan.obstacle_count = dimension;
        for (int k = 0; k < dimension; k++) {
            o[k] = (condense_collision_obstacle){
                .points = {{k == 2 ? 0.5 : 0.2 + 0.6 * k, -0.01, k == 2 ? 0.9 : 0.3}},
                .radius = 0.01};
        }
        break;
    case CONDENSE_COLLISION_CAPSULE:
        plan.obstacle_count = 2;
        for (int k = 0; k < 2; k++) {
            o[k] = (condense_collision_obstacle){
                .points = {{0.2 + 0.6 * k, -0.1, -1}, {0.25 + 0.5 * k, -0.1, 2}}, .radius = 0.1};
        }
        break;
    case CONDENSE_COLLISION_BOX: // which only edges meet, in three dimensions
        o[0] = (condense_collision_obstacle){.points = {{0.2, -1, -1}, {0.8, 0, 2}}};
        break;
    case CONDENSE_COLLISION_MESH:
        o[0] = (condense_collision_obstacle){.vertex_count = dimension == 2 ? 2 : 4,
                                             .face_count = dimension - 1,
                                             .positions = dimension == 2 ? LINE : TRAY,
                                             .faces = dimension == 2 ? LINE_FACES : TRAY_FACES};
        break;
    }
    for (int k = 0; k < plan.obstacle_count; k++) {
        o[k].shape = shape;
        o[k].friction = friction;
    }
    return plan;
}

static double total_force(const stage *s, const stage_plan *plan, int axis) {
    double force = 0;
    for (int k = 0; k < plan->obstacle_count; k++) {
        force += stage_obstacle_force(s, k, axis);
    }
    return force;
}

enum { SHAPES = CONDENSE_COLLISION_MESH + 1 };

static void each_shape_stops_a_block_and_bears_its_weight(void **state) {
    (void)state;
    for (int k = 0; k < 4 * SHAPES; k++) {
        stage_plan plan = support(2 + k / SHAPES % 2, k % SHAPES, 0.5);
        plan.blocks[0].at[UP] = 0.1;
        plan.blocks[0].velocity[UP] = -50;
        plan.blocks[0].only_obstacles = k >= 2 * SHAPES;
        stage s = stage_open(&plan);
        stage_run(&s, 0.05, 25);
        assert_near(stage_mean(&s, 0, s.x, UP), 0.15, 1e-3);
        assert_near(total_force(&s, &plan, UP) / (stage_mass(&s, 0) * GRAVITY), 1, 1e-3);
        stage_close(&s);
    }
}

static void each_shape_holds_a_block_in_statics(void **state) {
    (void)state;
    for (int k = 0; k < 2 * SHAPES; k++) {
        const stage_plan plan = support(2 + k / SHAPES, k % SHAPES, 0.5);
        stage s = stage_open(&plan);
        stage_run(&s, 0, 1);
        assert_near(stage_mean(&s, 0, s.x, UP), 0.15, 1e-4);
        assert_near(total_force(&s, &plan, UP) / (stage_mass(&s, 0) * GRAVITY), 1, 1e-3);
        stage_close(&s);
    }
}

static void each_shape_lifts_and_carries_a_block(void **state) {
    (void)state;
    for (int k = 0; k < 2 * SHAPES; k++) {
        const stage_plan plan = support(2 + k / SHAPES, k % SHAPES, 0.5);
        stage s = stage_open(&plan);
        for (int step = 1; step <= 20; step++) {
            const double way = 0.05 * 0.05 * step * (step + 1) / 2; // at an acceleration of 1
            for (int j = 0; j < plan.obstacle_count; j++) {
                stage_place_obstacle(&s, j, way, 2 * way);
            }
            stage_run(&s, 0.05, 1);
        }
        assert_near(stage_mean(&s, 0, s.x, 0), 0.5 + 0.525, 1e-3);
        assert_near(stage_mean(&s, 0, s.x, UP), 0.15 + 1.05, 1e-3);
        assert_near(total_force(&s, &plan, 0) / stage_mass(&s, 0), 1, 0.01);
        assert_near(total_force(&s, &plan, UP) / stage_mass(&s, 0), GRAVITY + 2, 0.01);
        stage_close(&s);
    }
}

static condense_collision_pose turn_about(double x, double y, double angle) {
    const double c = cos(angle), s = sin(angle);
    return (condense_collision_pose){sizeof(condense_collision_pose),
                                     {{c, -s, 0}, {s, c, 0}, {0, 0, 1}},
                                     .translation = {x - c * x + s * y, y - s * x - c * y}};
}

static void rollers_that_spin_drive_a_block(void **state) {
    (void)state;
    stage_plan plan = support(3, CONDENSE_COLLISION_CAPSULE, 1);
    for (int k = 0; k < 2; k++) {
        plan.obstacles[k].points[1][0] = plan.obstacles[k].points[0][0];
    }
    stage s = stage_open(&plan);
    for (int step = 1; step <= 10; step++) {
        for (int k = 0; k < 2; k++) {
            const condense_collision_pose pose = turn_about(0.2 + 0.6 * k, -0.1, -0.1 * step);
            assert_false(condense_collision_move_obstacle(s.collision, k, &pose));
        }
        stage_run(&s, 0.05, 1);
    }
    assert_near(stage_mean(&s, 0, s.v, 0), 0.1 * 0.1 / 0.05, 1e-3);
    stage_close(&s);
}

static void a_tray_that_tilts_keeps_a_block_until_it_slips(void **state) {
    (void)state;
    for (int k = 0; k < 2; k++) {
        const stage_plan plan =
            support(3, k ? CONDENSE_COLLISION_MESH : CONDENSE_COLLISION_PLANE, 0.3);
        stage s = stage_open(&plan);
        for (int step = 1; step <= 34; step++) {
            const double angle = 0.01 * step;
            const condense_collision_pose pose = turn_about(0.5, 0, angle);
            assert_false(condense_collision_move_obstacle(s.collision, 0, &pose));
            stage_run(&s, 0.05, 1);
            const double slip = cos(angle) * (0.5 - stage_mean(&s, 0, s.x, 0)) -
                                sin(angle) * stage_mean(&s, 0, s.x, UP);
            assert_int_equal(slip > 1e-4, tan(angle) > 0.3);
        }
        stage_close(&s);
    }
}

static void an_obstacle_sweeps_unless_it_jumps(void **state) {
    (void)state;
    for (size_t jumps = 0; jumps < 2; jumps++) {
        stage_plan plan = support(3, CONDENSE_COLLISION_MESH, 0);
        plan.gravity[UP] = 0;
        plan.blocks[0].at[UP] = 1;
        stage s = stage_open(&plan);
        stage_run(&s, 0.1, 1);
        const condense_collision_pose pose = {sizeof pose, .translation = {0, 5}, .jumps = jumps};
        assert_false(condense_collision_move_obstacle(s.collision, 0, &pose));
        stage_run(&s, 0.1, 1);
        assert_near(stage_least(&s, 0, s.x, UP), jumps ? 1 : 5, 1e-3);
        stage_close(&s);
    }
}

static void a_start_inside_is_refused_unless_pinned(void **state) {
    (void)state;
    for (int k = 0; k < 2 * CONDENSE_COLLISION_MESH; k++) {
        const bool pinned = k >= CONDENSE_COLLISION_MESH;
        stage_plan plan = support(3, k % CONDENSE_COLLISION_MESH, 0.5);
        plan.obstacle_count = 1;
        plan.blocks[0].pinned = pinned;
        memcpy(plan.blocks[0].at, (double[]){0.201, -0.005, 0.3}, sizeof plan.blocks[0].at);
        stage s = stage_open(&plan);
        solver_status status;
        assert_int_equal(solver_step(s.solver, 0.01, s.x, s.v, &status),
                         pinned ? 0 : SOLVER_INFEASIBLE);
        if (!pinned) {
            assert_non_null(
                strstr(solver_message(s.solver), "vertex 0 starts inside obstacle 0, by 0.00"));
        }
        stage_close(&s);
    }
}

static void a_box_may_stand_for_a_half_space(void **state) {
    (void)state;
    stage_plan plan = support(3, CONDENSE_COLLISION_BOX, 0.5);
    memcpy(plan.obstacles[0].points, (double[]){-1e30, -1e30, -1e30, 1e30, -0.01, 1e30},
           sizeof(double[6]));
    stage s = stage_open(&plan);
    stage_run(&s, 0.05, 10);
    assert_near(stage_least(&s, 0, s.x, UP), -0.01, 2e-4);
    stage_close(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_shape_stops_a_block_and_bears_its_weight),
        cmocka_unit_test(each_shape_holds_a_block_in_statics),
        cmocka_unit_test(each_shape_lifts_and_carries_a_block),
        cmocka_unit_test(rollers_that_spin_drive_a_block),
        cmocka_unit_test(a_tray_that_tilts_keeps_a_block_until_it_slips),
        cmocka_unit_test(an_obstacle_sweeps_unless_it_jumps),
        cmocka_unit_test(a_box_may_stand_for_a_half_space),
        cmocka_unit_test(a_start_inside_is_refused_unless_pinned)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
