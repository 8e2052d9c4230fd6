// Grids, surveys and boundaries against closed forms.
#include "mesh/suites.h"

#include <math.h>

static const int cells[] = {4, 3, 2};
static const double lengths[] = {2, 1.5, 0.25};

static condense_mesh *make_grid(int dimension) {
    condense_mesh *mesh = condense_mesh_grid(dimension, cells, lengths);
    REQUIRE(mesh);
    return mesh;
}

static void rewind_every(condense_mesh *mesh, int period) {
    for (int element = 0; element < mesh->element_count; element += period) {
        int *corners = mesh->elements + mesh->corners * element;
        const int first = corners[0];
        corners[0] = corners[1];
        corners[1] = first;
    }
}

static void a_grid_fills_its_box(void **state) {
    (void)state;
    for (int d = 2; d <= 3; d++) {
        condense_mesh *mesh = make_grid(d);
        condense_mesh_survey *survey = survey_of(mesh);
        assert_int_equal(mesh->dimension, d);
        assert_int_equal(mesh->vertex_count, d == 2 ? 20 : 60);
        assert_int_equal(survey->positive, d == 2 ? 24 : 144);
        assert_int_equal(survey->components, 1);
        assert_true(fabs(survey->abs_volume - (d == 2 ? 3 : 0.75)) < 1e-14);
        assert_memory_equal(survey->bbox_max, lengths, d * sizeof *lengths);
        assert_members(vertex_set_of(mesh, "ymin", 0),
                       d == 2 ? "0 1 2 3 4" : "0 1 2 3 4 20 21 22 23 24 40 41 42 43 44");
        assert_int_equal(vertex_set_of(mesh, "xmax", 0)->members[0], 4);
        condense_mesh_free_survey(survey);
        condense_mesh_free(mesh);
    }
}

static void an_impossible_grid_is_refused(void **state) {
    (void)state;
    assert_null(condense_mesh_grid(1, cells, lengths));
    assert_null(condense_mesh_grid(2, (int[]){1, 0}, lengths));
    assert_null(condense_mesh_grid(2, cells, (double[]){1, NAN}));
    assert_null(condense_mesh_grid(2, cells, (double[]){1, INFINITY}));
    assert_null(condense_mesh_grid(3, (int[]){INT32_MAX, INT32_MAX, 2}, lengths));
}

// By the divergence theorem, which needs every face, wound outwards.
static double enclosed_volume(const condense_mesh *mesh, const condense_mesh_boundary *boundary) {
    const int d = mesh->dimension;
    double sum = 0;
    for (const int *face = boundary->faces; face < boundary->faces + d * boundary->face_count;
         face += d) {
        const double *a = mesh->positions + d * face[0], *b = mesh->positions + d * face[1];
        const double *c = mesh->positions + d * face[d - 1];
        const double shadow = (b[1] - a[1]) * (d == 2 ? 1 : c[2] - a[2]) -
                              (d == 2 ? 0 : (b[2] - a[2]) * (c[1] - a[1]));
        sum +=
            d == 2 ? shadow * (1 + (a[0] + b[0]) / 2) : shadow / 2 * (1 + (a[0] + b[0] + c[0]) / 3);
    }
    return sum;
}

static void winding_makes_no_folds_and_leaves_the_boundary_outward(void **state) {
    (void)state;
    for (int d = 2; d <= 3; d++) {
        for (int period = 1; period <= 3; period++) {
            condense_mesh *mesh = make_grid(d);
            rewind_every(mesh, period);
            condense_mesh_survey *survey = survey_of(mesh);
            condense_mesh_boundary *boundary = condense_mesh_find_boundary(mesh);
            REQUIRE(boundary);
            assert_int_equal(survey->negative, mesh->element_count / period);
            assert_int_equal(survey->folded, 0);
            assert_int_equal(boundary->face_count, d == 2 ? 14 : 104);
            assert_true(fabs(enclosed_volume(mesh, boundary) - survey->abs_volume) < 1e-13);
            condense_mesh_free_boundary(boundary);
            condense_mesh_free_survey(survey);
            condense_mesh_free(mesh);
        }
    }
}

// Element 12 lies within 11, although both are wound positively, and 13 is flat.
static const char defective[] =
    "*Node\n1,0,0,0\n2,1,0,0\n3,0,1,0\n4,0,0,1\n5,.1,.1,.1\n6,1,1,0\n7,9,9,9\n"
    "8,5,0,0\n9,6,0,0\n10,5,1,0\n11,5,0,1\n*Element,type=C3D4,elset=all\n"
    "11,1,2,3,4\n13,1,2,3,6\n12,5,2,3,4\n14,8,9,10,11\n";

static void defects_are_reported_by_the_files_numbers(void **state) {
    (void)state;
    condense_mesh *mesh = read_text("defective.inp", defective);
    condense_mesh_survey *survey = survey_of(mesh);
    assert_int_equal(survey->positive, 3);
    assert_int_equal(survey->folded, 1);
    assert_int_equal(survey->folded_numbers[0], 12);
    assert_int_equal(survey->degenerate, 1);
    assert_int_equal(survey->degenerate_numbers[0], 13);
    assert_int_equal(survey->unused_vertices, 1);
    assert_int_equal(survey->components, 2);
    condense_mesh_free_survey(survey);
    condense_mesh_free(mesh);
}

static void dropping_flat_elements_keeps_numbers_and_groups(void **state) {
    (void)state;
    condense_mesh *mesh = read_text("defective.inp", defective);
    assert_int_equal(condense_mesh_drop_degenerate(mesh), 1);
    assert_memory_equal(mesh->element_numbers, ((int[]){11, 12, 14}), sizeof(int[3]));
    assert_memory_equal(mesh->elements + 4, ((int[]){4, 1, 2, 3}), sizeof(int[4]));
    assert_members(group_of(mesh, "all", 0), "0 1 2");
    assert_int_equal(condense_mesh_drop_degenerate(mesh), 0);
    condense_mesh_free(mesh);
}

static void an_edge_of_three_triangles_is_no_boundary(void **state) {
    (void)state;
    condense_mesh *mesh = read_text(
        "fins.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 0 1 1\nf 1 2 3\nf 2 1 4\nf 1 2 5\n");
    condense_mesh_boundary *boundary = condense_mesh_find_boundary(mesh);
    REQUIRE(boundary);
    assert_int_equal(boundary->face_count, 6);
    assert_memory_equal(boundary->elements, ((int[]){0, 0, 1, 1, 2, 2}), sizeof(int[6]));
    condense_mesh_free_boundary(boundary);
    condense_mesh_free(mesh);
}

int test_geometry(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grid_fills_its_box),
        cmocka_unit_test(an_impossible_grid_is_refused),
        cmocka_unit_test(winding_makes_no_folds_and_leaves_the_boundary_outward),
        cmocka_unit_test(an_edge_of_three_triangles_is_no_boundary),
        cmocka_unit_test(defects_are_reported_by_the_files_numbers),
        cmocka_unit_test(dropping_flat_elements_keeps_numbers_and_groups)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
