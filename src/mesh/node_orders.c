// Each format's order of the nodes in the middles of edges, faces and cells.
#include "mesh/shapes.h"
#include "space/vector.h"

#include <string.h>

enum { MOST_MIDDLES = CELL_MAX_NODES - CELL_MAX_CORNERS };

// Where it differs from VTK's: for each node after the corners, the mask of those around it.
static const struct {
    mesh_node_order order;
    condense_cell_kind first_order;
    unsigned char middles[MOST_MIDDLES];
} orders[] = {{MESH_AS_GMSH, CONDENSE_TET4, {0x03, 0x06, 0x05, 0x09, 0x0c, 0x0a}},
              {MESH_AS_GMSH,
               CONDENSE_WEDGE6,
               {0x03, 0x05, 0x09, 0x06, 0x12, 0x24, 0x18, 0x28, 0x30, 0x1b, 0x2d, 0x36}},
              {MESH_AS_GMSH,
               CONDENSE_HEX8,
               {0x03, 0x09, 0x11, 0x06, 0x22, 0x0c, 0x44, 0x88, 0x30, 0x90, 0x60, 0xc0, 0x0f, 0x33,
                0x99, 0x66, 0xcc, 0xf0, 0xff}},
              {MESH_AS_ABAQUS,
               CONDENSE_HEX8,
               {0x03, 0x06, 0x0c, 0x09, 0x30, 0x60, 0xc0, 0x90, 0x11, 0x22, 0x44, 0x88, 0xff, 0x0f,
                0xf0, 0x33, 0x66, 0xcc, 0x99}},
              {MESH_AS_TETGEN, CONDENSE_TRIANGLE3, {0x06, 0x05, 0x03}},
              {MESH_AS_TETGEN, CONDENSE_TET4, {0x0c, 0x09, 0x03, 0x06, 0x0a, 0x05}}};

// Where the nodes would lie if the cell's edges were straight.
static void find_straight_places(const cell_layout *layout, const double *positions,
                                 const int *nodes, double places[][3]) {
    for (int node = 0; node < layout->node_count; node++) {
        const unsigned mask = cell_node_mask(layout->shape, node);
        for (int corner = 0; corner < layout->shape->corner_count; corner++) {
            for (int axis = 0; mask >> corner & 1 && axis < 3; axis++) {
                places[node][axis] +=
                    positions[3 * nodes[corner] + axis] / __builtin_popcount(mask);
            }
        }
    }
}

// The first round gives each place the nearest node that is left. That can be the wrong layer's in
// a thin, curved cell, so later rounds swap two nodes where it lowers the sum of squared distances.
static void order_by_position(const cell_layout *layout, const double *positions, int *nodes) {
    double places[CELL_MAX_NODES][3] = {{0}};
    find_straight_places(layout, positions, nodes, places);
    bool swapped = true;
    for (int round = 0; (swapped || round == 1) && round < CELL_MAX_NODES; round++) {
        swapped = false;
        for (int i = layout->shape->corner_count; i < layout->node_count; i++) {
            for (int k = i + 1; k < layout->node_count; k++) {
                const int own = nodes[i], other = nodes[k];
                const double gain = vector_squared_distance(places[i], positions + 3 * own) -
                                    vector_squared_distance(places[i], positions + 3 * other);
                const double loss = vector_squared_distance(places[k], positions + 3 * own) -
                                    vector_squared_distance(places[k], positions + 3 * other);
                if (gain > (round ? loss : 0)) {
                    nodes[i] = other;
                    nodes[k] = own;
                    swapped = true;
                }
            }
        }
    }
}

void mesh_reorder_nodes(condense_cell_kind kind, mesh_node_order order, const double *positions,
                        int *nodes) {
    const cell_layout *layout = cell_layout_of(kind);
    const int corners = layout->shape->corner_count;
    if (order == MESH_BY_POSITION) {
        order_by_position(layout, positions, nodes);
    }
    for (size_t k = 0; k < sizeof orders / sizeof *orders; k++) {
        if (orders[k].order == order && orders[k].first_order == layout->first_order) {
            int listed[CELL_MAX_NODES];
            memcpy(listed, nodes, layout->node_count * sizeof *nodes);
            for (int node = corners; node < layout->node_count; node++) {
                nodes[cell_node_amid(layout, orders[k].middles[node - corners])] = listed[node];
            }
        }
    }
}
