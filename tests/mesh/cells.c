// Cells that are repeated or hold many vertices, and the sets that they make.
#include "mesh/suites.h"

#include <stdio.h>

#define GMSH_NODES "$Nodes\n5\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n5 1 1 1\n$EndNodes\n"
#define VTK(dataset) "# vtk DataFile Version 3.0\n\nASCII\nDATASET " dataset "\n"
#define VTK_POINTS "POINTS 6 double\n0 0 0 1 0 0 0 1 0 0 0 1 1 1 1 2 2 2\n"

static void a_repeated_element_counts_once_and_is_in_both_groups(void **state) {
    static const sample_file files[] = {
        {"twice.msh", "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n" GMSH_NODES
                      "$Elements\n3\n1 4 1 1 1 2 3 4\n2 4 1 1 2 3 4 5\n3 4 1 2 4 2 3 1\n"
                      "$EndElements\n"},
        {"twice.vtk", VTK("UNSTRUCTURED_GRID") VTK_POINTS
         "CELLS 3 15\n4 0 1 2 3\n4 1 2 3 4\n4 1 0 3 2\nCELL_TYPES 3\n10 10 10\n"
         "CELL_DATA 3\nSCALARS group int\n1 1 2\n"},
        {"twice.inp", "*NODE\n1\n2,1\n3,0,1\n4,0,0,1\n5,1,1,1\n*ELEMENT,TYPE=C3D4,ELSET=A\n"
                      "1,1,2,3,4\n2,2,3,4,5\n*ELEMENT,TYPE=C3D4,ELSET=B\n3,3,1,2,4\n"},
        {"twice.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\ng a\nf 1 2 3\nf 2 4 3\ng b\nf 3 2 1\n"}};
    (void)state;
    for (size_t k = 0; k < COUNT_OF(files); k++) {
        condense_mesh *mesh = read_text(files[k].path, files[k].text);
        assert_int_equal(mesh->element_count, 2);
        assert_memory_equal(mesh->elements, ((int[]){0, 1, 2, 3}), mesh->corners * sizeof(int));
        assert_members(group_of(mesh, NULL, 1), "0 1");
        assert_members(group_of(mesh, NULL, 2), "0");
        assert_notice(mesh, "1 repeats");
        condense_mesh_free(mesh);
    }
}

// All n^4 lists of four vertices hold (n + 3 choose 4) different choices.
static void only_cells_with_the_same_corners_are_merged(void **state) {
    enum { N = 12 };
    (void)state;
    FILE *file = fopen("all.mesh", "w");
    REQUIRE(file);
    (void)fprintf(file, "MeshVersionFormatted 2\nVertices %d\n", N);
    for (int i = 0; i < N; i++) {
        (void)fprintf(file, "%d %d %d 0\n", i, i * i, i * i * i);
    }
    (void)fprintf(file, "Tetrahedra %d\n", N * N * N * N);
    for (int i = 0; i < N * N * N * N; i++) {
        (void)fprintf(file, "%d %d %d %d 0\n", i % N + 1, i / N % N + 1, i / N / N % N + 1,
                      i / N / N / N + 1);
    }
    assert_int_equal(fclose(file), 0);
    condense_mesh *mesh = read_good("all.mesh");
    assert_int_equal(mesh->element_count, (N + 3) * (N + 2) * (N + 1) * N / 24);
    condense_mesh_free(mesh);
}

static void vtk_poly_cells_mark_all_their_vertices(void **state) {
    (void)state;
    condense_mesh *mesh =
        read_text("poly.vtk", VTK("UNSTRUCTURED_GRID") VTK_POINTS
                  "CELLS 6 33\n4 0 1 2 3\n5 0 1 2 3 5\n0\n6 5 4 3 2 1 0\n5 1 2 3 4 5\n5 0 1 2 4 5\n"
                  "CELL_TYPES 6\n10 2 0 4 6 7\nCELL_DATA 6\nSCALARS group int\n1 2 9 4 6 7\n");
    assert_int_equal(mesh->element_count, 1);
    assert_int_equal(mesh->vertex_set_count, 4);
    assert_members(vertex_set_of(mesh, NULL, 2), "0 1 2 3 5");
    assert_members(vertex_set_of(mesh, NULL, 4), "0 1 2 3 4 5");
    assert_members(vertex_set_of(mesh, NULL, 6), "1 2 3 4 5");
    assert_members(vertex_set_of(mesh, NULL, 7), "0 1 2 4 5");
    condense_mesh_free(mesh);
}

