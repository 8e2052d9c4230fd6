// Legacy VTK, versions 2 to 5.1, text and binary: unstructured grids and polygonal data.
#include "mesh/formats/formats.h"
#include "mesh/formats/vtk_attributes.h"
#include "mesh/formats/vtk_cells.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    mesh_builder *builder;
    mesh_scanner *in;
    mesh_vtk_piece piece;
    mesh_vtk_attributes attributes;
    bool is_polygonal;
} vtk_reader;

// Polygonal data gives one type to a whole section; a grid lists the types afterwards. The data of
// the cells comes in this order, whatever that of the sections.
static const struct {
    const char *keyword;
    int cell_type;
} sections[] = {{"CELLS", 0},
                {"VERTICES", MESH_VTK_POLY_VERTEX},
                {"LINES", MESH_VTK_POLY_LINE},
                {"POLYGONS", MESH_VTK_POLYGON},
                {"TRIANGLE_STRIPS", MESH_VTK_STRIP}};

static mesh_number_type scan_type(mesh_scanner *in) {
    const mesh_number_type type = mesh_vtk_number_type(in, mesh_scan_word(in));
    mesh_start_data(in);
    return type;
}

// It may be blank, or follow blank lines.
static void skip_title(mesh_scanner *in) {
    mesh_scanner ahead = *in;
    const bool at_encoding = mesh_accept(&ahead, "ASCII") || mesh_accept(&ahead, "BINARY");
    if (!at_encoding || !mesh_accept(&ahead, "DATASET")) {
        mesh_seek_word(in);
        mesh_scan_line(in);
    }
}

static void read_header(mesh_builder *builder) {
    mesh_scanner *in = &builder->in;
    mesh_seek_word(in);
    mesh_scanner first = *in;
    const mesh_word line = mesh_scan_line(in);
    if (!mesh_word_starts(line, "# vtk DataFile")) {
        mesh_fail_expecting(&first, "the line \"# vtk DataFile Version\"");
    }
    first.by_line = true;
    mesh_word version = {"", 0};
    while (mesh_has_more(&first)) {
        version = mesh_scan_word(&first);
    }
    skip_title(in);
    in->binary = mesh_accept(in, "BINARY");
    in->big_endian = true;
    in->comment = '#';
    if (!in->binary && !mesh_accept(in, "ASCII")) {
        mesh_fail_expecting(in, "ASCII or BINARY");
    }
    mesh_expect(in, "DATASET");
    if (!mesh_accept(in, "UNSTRUCTURED_GRID") && !mesh_accept(in, "POLYDATA")) {
        mesh_fail_expecting(in, "UNSTRUCTURED_GRID or POLYDATA");
    }
    (void)snprintf(builder->format, sizeof builder->format, "vtk-%.8s-%s", mesh_quote(version).text,
                   in->binary ? "binary" : "ascii");
}

// From version 5, offsets and connectivity are arrays of their own.
static void read_cell_arrays(vtk_reader *reader, int offsets, int size) {
    mesh_scanner *in = reader->in;
    const mesh_number_type type = scan_type(in);
    if (offsets && mesh_scan_typed_integer(in, type) != 0) {
        mesh_fail(in, "the first offset is not 0");
    }
    const int first = reader->piece.ends.count, before = reader->piece.connectivity.count;
    mesh_vtk_scan_ends(reader->builder, &reader->piece, type, offsets - 1);
    int *ends = reader->piece.ends.items;
    for (int i = first; i < reader->piece.ends.count; i++) {
        ends[i] = ends[i] < INT_MAX - before ? ends[i] + before : INT_MAX;
    }
    mesh_vtk_skip_metadata(in, 1);
    mesh_expect(in, "CONNECTIVITY");
    mesh_vtk_scan_connectivity(reader->builder, &reader->piece, scan_type(in), size);
    mesh_vtk_skip_metadata(in, 1);
}

