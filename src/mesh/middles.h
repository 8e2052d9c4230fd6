// The nodes in the middles of a mesh's edges and faces, and the node sets that they lie within.
#ifndef MESH_MIDDLES_H
#define MESH_MIDDLES_H

#include "mesh/details.h"
#include "mesh/ring_map.h"

// The edge or face whose corners are in `mask`, which is not that of a whole hexahedron.
mesh_ring mesh_ring_in(const int *corners, unsigned mask);
static inline bool mesh_is_shared_middle(unsigned mask) {
    return __builtin_popcount(mask) <= MESH_FACE_CORNERS;
}

// These return false when out of memory.

// Maps each edge and face that has a node in its middle to that node.
bool mesh_map_middles(const condense_mesh *mesh, mesh_ring_map *middles);
// A set of cells gains the middles of their edges and faces. A mere list gains those of the nodes
// from `first_new` on whose parents it holds.
bool mesh_complete_sets(condense_mesh *mesh, const mesh_ring_map *middles, int first_new);

#endif
