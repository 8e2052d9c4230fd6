// Grids of every kind, and changes of order, against counts in closed form.
#include "mesh/suites.h"

#include <math.h>

static condense_mesh *grid_of(condense_cell_kind kind) {
    condense_mesh *mesh = condense_mesh_grid_of(kind, (int[]){3, 2, 1}, (double[]){3, 1, 0.25});
    REQUIRE(mesh);
    return mesh;
}

static condense_mesh *with_order(const condense_mesh *mesh, int order) {
    condense_mesh *copy = condense_mesh_with_order(mesh, order);
    REQUIRE(copy);
    return copy;
}

// With all middles, the nodes are a lattice of 7 by 5 by 3. The side at xmin has 5 by 3 of them.
static void a_grid_of_any_kind_shares_its_nodes(void **state) {
    static const struct {
        condense_cell_kind kind;
        int vertices, at_xmin;
    } cases[] = {{CONDENSE_TRIANGLE6, 35, 5},
                 {CONDENSE_QUAD4, 12, 3},
                 {CONDENSE_QUAD8, 35 - 6, 5},
                 {CONDENSE_QUAD9, 35, 5},
                 {CONDENSE_TET10, 105, 15},
                 {CONDENSE_WEDGE6, 24, 6},
                 {CONDENSE_WEDGE15, 2 * 35 + 12, 13},
                 {CONDENSE_WEDGE18, 105, 15},
                 {CONDENSE_HEX8, 24, 6},
                 {CONDENSE_HEX20, 2 * 29 + 12, 13},
                 {CONDENSE_HEX27, 105, 15}};
    (void)state;
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        condense_mesh *mesh = grid_of(cases[k].kind);
        condense_mesh_survey *survey = survey_of(mesh);
        const double volume = mesh->dimension == 2 ? 3 : 0.75;
        assert_int_equal(mesh->cells.kinds[mesh->element_count - 1], cases[k].kind);
        assert_int_equal(mesh->vertex_count, cases[k].vertices);
        assert_int_equal(node_set_of(mesh, "xmin", 0)->count, cases[k].at_xmin);
        assert_true(survey->positive == mesh->element_count && !survey->unused_vertices);
        assert_true(fabs(survey->abs_volume - volume) < 1e-14);
        assert_true(fabs(volume_within_facets(mesh) - volume) < 1e-13);
        assert_true(worst_bulge(mesh, mesh->cells, mesh->element_count) < 1e-14);
        condense_mesh_free_survey(survey);
        condense_mesh_free(mesh);
    }
    assert_null(condense_mesh_grid_of(CONDENSE_LINE3, (int[]){1, 1}, (double[]){1, 1}));
}

static void assert_amid_parents(const condense_mesh *mesh, int corner_count) {
    assert_int_equal(mesh->parent_starts[corner_count], 0);
    for (int i = 3 * corner_count; i < 3 * mesh->vertex_count; i++) {
        const int first = mesh->parent_starts[i / 3], end = mesh->parent_starts[i / 3 + 1];
        double sum = 0;
        for (int k = first; k < end; k++) {
            sum += mesh->positions[3 * mesh->parents[k] + i % 3];
        }
        assert_true(fabs(sum / (end - first) - mesh->positions[i]) < 1e-14);
    }
}

static void raising_and_lowering_keep_every_index(void **state) {
    static const condense_cell_kind kinds[] = {CONDENSE_TET4, CONDENSE_WEDGE6, CONDENSE_HEX8};
    (void)state;
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        condense_mesh *plain = grid_of(kinds[k]), *raised = with_order(plain, 2);
        condense_mesh *again = with_order(raised, 2), *lowered = with_order(raised, 1);
        assert_true(plain->order == 1 && raised->order == 2 && lowered->order == 1);
        assert_true(again->vertex_count == 105 && lowered->midside_count == 105 - 24);
        assert_memory_equal(raised->positions, plain->positions, sizeof(double[24][3]));
        assert_amid_parents(raised, 24);
        assert_amid_parents(lowered, 24);
        assert_string_equal(lowered->element_type, plain->element_type);
        assert_memory_equal(lowered->cells.nodes, plain->cells.nodes,
                            plain->cells.starts[plain->element_count] * sizeof(int));
        assert_members(node_set_of(lowered, "xmin", 0), "0 4 8 12 16 20");
        assert_members(vertex_set_of(raised, "xmin", 0), "0 4 8 12 16 20");
        if (kinds[k] == CONDENSE_TET4) {
            assert_memory_equal(raised->elements, plain->elements, sizeof(int[36][4]));
        }
        assert_null(condense_mesh_with_order(plain, 3));
        condense_mesh_free(plain);
        condense_mesh_free(raised);
        condense_mesh_free(again);
        condense_mesh_free(lowered);
    }
}

static void points_gain_no_nodes_and_a_curve_only_its_own(void **state) {
    (void)state;
    condense_mesh *mesh = read_text(
        "marks.msh", "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 0 1 0\n"
                     "4 0 0 1\n$EndNodes\n$Elements\n5\n1 4 1 1 1 2 3 4\n2 15 1 5 1\n3 15 1 5 2\n"
                     "4 1 1 6 1 2\n5 1 1 6 2 3\n$EndElements\n");
    condense_mesh *raised = with_order(mesh, 2);
    assert_members(node_set_of(raised, NULL, 5), "0 1");
    assert_members(node_set_of(raised, NULL, 6), "0 1 2 4 5");
    condense_mesh_free(raised);
    condense_mesh_free(mesh);
}

// The edge bulges by 0.2, so the middle of the quadrilateral on it moves by half of that.
static void a_new_centre_follows_a_curved_edge(void **state) {
    (void)state;
    condense_mesh *mesh = read_text(
        "bulge.inp", "*NODE\n1,0,0\n2,1,0\n3,1,1\n4,0,1\n5,2,0\n6,1.5,0\n7,1.5,.5\n8,1.2,.5\n"
                     "*ELEMENT,TYPE=CPE4\n1,1,2,3,4\n*ELEMENT,TYPE=CPE6\n2,2,5,3,6,7,8\n");
    assert_true(mesh->cells.kinds[0] == CONDENSE_QUAD9 && mesh->cells.nodes[5] == 7);
    assert_true(fabs(mesh->positions[2 * mesh->cells.nodes[8]] - 0.6) < 1e-15);
    condense_mesh_free(mesh);
}

int test_orders(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grid_of_any_kind_shares_its_nodes),
        cmocka_unit_test(raising_and_lowering_keep_every_index),
        cmocka_unit_test(points_gain_no_nodes_and_a_curve_only_its_own),
        cmocka_unit_test(a_new_centre_follows_a_curved_edge)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
