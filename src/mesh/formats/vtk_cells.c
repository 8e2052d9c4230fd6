#include "mesh/formats/vtk_cells.h"

#include "mesh/polygon.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

void mesh_vtk_release(mesh_vtk_piece *piece) {
    free(piece->connectivity.items);
    free(piece->ends.items);
    free(piece->cells.items);
}

mesh_number_type mesh_vtk_number_type(mesh_scanner *in, mesh_word name) {
    static const struct {
        const char *names[4];
        mesh_number_type type;
    } types[] = {{{"Int8", "char", "signed_char"}, {MESH_SIGNED, 1}},
                 {{"UInt8", "unsigned_char"}, {MESH_UNSIGNED, 1}},
                 {{"Int16", "short"}, {MESH_SIGNED, 2}},
                 {{"UInt16", "unsigned_short"}, {MESH_UNSIGNED, 2}},
                 {{"Int32", "int", "vtkIdType"}, {MESH_SIGNED, 4}},
                 {{"UInt32", "unsigned_int"}, {MESH_UNSIGNED, 4}},
                 {{"Int64", "long"}, {MESH_SIGNED, 8}},
                 {{"UInt64", "unsigned_long"}, {MESH_UNSIGNED, 8}},
                 {{"Float32", "float"}, {MESH_FLOATING, 4}},
                 {{"Float64", "double"}, {MESH_FLOATING, 8}}};
    const size_t prefix = mesh_word_starts(name, "vtktype") ? sizeof "vtktype" - 1 : 0;
    const mesh_word bare = {name.text + prefix, name.length - prefix};
    for (size_t k = 0; k < MESH_COUNT_OF(types); k++) {
        for (const char *const *known = types[k].names; *known; known++) {
            if (mesh_word_is(bare, *known)) {
                return types[k].type;
            }
        }
    }
    mesh_fail(in, "expected a type of number, found \"%s\"", mesh_quote(name).text);
    return MESH_INT32;
}

void mesh_vtk_scan_points(mesh_builder *builder, mesh_vtk_piece *piece, mesh_number_type type,
                          int count) {
    piece->first_vertex = builder->positions.count;
    piece->vertex_count = count;
    for (int i = 0; i < count && mesh_ok(&builder->in); i++) {
        mesh_scan_vertex(builder, piece->first_vertex + i, 3, type);
    }
}

void mesh_vtk_scan_ends(mesh_builder *builder, mesh_vtk_piece *piece, mesh_number_type type,
                        int count) {
    int64_t previous = 0;
    for (int i = 0; i < count && mesh_ok(&builder->in); i++) {
        const int64_t end = mesh_scan_typed_integer(&builder->in, type);
        if (end < previous || end > INT_MAX) {
            mesh_fail(&builder->in, "cell %d cannot end at offset %" PRId64, i, end);
        }
        mesh_add_int(builder, &piece->ends, (int)end);
        previous = end;
    }
}

void mesh_vtk_scan_connectivity(mesh_builder *builder, mesh_vtk_piece *piece, mesh_number_type type,
                                int count) {
    for (int i = 0; i < count && mesh_ok(&builder->in); i++) {
        const int64_t point = mesh_scan_typed_integer(&builder->in, type);
        if (point < 0 || point >= piece->vertex_count) {
            mesh_fail(&builder->in, "vertex %" PRId64 " is not defined: there are %d, from 0",
                      point, piece->vertex_count);
            return;
        }
        mesh_add_int(builder, &piece->connectivity,
                     mesh_find_vertex(builder, piece->first_vertex + point));
    }
}

enum { PIXEL = 8, VOXEL = 11, FIRST_LAGRANGE = 68, FIRST_BEZIER = 75 };

