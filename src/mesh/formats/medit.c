// Medit's .mesh (text) and .meshb (binary) files. References become labels.
#include "mesh/formats/formats.h"

#include <inttypes.h>
#include <string.h>

enum { CODE_DIMENSION = 3, CODE_VERTICES = 4, CODE_END = 54 };

static const struct {
    const char *keyword;
    int code; // in binary files
    mesh_family family;
    int nodes; // 0 for what is not a cell
} sections[] = {{"Dimension", CODE_DIMENSION, MESH_POINT, 0},
                {"Vertices", CODE_VERTICES, MESH_POINT, 0},
                {"End", CODE_END, MESH_POINT, 0},
                {"Edges", 5, MESH_LINE, 2},
                {"EdgesP2", 25, MESH_LINE, 3},
                {"EdgesP3", 92, MESH_LINE, 4},
                {"Triangles", 6, MESH_TRIANGLE, 3},
                {"TrianglesP2", 24, MESH_TRIANGLE, 6},
                {"TrianglesP3", 90, MESH_TRIANGLE, 10},
                {"Quadrilaterals", 7, MESH_QUADRILATERAL, 4},
                {"QuadrilateralsQ2", 27, MESH_QUADRILATERAL, 9},
                {"Tetrahedra", 8, MESH_TETRAHEDRON, 4},
                {"TetrahedraP2", 30, MESH_TETRAHEDRON, 10},
                {"TetrahedraP3", 96, MESH_TETRAHEDRON, 20},
                {"Prisms", 9, MESH_WEDGE, 6},
                {"Pentahedra", 9, MESH_WEDGE, 6},
                {"PrismsP2", 86, MESH_WEDGE, 18},
                {"Hexahedra", 10, MESH_HEXAHEDRON, 8},
                {"HexahedraQ2", 33, MESH_HEXAHEDRON, 27},
                {"HexahedraP2", 33, MESH_HEXAHEDRON, 27},
                {"Pyramids", 49, MESH_PYRAMID, 5},
                {"PyramidsP2", 87, MESH_PYRAMID, 14}};

typedef struct {
    mesh_builder *builder;
    mesh_number_type integer, real;
    int dimension;
    bool ended;
} medit_reader;

static void read_vertices(medit_reader *reader) {
    mesh_builder *builder = reader->builder;
    mesh_scanner *in = &builder->in;
    const int count =
        mesh_check_vertex_count(builder, mesh_scan_typed_integer(in, reader->integer));
    for (int i = 0; i < count && mesh_ok(in); i++) {
        mesh_scan_vertex(builder, i + 1, reader->dimension, reader->real);
        mesh_label_vertex(builder, i, mesh_scan_typed_integer(in, reader->integer));
    }
}

static bool at_keyword(mesh_scanner *in) {
    return mesh_has_more(in) && mesh_lower(*in->at) >= 'a' && mesh_lower(*in->at) <= 'z';
}

// Gmsh 4.8 writes cells of higher order under the keywords of linear ones, a cell to a line.
static int nodes_on_line(mesh_scanner ahead, mesh_shape shape) {
    int words = 0;
    mesh_seek_word(&ahead);
    ahead.by_line = true;
    while (words <= MESH_MOST_NODES && !at_keyword(&ahead) && mesh_scan_word(&ahead).length) {
        words++;
    }
    for (size_t k = 0; k < MESH_COUNT_OF(sections); k++) {
        if (sections[k].family == shape.family && sections[k].nodes + 1 == words &&
            words > shape.nodes) {
            return sections[k].nodes;
        }
    }
    return shape.nodes;
}

static void read_cells(medit_reader *reader, mesh_shape shape) {
    mesh_builder *builder = reader->builder;
    mesh_scanner *in = &builder->in;
    const int count = mesh_check_cell_count(builder, mesh_scan_typed_integer(in, reader->integer));
    shape.nodes = in->binary ? shape.nodes : nodes_on_line(*in, shape);
    for (int i = 0; i < count && mesh_ok(in); i++) {
        const int cell = mesh_scan_cell(builder, shape, i + 1, reader->integer);
        mesh_label_cell(builder, cell, mesh_scan_typed_integer(in, reader->integer));
    }
}

