// Cuts a file's polygons into triangles.
#ifndef MESH_POLYGON_H
#define MESH_POLYGON_H

#include "mesh/builder.h"

enum { MESH_POLYGON_CORNERS = 256 };

// Fails unless a face may have so many corners. Returns mesh_ok.
bool mesh_check_polygon(mesh_scanner *in, int64_t count);

// Adds count - 2 cells, wound as the polygon. `texture` has u and v for each corner, or is NULL.
void mesh_add_polygon(mesh_builder *builder, int number, const int *vertices, int count,
                      const double *texture);

#endif