static void vtk_strips_are_triangles_and_cell_data_has_a_fixed_order(void **state) {
    (void)state;
    condense_mesh *mesh = read_text(
        "strip.vtk", VTK("POLYDATA") "POINTS 7 float\n0 1 0 0 0 0 1 1 0 1 0 0 2 1 0 2 0 0 3 0 0\n"
                                     "TRIANGLE_STRIPS 1 8\n7 0 1 2 3 4 5 5\nPOLYGONS 1 4\n3 4 5 6\n"
                                     "LINES 1 4\n3 0 2 4\nCELL_DATA 3\nSCALARS group int\n1 2 3\n");
    condense_mesh_survey *survey = condense_mesh_take_survey(mesh);
    REQUIRE(survey);
    assert_int_equal(mesh->element_count, 5);
    assert_int_equal(survey->positive, 5);
    assert_true(survey->abs_volume == 2.5);
    assert_members(vertex_set_of(mesh, NULL, 1), "0 2 4");
    assert_members(group_of(mesh, NULL, 2), "4");
    assert_members(group_of(mesh, NULL, 3), "0 1 2 3");
    condense_mesh_free_survey(survey);
    condense_mesh_free(mesh);
}

#define GMSH_CELLS                                                                                 \
    GMSH_NODES "$Elements\n3\n1 4 1 1 1 2 3 4\n2 2 1 7 1 2 3\n3 15 1 8 5\n$EndElements\n"

static void a_gmsh_name_in_several_dimensions_means_all_of_them(void **state) {
    (void)state;
    condense_mesh *mesh = read_text("names.msh", "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
                                                 "$PhysicalNames\n3\n0 8 \"fix\"\n2 7 \"fix\"\n"
                                                 "3 1 \"fix\"\n$EndPhysicalNames\n" GMSH_CELLS);
    assert_members(vertex_set_of(mesh, "fix", 0), "0 1 2 4");
    assert_members(vertex_set_of(mesh, NULL, 7), "0 1 2");
    assert_members(vertex_set_of(mesh, "point 8", 0), "4");
    assert_members(group_of(mesh, "fix", 0), "0");
    condense_mesh_free(mesh);
}

static void gmsh_2_0_names_have_no_dimension(void **state) {
    (void)state;
    condense_mesh *mesh =
        read_text("names.msh", "$MeshFormat\n2 0 8\n$EndMeshFormat\n$PhysicalNames\n2\n"
                               "7 \"base\"\n1 \"body\"\n$EndPhysicalNames\n" GMSH_CELLS);
    assert_members(vertex_set_of(mesh, "base", 0), "0 1 2");
    assert_members(group_of(mesh, "body", 0), "0");
    condense_mesh_free(mesh);
}

#define MEDIT "MeshVersionFormatted 2\nDimension 3\nVertices 4\n0 0 0 0 1 0 0 0 0 1 0 0 0 0 1 0\n"

static void a_medit_file_needs_no_end(void **state) {
    (void)state;
    condense_mesh *mesh = read_text("open.mesh", MEDIT "Tetrahedra 1\n1 2 3 4 5");
    assert_members(group_of(mesh, NULL, 5), "0");
    condense_mesh_free(mesh);
    // Four triangles on a line are as many numbers as one of the fourth order.
    mesh = read_text("open.mesh", MEDIT "Triangles 4\n1 2 3 0 1 2 4 0 1 3 4 0 2 3 4 0\n");
    assert_int_equal(mesh->element_count, 4);
    assert_notice(mesh, "neither tetrahedra nor an End");
    condense_mesh_free(mesh);
    write_text("open.mesh", MEDIT "Triangles 1\n1 2 3 0\nTet");
    assert_refused("open.mesh", "line 7", "cut short");

    // Version 1, in this machine's byte order: its floats are 0 and 1.
    enum { ONE = 0x3F800000 };
    const int32_t binary[] = {1, 1, 3, 20,  2, 4, 68, 3, 0, 0, 0, ONE,
                              0, 0, 0, ONE, 0, 6, 0,  1, 1, 2, 3, 9};
    write_bytes("open.bin", binary, sizeof binary);
    mesh = read_good("open.bin");
    assert_memory_equal(mesh->positions, ((double[]){0, 0, 1, 0, 0, 1}), sizeof(double[6]));
    assert_members(group_of(mesh, NULL, 9), "0");
    condense_mesh_free(mesh);
}

int test_cells(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_repeated_element_counts_once_and_is_in_both_groups),
        cmocka_unit_test(only_cells_with_the_same_corners_are_merged),
        cmocka_unit_test(vtk_poly_cells_mark_all_their_vertices),
        cmocka_unit_test(vtk_strips_are_triangles_and_cell_data_has_a_fixed_order),
        cmocka_unit_test(a_gmsh_name_in_several_dimensions_means_all_of_them),
        cmocka_unit_test(gmsh_2_0_names_have_no_dimension),
        cmocka_unit_test(a_medit_file_needs_no_end)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