// A negative count of nodes is a least one.
static const struct {
    int type;
    mesh_family family;
    int nodes;
} shapes[] = {{10, MESH_TETRAHEDRON, 4},
              {5, MESH_TRIANGLE, 3},
              {24, MESH_TETRAHEDRON, 10},
              {22, MESH_TRIANGLE, 6},
              {0, MESH_POINT, 0},
              {1, MESH_POINT, 1},
              {MESH_VTK_POLY_VERTEX, MESH_POINT, -1},
              {3, MESH_LINE, 2},
              {MESH_VTK_POLY_LINE, MESH_LINE, -1},
              {MESH_VTK_STRIP, MESH_TRIANGLE, -3},
              {MESH_VTK_POLYGON, MESH_TRIANGLE, -3},
              {PIXEL, MESH_QUADRILATERAL, 4},
              {9, MESH_QUADRILATERAL, 4},
              {VOXEL, MESH_HEXAHEDRON, 8},
              {12, MESH_HEXAHEDRON, 8},
              {13, MESH_WEDGE, 6},
              {14, MESH_PYRAMID, 5},
              {15, MESH_POLYHEDRON, 10},
              {16, MESH_POLYHEDRON, 12},
              {21, MESH_LINE, 3},
              {23, MESH_QUADRILATERAL, 8},
              {25, MESH_HEXAHEDRON, 20},
              {26, MESH_WEDGE, 15},
              {27, MESH_PYRAMID, 13},
              {28, MESH_QUADRILATERAL, 9},
              {29, MESH_HEXAHEDRON, 27},
              {30, MESH_QUADRILATERAL, 6},
              {31, MESH_WEDGE, 12},
              {32, MESH_WEDGE, 18},
              {33, MESH_HEXAHEDRON, 24},
              {34, MESH_TRIANGLE, 7},
              {35, MESH_LINE, 4},
              {37, MESH_PYRAMID, 19},
              {41, MESH_POLYHEDRON, -1},
              {42, MESH_POLYHEDRON, -1},
              {68, MESH_LINE, -2},
              {69, MESH_TRIANGLE, -3},
              {70, MESH_QUADRILATERAL, -4},
              {71, MESH_TETRAHEDRON, -4},
              {72, MESH_HEXAHEDRON, -8},
              {73, MESH_WEDGE, -6},
              {75, MESH_LINE, -2},
              {76, MESH_TRIANGLE, -3},
              {77, MESH_QUADRILATERAL, -4},
              {78, MESH_TETRAHEDRON, -4},
              {79, MESH_HEXAHEDRON, -8},
              {80, MESH_WEDGE, -6}};

// A Bezier cell's points do not lie in it. A Lagrange cell with as many as a kind without centres
// has different orders along its axes, and VTK has changed the order of its solids' points.
static mesh_node_order order_of(int cell_type, mesh_family family, int nodes) {
    if (cell_type < FIRST_LAGRANGE) {
        return MESH_AS_VTK;
    }
    if (cell_type >= FIRST_BEZIER || nodes == 8 || nodes == 15 || nodes == 20) {
        return MESH_UNUSABLE;
    }
    return family == MESH_HEXAHEDRON || family == MESH_WEDGE ? MESH_BY_POSITION : MESH_AS_VTK;
}

static mesh_shape shape_of(mesh_scanner *in, int64_t cell_type, int nodes) {
    for (size_t k = 0; k < MESH_COUNT_OF(shapes); k++) {
        if (shapes[k].type != cell_type) {
            continue;
        }
        if (shapes[k].nodes < 0 ? nodes < -shapes[k].nodes : nodes != shapes[k].nodes) {
            mesh_fail(in, "a cell of VTK type %d cannot have %d points", shapes[k].type, nodes);
        }
        const bool is_quadrilateral = cell_type == MESH_VTK_POLYGON && nodes == 4;
        const mesh_family family = is_quadrilateral ? MESH_QUADRILATERAL : shapes[k].family;
        return (mesh_shape){family, nodes, NULL, order_of(shapes[k].type, family, nodes)};
    }
    mesh_fail(in, "VTK cell type %" PRId64 " is not supported", cell_type);
    return (mesh_shape){.family = MESH_POINT, .nodes = 1};
}

// Every second triangle is turned over, so that all are wound alike. A strip repeats a vertex only
// to change its direction.
static void add_strip(mesh_builder *builder, int nodes, int number, const int *vertices) {
    for (int i = 0; i + 2 < nodes; i++) {
        const int a = vertices[i + i % 2], b = vertices[i + 1 - i % 2], c = vertices[i + 2];
        if (a != b && b != c && c != a) {
            mesh_add_cell(builder, (mesh_shape){.family = MESH_TRIANGLE, .nodes = 3}, number,
                          (int[]){a, b, c});
        }
    }
}

// A poly-vertex as points, or a poly-line as lines.
static void add_pieces(mesh_builder *builder, mesh_shape shape, int number, const int *vertices) {
    const int nodes = shape.nodes;
    shape.nodes = shape.family == MESH_LINE && nodes > 1 ? 2 : 1;
    for (int i = 0; i + shape.nodes <= nodes; i++) {
        mesh_add_cell(builder, shape, number, vertices + i);
    }
}

