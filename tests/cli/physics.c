// Each key of a scene does what it says, against closed forms.
#include "cli/harness.h"
#include "cli/suites.h"

#include <math.h>
#include <stdio.h>

#define RUN "run scene.json --out out"
enum { FAR_CORNER = 98 }; // the bar's vertex at (1, 0.2, 0.2)

static double value_at(int step, const char *name, int vertex, int axis) {
    size_t count = 0;
    return harness_array("out", step, name, &count)[3 * vertex + axis];
}

static void free_fall_follows_backward_euler_and_spares_unused_vertices(void **state) {
    (void)state;
    harness_scene(
        "{" BAR
        ", 'gravity': [0, 0, -10], 'velocity': [2, 0, 0], 'time': {'dt': 0.1, 'steps': 4}}");
    harness_expect(RUN, 0, "");
    assert_near(value_at(0, "velocity", FAR_CORNER, 0), 2, 0);
    assert_near(value_at(0, "Points", FAR_CORNER, 0), 1, 0);
    assert_near(value_at(4, "Points", FAR_CORNER, 0), 1.8, 1e-6);
    assert_near(value_at(4, "displacement", FAR_CORNER, 2), -10 * 0.01 * (1 + 2 + 3 + 4), 1e-6);
    assert_near(value_at(4, "velocity", FAR_CORNER, 2), -4, 1e-5);
    for (int axis = 0; axis < 3; axis++) {
        assert_near(value_at(4, "displacement", FAR_CORNER + 1, axis), 0, 0);
    }
}

static void overlapping_pins_count_a_reaction_once_as_the_load_grows(void **state) {
    (void)state;
    harness_scene("{" BAR ", 'gravity': [0, 0, -1], 'pins': [{" LEFT_END
                  ", 'axes': 'xy'}, {" LEFT_END "}, {" LEFT_END "}],"
                  "'forces': [{" RIGHT_END
                  ", 'force': [6, 0, 0]}], 'static': {'steps': 2}, 'tolerance': 1e-9}");
    harness_expect(RUN, 0, "");
    for (int step = 1; step <= 2; step++) {
        const json_t *record = harness_step("out", step);
        const double expected[3][3] = {{-3.0 * step, 0, 0}, {0, 0, 20.0 * step}, {0}};
        for (int i = 0; i < 9; i++) {
            assert_near(harness_reaction(record, i / 3, i % 3), expected[i / 3][i % 3], 1e-6);
        }
    }
}

static void two_materials_stretch_like_springs_in_series(void **state) {
    (void)state;
    harness_scene(
        "{'mesh': 'bar.msh', 'material': {'model': 'Linear', 'young': 1e6, 'poisson': 0, "
        "'density': 1},"
        "'materials': [{'group': 'hard', 'young': 3e6}], 'static': {}, 'tolerance': 1e-10,"
        "'pins': [{" LEFT_END "}, {" RIGHT_END ", 'axes': 'x', 'translate': [1e-5, 0, 0]}]}");
    harness_expect(RUN, 0, "");
    const double stress = 1e-5 / (0.5 / 1e6 + 0.5 / 3e6);
    assert_near(harness_reaction(harness_step("out", 1), 1, 0), stress * 0.04, 1e-7);
    size_t count = 0;
    const double *stresses = harness_array("out", 1, "von_mises", &count);
    const double *ratios = harness_array("out", 1, "volume_ratio", &count);
    for (size_t element = 0; element < count; element++) {
        assert_near(stresses[element], stress, 1e-3 * stress);
        assert_near(ratios[element], 1 + 1e-5, 0.52e-5);
    }
}

static void a_plane_mesh_is_in_plane_strain(void **state) {
    (void)state;
    harness_scene(
        "{'mesh': 'sheet.msh', " RUBBER
        ", 'static': {}, 'tolerance': 1e-8, 'pins': [{'box': [[0, 0], [0, 1]], 'axes': 'x'},"
        "{'box': [[0, 0], [1, 0]], 'axes': 'y'}, {" RIGHT_END
        ", 'axes': 'x', 'translate': [1e-5, 0]}]}");
    harness_expect(RUN, 0, "");
    assert_near(harness_reaction(harness_step("out", 1), 2, 0), 1e6 / (1 - 0.09) * 1e-5 * 0.2,
                1e-3);
    assert_near(value_at(1, "displacement", 32, 1), -0.3 / 0.7 * 1e-5 * 0.2, 1e-9);
}

