// Limits and a lack of memory. The linker sends the library's allocations through this file.
#include "mesh/suites.h"

#include <stdio.h>
#include <unistd.h>

static long until_failure = -1;
static size_t largest_request;

static bool grant(size_t bytes) {
    largest_request = bytes > largest_request ? bytes : largest_request;
    return until_failure < 0 || until_failure-- > 0;
}

void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__real_realloc");
char *real_strdup(const char *text) __asm__("__real_strdup");
void *watched_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *watched_realloc(void *memory, size_t size) __asm__("__wrap_realloc");
char *watched_strdup(const char *text) __asm__("__wrap_strdup");

void *watched_calloc(size_t count, size_t size) {
    return grant(count * size) ? real_calloc(count, size) : NULL;
}
void *watched_realloc(void *memory, size_t size) {
    return grant(size) ? real_realloc(memory, size) : NULL;
}
char *watched_strdup(const char *text) { return grant(strlen(text)) ? real_strdup(text) : NULL; }

// Returns whether every call succeeded.
static bool use_library(const char *path) {
    char message[256] = "out of memory";
    condense_mesh *mesh =
        path ? condense_mesh_read(path, message, sizeof message)
             : condense_mesh_grid_of(CONDENSE_HEX20, (int[]){2, 2, 2}, (double[]){1, 1, 1});
    if (!mesh) {
        assert_non_null(strstr(message, "out of memory"));
        return false;
    }
    condense_mesh_survey *survey = condense_mesh_take_survey(mesh);
    condense_mesh_boundary *boundary = condense_mesh_find_boundary(mesh);
    condense_mesh *raised = condense_mesh_with_order(mesh, 2);
    condense_mesh *lowered = condense_mesh_with_order(raised, 1);
    condense_mesh_boundary *part = mesh->node_set_count
                                       ? condense_mesh_find_set_boundary(mesh, mesh->node_sets)
                                       : condense_mesh_find_boundary(mesh);
    const bool succeeded =
        condense_mesh_drop_degenerate(mesh) == 0 && survey && boundary && lowered && part;
    condense_mesh_free_boundary(part);
    condense_mesh_free(lowered);
    condense_mesh_free(raised);
    condense_mesh_free_survey(survey);
    condense_mesh_free_boundary(boundary);
    condense_mesh_free(mesh);
    return succeeded;
}

static void fail_each_allocation(const char *path) {
    long failures = 0;
    for (until_failure = 0; !use_library(path);) {
        until_failure = ++failures;
    }
    const bool last_run_had_no_failure = until_failure >= 0;
    until_failure = -1;
    assert_true(failures > 10 && last_run_had_no_failure);
}

static void each_allocation_may_fail(void **state) {
    (void)state;
    write_companions();
    for (int k = 0; k < SAMPLE_COUNT; k++) {
        write_text(samples[k].path, samples[k].text);
        fail_each_allocation(samples[k].path);
    }
    write_text("nodes.txt", "1\n2,1\n3,0,1\n4,0,0,1\n");
    write_text("surfaces.inp", "*NODE,NSET=A,INPUT=nodes.txt\n*ELEMENT,TYPE=C3D4\n1,1,2,3,4\n"
                               "*ELEMENT,TYPE=S3,ELSET=A\n2,1,2,3\n*SURFACE,NAME=A\n1\n2,S1\n*"
                               "SURFACE,NAME=B,COMBINE=UNION\nA\n");
    fail_each_allocation("surfaces.inp");
    for (int k = 0; k < OTHER_SAMPLE_COUNT; k++) {
        write_text(other_samples[k].path, other_samples[k].text);
        fail_each_allocation(other_samples[k].path);
    }
    fail_each_allocation(NULL);
}

#define GMSH "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
#define VTK "# vtk DataFile Version 2.0\n\nBINARY\nDATASET UNSTRUCTURED_GRID\n"
#define PLY(format, vertices, faces)                                                               \
    "ply\nformat " format " 1.0\nelement vertex " vertices                                         \
    "\nproperty float x\nproperty float y\n"                                                       \
    "element face " faces "\nproperty list int int vertex_indices\nend_header\n"
