// Bad files get a message with the place and the cause.
#include "mesh/suites.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

// A sample with one piece of text replaced.
typedef struct {
    const char *path, *good, *bad, *place, *cause;
} damage;

static void assert_damages_are_refused(const damage *damages, size_t count) {
    write_companions();
    for (const damage *d = damages; d < damages + count; d++) {
        const sample_file *sample = samples;
        while (strcmp(sample->path, d->path) != 0) {
            sample++;
        }
        const char *at = strstr(sample->text, d->good);
        REQUIRE(at);
        char text[2048];
        (void)snprintf(text, sizeof text, "%.*s%s%s", (int)(at - sample->text), sample->text,
                       d->bad, at + strlen(d->good));
        write_text(d->path, text);
        assert_refused(d->path, d->place, d->cause);
    }
}

static void malformed_files_are_refused_at_the_fault(void **state) {
    static const damage damages[] = {
        {"old.msh", "1.5", "1,5", "old.msh, line 10", "decimal point, found \"1,5\""},
        {"old.msh", "1.5", "nan", "line 10", "expected a number, found \"nan\""},
        {"old.msh", "1.5", "1e999", "line 10", "vertex 20 has a coordinate"},
        {"old.msh", "999 1", "20 1", "line 13", "vertex 20 is defined twice"},
        {"old.msh", "40 999", "40 998", "line 19", "vertex 998 is not defined"},
        {"old.msh", "$Elements\n3", "$Elements\n2", "line 19", "expected $EndElements"},
        {"old.msh", "$Nodes\n5", "$Nodes\n-5", "line 8", "negative"},
        {"old.msh", "2.2", "3", "line 2", "save as 4.1 or 2.2"},
        {"old.msh", "$MeshFormat", "5 3 0", "line 1", "of a Gmsh file"},
        {"first.msh", "9 3 1", "9 4 1", "line 11", "has 4 nodes, but its type has 3"},
        {"blocks.msh", "$Elements\n3 3", "$Elements\n3 4", "line 39", "has 3 entries, not 4"},
        {"pair.node", "5 3", "4 3", "pair.node, line 7", "more lines than the header"},
        {"pair.node", "3 0 0 1 0.5 0", "3 0 0", "line 6", "but the line ends"},
        {"pair.node", "4 1 1 1", "5 1 1 1", "pair.ele, line 3", "vertex 4 is not defined"},
        {"pair.mesh", "Tetrahedra\n2", "Tetrahedra\n1", "line 21", "a keyword or End"},
        {"pair.mesh", "1 2 3 4", "0 1 2 3", "line 20", "vertex 0 is not defined"},
        {"old.vtk", "5 10 10", "5 10 5", "line 21", "cannot have 4 points"},
        {"old.vtk", "UNSTRUCTURED_GRID", "STRUCTURED_POINTS", "line 4", "STRUCTURED_POINTS"},
        {"new.vtk", "0 3 7 11", "0 7 3 11", "line 16", "cannot end at offset 3"},
        {"new.vtk", "0 3 7 11", "0 3 7 12", "line 20", "past the end of the connectivity"},
        {"pair.vtu", "2 3 4<", "2 3 5<", "pair.vtu, line 14", "vertex 5 is not defined"},
        {"pair.vtu", "</Cells>", "</Cell>", "line 17", "mismatched tag"},
        {"pair.vtu", "'types'", "'kinds'", "line 4", "has no types"},
        {"pair.vtu", "'ascii'", "'binary'", "line 6", "base64"},
        {"pair.vtu", "Grid'", "Grid' compressor='vtkLZ4DataCompressor'", "line 3", "vtkLZ4"},
        {"pair.vtu", "<!-- two tets -->", "<!DOCTYPE a [<!ENTITY b 'c'>]>", "line 2", "DOCTYPE"},
        {"pair.inp", "30, 40\n", "30\n", "pair.inp, line 5", "C3D4H cannot have 3 nodes"},
        {"pair.inp", ", generate\n10", "\nmissing", "line 18", "\"missing\" is not defined"},
        {"pair.inp", "*Node Print", "*NGEN", "line 19", "*NGEN is not supported"},
        {"pair.inp", "10, 30, 10", "10, 30, 0", "line 18", "in steps of 0"},
        {"pair.inp", "*Node Print", "*Include, input=", "line 19", "names no file"},
        {"pair.mesh", "Dimension\n3", "Dimension\n4", "line 3", "dimension of 2 or 3"},
        {"pair.node", "5 3 1 1", "5 4 1 1", "line 2", "dimension of 2 or 3"},
        {"pair.vtu", "Cells='3'", "Cells='x'", "line 4", "not a count"},
        {"pair.vtu", "Components='3'", "Components='2'", "line 6", "3 components"},
        {"pair.vtu", "format='ascii'", "format='hex'", "line 6", "\"hex\" is unknown"},
        {"new.vtk", "0 3 7 11", "1 3 7 11", "line 16", "first offset is not 0"},
        {"pair.inp", "*Node Print", "*Include, input=pair.inp", "line 19", "past the limit"},
        {"pair.inp", "*Node Print", "*Include, input=absent.inp", "absent.inp", "cannot be opened"},
        {"pair.inp", "*Heading", "*Part, name=a", "line 1", "*END PART"}};
    (void)state;
    assert_damages_are_refused(damages, COUNT_OF(damages));
}