static void a_whole_turn_in_one_increment_twists_the_bar(void **state) {
    (void)state;
    harness_scene("{" BAR ", 'static': {'steps': 1}, 'pins': [{" LEFT_END "}, {" RIGHT_END
                  ", 'rotate': {'axis': [2, 0, 0], 'center': [0, 0.1, 0.1], 'degrees': 360}}]}");
    harness_expect(RUN, 0, "");
    // Halfway along, the section has turned half a turn: the edge at y = z = 0 is at y = z = 0.2.
    assert_near(value_at(1, "Points", 5, 1), 0.2, 0.03);
    assert_near(value_at(1, "Points", 5, 2), 0.2, 0.03);
    const json_t *moments = json_object_get(harness_step("out", 1), "moments");
    const double left = json_number_value(json_array_get(json_array_get(moments, 0), 0));
    const double right = json_number_value(json_array_get(json_array_get(moments, 1), 0));
    assert_true(right > 0);
    assert_near(left, -right, 1e-3 * right);
}

static void pin_motion_grows_linearly_with_time(void **state) {
    (void)state;
    harness_scene("{" BAR ", 'time': {'dt': 0.1, 'steps': 4}, 'pins': [{" RIGHT_END
                  ", 'translate': [0, 0, 2],"
                  "'rotate': {'axis': [0, 0, 1], 'center': [1, 0, 0], 'degrees': 180}}]}");
    harness_expect(RUN, 0, "");
    const double expected[3] = {0.8, 0, 1.2};
    for (int axis = 0; axis < 3; axis++) {
        assert_near(value_at(2, "Points", FAR_CORNER, axis), expected[axis], 1e-14);
    }
}

static void a_spring_pulls_from_its_step_on(void **state) {
    (void)state;
    harness_scene(
        "{" BAR ", 'static': {'steps': 3}, 'pins': [{" LEFT_END "}, {" RIGHT_END "}], 'springs': "
        "[{'between': [[-1, 0, 0], [2, 0, 0]], 'stiffness': 8, 'length': 0.25, 'from_step': 2}]}");
    harness_expect(RUN, 0, "");
    for (int step = 1; step <= 3; step++) {
        assert_near(harness_reaction(harness_step("out", step), 1, 0), step < 2 ? 0 : 8 * 0.75,
                    1e-6);
    }
}

static void a_body_stays_above_its_floor(void **state) {
    (void)state;
    harness_scene(
        "{" BAR ", 'velocity': [0, 0, -20], 'time': {'dt': 0.01, 'steps': 5},"
        "'obstacles': [{'plane': {'point': [0, 0, -0.1], 'normal': [0, 0, 3]}, 'friction': 0.3}]}");
    harness_expect(RUN, 0, "");
    for (int step = 1; step <= 5; step++) {
        size_t count = 0;
        const double *points = harness_array("out", step, "Points", &count);
        for (size_t i = 2; i < count; i += 3) {
            assert_true(points[i] >= -0.1);
        }
    }
}

static void a_crash_with_friction_converges(void **state) {
    (void)state;
    harness_scene("{" BAR ", 'velocity': [30, 0, -30], 'time': {'dt': 0.01, 'steps': 2},"
                  "'obstacles': [{'plane': {'point': [0, 0, -0.02], 'normal': [0, 0, 1]}, "
                  "'friction': 0.8}]}");
    harness_expect(RUN, 0, "");
    for (int vertex = 0; vertex <= FAR_CORNER; vertex++) {
        assert_true(value_at(1, "Points", vertex, 2) >= -0.02);
    }
}

static void a_steel_pendulum_swings_rigidly_without_creeping(void **state) {
    (void)state;
    harness_scene(
        "{'mesh': 'bar.msh', 'material': {'young': 2e11, 'poisson': 0.3, 'density': 1000},"
        "'gravity': [0, 0, -10], 'pins': [{'box': [[0, 0, 0], [0, 0, 0]]}],"
        "'time': {'dt': 0.1, 'steps': 3}, 'max_iterations': 120}");
    harness_expect(RUN, 0, "");
    double reach = 0;
    for (int axis = 0; axis < 3; axis++) {
        reach = hypot(reach, value_at(3, "Points", FAR_CORNER, axis));
    }
    assert_near(reach, sqrt(1.08), 1e-6);
    assert_true(value_at(3, "displacement", FAR_CORNER, 2) < -0.3);
}

