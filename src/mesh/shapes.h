// A cell as a file has it, and the kind of cell that it becomes.
#ifndef MESH_SHAPES_H
#define MESH_SHAPES_H

#include "mesh/elements.h"

typedef enum {
    MESH_POINT,
    MESH_LINE,
    MESH_CHAIN, // a line whose nodes run along it, and all count as corners
    MESH_TRIANGLE,
    MESH_QUADRILATERAL,
    MESH_TETRAHEDRON,
    MESH_WEDGE,
    MESH_HEXAHEDRON,
    MESH_PYRAMID, // this and the next are refused
    MESH_POLYHEDRON
} mesh_family;

// How a format orders the nodes that follow the corners.
typedef enum {
    MESH_AS_VTK,
    MESH_AS_GMSH,
    MESH_AS_ABAQUS,
    MESH_AS_TETGEN,
    MESH_BY_POSITION, // writers differ, so the nodes' places must tell
    MESH_UNUSABLE     // they are no nodes of a second-order element
} mesh_node_order;

typedef struct {
    mesh_family family;
    int nodes;        // the corners come first
    const char *name; // the format's own, if it has one
    mesh_node_order order;
} mesh_shape;

// Puts the nodes of a second-order cell in the order of its kind. `positions` has three for each.
void mesh_reorder_nodes(condense_cell_kind kind, mesh_node_order order, const double *positions,
                        int *nodes);

// Turns a quadrilateral, wedge or hexahedron with repeated corners into the triangle, tet or wedge
// that it is. One that has no volume stays. Returns false for any other solid, such as a pyramid.
bool mesh_collapse(condense_cell_kind *kind, int *nodes);

#endif
