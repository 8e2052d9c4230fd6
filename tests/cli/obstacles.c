// Obstacles of each shape carry, push and turn the bodies, and report their force.
#include "cli/harness.h"
#include "cli/suites.h"

#include <math.h>
#include <unistd.h>

#define RUN "run scene.json --out out"
#define STIFF "'material': {'young': 1e8, 'poisson': 0.3, 'density': 1000}"
#define ELASTIC "'material': {'model': 'linear', 'young': 1e6, 'poisson': 0, 'density': 1000}"

// Under the two ends of the bar, and touching it at y = 0 between its vertices. The balls and the
// rollers meet only its faces and edges.
static const struct {
    int count;
    const char *list;
} SUPPORTS[] = {
    {1, "{'plane': {'point': [0, 0, 0], 'normal': [0, 1, 0]}, 'friction': 1}"},
    {2, "{'box': [[0.02, -1, -1], [0.08, 0, 1]], 'friction': 1},"
        "{'box': [[0.92, -1, -1], [0.98, 0, 1]], 'friction': 1}"},
    {2,
     "{'capsule': {'ends': [[0.15, -0.03, -1], [0.15, -0.03, 1]], 'radius': 0.03}, 'friction': 1},"
     "{'capsule': {'ends': [[0.83, -0.03, -1], [0.87, -0.03, 1]], 'radius': 0.03}, 'friction': 1}"},
    {3, "{'sphere': {'center': [0.15, -0.03, 0.03], 'radius': 0.03}, 'friction': 1},"
        "{'sphere': {'center': [0.25, -0.03, 0.17], 'radius': 0.03}, 'friction': 1},"
        "{'sphere': {'center': [0.85, -0.03, 0.09], 'radius': 0.03}, 'friction': 1}"},
    {1, "{'mesh': 'slab.msh', 'scale': 2, 'friction': 1}"}};

// Its top is at y = 0, and once doubled it reaches past the bar on all sides.
static void write_slab(int dimension) {
    condense_mesh *mesh =
        condense_mesh_grid(dimension, (int[]){3, 1, 2}, (double[]){0.7, 0.3, 0.4});
    for (int i = 0; i < mesh->vertex_count * dimension; i++) {
        mesh->positions[i] -= i % dimension == 1 ? 0.3 : 0.07;
    }
    harness_write_mesh("slab.msh", mesh, 17, NULL);
    condense_mesh_free(mesh);
}

static void assert_carried(int step, int obstacle_count, double weight) {
    const json_t *record = harness_step("out", step);
    assert_int_equal(json_array_size(json_object_get(record, "obstacle_forces")), obstacle_count);
    assert_true(harness_number(record, "contacts") >= 2);
    for (int axis = 0; axis < 3; axis++) {
        double total = 0;
        for (int i = 0; i < obstacle_count; i++) {
            total += harness_obstacle_force(record, i, axis);
        }
        assert_near(total, axis == 1 ? weight : 0, 1e-3 * weight);
    }
}

static void check_supports(const char *schedule, int steps) {
    for (int dimension = 2; dimension <= 3; dimension++) {
        write_slab(dimension);
        for (size_t i = 0; i < sizeof SUPPORTS / sizeof *SUPPORTS; i++) {
            harness_scene("{'mesh': '%s', " STIFF
                          ", 'gravity': [0, -10, 0], %s, 'obstacles': [%s]}",
                          harness_grid_name(dimension), schedule, SUPPORTS[i].list);
            harness_expect(RUN, 0, "");
            assert_carried(steps, SUPPORTS[i].count, dimension == 3 ? 400 : 2000);
        }
    }
}

static void each_shape_carries_the_weight_of_a_body_at_rest(void **state) {
    (void)state;
    check_supports("'time': {'dt': 0.1, 'steps': 4}", 4);
}

static void each_shape_carries_the_weight_in_statics(void **state) {
    (void)state;
    check_supports("'static': {}", 1);
}

