// Meshes from the host's arrays.
#include <condense/mesh.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static const double POSITIONS[] = {0, 0, 1, 0, 1, 1, 0, 1, 2, 0};
static const unsigned char KINDS[] = {CONDENSE_QUAD4, CONDENSE_TRIANGLE3};
static const int STARTS[] = {0, 4, 7}, NODES[] = {0, 1, 2, 3, 1, 4, 2}, GROUPS[] = {7, 9};
static const condense_mesh_set TIP = {.name = "tip", .count = 1, .members = (int[]){4}};
static const condense_mesh_arrays ARROW = {sizeof ARROW,           2,    5,     2, 1, POSITIONS,
                                           {KINDS, STARTS, NODES}, &TIP, GROUPS};

static void arrays_are_copied(void **state) {
    (void)state;
    condense_mesh *mesh = condense_mesh_from_arrays(&ARROW, NULL, 0);
    assert_non_null(mesh);
    assert_true(mesh->dimension == 2 && mesh->vertex_count == 5 && mesh->element_count == 2);
    assert_ptr_not_equal(mesh->positions, POSITIONS);
    assert_memory_equal(mesh->positions, POSITIONS, sizeof POSITIONS);
    assert_memory_equal(mesh->cells.nodes, NODES, sizeof NODES);
    assert_memory_equal(mesh->element_groups, GROUPS, sizeof GROUPS);
    assert_string_equal(mesh->node_sets[0].name, "tip");
    assert_int_equal(mesh->node_sets[0].members[0], 4);
    condense_mesh_free(mesh);
}

static void bad_arrays_are_named(void **state) {
    (void)state;
    const char *const causes[] = {"size",     "dimension is 4", "no vertices",
                                  "no cells", "count of sets",  "cell 1: vertex 4",
                                  "no kind",  "has 3 nodes",    "three dimensions"};
    enum { CASES = sizeof causes / sizeof *causes };
    condense_mesh_arrays bad[CASES];
    for (int k = 0; k < CASES; k++) {
        bad[k] = ARROW;
    }
    bad[0].size = 0;
    bad[1].dimension = 4;
    bad[2].positions = NULL;
    bad[3].cells.starts = NULL;
    bad[4].sets = NULL;
    bad[5].vertex_count = 4;
    bad[6].cells.kinds = (unsigned char[]){200, 200};
    bad[7].cells.starts = (int[]){0, 4, 6};
    bad[8].cells.kinds = (unsigned char[]){CONDENSE_TET4, CONDENSE_TRIANGLE3};
    for (int k = 0; k < CASES; k++) {
        char message[200];
        assert_null(condense_mesh_from_arrays(&bad[k], message, sizeof message));
        if (!strstr(message, causes[k])) {
            fail_msg("\"%s\" lacks \"%s\"", message, causes[k]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(arrays_are_copied),
                                       cmocka_unit_test(bad_arrays_are_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
