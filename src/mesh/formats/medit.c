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
                {"EdgesP4", 93, MESH_LINE, 5},
                {"Triangles", 6, MESH_TRIANGLE, 3},
                {"TrianglesP2", 24, MESH_TRIANGLE, 6},
                {"TrianglesP3", 90, MESH_TRIANGLE, 10},
                {"TrianglesP4", 91, MESH_TRIANGLE, 15},
                {"Quadrilaterals", 7, MESH_QUADRILATERAL, 4},
                {"QuadrilateralsQ2", 27, MESH_QUADRILATERAL, 9},
                {"QuadrilateralsQ3", 88, MESH_QUADRILATERAL, 16},
                {"QuadrilateralsQ4", 89, MESH_QUADRILATERAL, 25},
                {"Tetrahedra", 8, MESH_TETRAHEDRON, 4},
                {"TetrahedraP2", 30, MESH_TETRAHEDRON, 10},
                {"TetrahedraP3", 96, MESH_TETRAHEDRON, 20},
                {"TetrahedraP4", 97, MESH_TETRAHEDRON, 35},
                {"Prisms", 9, MESH_WEDGE, 6},
                {"Pentahedra", 9, MESH_WEDGE, 6},
                {"PrismsP2", 86, MESH_WEDGE, 18},
                {"PrismsP3", 102, MESH_WEDGE, 40},
                {"PrismsP4", 103, MESH_WEDGE, 75},
                {"Hexahedra", 10, MESH_HEXAHEDRON, 8},
                {"HexahedraQ2", 33, MESH_HEXAHEDRON, 27},
                {"HexahedraP2", 33, MESH_HEXAHEDRON, 27},
                {"HexahedraQ3", 98, MESH_HEXAHEDRON, 64},
                {"HexahedraQ4", 99, MESH_HEXAHEDRON, 125},
                {"Pyramids", 49, MESH_PYRAMID, 5},
                {"PyramidsP2", 87, MESH_PYRAMID, 14},
                {"PyramidsP3", 100, MESH_PYRAMID, 30},
                {"PyramidsP4", 101, MESH_PYRAMID, 55},
                {"Polyhedra", 46, MESH_POLYHEDRON, 32}};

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

static bool at_keyword(mesh_scanner *in) { return mesh_has_more(in) && mesh_is_letter(*in->at); }

// Returns how many there are before the next keyword.
static int64_t pass_numbers(mesh_scanner *in) {
    int64_t count = 0;
    while (!at_keyword(in) && mesh_scan_word(in).length) {
        count++;
    }
    return count;
}

// Gmsh 4.8 writes cells of higher order under the keywords of linear ones, a cell to a line.
static int count_nodes(mesh_scanner ahead, mesh_shape shape, int cells) {
    mesh_seek_word(&ahead);
    mesh_scanner line = ahead;
    line.by_line = true;
    const int64_t numbers = pass_numbers(&line);
    // No keyword stands for the kinds without centres.
    bool is_known = (shape.family == MESH_QUADRILATERAL && numbers == 8 + 1) ||
                    (shape.family == MESH_WEDGE && numbers == 15 + 1) ||
                    (shape.family == MESH_HEXAHEDRON && numbers == 20 + 1);
    for (size_t k = 0; k < MESH_COUNT_OF(sections); k++) {
        is_known |= sections[k].family == shape.family && sections[k].nodes + 1 == numbers;
    }
    if (is_known && numbers > shape.nodes + 1) {
        const bool shares_lines = pass_numbers(&ahead) == (int64_t)cells * (shape.nodes + 1);
        return shares_lines ? shape.nodes : (int)numbers - 1;
    }
    return shape.nodes;
}

static void read_cells(medit_reader *reader, mesh_shape shape) {
    mesh_builder *builder = reader->builder;
    mesh_scanner *in = &builder->in;
    const int count = mesh_check_cell_count(builder, mesh_scan_typed_integer(in, reader->integer));
    shape.nodes = in->binary ? shape.nodes : count_nodes(*in, shape, count);
    for (int i = 0; i < count && mesh_ok(in); i++) {
        const int cell = mesh_scan_cell(builder, shape, i + 1, reader->integer);
        mesh_label_cell(builder, cell, mesh_scan_typed_integer(in, reader->integer));
    }
    if (count) {
        mesh_notice_open_end(builder);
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
        // Only for these two do the format's writers disagree.
        const mesh_family family = sections[k].family;
        const bool is_unsettled = family == MESH_HEXAHEDRON || family == MESH_WEDGE;
        read_cells(reader, (mesh_shape){family, sections[k].nodes, NULL,
                                        is_unsettled ? MESH_BY_POSITION : MESH_AS_VTK});
    }
    return true;
}

static void skip_section(mesh_scanner *in, mesh_word keyword) {
    static const char *const solids[] = {"Tetra", "Hexa", "Prism", "Pyramid"};
    const bool is_ordering =
        keyword.length > 8 &&
        mesh_word_is((mesh_word){keyword.text + keyword.length - 8, 8}, "Ordering");
    for (size_t k = 0; k < MESH_COUNT_OF(solids); k++) {
        if (mesh_word_starts(keyword, solids[k]) && !is_ordering) {
            mesh_fail(in, "%s are not supported", mesh_quote(keyword).text);
        }
    }
    if (!mesh_has_more(in)) {
        mesh_fail(in, "the file ends with the unknown keyword \"%s\": is it cut short?",
                  mesh_quote(keyword).text);
    }
    pass_numbers(in);
}

// Some programs leave out End. But triangles alone may be the surface of tets that were cut off.
static void notice_missing_end(const medit_reader *reader) {
    if (!reader->ended && reader->builder->dimension < reader->dimension) {
        mesh_notice(reader->builder,
                    "The file has neither tetrahedra nor an End: it is taken to be whole.");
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
    if (!reader.ended && mesh_has_more(in)) {
        mesh_fail_expecting(in, "a keyword or End");
    }
    notice_missing_end(&reader);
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
    while (!reader.ended && in->at < in->end && mesh_ok(in)) {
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
    notice_missing_end(&reader);
}
