// Hexahedra, wedges and quadrilaterals: their corners, faces, defects and sections.
#include "mesh/suites.h"

#include <math.h>
#include <stdio.h>

#define CUBE "*NODE\n1,0,0,0\n2,2,0,0\n3,2,2,0\n4,0,2,0\n5,0,0,2\n6,2,0,2\n7,2,2,2\n8,0,2,2\n"
#define CUBE_MIDDLES                                                                               \
    "9,1,0,0\n10,2,1,0\n11,1,2,0\n12,0,1,0\n13,1,0,2\n14,2,1,2\n15,1,2,2\n16,0,1,2\n17,0,0,1\n"    \
    "18,2,0,1\n19,2,2,1\n20,0,2,1\n21,1,1,0\n22,1,1,2\n23,1,1,1\n"
#define STRIP "*NODE\n1,0,0\n2,1,0\n3,1,1\n4,0,1\n5,2,0\n"

static void assert_body(const condense_mesh *mesh, const char *type, double volume) {
    condense_mesh_survey *survey = survey_of(mesh);
    assert_string_equal(mesh->element_type, type);
    assert_int_equal(survey->positive, mesh->element_count);
    assert_int_equal(survey->folded, 0);
    assert_true(fabs(survey->abs_volume - volume) < 1e-13);
    assert_true(fabs(volume_within_facets(mesh) - volume) < 1e-13);
    assert_true(worst_bulge(mesh, mesh->cells, mesh->element_count) < 1e-15);
    condense_mesh_free_survey(survey);
}

static void a_collapsed_cell_becomes_what_it_is(void **state) {
    static const struct {
        const char *text, *type;
        double volume;
    } cases[] = {{CUBE "*ELEMENT,TYPE=C3D8\n1,1,2,3,3,5,6,7,7\n", "wedge", 4},
                 {CUBE "*ELEMENT,TYPE=C3D8\n1,1,2,3,1,5,6,7,5\n", "wedge", 4},
                 {CUBE "*ELEMENT,TYPE=C3D8\n1,1,2,3,4,5,5,8,8\n", "wedge", 4},
                 {CUBE "*ELEMENT,TYPE=C3D8\n1,1,2,3,3,5,5,5,5\n", "tetra", 8.0 / 6},
                 {CUBE "*ELEMENT,TYPE=C3D6\n1,1,2,3,5,5,5\n", "tetra", 8.0 / 6},
                 {CUBE CUBE_MIDDLES "*ELEMENT,TYPE=C3D20\n1,1,2,3,3,5,6,7,7,9,10,3,21,13,14,7,\n"
                                    "22,17,18,19,19\n",
                  "wedge15", 4},
                 {CUBE CUBE_MIDDLES "*ELEMENT,TYPE=C3D15\n1,1,2,3,6,6,6,9,10,21,6,6,6,24,18,25\n"
                                    "*NODE\n24,1,0,1\n25,2,1,1\n",
                  "tetra10", 8.0 / 6},
                 {STRIP "*ELEMENT,TYPE=CPE4\n1,1,2,3,4\n2,2,5,5,3\n", "triangle+quad", 1.5}};
    (void)state;
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        condense_mesh *mesh = read_text("collapsed.inp", cases[k].text);
        assert_body(mesh, cases[k].type, cases[k].volume);
        assert_notice(mesh, "1 elements with repeated corners");
        condense_mesh_free(mesh);
    }
    write_text("collapsed.inp", CUBE "*ELEMENT,TYPE=C3D8\n7,1,2,3,4,5,5,5,5\n");
    assert_refused("collapsed.inp", "line 11", "element 7 repeats corners so that it is a pyramid");
}

static void voxels_and_pixels_have_their_own_order_of_corners(void **state) {
#define VTK_CUBE                                                                                   \
    "# vtk DataFile Version 3.0\n\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 8 float\n"             \
    "0 0 0 2 0 0 0 1 0 2 1 0 0 0 3 2 0 3 0 1 3 2 1 3\n"
    (void)state;
    condense_mesh *mesh = read_text("voxel.vtk", VTK_CUBE
                                    "CELLS 2 14\n8 0 1 2 3 4 5 6 7\n4 0 1 2 3\n"
                                    "CELL_TYPES 2\n11 8\nCELL_DATA 2\nSCALARS group int\n1 5\n");
    assert_body(mesh, "hexahedron", 6);
    assert_true(mesh->corners == 0 && !mesh->elements);
    condense_mesh_boundary *floor = condense_mesh_find_set_boundary(mesh, mesh->vertex_sets);
    REQUIRE(floor && floor->face_count == 1 && !floor->faces);
    assert_memory_equal(floor->cells.nodes, ((int[]){0, 2, 3, 1}), sizeof(int[4]));
    condense_mesh_free_boundary(floor);
    condense_mesh_free(mesh);
}