static void other_kinds_of_element_are_refused_by_name(void **state) {
    static const damage damages[] = {
        {"old.msh", "3 4 1 2", "3 7 1 2", "line 19", "pyramid"},
        {"blocks.msh", "3 2 4 1", "3 2 14 1", "line 39", "pyramid"},
        {"pair.mesh", "Hexahedra\n0", "Pyramids\n1\n1 2 3 4 5 0", "line 23", "pyramid"},
        {"pair.mesh", "Hexahedra", "HexahedraQ5", "line 22", "HexahedraQ5"},
        {"old.vtk", "5 10 10", "5 10 42", "line 21", "polyhedron"},
        {"pair.vtu", "5 10 10", "5 42 42", "line 16", "polyhedron"},
        {"pair.inp", "c3d4", "C3D5H", "line 6", "pyramid elements (C3D5H)"},
        {"pair.inp", "c3d4", "COH3D8", "line 6", "\"COH3D8\" is not supported"}};
    (void)state;
    assert_damages_are_refused(damages, COUNT_OF(damages));
}

static void a_cut_in_the_last_number_is_not_read_as_another_vertex(void **state) {
    (void)state;
    write_text("last.node", "4 2\n1 0 0\n2 1 0\n3 0 1\n31 1 1\n");
    write_text("last.ele", "1 3\n1 1 2 3");
    assert_refused("last.ele", "last.ele, line 2", "may be cut short");
    condense_mesh_free(read_text("last.ele", "1 3\n1 1 2 31"));
    condense_mesh_free(read_text("last.ele", "1 3\n1 1 2 3\n"));
}

static void what_is_no_mesh_file_is_refused(void **state) {
    (void)state;
    assert_refused("absent.msh", "absent.msh", "No such file");
    write_text("empty.vtk", "");
    assert_refused("empty.vtk", "empty.vtk", "empty");
    write_text("points.obj", "v 0 0 0\n");
    assert_refused("points.obj", "points.obj", "without any tetrahedra or triangles");
    write_text("alone.node", "1 3\n1 0 0 0\n");
    assert_refused("alone.node", "alone.ele", "No such file");
    (void)mkfifo("pipe.msh", 0600);
    assert_refused("pipe.msh", "pipe.msh", "not a regular file");
    assert_int_equal(unlink("pipe.msh"), 0);
}

static void a_message_fits_its_buffer(void **state) {
    (void)state;
    char message[8];
    assert_null(condense_mesh_read("absent.msh", message, sizeof message));
    assert_string_equal(message, "absent.");
    assert_null(condense_mesh_read("absent.msh", NULL, 0));
    assert_null(condense_mesh_read(NULL, message, sizeof message));
}

int test_refusals(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(malformed_files_are_refused_at_the_fault),
        cmocka_unit_test(other_kinds_of_element_are_refused_by_name),
        cmocka_unit_test(a_cut_in_the_last_number_is_not_read_as_another_vertex),
        cmocka_unit_test(what_is_no_mesh_file_is_refused),
        cmocka_unit_test(a_message_fits_its_buffer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
