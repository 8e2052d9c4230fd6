// The neighbours of each element, and the winding that they imply for it.
#ifndef MESH_TOPOLOGY_H
#define MESH_TOPOLOGY_H

#include "mesh/measure.h"

// Face k of element e has the index stride * e + k.
static inline int mesh_face_stride(const condense_mesh *mesh) {
    return mesh->corners ? mesh->corners : MESH_MOST_FACES;
}

// In place of a twin: the face belongs to one element, or to more than two; the index is unused.
enum { MESH_OPEN_FACE = -1, MESH_CROWDED_FACE = -2, MESH_NO_FACE = -3 };

// Finds each face's twin, and its sign, which tells which way round its corners run. Returns false
// when out of memory.
bool mesh_pair_faces(const condense_mesh *mesh, int *twins, signed char *signs);

typedef struct {
    int *twins;            // for each face, the same face of the neighbour, or one of the above
    mesh_size *sizes;      // for each element
    signed char *windings; // for each element, the sign that its volume has unless it is folded
} mesh_topology;

// Returns false when out of memory. Release it in any case.
bool mesh_topology_build(const condense_mesh *mesh, mesh_topology *topology);
void mesh_topology_release(mesh_topology *topology);

#endif
