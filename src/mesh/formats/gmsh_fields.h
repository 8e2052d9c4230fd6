// The fields that all versions of Gmsh's format share, as text or binary.
#ifndef MESH_GMSH_FIELDS_H
#define MESH_GMSH_FIELDS_H

#include "mesh/builder.h"

int mesh_gmsh_scan_int(mesh_scanner *in);
mesh_shape mesh_gmsh_scan_shape(mesh_scanner *in);                  // from an element type
int mesh_gmsh_check_dimension(mesh_scanner *in, int64_t dimension); // returns it, or 0 if it is bad

#endif
