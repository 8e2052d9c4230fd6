// A box takes the vertices on its bounds, however they were rounded, and no others.
#include "cli/harness.h"
#include "cli/suites.h"

#include <math.h>

enum { SECTION = 9 }; // vertices across the bar
#define STATIC_BAR BAR ", 'static': {}"

// 0.1 x 0.1 across, in eight layers of cells from x = `start` to `start + length`.
static condense_mesh *make_bar(double start, double length) {
    condense_mesh *mesh = condense_mesh_grid(3, (int[]){8, 2, 2}, (double[]){length, 0.1, 0.1});
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++) {
        mesh->positions[3 * vertex] += start;
    }
    return mesh;
}

// Takes the mesh. With 9 digits, its numbers are floats.
static void write_bar(condense_mesh *mesh, int digits) {
    for (int i = 0; digits == 9 && i < 3 * mesh->vertex_count; i++) {
        mesh->positions[i] = (float)mesh->positions[i];
    }
    harness_write_mesh("bar.msh", mesh, digits, NULL);
    condense_mesh_free(mesh);
}

static int count_between(double low, double high, double scale) {
    harness_scene("{" STATIC_BAR ", 'scale': %g, 'pins': [{'box': [[%.17g, 0, 0], [%.17g, %g, "
                  "%g]]}]}",
                  scale, low, high, 0.1 * scale, 0.1 * scale);
    return harness_load("scene.json")->pins.count;
}

static void a_bar_of_floats_is_held_by_all_of_its_ends(void **state) {
    (void)state;
    write_bar(make_bar(0, 0.35), 9);
    harness_scene("{'mesh': 'bar.msh', 'material': {'model': 'linear', 'young': 2.1e11, 'poisson': "
                  "0, 'density': 1}, 'static': {}, 'tolerance': 1e-9, 'pins': [{'box': [[0, 0, 0], "
                  "[0, 0.1, 0.1]]}, {'box': [[0.35, 0, 0], [0.35, 0.1, 0.1]], 'translate': [1e-5, "
                  "0, 0]}]}");
    harness_expect("run scene.json --out out", 0, "");
    assert_near(harness_reaction(harness_step("out", 1), 1, 0), 2.1e11 * 0.01 * 1e-5 / 0.35, 0.1);
}

static void each_layer_is_found_at_any_precision_and_scale(void **state) {
    (void)state;
    const int digits[] = {6, 9, 12, 17};
    const double scales[] = {1, 3, 1e-3, 25.4};
    for (int d = 0; d < 4; d++) {
        write_bar(make_bar(-1 / M_PI, M_SQRT2), digits[d]);
        for (int layer = 0; layer <= 8; layer++) {
            const double scale = scales[(layer + d) % 4];
            const double x = scale * (M_SQRT2 * layer / 8 - 1 / M_PI);
            assert_int_equal(count_between(x, x, scale), SECTION);
        }
    }
}

static void a_bound_of_zero_takes_what_rounding_left_there(void **state) {
    (void)state;
    const struct {
        int digits;
        double left;
    } cases[] = {{17, 1e-17}, {17, 2e-12}, {9, 1e-17}, {9, 4e-8}};
    for (int i = 0; i < 4; i++) {
        condense_mesh *mesh = make_bar(0, 1);
        for (int row = 0; row < SECTION; row++) {
            mesh->positions[3 * 9 * row] = (row % 3 - 1) * cases[i].left;
        }
        write_bar(mesh, cases[i].digits);
        assert_int_equal(count_between(0, 0, 1), SECTION);
        assert_int_equal(count_between(0, 0, 1000), SECTION);
    }
}

static void a_bound_set_just_short_of_a_layer_leaves_it_out(void **state) {
    (void)state;
    write_bar(make_bar(0, 1), 17);
    assert_int_equal(count_between(1e-9, 1 - 1e-9, 1), 7 * SECTION);
    write_bar(make_bar(0, 1), 9);
    assert_int_equal(count_between(1e-9, 1 - 1e-6, 1), 7 * SECTION);
}

// Floats near 1,000 are 6.1e-5 apart, and six digits near 9,000 tell hundredths apart.
static void fine_layers_far_from_the_origin_stay_apart(void **state) {
    (void)state;
    const struct {
        int digits;
        double start, step;
    } cases[] = {{9, 1000, 2e-4}, {6, 9000, 0.033}};
    for (int i = 0; i < 2; i++) {
        const double step = cases[i].step;
        write_bar(make_bar(cases[i].start, 8 * step), cases[i].digits);
        for (int layer = 0; layer <= 8; layer++) {
            const double x = cases[i].start + layer * step;
            assert_int_equal(count_between(x, x, 1), SECTION);
            assert_int_equal(count_between(x - 0.4 * step, x + 0.4 * step, 1), SECTION);
        }
    }
}

int run_box_tests(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(a_bar_of_floats_is_held_by_all_of_its_ends),
        HARNESS_TEST(each_layer_is_found_at_any_precision_and_scale),
        HARNESS_TEST(a_bound_of_zero_takes_what_rounding_left_there),
        HARNESS_TEST(a_bound_set_just_short_of_a_layer_leaves_it_out),
        HARNESS_TEST(fine_layers_far_from_the_origin_stay_apart)};
    return cmocka_run_group_tests_name("boxes", tests, NULL, NULL);
}
