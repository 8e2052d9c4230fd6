// A force is spread evenly over what it selects. The meshes are graded, so that equal shares would
// put it off the centroid.
#include "cli/harness.h"
#include "cli/suites.h"

#include <math.h>
#include <string.h>

enum { CELLS = 4, ROW = CELLS + 1, LAYER = ROW * ROW, MOST_VERTICES = ROW * LAYER };
#define STEEL "'mesh': 'block.msh', 'material': {'young': 2e5, 'poisson': 0, 'density': 1}"

typedef bool picker(int i, int j, int k);

// The unit cube or square, whose layers along each axis are at 0, 1/16, 1/4, 9/16 and 1.
static condense_mesh *graded_block(int dimension) {
    condense_mesh *mesh =
        condense_mesh_grid(dimension, (int[]){CELLS, CELLS, CELLS}, (double[]){1, 1, 1});
    for (int i = 0; i < mesh->vertex_count * dimension; i++) {
        mesh->positions[i] *= mesh->positions[i];
    }
    return mesh;
}

// Takes the mesh.
static void write_block(condense_mesh *mesh, picker *picks) {
    bool marked[MOST_VERTICES];
    for (int vertex = 0; picks && vertex < mesh->vertex_count; vertex++) {
        marked[vertex] = picks(vertex % ROW, vertex / ROW % ROW, vertex / LAYER);
    }
    harness_write_mesh("block.msh", mesh, 17, picks ? marked : NULL);
    condense_mesh_free(mesh);
}

static const scene_description *load_unit_force(const char *selection) {
    harness_scene("{" STEEL ", 'static': {}, 'forces': [{%s, 'force': [1, 0, 0]}]}", selection);
    return harness_load("scene.json");
}

static double share_at(const scene_description *scene, int i, int j, int k) {
    return scene->forces[(i + ROW * j + LAYER * k) * scene->mesh->dimension];
}

static void assert_acts_at(const scene_description *scene, const double centroid[3]) {
    const condense_mesh *mesh = scene->mesh;
    double total = 0, moments[3] = {0};
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++) {
        const double share = scene->forces[vertex * mesh->dimension];
        assert_true(share >= 0);
        total += share;
        for (int k = 0; k < mesh->dimension; k++) {
            moments[k] += share * mesh->positions[vertex * mesh->dimension + k];
        }
    }
    assert_near(total, 1, 1e-14);
    for (int k = 0; k < 3; k++) {
        assert_near(moments[k], centroid[k], 1e-14);
    }
}

static bool far_end(int i, int j, int k) {
    (void)j, (void)k;
    return i == CELLS;
}

static void assert_even_stress(const char *selection, const char *printed) {
    harness_scene("{" STEEL ", 'static': {}, 'tolerance': 1e-9, 'pins': [{" LEFT_END
                  "}], 'forces': [{%s, 'force': [10, 0, 0]}]}",
                  selection);
    harness_expect("run scene.json --out out", 0, printed);
    size_t count = 0;
    const double *stresses = harness_array("out", 1, "von_mises", &count);
    for (size_t element = 0; element < count; element++) {
        assert_near(stresses[element], 10, 2e-3);
    }
    assert_near(harness_reaction(harness_step("out", 1), 0, 0), -10, 1e-7);
}

static void a_pull_on_a_graded_end_gives_an_even_stress(void **state) {
    (void)state;
    for (int dimension = 2; dimension <= 3; dimension++) {
        write_block(graded_block(dimension), far_end);
        assert_even_stress(RIGHT_END, "");
        assert_even_stress(HARNESS_SET, "");
        assert_null(strstr(harness_read("output", NULL), "note"));
    }
}

// The strays, one inside the body and one on its side, make whole tets and side faces with the end.
static void strays_behind_a_face_take_nothing_and_are_counted(void **state) {
    (void)state;
    for (int dimension = 2; dimension <= 3; dimension++) {
        condense_mesh *mesh = graded_block(dimension);
        mesh->positions[(CELLS - 1) * dimension] = 0.95;
        if (dimension == 3) {
            mesh->positions[(CELLS - 1 + 2 * ROW + 2 * LAYER) * dimension] = 0.92;
        }
        write_block(mesh, NULL);
        assert_even_stress("'box': [[0.9, -1, -1], [2, 2, 2]]",
                           dimension == 3 ? "none of it: 2 (forces[0])" : "none of it: 1 (");
    }
}