static void an_open_surface_carries_a_body_from_either_side(void **state) {
    (void)state;
    for (int side = 0; side < 2; side++) {
        harness_write("floor.obj", "v -1 0 -1\nv 2 0 -1\nv 2 0 1\nv -1 0 1\nf %s\n",
                      side ? "1 2 3 4" : "4 3 2 1");
        harness_scene(
            "{'mesh': 'bar.msh', " STIFF ", 'translate': [0, 0.05, 0], 'gravity': [0, "
            "-10, 0], 'time': {'dt': 0.1, 'steps': 5}, 'obstacles': [{'mesh': 'floor.obj'}]}");
        harness_expect(RUN, 0, "");
        assert_carried(5, 1, 400);
    }
}

static void a_level_surface_is_an_obstacle_in_space(void **state) {
    (void)state;
    harness_write("floor.obj", "v -1 -1 -3\nv 2 -1 -3\nv 2 1 -3\nv -1 1 -3\nf 1 2 3 4\n");
    harness_scene("{" BAR ", 'static': {}, 'obstacles': [{'mesh': 'floor.obj', 'scale': 2}]}");
    const condense_collision_obstacle *floor = &harness_load("scene.json")->obstacles->shape;
    const double expected[] = {-2, -2, -6, 4, -2, -6, 4, 2, -6, -2, 2, -6};
    assert_int_equal(floor->face_count, 2);
    assert_memory_equal(floor->positions, expected, sizeof expected);
}

// It closes a gap of 0.01 in the first increment, and then shortens the bar by 0.01 in each.
static void a_moving_obstacle_compresses_a_bar_by_hookes_law(void **state) {
    (void)state;
    static const char *const PRESSES[] = {"'plane': {'point': [1.01, 0, 0], 'normal': [-1, 0, 0]}",
                                          "'box': [[1.01, -1, -1], [2, 1, 1]]"};
    for (int variant = 0; variant < 4; variant++) {
        const int dimension = 2 + variant / 2;
        harness_scene("{'mesh': '%s', " ELASTIC ", 'static': {'steps': 3}, 'pins': [{" LEFT_END
                      "}], 'obstacles': [{%s, 'translate': [-0.03, 0, 0]}]}",
                      harness_grid_name(dimension), PRESSES[variant % 2]);
        harness_expect(RUN, 0, "");
        const double stiffness = 1e6 * (dimension == 3 ? 0.04 : 0.2);
        for (int step = 2; step <= 3; step++) {
            const json_t *record = harness_step("out", step);
            const double force = harness_obstacle_force(record, 0, 0);
            assert_near(force, -stiffness * 0.01 * (step - 1), 0.02 * stiffness * 0.01);
            assert_near(harness_reaction(record, 0, 0), -force, -1e-4 * force);
        }
    }
}

static void a_moving_obstacle_gives_a_free_body_its_impulse(void **state) {
    (void)state;
    harness_scene("{" BAR ", 'time': {'dt': 0.02, 'steps': 10}, 'obstacles': [{'box': [[-0.3, -1, "
                  "-1], [-0.05, 1, 1]], 'translate': [0.4, 0, 0]}]}");
    harness_expect(RUN, 0, "");
    double impulse = 0, velocity[3];
    for (int step = 1; step <= 10; step++) {
        impulse += 0.02 * harness_obstacle_force(harness_step("out", step), 0, 0);
    }
    harness_mean("out", 10, "velocity", 0, velocity);
    assert_true(velocity[0] > 2 && velocity[0] < 4); // between a dead blow and an elastic one
    assert_near(impulse, 40 * velocity[0], 1e-3 * impulse);
}

// Friction of 1 gives more than the 0.06 m/s^2 that the turn calls for, once the bar is up to
// speed.
static void a_turning_floor_carries_a_body_round(void **state) {
    (void)state;
    harness_scene(
        "{'mesh': 'bar.msh', " STIFF ", 'gravity': [0, 0, -10], 'time': {'dt': 0.5, "
        "'steps': 10}, 'obstacles': [{'plane': {'point': [0, 0, 0], 'normal': [0, 0, 1]}, "
        "'friction': 1, 'rotate': {'axis': [0, 0, 1], 'center': [0, 0, 0], 'degrees': 90}}]}");
    harness_expect(RUN, 0, "");
    double center[3];
    harness_mean("out", 10, "Points", 0, center);
    assert_near(center[0], -0.1, 2e-3);
    assert_near(center[1], 0.5, 2e-3);
}