// A thin shell, bent far more than it is thick, with its mid-side nodes listed in any order.
static void nodes_whose_order_is_unsettled_are_told_by_their_places(void **state) {
    (void)state;
    condense_mesh *grid =
        condense_mesh_grid_of(CONDENSE_HEX27, (int[]){1, 1, 1}, (double[]){1, 1, 0.01});
    REQUIRE(grid);
    for (int step = 1; step < 19; step++) {
        FILE *file = fopen("shell.mesh", "w");
        REQUIRE(file);
        (void)fprintf(file, "MeshVersionFormatted 2\nDimension 3\nVertices 27\n");
        for (const double *x = grid->positions; x < grid->positions + 3 * 27; x += 3) {
            (void)fprintf(file, "%g %g %g 0\n", x[0], x[1], x[2] + 0.3 * x[0] * (1 - x[0]));
        }
        (void)fprintf(file, "HexahedraQ2 1\n");
        for (int k = 0; k < 27; k++) {
            (void)fprintf(file, "%d ", 1 + grid->cells.nodes[k < 8 ? k : 8 + k * step % 19]);
        }
        (void)fprintf(file, "0\nEnd\n");
        assert_int_equal(fclose(file), 0);
        condense_mesh *mesh = read_good("shell.mesh");
        assert_memory_equal(mesh->cells.nodes, grid->cells.nodes, sizeof(int[27]));
        condense_mesh_free(mesh);
    }
    condense_mesh_free(grid);
}

// The corners are those of CalculiX's manual, less one.
static void abaqus_faces_have_their_numbers(void **state) {
    static const char *const cases[][7] = {
        {"C3D8\n1,1,2,3,4,5,6,7,8", "0 1 2 3", "4 5 6 7", "0 1 4 5", "1 2 5 6", "2 3 6 7",
         "0 3 4 7"},
        {"C3D6\n1,1,2,3,5,6,7", "0 1 2", "4 5 6", "0 1 4 5", "1 2 5 6", "0 2 4 6"},
        {"C3D8\n1,1,2,3,4,5,5,8,8", "0 1 2 3", "4 7", "0 1 4", "1 2 4 7", "2 3 7", "0 3 4 7"}};
    (void)state;
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        for (int face = 1; face <= 6 && cases[k][face]; face++) {
            char text[512];
            (void)snprintf(text, sizeof text, CUBE "*ELEMENT,TYPE=%s\n*SURFACE,NAME=s\n1,S%d\n",
                           cases[k][0], face);
            condense_mesh *mesh = read_text("faces.inp", text);
            assert_members(node_set_of(mesh, "s", 0), cases[k][face]);
            condense_mesh_free(mesh);
        }
    }
}

static void a_set_of_faces_means_no_others_between_its_corners(void **state) {
    (void)state;
    condense_mesh *mesh = read_text(
        "ends.inp", CUBE "*ELEMENT,TYPE=C3D8\n1,1,2,3,4,5,6,7,8\n"
                         "*SURFACE,NAME=ends\n1,S1\n1,S2\n*NSET,NSET=all,GENERATE\n1,8\n");
    condense_mesh *raised = condense_mesh_with_order(mesh, 2);
    REQUIRE(raised);
    assert_int_equal(node_set_of(raised, "ends", 0)->count, 18);
    assert_int_equal(node_set_of(raised, "all", 0)->count, 27);
    condense_mesh_boundary *ends =
        condense_mesh_find_set_boundary(raised, node_set_of(raised, "ends", 0));
    condense_mesh_boundary *all =
        condense_mesh_find_set_boundary(mesh, vertex_set_of(mesh, "all", 0));
    REQUIRE(ends && all);
    assert_true(ends->face_count == 2 && ends->facet_count == 16 && all->face_count == 6);
    condense_mesh_free_boundary(all);
    condense_mesh_free_boundary(ends);
    condense_mesh_free(raised);
    condense_mesh_free(mesh);
}

static void a_face_within_the_body_is_a_stray(void **state) {
    (void)state;
    condense_mesh *mesh =
        read_text("inner.inp", STRIP "*ELEMENT,TYPE=CPE4\n1,1,2,3,4\n"
                                     "*ELEMENT,TYPE=CPE3\n2,2,5,3\n*SURFACE,NAME=s\n1,S1\n1,S2\n");
    condense_mesh_boundary *side = condense_mesh_find_set_boundary(mesh, mesh->node_sets);
    REQUIRE(side);
    assert_true(side->face_count == 1 && side->stray_count == 1);
    condense_mesh_free_boundary(side);
    condense_mesh_free(mesh);
}