static void a_box_loads_the_centroid_of_what_it_holds(void **state) {
    (void)state;
    static const struct {
        int dimension;
        const char *box;
        double centroid[3];
    } CASES[] = {{3, "'box': [[-1, -1, -1], [2, 2, 2]]", {0.5, 0.5, 0.5}},
                 {3, "'box': [[0.2, -1, -1], [2, 0.3, 2]]", {0.625, 0.125, 0.5}}, // a volume
                 {3, "'box': [[0.5, -1, -1], [2, 2, 2]]", {0.78125, 0.5, 0.5}},   // one cell deep
                 {3, "'box': [[0.2, -1, -1], [0.3, 2, 2]]", {0.25, 0.5, 0.5}},    // a section
                 {3, "'box': [[0.2, 0, 0.9], [1, 0.6, 2]]", {0.625, 0.28125, 1}}, // a patch
                 {3, "'box': [[0, 1, 1], [1, 1, 1]]", {0.5, 1, 1}},               // an edge
                 {3, "'box': [[0, 0.25, 1], [1, 0.25, 1]]", {0.5, 0.25, 1}},      // a line on top
                 {3, "'box': [[0, 0.2, 0.2], [1, 0.3, 0.3]]", {0.5, 0.25, 0.25}}, // one inside
                 {3, "'box': [[1, 1, 0.5], [1, 1, 1]]", {1, 1, 0.78125}},         // two points
                 {3, "'box': [[1, 1, 1], [1, 1, 1]]", {1, 1, 1}},
                 {2, "'box': [[0.2, -1], [2, 2]]", {0.625, 0.5}},
                 {2, "'box': [[0.2, -1], [0.3, 2]]", {0.25, 0.5}},
                 {2, "'box': [[0, 1], [0.6, 1]]", {0.28125, 1}}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        write_block(graded_block(CASES[i].dimension), NULL);
        const scene_description *scene = load_unit_force(CASES[i].box);
        assert_acts_at(scene, CASES[i].centroid);
        assert_null(scene_notice(scene, 0));
    }
}

// Every other vertex of the layer at x = 9/16 is moved to 0.4, so no layer of cells ends there.
static void a_box_through_cells_loads_their_parts_within_it(void **state) {
    (void)state;
    condense_mesh *mesh = graded_block(3);
    for (int vertex = 3; vertex < mesh->vertex_count; vertex += 2 * ROW) {
        mesh->positions[3 * vertex] = 0.4;
    }
    write_block(mesh, NULL);
    assert_acts_at(load_unit_force("'box': [[0, 0, 0], [0.5, 1, 1]]"), (double[]){0.2, 0.5, 0.5});
    assert_acts_at(load_unit_force("'box': [[0, 0, 1], [0.5, 1, 1]]"), (double[]){0.2, 0.5, 1});
    assert_acts_at(load_unit_force("'box': [[0.2, 0, 0], [0.5, 1, 1]]"),
                   (double[]){0.325, 0.5, 0.5});
}

// These make whole side faces and tets along the creases between their parts.
static bool end_and_floor(int i, int j, int k) { return far_end(i, j, k) || j == 0; }
static bool four_sides(int i, int j, int k) {
    (void)i;
    return j % CELLS == 0 || k % CELLS == 0;
}
static bool section_and_floor(int i, int j, int k) {
    (void)k;
    return i == 2 || (j == 0 && i > 2);
}
static bool two_edges(int i, int j, int k) { return k == 0 && end_and_floor(i, j, k); }
static bool rim(int i, int j, int k) { return far_end(i, j, k) && four_sides(i, j, k); }
static bool two_patches(int i, int j, int k) { return i == 0 || (i == CELLS && j <= 2 && k <= 2); }
static bool far_part(int i, int j, int k) {
    (void)j, (void)k;
    return i >= 2;
}

