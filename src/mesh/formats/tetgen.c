// TetGen's and Triangle's .node and .ele files, and the markers of a .face file beside them.
#include "mesh/formats/formats.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

// The path of another file of the same mesh, in the same letter case unless only the other is
// there.
static const char *sibling(mesh_builder *builder, const char *lower, const char *upper) {
    const char *path = builder->in.path, *dot = strrchr(path, '.');
    const mesh_word stem = {path, dot - path};
    const bool is_lower = mesh_lower(dot[1]) == dot[1];
    const char *same = mesh_join(builder, stem, mesh_word_of(is_lower ? lower : upper));
    const char *other = mesh_join(builder, stem, mesh_word_of(is_lower ? upper : lower));
    return access(same, F_OK) != 0 && access(other, F_OK) == 0 ? other : same;
}

static int64_t start_record(mesh_scanner *in) {
    in->comment = '#';
    in->by_line = true;
    mesh_seek_word(in);
    return mesh_scan_integer(in);
}

static int64_t scan_optional(mesh_scanner *in, int64_t otherwise) {
    return mesh_has_more(in) ? mesh_scan_integer(in) : otherwise;
}

static void expect_end(mesh_scanner *in) {
    if (mesh_seek_word(in)) {
        mesh_fail(in, "there are more lines than the header counts");
    }
}

// Attributes are real numbers, and only whole ones can be labels.
static bool scan_label(mesh_scanner *in, int *label) {
    const double value = mesh_scan_real(in);
    *label = fabs(value) <= INT32_MAX ? (int)value : 0;
    return *label == value;
}

static int read_nodes(mesh_builder *builder) {
    mesh_scanner *in = &builder->in;
    const int count = mesh_check_vertex_count(builder, start_record(in));
    const int64_t dimension = scan_optional(in, 3), attributes = scan_optional(in, 0);
    const bool marked = scan_optional(in, 0) != 0;
    if (dimension != 2 && dimension != 3) {
        mesh_fail(in, "expected a dimension of 2 or 3, found %" PRId64, dimension);
    }
    mesh_scan_line(in);
    for (int i = 0, marker; i < count && mesh_ok(in); i++) {
        mesh_scan_vertex(builder, start_record(in), (int)dimension, MESH_FLOAT64);
        mesh_skip_numbers(in, MESH_FLOAT64, attributes);
        if (marked && scan_label(in, &marker)) {
            mesh_notice_open_end(builder);
            mesh_label_vertex(builder, i, marker);
        }
        mesh_scan_line(in);
    }
    expect_end(in);
    return (int)dimension;
}

static void read_cells(mesh_builder *builder, int count, mesh_shape shape, bool labelled) {
    mesh_scanner *in = &builder->in;
    mesh_scan_line(in);
    for (int i = 0, label; i < count && mesh_ok(in); i++) {
        const int cell = mesh_scan_cell(builder, shape, start_record(in), MESH_INT32);
        if (labelled && scan_label(in, &label)) {
            mesh_notice_open_end(builder);
            mesh_label_cell(builder, cell, label);
        }
        mesh_scan_line(in);
    }
    expect_end(in);
}

static mesh_shape read_elements(mesh_builder *builder, int dimension) {
    mesh_scanner *in = &builder->in;
    const int count = mesh_check_cell_count(builder, start_record(in));
    const int64_t nodes = scan_optional(in, dimension + 1);
    const bool tets = dimension == 3 && (nodes == 4 || nodes == 10);
    if (!tets && nodes != 3 && nodes != 6) {
        mesh_fail(in, "elements of %" PRId64 " nodes are neither tetrahedra nor triangles", nodes);
    }
    const mesh_shape shape = {tets ? MESH_TETRAHEDRON : MESH_TRIANGLE, (int)nodes, NULL,
                              MESH_AS_TETGEN};
    read_cells(builder, count, shape, scan_optional(in, 0) > 0);
    return shape;
}

static void read_faces(mesh_builder *builder, bool quadratic) {
    const int count = mesh_check_cell_count(builder, start_record(&builder->in));
    if (scan_optional(&builder->in, 0)) {
        read_cells(builder, count,
                   (mesh_shape){MESH_TRIANGLE, quadratic ? 6 : 3, NULL, MESH_AS_TETGEN}, true);
    }
}

// The file that the user named is open already.
static void switch_to(mesh_builder *builder, const char *path, const mesh_scanner *named) {
    if (mesh_word_is(mesh_word_of(path), named->path)) {
        builder->in = *named;
    } else if (mesh_ok(named)) {
        mesh_open(builder, path);
    }
}

void mesh_read_tetgen(mesh_builder *builder) {
    const mesh_scanner named = builder->in;
    const char *nodes = sibling(builder, ".node", ".NODE");
    const char *elements = sibling(builder, ".ele", ".ELE");
    const char *faces = sibling(builder, ".face", ".FACE");
    memcpy(builder->format, "tetgen", sizeof "tetgen");
    switch_to(builder, nodes, &named);
    const int dimension = read_nodes(builder);
    switch_to(builder, elements, &named);
    const mesh_shape shape = read_elements(builder, dimension);
    if (builder->dimension == 3 && access(faces, F_OK) == 0) {
        switch_to(builder, faces, &named);
        read_faces(builder, shape.nodes == 10);
    }
}
