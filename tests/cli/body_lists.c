// The entries of "bodies": where they are put, and that each one's keys are its own.
#include "cli/harness.h"
#include "cli/suites.h"

#include <stdio.h>
#include <string.h>

#define RUN "run scene.json --out out"
#define ONE_STEP "'time': {'dt': 0.01, 'steps': 1}"
#define QUARTER_TURN "'rotate': {'axis': [0, 0, 1], 'center': [1, 0, 0], 'degrees': 90}"
enum { BAR_VERTICES = 100, BAR_ELEMENTS = 240 };

static void bodies_are_scaled_turned_and_then_shifted_in_file_order(void **state) {
    (void)state;
    harness_write_grid("fine.msh", 3, 3);
    harness_scene("{" RUBBER ", " ONE_STEP ", 'bodies': [{'mesh': 'fine.msh'}, {'mesh': 'bar.msh', "
                  "'translate': [0, 0, 7], 'scale': 2, " QUARTER_TURN "}]}");
    harness_expect(RUN, 0, "");
    condense_mesh *fine = condense_mesh_read("fine.msh", NULL, 0);
    condense_mesh *bar = condense_mesh_read("bar.msh", NULL, 0);
    size_t count = 0;
    const double *points = harness_array("out", 0, "Points", &count);
    assert_int_equal(count, 3 * (fine->vertex_count + bar->vertex_count));
    assert_memory_equal(points, fine->positions, fine->vertex_count * sizeof(double[3]));
    for (int vertex = 0; vertex < bar->vertex_count; vertex++) {
        const double *p = bar->positions + 3 * vertex;
        const double expected[3] = {1 - 2 * p[1], 2 * p[0] - 1, 2 * p[2] + 7};
        for (int k = 0; k < 3; k++) {
            assert_near(points[3 * (fine->vertex_count + vertex) + k], expected[k], 1e-14);
        }
    }
    const json_t *summary = harness_json("out/summary.json");
    assert_int_equal(harness_number(summary, "elements"), fine->element_count + BAR_ELEMENTS);
    assert_int_equal(harness_number(summary, "bodies"), 2);
    assert_int_equal(json_array_size(json_object_get(summary, "notices")), 0);
    condense_mesh_free(fine);
    condense_mesh_free(bar);
}

// The second bar hangs by its whole weight, and each box would also reach the other bar.
static void each_body_has_its_own_pins_forces_and_materials(void **state) {
    (void)state;
    harness_scene("{" RUBBER ", 'gravity': [0, 0, -1], 'static': {}, 'tolerance': 1e-9, 'bodies': ["
                  "{'mesh': 'bar.msh', 'pins': [{'box': [[0, -9, -9], [0, 9, 9]]}],"
                  " 'forces': [{'box': [[1, -9, -9], [1, 9, 9]], 'force': [5, 0, 0]}]},"
                  "{'mesh': 'bar.msh', 'translate': [0, 3, 0], 'material': {'density': 100},"
                  " 'materials': [{'group': 'hard', 'density': 300}],"
                  " 'pins': [{'box': [[0, -9, -9], [0, 9, 9]]}]}]}");
    harness_expect(RUN, 0, "");
    const double expected[2][3] = {{-5, 0, 0.04 * 1000}, {0, 0, 0.02 * 100 + 0.02 * 300}};
    for (int i = 0; i < 6; i++) {
        assert_near(harness_reaction(harness_step("out", 1), i / 3, i % 3), expected[i / 3][i % 3],
                    1e-6);
    }
}

static void a_box_selects_the_bounds_of_a_placed_mesh_of_floats(void **state) {
    (void)state;
    condense_mesh *mesh = condense_mesh_grid(3, (int[]){7, 2, 2}, (double[]){0.7, 0.2, 0.2});
    for (int i = 0; i < 3 * mesh->vertex_count; i++) {
        mesh->positions[i] = (float)mesh->positions[i];
    }
    harness_write_mesh("floats.msh", mesh, 9, NULL);
    condense_mesh_free(mesh);
    // Its far end comes to y = 1e-4, where a float's own rounding would be far too little.
    harness_scene("{" RUBBER ", " ONE_STEP ", 'bodies': [{'mesh': 'bar.msh'}, {'mesh': "
                  "'floats.msh', " QUARTER_TURN ", 'translate': [0, 0.3001, 0], 'pins': [{'box': "
                  "[[-9, 1e-4, -9], [9, 1e-4, 9]]}]}]}");
    const scene_pins *pins = &harness_load("scene.json")->pins;
    assert_int_equal(pins->count, 9);
    for (int i = 0; i < 9; i++) {
        assert_int_equal(pins->vertices[i], BAR_VERTICES + 7 + 8 * i);
    }
}

