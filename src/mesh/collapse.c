// Cells with repeated corners. Some meshers write every solid as a hexahedron.
#include "mesh/shapes.h"

#include <string.h>

// The places of the first corners that have the same vertices as those in `mask`.
static unsigned first_places(const int *nodes, unsigned mask) {
    unsigned places = 0;
    for (; mask; mask &= mask - 1) {
        int first = 0;
        while (nodes[first] != nodes[__builtin_ctz(mask)]) {
            first++;
        }
        places |= 1U << first;
    }
    return places;
}

// A corner that an edge joins to `corner`, and that is not among `excluded`, as a bit; or 0.
static unsigned neighbour_of(const cell_shape *shape, const int *nodes, unsigned corner,
                             unsigned excluded) {
    for (size_t k = 0; k < sizeof shape->middles && __builtin_popcount(shape->middles[k]) == 2;
         k++) {
        const unsigned ends = first_places(nodes, shape->middles[k]);
        if (ends & corner && ends & ~excluded) {
            return ends & ~excluded;
        }
    }
    return 0;
}

typedef struct {
    int triangles, quadrilaterals;
    unsigned base[3]; // the corners of the last triangle, as bits, wound inwards
} face_census;

static face_census count_faces(const cell_shape *shape, const int *nodes) {
    face_census census = {0};
    for (int face = 0; face < shape->face_count; face++) {
        unsigned ring[MESH_FACE_CORNERS], seen = 0;
        int count = 0;
        for (int k = cell_face_corner_count(shape, face) - 1; k >= 0; k--) {
            const unsigned corner = first_places(nodes, 1U << shape->faces[face][k]);
            if (!(seen & corner)) {
                ring[count++] = corner;
            }
            seen |= corner;
        }
        census.quadrilaterals += count == 4;
        if (count == 3) {
            census.triangles++;
            memcpy(census.base, ring, sizeof census.base);
        }
    }
    return census;
}

// `corners` are the new cell's, as bits. Each of its nodes is the old one amid the same corners.
static bool rebuild(condense_cell_kind *kind, condense_cell_kind first_order,
                    const unsigned *corners, int *nodes) {
    const cell_layout *old = cell_layout_of(*kind);
    const bool has_centres = first_order == CONDENSE_WEDGE6 && *kind == CONDENSE_HEX27;
    const condense_cell_kind new_kind = first_order + (*kind != old->first_order) + has_centres;
    const cell_layout *layout = cell_layout_of(new_kind);
    int rebuilt[CELL_MAX_NODES];
    for (int node = 0; node < layout->node_count; node++) {
        unsigned around = 0;
        for (unsigned mask = cell_node_mask(layout->shape, node); mask; mask &= mask - 1) {
            around |= corners[__builtin_ctz(mask)];
        }
        int source = 0;
        while (first_places(nodes, cell_node_mask(old->shape, source)) != around) {
            if (++source == old->node_count) {
                return false;
            }
        }
        rebuilt[node] = nodes[source];
    }
    memcpy(nodes, rebuilt, layout->node_count * sizeof *nodes);
    *kind = new_kind;
    return true;
}

bool mesh_collapse(condense_cell_kind *kind, int *nodes) {
    const cell_shape *shape = cell_layout_of(*kind)->shape;
    const unsigned all = first_places(nodes, (1U << shape->corner_count) - 1);
    const int count = __builtin_popcount(all);
    unsigned corners[CELL_MAX_CORNERS] = {0};
    if (count == shape->corner_count || count <= shape->dimension) {
        return true;
    }
    if (shape->dimension == 2) {
        unsigned rest = all;
        for (int k = 0; rest; rest &= rest - 1) {
            corners[k++] = 1U << __builtin_ctz(rest);
        }
        const bool is_folded_shut = nodes[0] == nodes[2] || nodes[1] == nodes[3];
        return is_folded_shut || rebuild(kind, CONDENSE_TRIANGLE3, corners, nodes);
    }
    const face_census census = count_faces(shape, nodes);
    const unsigned base = census.base[0] | census.base[1] | census.base[2];
    memcpy(corners, census.base, sizeof census.base);
    if (count == 4 && census.triangles == 4 && !census.quadrilaterals) {
        corners[3] = all & ~base;
        return rebuild(kind, CONDENSE_TET4, corners, nodes);
    }
    if (count == 6 && census.triangles == 2 && census.quadrilaterals == 3) {
        for (int k = 0; k < 3; k++) {
            corners[3 + k] = neighbour_of(shape, nodes, corners[k], base);
        }
        return (corners[3] | corners[4] | corners[5] | base) == all &&
               rebuild(kind, CONDENSE_WEDGE6, corners, nodes);
    }
    return census.triangles + census.quadrilaterals < 4; // too few to enclose anything
}