#define VTU(options, count, data)                                                                  \
    "<VTKFile type='UnstructuredGrid' " options "><UnstructuredGrid><Piece NumberOfCells='1' "     \
    "NumberOfPoints='" count "'><Points><DataArray type='Float64' NumberOfComponents='3' "         \
    "format='binary'>" data "</DataArray></Points></Piece></UnstructuredGrid></VTKFile>"

static void claims_allocate_nothing(void **state) {
    static const struct {
        const char *path, *text, *cause;
    } claims[] = {
        {"claim.msh", GMSH "$Nodes\n99999999\n1 0 0 0\n", "cannot fit"},
        {"claim.msh", GMSH "$Nodes\n100000001\n", "past the limit of 100000000"},
        {"claim.msh", GMSH "$Elements\n4294967297\n", "past the limit of 200000000"},
        {"claim.node", "99999999 3 0 0\n", "cannot fit"},
        {"claim.mesh", "MeshVersionFormatted 1\nTetrahedra 99999999\n", "cannot fit"},
        {"claim.ply", PLY("ascii", "99999999", "1"), "cannot fit"},
        {"claim.ply", PLY("ascii", "100000001", "1"), "past the limit of 100000000"},
        {"claim.ply", PLY("binary_big_endian", "0", "200000001"), "past the limit of 200000000"},
        {"claim.vtk", VTK "POINTS 99999999 double\n", "cannot fit"},
        {"claim.vtk", VTK "FIELD f 1\na 2000000000 2000000000 double\n", "ends early"},
        {"claim.vtu", VTU("", "99999999", "/////w=="), "holds 0 bytes"},
        {"claim.vtu", VTU("", "100000001", "/////w=="), "past the limit"},
        {"claim.vtu",
         VTU("compressor='vtkZLibDataCompressor'", "99999999", "AQAAAP////8AAAAAAAAAAA=="),
         "too short"}};
    (void)state;
    largest_request = 0;
    for (size_t i = 0; i < COUNT_OF(claims); i++) {
        write_text(claims[i].path, claims[i].text);
        assert_refused(claims[i].path, claims[i].path, claims[i].cause);
    }
    assert_int_equal(truncate("claim.msh", CONDENSE_MESH_MAX_FILE_BYTES + 1), 0); // a hole
    assert_refused("claim.msh", "claim.msh", "past the limit of 16 GiB");
    assert_int_equal(unlink("claim.msh"), 0);
    assert_in_range(largest_request, 1, 4096);
}

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\n"

static void lists_past_their_limits_are_refused(void **state) {
    static const struct {
        const char *path, *start, *before_number, *after_number;
        int count;
        const char *place, *cause;
    } lists[] = {
        {"many.obj", "", "o ", "\n", 100001, "line 100001", "past the limit of 100000"},
        {"many.obj", TRIANGLE "g", " ", "", 17, "line 4", "past the limit of 16"},
        {"many.obj", TRIANGLE "f", " 1/", "", 257, "line 4", "past the limit of 256"},
        {"many.ply", PLY("ascii", "3", "1") "0 0\n1 0\n0 1\n257", " ", "", 257, "line 12",
         "past the limit of 256"},
        {"many.inp", "*NODE\n1,0,0\n", "*INSTANCE,PART=a,NAME=", "\n*END INSTANCE\n", 10001,
         "many.inp", "past the limit of 10000"},
        {"many.inp", "*NODE\n1,0,0\n*NSET,NSET=", "n", "", 99, "line 3", "past the limit of 255"}};
    (void)state;
    for (size_t k = 0; k < COUNT_OF(lists); k++) {
        FILE *file = fopen(lists[k].path, "w");
        REQUIRE(file);
        (void)fputs(lists[k].start, file);
        for (int i = 1; i <= lists[k].count; i++) {
            (void)fprintf(file, "%s%d%s", lists[k].before_number, i, lists[k].after_number);
        }
        (void)fputs("\n", file);
        assert_int_equal(fclose(file), 0);
        assert_refused(lists[k].path, lists[k].place, lists[k].cause);
    }
}

int test_memory(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_allocation_may_fail),
                                       cmocka_unit_test(claims_allocate_nothing),
                                       cmocka_unit_test(lists_past_their_limits_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