// The hard half is three times as dense, so the centre of mass is at x = 0.625.
static void a_body_spins_about_its_centre_of_mass(void **state) {
    (void)state;
    for (int dimension = 2; dimension <= 3; dimension++) {
        harness_scene("{" RUBBER ", " ONE_STEP ", 'bodies': [{'mesh': '%s.msh', 'translate': [0, "
                      "4, 0], 'materials': [{'group': 2, 'density': 3000}], 'velocity': [1, 0, 0], "
                      "'angular_velocity': [0, 0, 2]}]}",
                      dimension == 3 ? "bar" : "sheet");
        harness_expect(RUN, 0, "");
        size_t count = 0;
        const double *points = harness_array("out", 0, "Points", &count);
        const double *velocities = harness_array("out", 0, "velocity", &count);
        for (size_t i = 0; i + 3 < count; i += 3) {
            assert_near(velocities[i], 1 - 2 * (points[i + 1] - 4.1), 1e-12);
            assert_near(velocities[i + 1], 2 * (points[i] - 0.625), 1e-12);
            assert_near(velocities[i + 2], 0, 0);
        }
        assert_near(velocities[count - 2], 0, 0); // the unused vertex
    }
}

static void write_copies(int count, const char *entry) {
    FILE *file = fopen("scene.json", "w");
    assert_non_null(file);
    fputs("{\"material\": {\"young\": 1, \"poisson\": 0, \"density\": 1}, \"static\": {}, "
          "\"bodies\": [",
          file);
    for (int i = 0; i < count; i++) {
        fprintf(file, "%s%s", i > 0 ? "," : "", entry);
    }
    fputs("]}", file);
    assert_int_equal(fclose(file), 0);
}

static void a_file_is_read_and_described_once(void **state) {
    (void)state;
    harness_write("flat.node", "5 3 0 0\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n5 1 1 0\n");
    harness_write("flat.ele", "2 4 0\n1 1 2 3 4\n2 1 2 3 5\n");
    write_copies(SCENE_MAX_BODIES, "{\"mesh\": \"flat.node\", \"flat_elements\": \"drop\"}");
    const scene_description *scene = harness_load("scene.json");
    assert_int_equal(scene->mesh->element_count, SCENE_MAX_BODIES);
    assert_int_equal(scene->notice_count, 1);
    assert_string_equal(scene_notice(scene, 0), "bodies[0]: flat elements dropped: 1 (numbers 2)");
    harness_scene("{" RUBBER ", " ONE_STEP ", 'bodies': [{'mesh': 'flat.node', 'flat_elements': "
                  "'drop'}, {'mesh': 'flat.node'}]}");
    harness_expect(RUN, 2, "bodies[1].mesh: flat elements: 1");
}

static void too_many_bodies_or_elements_are_refused(void **state) {
    (void)state;
    write_copies(SCENE_MAX_BODIES + 1, "{}");
    harness_expect(RUN, 2, "bodies: 10001 entries; the limit is 10000");
    harness_write_grid("large.msh", 3, 10); // 30,000 tets
    write_copies(SCENE_MAX_BODIES, "{\"mesh\": \"large.msh\"}");
    harness_expect(RUN, 2, "bodies[6666]: the bodies so far have");
}

static uint32_t fingerprint_of(const char *first, const char *second, const char *obstacle,
                               const char *keys) {
    harness_scene("{" RUBBER ", " ONE_STEP ", 'bodies': [{'mesh': '%s'}, {'mesh': '%s', "
                  "'translate': [0, 1, 0]}], 'obstacles': [{'mesh': '%s'}] %s}",
                  first, second, obstacle, keys);
    return harness_load("scene.json")->fingerprint;
}

static void the_fingerprint_covers_each_mesh_but_not_its_path(void **state) {
    (void)state;
    harness_write_grid("same.msh", 3, 2);
    harness_write_grid("fine.msh", 3, 3);
    const uint32_t original = fingerprint_of("bar.msh", "fine.msh", "bar.msh", "");
    assert_int_equal(original, fingerprint_of("same.msh", "./fine.msh", "same.msh", ""));
    const uint32_t others[] = {fingerprint_of("fine.msh", "bar.msh", "bar.msh", ""),
                               fingerprint_of("bar.msh", "bar.msh", "fine.msh", ""),
                               fingerprint_of("bar.msh", "fine.msh", "fine.msh", ""),
                               fingerprint_of("bar.msh", "fine.msh", "bar.msh", ", 'friction': 1")};
    for (int i = 0; i < 4; i++) {
        assert_int_not_equal(original, others[i]);
    }
}

int run_body_list_tests(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(bodies_are_scaled_turned_and_then_shifted_in_file_order),
        HARNESS_TEST(each_body_has_its_own_pins_forces_and_materials),
        HARNESS_TEST(a_box_selects_the_bounds_of_a_placed_mesh_of_floats),
        HARNESS_TEST(a_body_spins_about_its_centre_of_mass),
        HARNESS_TEST(a_file_is_read_and_described_once),
        HARNESS_TEST(too_many_bodies_or_elements_are_refused),
        HARNESS_TEST(the_fingerprint_covers_each_mesh_but_not_its_path)};
    return cmocka_run_group_tests_name("body lists", tests, NULL, NULL);
}