// Returns false for a section that says nothing about the mesh.
static bool read_section(medit_reader *reader, mesh_word keyword, int64_t code) {
    mesh_scanner *in = &reader->builder->in;
    size_t k = 0;
    while (sections[k].code != code && !mesh_word_is(keyword, sections[k].keyword)) {
        if (++k == MESH_COUNT_OF(sections)) {
            return false;
        }
    }
    if (sections[k].code == CODE_DIMENSION) {
        const int64_t dimension = mesh_scan_typed_integer(in, MESH_INT32);
        reader->dimension = dimension == 2 ? 2 : 3;
        if (dimension != reader->dimension) {
            mesh_fail(in, "expected a dimension of 2 or 3, found %" PRId64, dimension);
        }
    } else if (sections[k].code == CODE_VERTICES) {
        read_vertices(reader);
    } else if (sections[k].code == CODE_END) {
        reader->ended = true;
    } else {
        read_cells(reader, (mesh_shape){sections[k].family, sections[k].nodes, NULL});
    }
    return true;
}

static void skip_section(mesh_scanner *in, mesh_word keyword) {
    static const char *const solids[] = {"Tetra", "Hexa", "Prism", "Pyramid", "Polyhedr"};
    const bool is_ordering =
        keyword.length > 8 &&
        mesh_word_is((mesh_word){keyword.text + keyword.length - 8, 8}, "Ordering");
    for (size_t k = 0; k < MESH_COUNT_OF(solids); k++) {
        if (mesh_word_starts(keyword, solids[k]) && !is_ordering) {
            mesh_fail(in, "%s are not supported", mesh_quote(keyword).text);
        }
    }
    while (mesh_has_more(in) && !at_keyword(in)) {
        mesh_scan_word(in);
    }
}

void mesh_read_medit(mesh_builder *builder) {
    mesh_scanner *in = &builder->in;
    medit_reader reader = {builder, MESH_INT64, MESH_FLOAT64, 3, false};
    memcpy(builder->format, "medit-ascii", sizeof "medit-ascii");
    in->comment = '#';
    mesh_expect(in, "MeshVersionFormatted");
    reader.real = mesh_scan_integer(in) == 1 ? MESH_FLOAT32 : MESH_FLOAT64;
    while (!reader.ended && at_keyword(in)) {
        const mesh_word keyword = mesh_scan_word(in);
        if (!read_section(&reader, keyword, 0)) {
            skip_section(in, keyword);
        }
    }
    // Some programs leave out End. But triangles alone may be the surface of tets that were cut
    // off.
    if (!reader.ended && (mesh_has_more(in) || builder->dimension < reader.dimension ||
                          !mesh_is_space(in->end[-1]))) {
        mesh_fail_expecting(in, "a keyword or End");
    }
}

void mesh_read_medit_binary(mesh_builder *builder) {
    mesh_scanner *in = &builder->in;
    memcpy(builder->format, "medit-binary", sizeof "medit-binary");
    in->binary = true;
    in->big_endian = *in->at == 0;
    const int64_t mark = mesh_scan_typed_integer(in, MESH_INT32);
    const int64_t version = mesh_scan_typed_integer(in, MESH_INT32);
    if (mark != 1 || version < 1 || version > 4) {
        mesh_fail(in, "this is not a binary Medit file of version 1 to 4");
    }
    medit_reader reader = {builder, version == 4 ? MESH_INT64 : MESH_INT32,
                           version == 1 ? MESH_FLOAT32 : MESH_FLOAT64, 3, false};
    while (!reader.ended && mesh_ok(in)) {
        const int64_t code = mesh_scan_typed_integer(in, MESH_INT32);
        const int64_t next =
            code == CODE_END ? 0
                             : mesh_scan_typed_integer(in, version >= 3 ? MESH_INT64 : MESH_INT32);
        if (read_section(&reader, mesh_word_of(""), code)) {
            continue;
        }
        if (next < in->at - in->file || next > in->end - in->file) {
            mesh_fail(in, "the next section cannot start at byte %" PRId64, next);
        } else {
            in->at = in->file + next;
        }
    }
}