static void damping_slows_a_swing(void **state) {
    (void)state;
    double drops[2];
    for (int damped = 0; damped < 2; damped++) {
        harness_scene(
            "{" HANGING_BAR
            ", 'time': {'dt': 0.05, 'steps': 6}, 'materials': [{'group': 1, 'damping': %d}]}",
            damped);
        harness_expect(RUN, 0, "");
        drops[damped] = -value_at(6, "displacement", FAR_CORNER, 2);
    }
    assert_true(drops[1] > 0 && drops[1] < 0.7 * drops[0]);
}

static const char *const METHODS[] = {"newton", "cc", "cd", "jgs2"};

static void a_force_on_pinned_vertices_only_adds_to_their_reaction(void **state) {
    (void)state;
    for (int m = 0; m < 4; m++) {
        harness_scene("{" BAR ", 'method': '%s', 'time': {'dt': 0.01, 'steps': 1}, 'pins': "
                      "[{" RIGHT_END "}], 'forces': [{" RIGHT_END ", 'force': [0, 0, -1e9]}],"
                      "'obstacles': [{'plane': {'point': [0.99, 0, 0], 'normal': [-1, 0, 0]}}]}",
                      METHODS[m]);
        harness_expect(RUN, 0, "");
        assert_near(harness_reaction(harness_step("out", 1), 0, 2), 1e9, 1e-3);
        for (int axis = 0; axis < 3; axis++) {
            assert_near(value_at(1, "displacement", FAR_CORNER, axis), 0, 0);
            assert_near(value_at(1, "displacement", 0, axis), 0, 1e-15);
        }
    }
}

// Tets around the edge from vertex 1 to vertex 2, which every other vertex neighbours.
static void write_fan(const char *path, int count) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "MeshVersionFormatted 2\nDimension 3\nVertices %d\n0 0 0 0\n0 0 1 0\n",
            count + 2);
    for (int k = 0; k < count; k++) {
        const double angle = 2 * M_PI * k / count;
        fprintf(file, "%.17g %.17g 0.5 0\n", cos(angle), sin(angle));
    }
    fprintf(file, "Tetrahedra %d\n", count);
    for (int k = 0; k < count; k++) {
        fprintf(file, "1 2 %d %d 0\n", 3 + k, 3 + (k + 1) % count);
    }
    fputs("End\n", file);
    assert_int_equal(fclose(file), 0);
}

static void every_method_agrees_on_a_fan_of_200_tets(void **state) {
    (void)state;
    write_fan("fan.mesh", 200);
    double drops[4];
    for (int m = 0; m < 4; m++) {
        harness_scene(
            "{'mesh': 'fan.mesh', " RUBBER ", 'method': '%s', 'gravity': [0, 0, -10],"
            "'pins': [{'box': [[0, 0, 0], [0, 0, 1]]}], 'time': {'dt': 0.01, 'steps': 1}}",
            METHODS[m]);
        harness_expect(RUN, 0, "");
        drops[m] = -value_at(1, "displacement", 2, 2);
        assert_true(drops[m] > 0 && drops[m] < 1e-3); // free fall
        assert_near(drops[m], drops[0], 1e-3 * drops[0]);
    }
}

int run_physics_tests(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(free_fall_follows_backward_euler_and_spares_unused_vertices),
        HARNESS_TEST(overlapping_pins_count_a_reaction_once_as_the_load_grows),
        HARNESS_TEST(two_materials_stretch_like_springs_in_series),
        HARNESS_TEST(a_plane_mesh_is_in_plane_strain),
        HARNESS_TEST(a_whole_turn_in_one_increment_twists_the_bar),
        HARNESS_TEST(pin_motion_grows_linearly_with_time),
        HARNESS_TEST(a_spring_pulls_from_its_step_on),
        HARNESS_TEST(a_body_stays_above_its_floor),
        HARNESS_TEST(a_crash_with_friction_converges),
        HARNESS_TEST(a_force_on_pinned_vertices_only_adds_to_their_reaction),
        HARNESS_TEST(every_method_agrees_on_a_fan_of_200_tets),
        HARNESS_TEST(a_steel_pendulum_swings_rigidly_without_creeping),
        HARNESS_TEST(damping_slows_a_swing)};
    return cmocka_run_group_tests_name("physics", tests, NULL, NULL);
}