// Element 2 is twisted into a bow tie, whose halves cancel: it must not pass for flat.
static void flat_and_twisted_cells_are_told_apart(void **state) {
    (void)state;
    condense_mesh *mesh = read_text("defects.inp", CUBE CUBE_MIDDLES
                                    "*ELEMENT,TYPE=C3D6,ELSET=a\n1,1,2,3,9,10,11\n"
                                    "*ELEMENT,TYPE=C3D8,ELSET=a\n2,1,2,4,3,5,6,8,7\n*ELEMENT,TYPE="
                                    "C3D4\n3,9,10,11,12\n4,9,10,11,22\n");
    condense_mesh_survey *survey = survey_of(mesh);
    assert_true(survey->degenerate == 2 && survey->folded == 1 && survey->folded_numbers[0] == 2);
    assert_int_equal(condense_mesh_drop_degenerate(mesh), 2);
    assert_memory_equal(mesh->cells.starts, ((int[]){0, 8, 12}), sizeof(int[3]));
    assert_memory_equal(mesh->cells.nodes, ((int[]){0, 1, 3, 2, 4, 5, 7, 6, 8, 9, 10, 21}),
                        sizeof(int[12]));
    assert_int_equal(mesh->cells.kinds[1], CONDENSE_TET4);
    assert_members(group_of(mesh, "a", 0), "0");
    condense_mesh_free_survey(survey);
    condense_mesh_free(mesh);
}

static void a_deck_chooses_plane_stress_and_a_thickness(void **state) {
#define PLANE(first, second)                                                                       \
    STRIP "*ELEMENT,ELSET=a,TYPE=" first "\n1,1,2,3,4\n*ELEMENT,ELSET=b,TYPE=" second "\n2,2,5,"   \
          "3\n"
#define SECTION(set, data) "*Solid Section, elset=" set ", material=m\n" data
    static const struct {
        const char *text, *notice;
        int plane_stress;
        double thickness;
    } cases[] = {
        {PLANE("CPS4R", "cps3"), NULL, 1, 0},
        {PLANE("CPS4", "CPS3") SECTION("a", "0.25,\n") SECTION("b", ".25\n"), NULL, 1, 0.25},
        {PLANE("CPE4", "CPE3") SECTION("a", ",\n") SECTION("b", ""), NULL, 0, 0},
        {PLANE("CPS4", "CPS3") SECTION("a", "1\n") SECTION("b", "2\n"), "differ in thickness", 1,
         0},
        {PLANE("CPS4", "CPE3"), "do not choose plane stress", 0, 0}};
    (void)state;
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        condense_mesh *mesh = read_text("plane.inp", cases[k].text);
        assert_int_equal(mesh->plane_stress, cases[k].plane_stress);
        assert_true(mesh->thickness == cases[k].thickness);
        assert_int_equal(mesh->notice_count, cases[k].notice != NULL);
        if (cases[k].notice) {
            assert_notice(mesh, cases[k].notice);
        }
        condense_mesh_free(mesh);
    }
}

static void a_hexahedron_passes_over_surplus_nodes(void **state) {
    (void)state;
    condense_mesh *mesh =
        read_text("long.inp", CUBE CUBE_MIDDLES "*ELEMENT,TYPE=C3D8I\n1,1,2,3,4,5,6,7,8,9,10,\n");
    assert_body(mesh, "hexahedron", 8);
    assert_notice(mesh, "list more nodes");
    condense_mesh_free(mesh);
}

static void a_mixture_of_orders_is_made_conforming(void **state) {
    (void)state;
    condense_mesh *mesh = read_text(other_samples[MIXED_DECK].path, other_samples[MIXED_DECK].text);
    assert_body(mesh, "tetra10+wedge18+hexahedron27", 1 + 0.5 + 1.0 / 6);
    assert_notice(mesh, "Element 1 lacked a mid-side node");
    assert_int_equal(mesh->vertex_count, 27 + (18 - 9) + (10 - 6));
    assert_int_equal(node_set_of(mesh, "floor", 0)->count, 9 + 3);
    assert_members(vertex_set_of(mesh, "floor", 0), "0 1 2 3 8");
    assert_members(node_set_of(mesh, "middle", 0), "16");
    assert_null(vertex_set_of(mesh, "middle", 0));
    condense_mesh_free(mesh);
}

int test_kinds(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_collapsed_cell_becomes_what_it_is),
        cmocka_unit_test(voxels_and_pixels_have_their_own_order_of_corners),
        cmocka_unit_test(nodes_whose_order_is_unsettled_are_told_by_their_places),
        cmocka_unit_test(abaqus_faces_have_their_numbers),
        cmocka_unit_test(a_set_of_faces_means_no_others_between_its_corners),
        cmocka_unit_test(a_face_within_the_body_is_a_stray),
        cmocka_unit_test(flat_and_twisted_cells_are_told_apart),
        cmocka_unit_test(a_deck_chooses_plane_stress_and_a_thickness),
        cmocka_unit_test(a_hexahedron_passes_over_surplus_nodes),
        cmocka_unit_test(a_mixture_of_orders_is_made_conforming)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
