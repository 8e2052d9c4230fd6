// Cuts faces into flat pieces through all their nodes.
#ifndef MESH_FACETS_H
#define MESH_FACETS_H

#include <condense/mesh.h>
#include <stdbool.h>

// Gives a boundary that has its cells its facets. Returns false when out of memory.
bool mesh_cut_into_facets(const condense_mesh *mesh, condense_mesh_boundary *boundary);

#endif
