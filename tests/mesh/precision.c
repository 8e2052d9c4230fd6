// A mesh's precision bounds the rounding of its coordinates, and is not much coarser.
#include "mesh/suites.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

static double precision_of(const char *path, const char *text) {
    condense_mesh *mesh = read_text(path, text);
    const double precision = mesh->precision;
    condense_mesh_free(mesh);
    return precision;
}

static void printed_numbers_lie_within_the_precision(void **state) {
    static const double intended[] = {0, 0, 0.1, 1.0 / 3, 0.35, 0, 0, 31.0 / 3, 0, 0, 0, 1};
    static const struct {
        char conversion;
        unsigned char digits;
        bool from_floats;
        double coarsest;
    } printers[] = {{'g', 6, false, 6e-6},   {'e', 6, false, 6e-7},   {'f', 6, false, 6e-6},
                    {'g', 9, true, 1e-7},    {'e', 11, true, 1e-7},   {'g', 17, true, 1e-7},
                    {'g', 12, false, 6e-12}, {'f', 12, false, 6e-12}, {'g', 17, false, 3e-16}};
    (void)state;
    for (size_t k = 0; k < COUNT_OF(printers); k++) {
        FILE *file = fopen("printed.inp", "w");
        REQUIRE(file);
        (void)fputs("*Element, type=C3D4\n1, 1, 2, 3, 4\n*Node", file);
        for (int i = 0; i < 12; i++) {
            const char conversion = printers[k].conversion;
            if (i % 3 == 0) {
                (void)fprintf(file, "\n%d", i / 3 + 1);
            }
            (void)fprintf(file,
                          conversion == 'g'   ? ",%.*g"
                          : conversion == 'e' ? ",%.*e"
                                              : ",%.*f",
                          printers[k].digits,
                          printers[k].from_floats ? (float)intended[i] : intended[i]);
        }
        assert_int_equal(fclose(file), 0);
        condense_mesh *mesh = read_good("printed.inp");
        assert_true(mesh->precision <= printers[k].coarsest);
        for (int i = 0; i < 12; i++) {
            assert_true(fabs(mesh->positions[i] - intended[i]) <= mesh->precision * intended[i]);
        }
        condense_mesh_free(mesh);
    }
}

static void short_numbers_and_grids_are_exact(void **state) {
    (void)state;
    assert_true(precision_of("short.obj", "v 0 0 0\nv 0.5 0.1 0\nv 0 250000 0.125\nf 1 2 3\n") ==
                DBL_EPSILON / 2);
    condense_mesh *grid = condense_mesh_grid(2, (int[]){3, 3}, (double[]){0.1, 1});
    REQUIRE(grid);
    assert_true(grid->precision == DBL_EPSILON / 2);
    condense_mesh_free(grid);
}

#define VTU_POINTS(type, format, data)                                                             \
    "<VTKFile type='UnstructuredGrid'><UnstructuredGrid><Piece NumberOfPoints='3' "                \
    "NumberOfCells='1'><Points><DataArray NumberOfComponents='3' type='" type "' format='" format  \
    "'>" data "</DataArray></Points><Cells><DataArray type='Int32' Name='connectivity'>0 1 2"      \
    "</DataArray><DataArray type='Int32' Name='offsets'>3</DataArray><DataArray type='UInt8' "     \
    "Name='types'>5</DataArray></Cells></Piece></UnstructuredGrid></VTKFile>"
#define MEDIT(version)                                                                             \
    "MeshVersionFormatted " version "\nDimension 2\nVertices 3\n0 0 0\n1 0 0\n0 1 0\n"             \
    "Triangles 1\n1 2 3 0\nEnd\n"

static void a_declared_type_sets_the_precision(void **state) {
    static const struct {
        const char *path, *text;
        double epsilon;
    } files[] = {{"type.vtu", VTU_POINTS("Float32", "ascii", "0 0 0 1 0 0 0 1 0"), FLT_EPSILON},
                 {"type.vtu", VTU_POINTS("Float64", "ascii", "0 0 0 1 0 0 0 1 0"), DBL_EPSILON},
                 {"type.vtu",
                  VTU_POINTS("Float32", "binary",
                             "JAAAAAAAAAAAAAAAAAAAAAAAgD8AAAAAAAAAAAAAAAAAAIA/AAAAAA=="),
                  FLT_EPSILON},
                 {"type.mesh", MEDIT("1"), FLT_EPSILON},
                 {"type.mesh", MEDIT("2"), DBL_EPSILON}};
    (void)state;
    for (size_t k = 0; k < COUNT_OF(files); k++) {
        assert_true(precision_of(files[k].path, files[k].text) == files[k].epsilon / 2);
    }
}

int test_precision(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(printed_numbers_lie_within_the_precision),
                                       cmocka_unit_test(short_numbers_and_grids_are_exact),
                                       cmocka_unit_test(a_declared_type_sets_the_precision)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
