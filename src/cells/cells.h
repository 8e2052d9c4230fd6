// How each kind of cell is put together.
#ifndef CELLS_CELLS_H
#define CELLS_CELLS_H

#include <condense/cell.h>
#include <stdbool.h>

enum { CELL_KINDS = CONDENSE_HEX27 + 1, CELL_MAX_CORNERS = 8, CELL_MAX_NODES = 27 };

// What all orders of a shape share.
typedef struct {
    int dimension, corner_count, face_count;
    signed char corners[CELL_MAX_CORNERS][3]; // in the reference cell, which is wound positively
    // Corners, anticlockwise from outside or with the cell on their left. -1 ends a short face.
    signed char faces[6][4];
    // For each node after the corners, the mask of the corners in whose middle it lies.
    unsigned char middles[CELL_MAX_NODES - CELL_MAX_CORNERS];
} cell_shape;

typedef struct {
    const char *name;
    const cell_shape *shape;
    int node_count;
    condense_cell_kind first_order; // the kind that has only its corners
} cell_layout;

static inline const cell_layout *cell_layout_of(condense_cell_kind kind) {
    static const cell_shape line = {1, 2, 0, {{0}, {1}}, {{0}}, {0x03}};
    static const cell_shape triangle = {2,
                                        3,
                                        3,
                                        {{0, 0}, {1, 0}, {0, 1}},
                                        {{0, 1, -1}, {1, 2, -1}, {2, 0, -1}},
                                        {0x03, 0x06, 0x05}};
    static const cell_shape quad = {2,
                                    4,
                                    4,
                                    {{0, 0}, {1, 0}, {1, 1}, {0, 1}},
                                    {{0, 1, -1}, {1, 2, -1}, {2, 3, -1}, {3, 0, -1}},
                                    {0x03, 0x06, 0x0c, 0x09, 0x0f}};
    static const cell_shape tet = {3,
                                   4,
                                   4,
                                   {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                   {{1, 2, 3, -1}, {0, 3, 2, -1}, {0, 1, 3, -1}, {0, 2, 1, -1}},
                                   {0x03, 0x06, 0x05, 0x09, 0x0a, 0x0c}};
    static const cell_shape wedge = {
        3,
        6,
        5,
        {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}},
        {{0, 2, 1, -1}, {3, 4, 5, -1}, {0, 1, 4, 3}, {1, 2, 5, 4}, {2, 0, 3, 5}},
        {0x03, 0x06, 0x05, 0x18, 0x30, 0x28, 0x09, 0x12, 0x24, 0x1b, 0x36, 0x2d}};
    static const cell_shape hex = {
        3,
        8,
        6,
        {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}},
        {{0, 4, 7, 3}, {1, 2, 6, 5}, {0, 1, 5, 4}, {3, 7, 6, 2}, {0, 3, 2, 1}, {4, 5, 6, 7}},
        {0x03, 0x06, 0x0c, 0x09, 0x30, 0x60, 0xc0, 0x90, 0x11, 0x22, 0x44, 0x88, 0x99, 0x66, 0x33,
         0xcc, 0x0f, 0xf0, 0xff}};
    static const cell_layout layouts[CELL_KINDS] = {{"line", &line, 2, CONDENSE_LINE2},
                                                    {"line3", &line, 3, CONDENSE_LINE2},
                                                    {"triangle", &triangle, 3, CONDENSE_TRIANGLE3},
                                                    {"triangle6", &triangle, 6, CONDENSE_TRIANGLE3},
                                                    {"quad", &quad, 4, CONDENSE_QUAD4},
                                                    {"quad8", &quad, 8, CONDENSE_QUAD4},
                                                    {"quad9", &quad, 9, CONDENSE_QUAD4},
                                                    {"tetra", &tet, 4, CONDENSE_TET4},
                                                    {"tetra10", &tet, 10, CONDENSE_TET4},
                                                    {"wedge", &wedge, 6, CONDENSE_WEDGE6},
                                                    {"wedge15", &wedge, 15, CONDENSE_WEDGE6},
                                                    {"wedge18", &wedge, 18, CONDENSE_WEDGE6},
                                                    {"hexahedron", &hex, 8, CONDENSE_HEX8},
                                                    {"hexahedron20", &hex, 20, CONDENSE_HEX8},
                                                    {"hexahedron27", &hex, 27, CONDENSE_HEX8}};
    return &layouts[kind];
}

static inline bool cell_is_first_order(condense_cell_kind kind) {
    return cell_layout_of(kind)->first_order == kind;
}

static inline bool cell_is_simplex(condense_cell_kind kind) {
    const cell_shape *shape = cell_layout_of(kind)->shape;
    return shape->corner_count == shape->dimension + 1;
}

// The mask of the corners in whose middle a node lies. A corner has its own bit alone.
static inline unsigned cell_node_mask(const cell_shape *shape, int node) {
    return node < shape->corner_count ? 1U << node : shape->middles[node - shape->corner_count];
}

static inline int cell_face_corner_count(const cell_shape *shape, int face) {
    return shape->dimension == 2 ? 2 : 3 + (shape->faces[face][3] >= 0);
}

// The kind of a first-order kind's shape that has so many nodes, or CELL_KINDS.
static inline int cell_kind_with(condense_cell_kind first_order, int node_count) {
    for (int kind = (int)first_order;
         kind < CELL_KINDS && cell_layout_of(kind)->first_order == first_order; kind++) {
        if (cell_layout_of(kind)->node_count == node_count) {
            return kind;
        }
    }
    return CELL_KINDS;
}

// The node of a layout that lies in the middle of the corners in `mask`, or -1.
static inline int cell_node_amid(const cell_layout *layout, unsigned mask) {
    for (int node = 0; node < layout->node_count; node++) {
        if (cell_node_mask(layout->shape, node) == mask) {
            return node;
        }
    }
    return -1;
}

// The node of a layout that lies where `node` of one of its faces or edges does, or -1. That part
// has the shape `part`, and these `corners` of the layout.
static inline int cell_node_of_part(const cell_layout *layout, const cell_shape *part,
                                    const int *corners, int node) {
    unsigned mask = 0;
    for (int c = 0; c < part->corner_count; c++) {
        mask |= (cell_node_mask(part, node) >> c & 1) << corners[c];
    }
    return cell_node_amid(layout, mask);
}

// A serendipity cell lacks the middles of its faces and of itself. Each of those follows the
// corners and edges round it, with these weights.
static inline double cell_weight_in_middle(unsigned node, unsigned middle) {
    if (node & ~middle) {
        return 0;
    }
    return __builtin_popcount(node) == 1 ? -0.25 : 2.0 / __builtin_popcount(middle);
}

#endif
