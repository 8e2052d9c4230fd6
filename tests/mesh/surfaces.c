// Surfaces as garments have them: polygons, texture coordinates, STL and PLY.
#include "mesh/suites.h"

#include <math.h>

// The samples' texture is (x / 2, z / 4).
static void assert_square(const condense_mesh *mesh, bool has_texture) {
    assert_true(mesh->dimension == 3 && mesh->corners == 3 && mesh->element_count == 2);
    assert_int_equal(mesh->vertex_count, 4);
    assert_memory_equal(mesh->elements, ((int[]){0, 1, 2, 0, 2, 3}), sizeof(int[6]));
    assert_int_equal(mesh->texture != NULL, has_texture);
    for (int k = 0; mesh->texture && k < 6; k++) {
        const double *x = mesh->positions + 3 * mesh->elements[k];
        assert_true(mesh->texture[2 * k] == x[0] / 2 && mesh->texture[2 * k + 1] == x[2] / 4);
    }
}

static void a_square_is_the_same_in_each_format_under_any_name(void **state) {
    (void)state;
    for (int k = SQUARE_OBJ; k <= SQUARE_STL; k++) {
        for (int name = 0; name < OTHER_SAMPLE_COUNT; name++) {
            condense_mesh *mesh = read_text(other_samples[name].path, other_samples[k].text);
            assert_square(mesh, k != SQUARE_STL);
            if (k == SQUARE_STL) {
                assert_members(group_of(mesh, "one half", 0), "0");
            }
            condense_mesh_free(mesh);
        }
    }
}

static void a_binary_stl_may_call_itself_solid(void **state) {
    static const float facets[2][12] = {{0, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1},
                                        {0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1}};
    (void)state;
    char bytes[84 + 2 * 50] = "";
    memset(bytes, ' ', 80);
    memcpy(bytes, (char[]){'s', 'o', 'l', 'i', 'd'}, 5);
    bytes[80] = 2;
    memcpy(bytes + 84, facets[0], sizeof *facets); // in this machine's byte order
    memcpy(bytes + 134, facets[1], sizeof *facets);
    write_bytes("solid.stl", bytes, sizeof bytes);
    condense_mesh *mesh = read_good("solid.stl");
    assert_square(mesh, false);
    condense_mesh_free(mesh);
    bytes[80] = 1;
    write_bytes("solid.stl", bytes, sizeof bytes);
    assert_refused("solid.stl", "byte 134", "more facets than the 1");
}

static void a_big_endian_ply_has_texture_on_its_faces(void **state) {
    static const char bytes[] =
        "ply\r\nformat binary_big_endian 1.0\r\nelement vertex 3\r\nproperty short x\r\n"
        "property short y\r\nelement face 1\r\nproperty list uint8 ushort vertex_index\r\n"
        "property list uchar uchar texcoord\r\nend_header\r\n"
        "\0\0\0\0\1\0\0\0\0\0\0\2\3\0\0\0\1\0\2\6\1\2\3\4\5\6";
    (void)state;
    write_bytes("big.ply", bytes, sizeof bytes - 1);
    condense_mesh *mesh = read_good("big.ply");
    assert_memory_equal(mesh->positions, ((double[]){0, 0, 256, 0, 0, 2}), sizeof(double[6]));
    assert_memory_equal(mesh->texture, ((double[]){1, 2, 3, 4, 5, 6}), sizeof(double[6]));
    condense_mesh_free(mesh);
}

static void texture_stays_with_its_triangle_across_seams_and_drops(void **state) {
    (void)state;
    condense_mesh *mesh = read_text(
        "seam.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nv 0 1 0\nv 1 1 1\nvt 1 2\nvt 3 4\nvt 5\nl 1 2\n"
                    "f 1/1 2/1 3/1\nf 1/3 2/2 4/1\nf 4 2 1\nf 2/9 5/1 4/1\nf 2/1 3/1 5/2\n");
    assert_notice(mesh, "2 faces lack texture");
    assert_int_equal(condense_mesh_drop_degenerate(mesh), 1);
    const double expected[3][6] = {{5, 0, 3, 4, 1, 2}, {0}, {1, 2, 1, 2, 3, 4}};
    assert_memory_equal(mesh->texture, expected, sizeof expected);
    condense_mesh_free(mesh);
}

