// One reader for each format. It starts with the builder's scanner at the top of its file.
#ifndef MESH_FORMATS_H
#define MESH_FORMATS_H

#include "mesh/builder.h"

void mesh_read_abaqus(mesh_builder *builder);
void mesh_read_gmsh(mesh_builder *builder);
void mesh_read_medit(mesh_builder *builder);
void mesh_read_medit_binary(mesh_builder *builder);
void mesh_read_obj(mesh_builder *builder);
void mesh_read_ply(mesh_builder *builder);
void mesh_read_stl(mesh_builder *builder);
void mesh_read_tetgen(mesh_builder *builder);
void mesh_read_vtk(mesh_builder *builder);
void mesh_read_vtu(mesh_builder *builder);

#endif