static void a_large_turn_of_an_obstacle_is_split(void **state) {
    (void)state;
    harness_scene("{" BAR
                  ", 'time': {'dt': 0.1, 'steps': 1}, 'obstacles': [{'box': [[3, 0, 0], [4, "
                  "1, 1]], 'rotate': {'axis': [0, 0, 1], 'center': [0, 0, 0], 'degrees': 180}}]}");
    harness_expect(RUN, 0, "The largest displacement is 0."); // the chord would go through the bar
    assert_int_equal(harness_number(harness_step("out", 1), "parts"), 2);
}

// Were the press swept from its start on resuming, it would pass through the first bar's place.
static void a_run_with_bodies_and_a_moving_obstacle_resumes(void **state) {
    (void)state;
    harness_scene(
        "{" RUBBER ", 'time': {'dt': 0.02, 'steps': 8}, 'tolerance': 1e-8, 'bodies': "
        "[{'mesh': 'bar.msh', 'translate': [-1, 0.5, 0], 'velocity': [0, -3, 0]}, {'mesh': "
        "'bar.msh', 'translate': [0.5, 0, 0]}], 'obstacles': [{'box': [[-0.7, -0.1, -1], "
        "[-0.6, 0.25, 1]], 'translate': [1.3, 0, 0]}]}");
    harness_write_grid("bar.msh", 3, 1);
    harness_expect("run scene.json --out whole", 0, "");
    harness_expect(RUN, 0, "");
    assert_int_equal(unlink("out/frame_0008.vtu") | unlink("out/frame_0007.vtu"), 0);
    harness_expect(RUN " --resume", 0, "Resuming after step 6");
    size_t count = 0;
    const double *resumed = harness_array("out", 8, "Points", &count);
    const double *unbroken = harness_array("whole", 8, "Points", &count);
    for (size_t i = 0; i < count; i++) {
        assert_near(resumed[i], unbroken[i], 1e-3);
    }
    assert_true(harness_obstacle_force(harness_step("out", 7), 0, 0) > 0);
}

static void an_obstacle_driven_through_pins_is_named_with_the_place(void **state) {
    (void)state;
    harness_scene("{" BAR ", 'time': {'dt': 0.1, 'steps': 4}, 'pins': [{'box': [[0, 0, 0], [1, 1, "
                  "1]]}], 'obstacles': [{'sphere': {'center': [0.55, 0.1, 0.55], 'radius': 0.1}, "
                  "'translate': [0, 0, -0.4]}]}");
    harness_expect(RUN, 1, "step 3 failed");
    harness_assert_failed_near((double[]){0.55, 0.1, 0.2}, 0.11);
}

int run_obstacle_tests(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(each_shape_carries_the_weight_of_a_body_at_rest),
        HARNESS_TEST(each_shape_carries_the_weight_in_statics),
        HARNESS_TEST(an_open_surface_carries_a_body_from_either_side),
        HARNESS_TEST(a_level_surface_is_an_obstacle_in_space),
        HARNESS_TEST(a_moving_obstacle_compresses_a_bar_by_hookes_law),
        HARNESS_TEST(a_moving_obstacle_gives_a_free_body_its_impulse),
        HARNESS_TEST(a_turning_floor_carries_a_body_round),
        HARNESS_TEST(a_large_turn_of_an_obstacle_is_split),
        HARNESS_TEST(a_run_with_bodies_and_a_moving_obstacle_resumes),
        HARNESS_TEST(an_obstacle_driven_through_pins_is_named_with_the_place)};
    return cmocka_run_group_tests_name("obstacles", tests, NULL, NULL);
}
