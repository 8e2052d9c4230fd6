// A file's content tells its format where its extension does not.
#include "mesh/suites.h"

#include <unistd.h>

static void content_overrules_a_misleading_extension(void **state) {
    static const char *const paths[] = {"x.msh", "x.ele", "x.vtk", "x.vtu", "x.mesh", "x.meshb",
                                        "x.inp", "x.obj", "x.stl", "x.txt", "x"};
    static const sample_file obj = {"x.obj", "# cloth\nv\t0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n"};
    (void)state;
    for (int k = 0; k <= SAMPLE_COUNT; k++) {
        const sample_file *sample = k < SAMPLE_COUNT ? samples + k : &obj;
        if (strstr(sample->path, ".node")) {
            continue; // it is nothing but numbers
        }
        condense_mesh *clean = read_text(sample->path, sample->text);
        for (size_t i = 0; i < COUNT_OF(paths); i++) {
            condense_mesh *mesh = read_text(paths[i], sample->text);
            assert_string_equal(mesh->format, clean->format);
            assert_same_mesh(mesh, clean);
            condense_mesh_free(mesh);
        }
        condense_mesh_free(clean);
    }
}

static void the_error_is_that_of_the_true_format(void **state) {
    (void)state;
    write_text("x.mesh", "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n1\n1 0 0 x\n");
    assert_refused("x.mesh", "x.mesh, line 6", "expected a number");
}

static void a_title_does_not_overrule_a_right_extension(void **state) {
    (void)state;
    condense_mesh *mesh =
        read_text("x.inp", "ply wood\n*NODE\n1,0,0\n2,1,0\n3,0,1\n*ELEMENT,TYPE=CPE3\n1,1,2,3\n");
    assert_int_equal(mesh->element_count, 1);
    condense_mesh_free(mesh);
}

static void formats_that_are_not_read_are_refused_by_name(void **state) {
    static const char *const cases[][3] = {
        {"x.mesh", "MFEM mesh v1.0\n\ndimension\n3\n", "MFEM"},
        {"x.msh", "(0 \"written by a mesher\")\n(2 3)\n", "Fluent"},
        {"x.mesh", "mesh3d\ndimension\n3\n", "Netgen"},
        {"x.dat", "$ a model\nSOL 101\nCEND\nBEGIN BULK\n", "Nastran"},
        {"x", "OFF\n3 1 0\n", "OFF"},
        {"x.g", "CDF\2", "NetCDF (Exodus II)"},
        {"x.mesh", "\x89HDF\r\n\x1A\n", "HDF5 (MED"},
        {"x.xml", "<?xml version='1.0'?><Xdmf/>", "XDMF"},
        {"x.vtp", "<VTKFile type='PolyData'/>", "\"PolyData\" is not read"},
        {"x.vtk", "<VTKFile type='PUnstructuredGrid'/>", "\"PUnstructuredGrid\" is not read"},
        {"x.msh", "\x1F\x8B\x08", "gzip"},
        {"x.inp", "PK\3\4", "zip"},
        {"x.txt", "ISO-10303-21;\nHEADER;\n", "STEP"},
        {"x.msh", "    -1\n  2411\n", "UNV"},
        {"x.inp", "/batch\n/prep7\nnblock,3\n", "Ansys"},
        {"x.inp", "$ a car\n*KEYWORD\n*NODE\n       1     0.0     0.0     0.0\n", "LS-DYNA"},
        {"x.vtu", "version https://git-lfs.github.com/spec/v1\n", "Git LFS"},
        {"x.msh", "<!DOCTYPE html>\n<html>", "web page"},
        {"x.txt", "1 2 3\n", "unknown kind of mesh file"}};
    (void)state;
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        write_text(cases[k][0], cases[k][1]);
        assert_refused(cases[k][0], cases[k][0], cases[k][2]);
    }
}

static void tetgen_files_find_each_other_in_any_case(void **state) {
    (void)state;
    write_text("mixed.ele", "1 3\n1 1 2 3\n");
    (void)unlink("mixed.node");
    condense_mesh *mesh = read_text("mixed.NODE", "3 2\n1 0 0\n2 1 0\n3 0 1\n");
    condense_mesh *same = read_good("mixed.ele");
    assert_same_mesh(mesh, same);
    condense_mesh_free(mesh);
    condense_mesh_free(same);
}

int test_recognition(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(content_overrules_a_misleading_extension),
        cmocka_unit_test(the_error_is_that_of_the_true_format),
        cmocka_unit_test(a_title_does_not_overrule_a_right_extension),
        cmocka_unit_test(formats_that_are_not_read_are_refused_by_name),
        cmocka_unit_test(tetgen_files_find_each_other_in_any_case)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
