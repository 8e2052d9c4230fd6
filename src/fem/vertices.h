// Vertices, and what is lumped at them.
#ifndef FEM_VERTICES_H
#define FEM_VERTICES_H

#include "fem/handle.h"

// For a handle that has none yet.
solver_error fem_create_vertices(condense_fem *fem, int count, const double *rest);
// What does not come from a solid.
void fem_add_lump(condense_fem *fem, int vertex, fem_lump lump);

#endif
