// Changes of order, in place. Those that return bool return false when out of memory.
#ifndef MESH_ORDER_H
#define MESH_ORDER_H

#include "mesh/details.h"

// Gives every element nodes in the middles of its edges and, if `with_centres`, in those of its
// quadrilaterals and hexahedra.
bool mesh_raise(condense_mesh *mesh, bool with_centres);

// For a mesh just read: gives its node sets their mid-side nodes, and raises it if a node would
// hang. `*hanging` is then an element that lacked its neighbour's node, and otherwise -1.
bool mesh_conform(condense_mesh *mesh, int *hanging);

#endif