static void read_cells(vtk_reader *reader, int section) {
    mesh_scanner *in = reader->in;
    mesh_vtk_piece *piece = &reader->piece;
    const int count = mesh_check_cell_count(reader->builder, mesh_scan_integer(in));
    const int size = mesh_scan_count(in, "indices");
    if (mesh_accept(in, "OFFSETS")) {
        read_cell_arrays(reader, count, size);
    } else {
        mesh_start_data(in);
        for (int i = 0; i < count && mesh_ok(in); i++) {
            const int64_t nodes = mesh_scan_typed_integer(in, MESH_INT32);
            mesh_vtk_scan_connectivity(reader->builder, piece, MESH_INT32,
                                       mesh_check_count(in, nodes, "points of a cell", INT_MAX, 1));
            mesh_add_int(reader->builder, &piece->ends, piece->connectivity.count);
        }
    }
    while (section && piece->cells.count < piece->ends.count && mesh_ok(in)) {
        mesh_vtk_add_cell(reader->builder, piece, sections[section].cell_type, section);
        reader->is_polygonal = true;
    }
}

static void expect_count(mesh_scanner *in, int expected, const char *things) {
    const int count = mesh_scan_count(in, things);
    if (count != expected) {
        mesh_fail(in, "this section is for %d %s, but there are %d", count, things, expected);
    }
}

static void start_attributes(vtk_reader *reader, bool on_cells) {
    mesh_vtk_attributes *attributes = &reader->attributes;
    attributes->tuples = on_cells ? reader->piece.cells.count : reader->piece.vertex_count;
    attributes->best = attributes->labels + on_cells;
    expect_count(reader->in, attributes->tuples, on_cells ? "cells" : "points");
}

static bool read_geometry(vtk_reader *reader) {
    mesh_scanner *in = reader->in;
    if (!reader->piece.vertex_count && mesh_accept(in, "POINTS")) {
        const int count = mesh_check_vertex_count(reader->builder, mesh_scan_integer(in));
        mesh_vtk_scan_points(reader->builder, &reader->piece, scan_type(in), count);
        mesh_vtk_skip_metadata(in, 3);
        return true;
    }
    if (mesh_accept(in, "CELL_TYPES")) {
        expect_count(in, reader->piece.ends.count, "cells");
        mesh_start_data(in);
        mesh_vtk_scan_types(reader->builder, &reader->piece, MESH_INT32);
        return true;
    }
    for (size_t k = 0; k < MESH_COUNT_OF(sections); k++) {
        if (mesh_accept(in, sections[k].keyword)) {
            read_cells(reader, (int)k);
            return true;
        }
    }
    return false;
}

static void read_section(vtk_reader *reader) {
    mesh_scanner *in = reader->in;
    if (mesh_accept(in, "POINT_DATA")) {
        start_attributes(reader, false);
    } else if (mesh_accept(in, "CELL_DATA")) {
        start_attributes(reader, true);
    } else if (!mesh_vtk_pass_attribute(in, &reader->attributes) &&
               (reader->attributes.best || !read_geometry(reader))) {
        mesh_fail_expecting(in, reader->attributes.best ? "an array such as SCALARS"
                                                        : "a section such as CELLS");
    }
}

static int compare_cells(const void *left, const void *right) {
    const mesh_vtk_cell *a = left, *b = right;
    if (a->section != b->section) {
        return a->section - b->section;
    }
    return a->first != b->first ? a->first - b->first : a->count - b->count;
}

void mesh_read_vtk(mesh_builder *builder) {
    vtk_reader reader = {.builder = builder, .in = &builder->in};
    read_header(builder);
    while (mesh_has_more(reader.in)) {
        read_section(&reader);
    }
    if (reader.piece.cells.count < reader.piece.ends.count) {
        mesh_fail_expecting(reader.in, "CELL_TYPES");
    }
    if (reader.is_polygonal && reader.attributes.labels[true].rank && mesh_ok(reader.in)) {
        qsort(reader.piece.cells.items, reader.piece.cells.count, sizeof(mesh_vtk_cell),
              compare_cells);
    }
    for (int on_cells = 0; on_cells < 2; on_cells++) {
        if (reader.attributes.labels[on_cells].rank && mesh_ok(reader.in)) {
            builder->in = reader.attributes.labels[on_cells].at;
            mesh_vtk_scan_labels(builder, &reader.piece, reader.attributes.labels[on_cells].type,
                                 on_cells);
            mesh_notice_open_end(builder);
        }
    }
    mesh_vtk_release(&reader.piece);
}
