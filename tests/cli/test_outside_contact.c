// Outside scenes with contact: those that 0.1.0 failed, and the start of four large ones, with an
// independent test for crossings after every step. With the name of a test, it runs that whole
// scene.
#include "cli/uncrossed.h"
#include "space/vector.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool whole_runs;

// Every step must converge. Returns the most iterations that one took.
static double run_fault(const char *name) {
    uncrossed_write(harness_outside_scene(name));
    harness_expect("run scene.json --out out", 0, "");
    const scene_description *scene = harness_load("scene.json");
    const int dimension = scene->mesh->dimension;
    double most = 0, *x = test_malloc(scene_coordinate_count(scene) * sizeof *x);
    for (int step = 1; step <= scene->steps; step++) {
        size_t count = 0;
        const double *points = harness_array("out", step, "Points", &count);
        for (size_t i = 0; i < scene_coordinate_count(scene); i++) {
            x[i] = points[i / dimension * 3 + i % dimension];
        }
        uncrossed_assert(scene, step, x);
        most = fmax(most, harness_number(harness_step("out", step), "iterations"));
    }
    test_free(x);
    return most;
}

// Backward Euler takes 0.3 g h from its speed in each step, until it stops.
static void a_stiff_cube_slides_as_far_as_coulomb_says(void **state) {
    (void)state;
    assert_true(run_fault("faults/stiff_slide.json") <= 100);
    const double expected = 0.1 * (3 - (1 + 2 + 3) * 0.3 * 9.81 * 0.1);
    double moved[3];
    harness_mean("out", 5, "displacement", 0, moved);
    assert_near(moved[0], expected, 0.01 * expected);
}

static void a_steel_block_converges_in_a_wedge(void **state) {
    (void)state;
    assert_true(run_fault("faults/stiff_wedge.json") <= 100);
}

static void friction_holds_a_static_block_on_a_slope(void **state) {
    (void)state;
    run_fault("faults/held_on_slope.json");
    size_t count = 0;
    const double *moved = harness_array("out", 1, "displacement", &count) + 3 * 63;
    assert_near(sqrt(vector_dot(moved, moved)), 6e-6, 1e-6);
}

static void a_soft_cube_converges_in_a_rough_wedge_also_when_resumed(void **state) {
    (void)state;
    run_fault("faults/rough_wedge.json");
    for (int step = 5; step <= 40; step++) {
        char name[32];
        snprintf(name, sizeof name, "out/frame_%04d.vtu", step);
        assert_int_equal(unlink(name), 0);
    }
    harness_expect("run scene.json --out out --resume", 0, "Resuming after step 4 of 40");
}

static void a_hundred_cubes_take_few_iterations(void **state) {
    (void)state;
    assert_true(run_fault("faults/hundred_cubes.json") <= 100);
}

static void run_without_crossings(const json_t *keys, int first_steps, step_check *check) {
    uncrossed_write(keys);
    uncrossed_run(whole_runs ? 0 : first_steps, check);
}

static void mean_over_body(const scene_description *scene, const double *vector, int body,
                           double mean[3]) {
    const int first = scene->offsets[body].vertex, end = scene->offsets[body + 1].vertex;
    memset(mean, 0, sizeof(double[3]));
    for (int vertex = first; vertex < end; vertex++) {
        vector_add(mean, 1.0 / (end - first), vector + 3 * vertex, mean);
    }
}

// The rings are 1 across. Two that had parted would fall further from each other than that.
static void assert_linked(const scene_simulation *simulation) {
    for (int ring = 1; ring < simulation->scene->entry_count; ring++) {
        double centers[2][3];
        mean_over_body(simulation->scene, simulation->x, ring - 1, centers[0]);
        mean_over_body(simulation->scene, simulation->x, ring, centers[1]);
        assert_true(vector_distance(centers[0], centers[1]) < 1);
    }
}

static void chain(void **state) {
    (void)state;
    run_without_crossings(harness_outside_scene("contact/chain.json"), 10, assert_linked);
}

// At the end no body has 1% of the speed that the top one gains in its fall.
static void assert_settles(const scene_simulation *simulation) {
    const scene_description *scene = simulation->scene;
    for (int body = 0; simulation->step == scene->steps && body < scene->entry_count; body++) {
        double velocity[3];
        mean_over_body(scene, simulation->v, body, velocity);
        assert_near(sqrt(vector_dot(velocity, velocity)), 0, 0.01 * sqrt(2 * 9.81 * 1));
    }
}

static void pile(void **state) {
    (void)state;
    run_without_crossings(harness_outside_scene("contact/pile.json"), 25, assert_settles);
}

// Five turns of each end, at the scene's own speed. The default material bears only a finite
// pressure, and would be crushed flat in the third.
static void mat_twist(void **state) {
    (void)state;
    json_t *scene = harness_outside_scene("contact/mat_twist.json");
    for (int end = 0; end < 2; end++) {
        json_t *rotate =
            json_object_get(json_array_get(json_object_get(scene, "pins"), end), "rotate");
        json_object_set_new(rotate, "degrees", json_integer(end ? 1800 : -1800));
    }
    json_object_set_new(json_object_get(scene, "time"), "steps", json_integer(625));
    json_object_set_new(json_object_get(scene, "material"), "model", json_string("neo-hookean"));
    run_without_crossings(scene, 50, NULL);
}

static void dinosaur_drop(void **state) {
    (void)state;
    run_without_crossings(harness_outside_scene("contact/dinosaur_drop.json"), 12, NULL);
}

int main(int count, char **words) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(a_stiff_cube_slides_as_far_as_coulomb_says),
        HARNESS_TEST(a_steel_block_converges_in_a_wedge),
        HARNESS_TEST(friction_holds_a_static_block_on_a_slope),
        HARNESS_TEST(a_soft_cube_converges_in_a_rough_wedge_also_when_resumed),
        HARNESS_TEST(a_hundred_cubes_take_few_iterations),
        HARNESS_TEST(chain),
        HARNESS_TEST(pile),
        HARNESS_TEST(mat_twist),
        HARNESS_TEST(dinosaur_drop)};
    if (!harness_exists(SHARED_DIR "/contact")) {
        return 77;
    }
    if (count > 1) {
        whole_runs = true;
        cmocka_set_test_filter(words[1]);
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
