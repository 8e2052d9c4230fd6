// The parts of plots and pictures that a run does not show by default.
#include "cli/harness.h"
#include "cli/suites.h"
#include "picture/shown.h"
#include "plot/plot.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void each_field_has_its_value(void **state) {
    (void)state;
    scene_description scene = {.mesh = &(condense_mesh){.vertex_count = 1}};
    const shown_fields fields = {.displacements = (double[]){3, 4, 0},
                                 .velocities = (double[]){2, -3, 6},
                                 .stresses = (float[]){1, 2, 6, 3, -1, 0}};
    static const struct {
        const char *name;
        double value;
    } cases[] = {{"von_mises", 7.141428}, {"displacement", 5}, {"velocity", 7},  {"pressure", -3},
                 {"stress_xx", 1},        {"stress_yy", 2},    {"stress_zz", 6}, {"stress_xy", 3},
                 {"stress_yz", -1},       {"stress_xz", 0}};
    for (int k = 0; SCENE_FIELD_NAMES[k]; k++) {
        float value;
        scene.picture.field = (scene_picture_field)k;
        shown_values(&fields, &scene, &value);
        assert_string_equal(SCENE_FIELD_NAMES[k], cases[k].name);
        assert_near(value, cases[k].value, 1e-6);
    }
}

static bool save_diagonal(const char *path, plot_axis y, const bool *failed) {
    const double ends[] = {0, 1};
    const plot_series series = {"cc", .count = 2, .x = ends, .y = ends, .failed = failed};
    const plot_panel panel = {"Diagonal", {.label = "x"}, y, 1, &series};
    return plot_save(&(plot_figure){"Figure", 1, &panel, 1}, path);
}

static int count_lines(const char *path) {
    int count = 0;
    for (const char *at = harness_read(path, NULL); (at = strstr(at, "<polyline")); at++) {
        count++;
    }
    return count;
}

static void a_plot_takes_a_range_and_crosses_out_failures(void **state) {
    (void)state;
    const plot_axis from_data = {.label = "y"};
    assert_true(save_diagonal("plain.svg", from_data, NULL));
    assert_true(save_diagonal("same.svg", (plot_axis){"y", .low = -0.04, .high = 1.04}, NULL));
    assert_true(save_diagonal("wide.svg", (plot_axis){"y", .low = -1, .high = 2}, NULL));
    assert_string_equal(harness_read("plain.svg", NULL), harness_read("same.svg", NULL));
    assert_true(strcmp(harness_read("plain.svg", NULL), harness_read("wide.svg", NULL)) != 0);
    assert_true(save_diagonal("one.svg", from_data, (bool[]){false, true}));
    assert_true(save_diagonal("two.svg", from_data, (bool[]){true, true}));
    assert_int_equal(count_lines("two.svg") - count_lines("one.svg"), 2);
    assert_false(save_diagonal("absent/plot.svg", from_data, NULL));
    assert_int_equal(errno, ENOENT);
}

int run_drawing_tests(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_field_has_its_value),
                                       HARNESS_TEST(a_plot_takes_a_range_and_crosses_out_failures)};
    return cmocka_run_group_tests_name("drawing", tests, NULL, NULL);
}