static void polygons_are_cut_without_slivers_or_overlap(void **state) {
    static const struct {
        const char *text;
        double area, least;
    } cases[] = {// A dart, a quadrilateral with a corner all but on its side, and a comb.
                 {"v 0 0 0\nv 2 1 0\nv 0 2 0\nv 1 1 0\nf 1 2 3 4\n", 1, 0.5},
                 {"v 0 0 0\nv 1 -1e-9 0\nv 2 0 0\nv 1 1 0\nf 1 2 3 4\n", 1, 0.5},
                 {"v 0 0 0\nv 1 0 0\nv 2 0 0\nv 3 0 0\nv 3 2 0\nv 2 2 0\nv 2 1 0\nv 1 1 0\nv 1 2 "
                  "0\nv 0 2 0\n"
                  "f 1 2 3 4 5 6 7 8 9 10\n",
                  5, 0.5}};
    (void)state;
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        condense_mesh *mesh = read_text("polygon.obj", cases[k].text);
        double sum = 0;
        for (const int *t = mesh->elements; t < mesh->elements + 3 * mesh->element_count; t += 3) {
            const double *a = mesh->positions + 2 * t[0], *b = mesh->positions + 2 * t[1],
                         *c = mesh->positions + 2 * t[2];
            const double area = ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
            assert_true(area > cases[k].least - 1e-8);
            sum += area;
        }
        assert_true(fabs(sum - cases[k].area) < 1e-8);
        condense_mesh_free(mesh);
    }
}

static void bad_surfaces_are_refused_at_the_fault(void **state) {
#define PLY "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
#define FACE "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0\n1 0\n0 1\n"
    static const char *const cases[][4] = {
        {"bad.ply", PLY FACE "3 0 1 3\n", "line 12", "vertex 3 is not defined"},
        {"bad.ply", PLY FACE "2 0 1\n", "line 12", "needs three corners"},
        {"bad.ply", PLY FACE "3 0 1 2\n3 2 1 0\n", "line 13", "more data than the header"},
        {"bad.ply", PLY "property real z\n" FACE, "line 6", "a type of number"},
        {"bad.ply", PLY "element tristrips 1\n" FACE, "line 6", "strips are not supported"},
        {"bad.ply", PLY "colour red\n" FACE, "line 6", "an element, a property or end_header"},
        {"bad.ply", "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\n" FACE, "line 7",
         "lack the properties x and y"},
        {"bad.ply", PLY "element face 1\nproperty int flags\nend_header\n0 0\n1 0\n0 1\n1\n",
         "bad.ply", "lack the property vertex_indices"},
        {"bad.obj", "v 0 0 0\nsurf 0 1 0 1 1\n", "line 2", "free-form surfaces"},
        {"bad.stl", "solid\nfacet\nouter loop\nvertex 0 0 0\nvertex 0,5 0 0\n", "line 5",
         "decimal point"}};
    (void)state;
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        write_text(cases[k][0], cases[k][1]);
        assert_refused(cases[k][0], cases[k][2], cases[k][3]);
    }
}

int test_surfaces(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_square_is_the_same_in_each_format_under_any_name),
        cmocka_unit_test(a_binary_stl_may_call_itself_solid),
        cmocka_unit_test(a_big_endian_ply_has_texture_on_its_faces),
        cmocka_unit_test(texture_stays_with_its_triangle_across_seams_and_drops),
        cmocka_unit_test(polygons_are_cut_without_slivers_or_overlap),
        cmocka_unit_test(bad_surfaces_are_refused_at_the_fault)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