// The corners of a pixel or voxel run along x in every row, and not round its faces.
static void add_box(mesh_builder *builder, mesh_shape shape, int number, const int *vertices) {
    int corners[CELL_MAX_CORNERS];
    for (int i = 0; i < shape.nodes; i++) {
        corners[i] = vertices[i ^ (i >> 1 & 1)];
    }
    mesh_add_cell(builder, shape, number, corners);
}

void mesh_vtk_add_cell(mesh_builder *builder, mesh_vtk_piece *piece, int64_t cell_type,
                       int section) {
    const int *ends = piece->ends.items, index = piece->cells.count;
    const int start = index ? ends[index - 1] : 0, number = piece->first_number + index;
    if (ends[index] > piece->connectivity.count) {
        mesh_fail(&builder->in, "cell %d reaches past the end of the connectivity", number);
    }
    const mesh_shape shape = shape_of(&builder->in, cell_type, ends[index] - start);
    mesh_vtk_cell *cell = mesh_add_item(builder, &piece->cells, sizeof *cell);
    if (!cell) {
        return;
    }
    *cell = (mesh_vtk_cell){.first = builder->cells.count, .section = section};
    if (!shape.nodes) {
        return;
    }
    const int *vertices = (const int *)piece->connectivity.items + start;
    if (cell_type == MESH_VTK_STRIP) {
        add_strip(builder, shape.nodes, number, vertices);
    } else if (cell_type == MESH_VTK_POLY_VERTEX || cell_type == MESH_VTK_POLY_LINE) {
        add_pieces(builder, shape, number, vertices);
    } else if (cell_type == MESH_VTK_POLYGON && shape.family == MESH_TRIANGLE) {
        mesh_add_polygon(builder, number, vertices, shape.nodes, NULL);
    } else if (cell_type == PIXEL || cell_type == VOXEL) {
        add_box(builder, shape, number, vertices);
    } else {
        mesh_add_cell(builder, shape, number, vertices);
    }
    cell->count = builder->cells.count - cell->first;
}

void mesh_vtk_scan_types(mesh_builder *builder, mesh_vtk_piece *piece, mesh_number_type type) {
    while (piece->cells.count < piece->ends.count && mesh_ok(&builder->in)) {
        mesh_vtk_add_cell(builder, piece, mesh_scan_typed_integer(&builder->in, type), 0);
    }
}

static bool holds_whole_numbers(const mesh_scanner *array, mesh_number_type type, int count) {
    mesh_error ignored = {0};
    mesh_scanner in = mesh_trial(array, &ignored);
    for (int i = 0; i < count && mesh_ok(&in); i++) {
        const double value = mesh_scan_typed_real(&in, type);
        if (!(fabs(value) <= INT_MAX) || value != (int)value) {
            return false;
        }
    }
    return mesh_ok(&in);
}

void mesh_vtk_scan_labels(mesh_builder *builder, const mesh_vtk_piece *piece, mesh_number_type type,
                          bool on_cells) {
    const int count = on_cells ? piece->cells.count : piece->vertex_count;
    // Such a name may also be on a field of real numbers.
    if (type.kind == MESH_FLOATING && !holds_whole_numbers(&builder->in, type, count)) {
        return;
    }
    for (int i = 0; i < count && mesh_ok(&builder->in); i++) {
        const int64_t label = mesh_scan_typed_integer(&builder->in, type);
        if (on_cells) {
            const mesh_vtk_cell cell = ((const mesh_vtk_cell *)piece->cells.items)[i];
            for (int k = 0; k < cell.count; k++) {
                mesh_label_cell(builder, cell.first + k, label);
            }
        } else {
            mesh_label_vertex(builder, piece->first_vertex + i, label);
        }
    }
}

int mesh_vtk_label_rank(mesh_word name, bool on_cells) {
    static const char *const of_cells[] = {
        "cell_scalars", "region",        "RegionId",      "cell_tags", "tetgen:ref",
        "medit:ref",    "CellEntityIds", "gmsh:physical", "mat_id",    "material",
        "material_id",  "MaterialIds",   "group",         NULL};
    static const char *const of_points[] = {"point_tags",  "tetgen:ref", "medit:ref",
                                            "node_groups", "group",      NULL};
    const char *const *names = on_cells ? of_cells : of_points;
    for (int i = 0; names[i]; i++) {
        if (mesh_word_is(name, names[i])) {
            return i + 1;
        }
    }
    return 0;
}
