// The builder's cells: from a file's nodes to a kind of cell and its own order of nodes.
#include "mesh/builder.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

static const struct {
    int dimension, corners;
    condense_cell_kind kind; // from triangles on
} families[] = {[MESH_POINT] = {0, 1, CONDENSE_LINE2},
                [MESH_LINE] = {1, 2, CONDENSE_LINE2},
                [MESH_CHAIN] = {1, MESH_CHAIN_NODES, CONDENSE_LINE2},
                [MESH_TRIANGLE] = {2, 3, CONDENSE_TRIANGLE3},
                [MESH_QUADRILATERAL] = {2, 4, CONDENSE_QUAD4},
                [MESH_TETRAHEDRON] = {3, 4, CONDENSE_TET4},
                [MESH_WEDGE] = {3, 6, CONDENSE_WEDGE6},
                [MESH_HEXAHEDRON] = {3, 8, CONDENSE_HEX8}};

#define ADVICE "mesh the body with tetrahedra, or with hexahedra and wedges"

void mesh_check_shape(mesh_builder *builder, mesh_shape shape) {
    if (shape.family >= MESH_PYRAMID) {
        const bool named = shape.name != NULL;
        mesh_fail(&builder->in, "%s elements%s%s%s are not supported: " ADVICE,
                  shape.family == MESH_PYRAMID ? "pyramid" : "polyhedron", named ? " (" : "",
                  mesh_quote(mesh_word_of(named ? shape.name : "")).text, named ? ")" : "");
    }
}

static void mark_midside(mesh_builder *builder, int vertex) {
    while (builder->midside.count <= vertex) {
        bool *mark = mesh_add_item(builder, &builder->midside, sizeof *mark);
        if (!mark) {
            return;
        }
        *mark = false;
    }
    ((bool *)builder->midside.items)[vertex] = true;
}

// For a face or solid that is no plain simplex. `nodes` has its corners, and gains its other nodes.
static void settle_kind(mesh_builder *builder, mesh_shape shape, const int *vertices, int *nodes,
                        mesh_cell *cell) {
    condense_cell_kind kind = families[shape.family].kind;
    const int corners = families[shape.family].corners, found = cell_kind_with(kind, shape.nodes);
    if (shape.nodes < corners) {
        mesh_fail(&builder->in, "element %d has too few nodes for its type", cell->number);
        return;
    }
    for (int i = corners; i < shape.nodes; i++) {
        mark_midside(builder, vertices[i]);
    }
    if (shape.nodes > corners && found < CELL_KINDS && shape.order != MESH_UNUSABLE) {
        kind = (condense_cell_kind)found;
        memcpy(nodes, vertices, shape.nodes * sizeof *nodes);
        mesh_reorder_nodes(kind, shape.order, builder->positions.items, nodes);
    } else if (shape.nodes > corners && shape.nodes > builder->reduced_nodes[cell->dimension]) {
        builder->reduced_nodes[cell->dimension] = shape.nodes;
    }
    const condense_cell_kind written = kind;
    if (corners > cell->dimension + 1 && !mesh_collapse(&kind, nodes)) {
        mesh_fail(&builder->in,
                  "element %d repeats corners so that it is a pyramid or another solid that is not "
                  "supported: " ADVICE,
                  cell->number);
    }
    builder->collapsed[cell->dimension] += kind != written;
    cell->kind = (unsigned char)kind;
    cell->corner_count = (unsigned char)cell_layout_of(kind)->shape->corner_count;
    cell->node_count = (unsigned char)cell_layout_of(kind)->node_count;
}

int mesh_add_cell(mesh_builder *builder, mesh_shape shape, int64_t number, const int *vertices) {
    mesh_scanner *in = &builder->in;
    mesh_check_shape(builder, shape);
    if (number < 0 || number > INT_MAX) {
        mesh_fail(in, "element number %" PRId64 " is outside 0 to %d", number, INT_MAX);
    } else if (builder->cells.count == CONDENSE_MESH_MAX_ELEMENTS) {
        mesh_fail(in, "the cells are past the limit of %d", CONDENSE_MESH_MAX_ELEMENTS);
    }
    while (mesh_ok(in) && builder->nodes.capacity - builder->nodes.count < CELL_MAX_NODES) {
        mesh_check_memory(in, mesh_list_grow(&builder->nodes, sizeof(int)));
    }
    mesh_cell *cell = mesh_add_item(builder, &builder->cells, sizeof *cell);
    if (!cell) {
        return -1;
    }
    const int dimension = families[shape.family].dimension, most = families[shape.family].corners;
    const int corners = shape.nodes < most ? shape.nodes : most;
    int *nodes = (int *)builder->nodes.items + builder->nodes.count;
    *cell = (mesh_cell){.start = builder->nodes.count,
                        .number = (int)number,
                        .dimension = (unsigned char)dimension,
                        .kind = (unsigned char)families[shape.family].kind,
                        .corner_count = (unsigned char)corners,
                        .node_count = (unsigned char)corners};
    for (int i = 0; i < corners; i++) {
        nodes[i] = vertices[i];
    }
    if (dimension >= 2 && (shape.nodes != most || most != dimension + 1)) {
        settle_kind(builder, shape, vertices, nodes, cell);
    }
    builder->nodes.count += cell->node_count;
    builder->dimension = dimension > builder->dimension ? dimension : builder->dimension;
    return mesh_ok(in) ? builder->cells.count - 1 : -1;
}

int mesh_scan_cell(mesh_builder *builder, mesh_shape shape, int64_t number, mesh_number_type type) {
    int vertices[MESH_MOST_NODES], count = 0;
    mesh_check_shape(builder, shape);
    do {
        vertices[count++] = mesh_find_vertex(builder, mesh_scan_typed_integer(&builder->in, type));
    } while (count < shape.nodes && mesh_ok(&builder->in));
    shape.nodes = count;
    return mesh_add_cell(builder, shape, number, vertices);
}
