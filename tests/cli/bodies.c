// A run counts its bodies, and names those that touch without being joined.
#include "cli/harness.h"
#include "cli/suites.h"

#include <math.h>
#include <string.h>

#define BLOCKS "{'mesh': 'blocks.msh', " RUBBER ", 'time': {'dt': 0.01, 'steps': 1}}"

typedef struct {
    int dimension, count, cells; // blocks, and cells along each of their sides
    double side, start, step;    // block i has its low corner at x = start + i step
    int digits;
} row;

static void write_row(row blocks) {
    const int d = blocks.dimension, n = blocks.cells;
    condense_mesh *block =
        condense_mesh_grid(d, (int[]){n, n, n}, (double[]){blocks.side, blocks.side, blocks.side});
    const int coordinates = block->vertex_count * d, corners = block->element_count * (d + 1);
    condense_mesh all = *block;
    all.vertex_count *= blocks.count;
    all.element_count *= blocks.count;
    all.positions = test_malloc(sizeof(double) * coordinates * blocks.count);
    all.elements = test_malloc(sizeof(int) * corners * blocks.count);
    for (int copy = 0; copy < blocks.count; copy++) {
        for (int i = 0; i < coordinates; i++) {
            const double shift = i % d == 0 ? blocks.start + copy * blocks.step : 0;
            all.positions[copy * coordinates + i] = block->positions[i] + shift;
        }
        for (int i = 0; i < corners; i++) {
            all.elements[copy * corners + i] = block->elements[i] + copy * block->vertex_count;
        }
    }
    harness_write_mesh("blocks.msh", &all, blocks.digits, NULL);
    test_free(all.positions);
    test_free(all.elements);
    condense_mesh_free(block);
    harness_scene(BLOCKS);
}

static void assert_bodies(row blocks, int unjoined, int coincident_vertices) {
    write_row(blocks);
    const scene_description *scene = harness_load("scene.json");
    assert_int_equal(scene->bodies.count, blocks.count);
    assert_int_equal(scene->bodies.unjoined, unjoined);
    assert_int_equal(scene->bodies.coincident_vertices, coincident_vertices);
    assert_int_equal(scene->notice_count, (blocks.count > 1) + (unjoined > 0));
}

static void touching_blocks_are_named_in_the_notes_and_the_summary(void **state) {
    (void)state;
    write_row((row){3, 2, 2, 2, 0, 2, 17});
    harness_expect("run scene.json --out out", 0, "note: the mesh has 2 bodies");
    assert_non_null(strstr(harness_read("output", NULL),
                           "at [2, 0, 0], the body of element 1 around [1, 1, 1] meets that of "
                           "element 49 around [3, 1, 1]\n"));
    const json_t *summary = harness_json("out/summary.json");
    assert_int_equal(harness_number(summary, "bodies"), 2);
    assert_int_equal(json_array_size(json_object_get(summary, "notices")), 2);
    harness_write("expected.json",
                  "{'bodies': 2, 'vertices': 18, 'pairs': [{'elements': [1, 49], 'centers': [[1.0, "
                  "1.0, 1.0], [3.0, 1.0, 1.0]], 'position': [2.0, 0.0, 0.0]}]}");
    assert_true(json_equal(json_object_get(summary, "unjoined"), harness_json("expected.json")));

    write_row((row){3, 1, 2, 2, 0, 2, 17});
    harness_expect("run scene.json --out out", 0, "");
    assert_null(strstr(harness_read("output", NULL), "note"));
    assert_int_equal(harness_number(harness_json("out/summary.json"), "bodies"), 1);
    assert_null(json_object_get(harness_json("out/summary.json"), "unjoined"));
}

static void vertices_coincide_at_the_files_precision(void **state) {
    (void)state;
    const double gap = 4e-6, side = M_SQRT2;
    assert_bodies((row){3, 2, 3, side, 0, side + gap, 6}, 2, 2 * 16); // 1.41421 and 1.41422
    assert_bodies((row){3, 2, 3, side, 0, side + gap, 17}, 0, 0);
    assert_bodies((row){3, 2, 3, side, -side, side + 1e-15, 17}, 2, 2 * 16);
    assert_bodies((row){2, 3, 5, side, 0, side, 17}, 3, 4 * 6);
    // A gap of one cell, which is less than the rounding that six digits allow at 9,000.
    assert_bodies((row){3, 2, 3, 0.09, 9000, 0.12, 6}, 0, 0);
}

static void ten_thousand_bodies_get_a_short_note(void **state) {
    (void)state;
    assert_bodies((row){2, 10000, 1, 1, 0, 2, 17}, 0, 0);
    assert_bodies((row){2, 10000, 1, 1, 0, 0, 17}, 10000, 4 * 10000); // all at one place
    assert_bodies((row){2, 10000, 1, 1, 0, 1, 17}, 10000, 4 * 9999);
    const scene_description *scene = harness_load("scene.json");
    assert_int_equal(scene->bodies.touch_count, SCENE_MAX_TOUCHES);
    assert_non_null(strstr(scene_notice(scene, 1), "element 7 around [3.5, 0.5]; ..."));
}

static void dropping_the_flat_element_between_two_bodies_parts_them(void **state) {
    (void)state;
    harness_write("two.node", "6 2 0 0\n1 0 0\n2 1 0\n3 0 1\n4 1 0\n5 2 0\n6 2 1\n");
    harness_write("two.ele", "3 3 0\n1 1 2 3\n2 1 2 4\n3 4 5 6\n");
    harness_scene("{'mesh': 'two.node', 'flat_elements': 'drop', " RUBBER ", 'static': {}}");
    const scene_bodies *bodies = &harness_load("scene.json")->bodies;
    assert_int_equal(bodies->count, 2);
    assert_int_equal(bodies->touches[0].bodies[1].element, 3);
}

int run_body_tests(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(touching_blocks_are_named_in_the_notes_and_the_summary),
        HARNESS_TEST(vertices_coincide_at_the_files_precision),
        HARNESS_TEST(ten_thousand_bodies_get_a_short_note),
        HARNESS_TEST(dropping_the_flat_element_between_two_bodies_parts_them)};
    return cmocka_run_group_tests_name("bodies", tests, NULL, NULL);
}