static void a_set_loads_its_centroid_and_cuts_no_corner(void **state) {
    (void)state;
    static const struct {
        int dimension;
        picker *picks;
        double centroid[3];
    } CASES[] = {{3, end_and_floor, {0.75, 0.25, 0.5}},
                 {3, four_sides, {0.5, 0.5, 0.5}},
                 {3, section_and_floor, {(0.25 + 0.75 * 0.625) / 1.75, 0.5 / 1.75, 0.5}},
                 {3, two_edges, {0.75, 0.25, 0}},
                 {3, rim, {1, 0.5, 0.5}},
                 {3, two_patches, {1.0 / 17, 8.125 / 17, 8.125 / 17}},
                 {3, far_part, {0.625, 0.5, 0.5}},
                 {2, end_and_floor, {0.75, 0.25}},
                 {2, far_part, {0.625, 0.5}}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        write_block(graded_block(CASES[i].dimension), CASES[i].picks);
        assert_acts_at(load_unit_force(HARNESS_SET), CASES[i].centroid);
    }
    write_block(graded_block(3), end_and_floor);
    assert_acts_at(load_unit_force(HARNESS_SET ", 'box': [[0.25, 0, 0], [1, 0.25, 1]]"),
                   (double[]){0.75 * 0.625 + 0.25, 0.25 * 0.125, 0.5});
}

static void a_slanted_face_is_loaded_by_area(void **state) {
    (void)state;
    condense_mesh *mesh = graded_block(3);
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++) {
        mesh->positions[3 * vertex] += 0.25 * mesh->positions[3 * vertex + 1];
    }
    write_block(mesh, far_end);
    assert_acts_at(load_unit_force(HARNESS_SET), (double[]){1.125, 0.5, 0.5});
    assert_acts_at(load_unit_force("'box': [[0.9, 0, 0], [2, 1, 1]]"), (double[]){1.125, 0.5, 0.5});
}

// Three in a row, and four apart.
static bool seven_points(int i, int j, int k) {
    return k == 0 && ((j == 0 && i < 3) || (j > 0 && j % 2 == 0 && i % CELLS == 0));
}
static bool pair_and_point(int i, int j, int k) { return j == 0 && k == 0 && i != 2 && i != 3; }
static bool face_and_point(int i, int j, int k) { return i == CELLS || i + j + k == 0; }

static void lone_points_share_equally(void **state) {
    (void)state;
    for (int dimension = 2; dimension <= 3; dimension++) {
        write_block(graded_block(dimension), seven_points);
        const scene_description *scene = load_unit_force(HARNESS_SET);
        for (int vertex = 0; vertex < LAYER; vertex++) {
            const int i = vertex % ROW, j = vertex / ROW;
            assert_near(share_at(scene, i, j, 0), seven_points(i, j, 0) / 7.0, 1e-16);
        }
        write_block(graded_block(dimension), pair_and_point);
        assert_acts_at(load_unit_force(HARNESS_SET), (double[]){(1.0 / 16 + 1) / 3, 0, 0});
    }
    write_block(graded_block(3), face_and_point);
    const double rest = 25.0 / 26;
    assert_acts_at(load_unit_force(HARNESS_SET), (double[]){rest, rest / 2, rest / 2});
}

int run_force_tests(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(a_pull_on_a_graded_end_gives_an_even_stress),
        HARNESS_TEST(strays_behind_a_face_take_nothing_and_are_counted),
        HARNESS_TEST(a_box_loads_the_centroid_of_what_it_holds),
        HARNESS_TEST(a_box_through_cells_loads_their_parts_within_it),
        HARNESS_TEST(a_set_loads_its_centroid_and_cuts_no_corner),
        HARNESS_TEST(a_slanted_face_is_loaded_by_area),
        HARNESS_TEST(lone_points_share_equally)};
    return cmocka_run_group_tests_name("forces", tests, NULL, NULL);
}
