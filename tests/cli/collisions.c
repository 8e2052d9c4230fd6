// Bodies meet each other, unless "collisions" is false.
#include "cli/harness.h"
#include "cli/suites.h"

#include <string.h>
#include <unistd.h>

#define RUN "run scene.json --out out"
#define FLOOR "'obstacles': [{'plane': {'point': [0, 0, 0], 'normal': [0, 1, 0]}, 'friction': 2}]"

static void an_impact_keeps_the_momentum(void **state) {
    (void)state;
    for (int dimension = 2; dimension <= 3; dimension++) {
        harness_scene("{" RUBBER ", 'friction': 0.3, 'time': {'dt': 0.02, 'steps': 8}, 'bodies': "
                      "[{'mesh': '%s', 'velocity': [4, 0, 0]}, {'mesh': '%s', 'translate': [1.1, "
                      "0.03, 0], 'material': {'density': 3000}}]}",
                      harness_grid_name(dimension), harness_grid_name(dimension));
        harness_expect(RUN, 0, "");
        double light[3], heavy[3];
        harness_mean("out", 8, "velocity", 0, light);
        harness_mean("out", 8, "velocity", 1, heavy);
        for (int k = 0; k < 3; k++) {
            assert_near(light[k] + 3 * heavy[k], k == 0 ? 4 : 0, 1e-3);
        }
        assert_true(heavy[0] > 0.99 && heavy[0] < 2); // between a dead blow and an elastic one
        assert_int_equal(harness_number(harness_step("out", 1), "contacts"), 0);
        assert_true(harness_number(harness_step("out", 2), "contacts") > 0);
    }
}

static void a_stack_rests_only_with_collisions(void **state) {
    (void)state;
    for (int collisions = 0; collisions < 2; collisions++) {
        harness_scene(
            "{'material': {'young': 1e8, 'poisson': 0.3, 'density': 1000}, " FLOOR
            ", 'gravity': [0, -10, 0], 'time': {'dt': 0.1, 'steps': 6}, 'friction': 0.5, 'bodies': "
            "[{'mesh': 'bar.msh'}, {'mesh': 'bar.msh', 'translate': [0, 0.2, 0]}] %s}",
            collisions ? "" : ", 'collisions': false");
        harness_expect(RUN, 0, "");
        assert_null(strstr(harness_read("output", NULL), "note"));
        double upper[3];
        harness_mean("out", 6, "Points", 1, upper);
        assert_near(upper[1], collisions ? 0.3 : 0.1, 1e-3);
        assert_near(harness_obstacle_force(harness_step("out", 6), 0, 1), 800, 1);
    }
}

static void friction_between_bodies_slows_a_slide_by_coulombs_law(void **state) {
    (void)state;
    for (int dimension = 2; dimension <= 3; dimension++) {
        harness_scene("{'material': {'young': 1e9, 'poisson': 0.3, 'density': 1000}, 'friction': "
                      "0.2, 'gravity': [0, -10, 0], 'time': {'dt': 0.05, 'steps': 6}, 'bodies': ["
                      "{'mesh': '%s', 'scale': 3, 'pins': [{'box': [[0, 0, 0], [9, 0, 9]]}]}, "
                      "{'mesh': '%s', 'translate': [0.2, 0.6, %g], 'velocity': [2, 0, 0]}]}",
                      harness_grid_name(dimension), harness_grid_name(dimension),
                      dimension == 3 ? 0.17 : 0);
        harness_expect(RUN, 0, "");
        double early[3], late[3];
        harness_mean("out", 2, "velocity", 1, early);
        harness_mean("out", 6, "velocity", 1, late);
        assert_near((late[0] - early[0]) / 0.2, -2, 0.02);
    }
}

static int count_in(const char *path, const char *words) {
    int count = 0;
    for (const char *at = harness_read(path, NULL); (at = strstr(at, words)); at++) {
        count++;
    }
    return count;
}

static void bodies_that_start_crossed_are_named_once_and_can_part(void **state) {
    (void)state;
    harness_scene("{" RUBBER ", 'time': {'dt': 0.1, 'steps': 3}, 'bodies': [{'mesh': 'bar.msh', "
                  "'translate': [0, 5, 0]}, {'mesh': 'bar.msh'}, {'mesh': 'bar.msh', 'translate': "
                  "[0.93, 0.04, 0.07], 'velocity': [1, 0, 0]}]}");
    harness_expect(RUN, 0, "start crossed");
    const char *output = harness_read("output", NULL);
    assert_int_equal(count_in("output", "note:"), 1);
    assert_true(strstr(output, "bodies[1]") && strstr(output, "bodies[2]"));
    assert_null(strstr(output, "bodies[0]"));
    assert_true(strstr(output, "at [0.9") || strstr(output, "at [1,"));
    double velocity[3];
    harness_mean("out", 3, "velocity", 2, velocity);
    assert_near(velocity[0], 1, 1e-3);

    assert_int_equal(unlink("out/frame_0003.vtu"), 0);
    harness_expect(RUN " --resume", 0, "Resuming");
    assert_int_equal(count_in("output", "start crossed"), 0);
    assert_int_equal(count_in("out/summary.json", "start crossed"), 1);
}

static void pins_that_force_a_crossing_end_the_run_with_the_place(void **state) {
    (void)state;
    harness_scene("{" RUBBER ", 'time': {'dt': 0.1, 'steps': 4}, 'bodies': [{'mesh': 'bar.msh', "
                  "'pins': [{'box': [[0, 0, 0], [1, 1, 1]]}]}, {'mesh': 'bar.msh', 'translate': "
                  "[1.25, 0.04, 0.07], 'pins': [{'box': [[0, 0, 0], [9, 1, 1]], 'translate': "
                  "[-0.4, 0, 0]}]}]}");
    harness_expect(RUN, 1, "step 3 failed");
    harness_assert_failed_near((double[]){1, 0.12, 0.135}, 0.11);
}

static void compare_runs_every_method_on_bodies_in_contact(void **state) {
    (void)state;
    harness_write_grid("sheet.msh", 2, 1);
    harness_scene(
        "{" RUBBER ", " FLOOR
        ", 'gravity': [0, -10], 'friction': 0.5, 'time': {'dt': 0.01, 'steps': 2}, "
        "'bodies': [{'mesh': 'sheet.msh'}, {'mesh': 'sheet.msh', 'translate': [0.1, 0.2]}]}");
    harness_expect("compare scene.json --out out", 0, "jgs2");
}

int run_collision_tests(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(an_impact_keeps_the_momentum),
        HARNESS_TEST(a_stack_rests_only_with_collisions),
        HARNESS_TEST(friction_between_bodies_slows_a_slide_by_coulombs_law),
        HARNESS_TEST(bodies_that_start_crossed_are_named_once_and_can_part),
        HARNESS_TEST(pins_that_force_a_crossing_end_the_run_with_the_place),
        HARNESS_TEST(compare_runs_every_method_on_bodies_in_contact)};
    return cmocka_run_group_tests_name("collisions", tests, NULL, NULL);
}
