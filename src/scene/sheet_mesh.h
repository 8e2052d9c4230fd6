// The mesh of a body with "shell".
#ifndef SCENE_SHEET_MESH_H
#define SCENE_SHEET_MESH_H

#include "scene/field.h"

// It has first-order triangles in three dimensions, and borrows the vertex sets and names of
// `from`. A patch that is closed faces outwards, and any other as most of its triangles do in the
// file. After an error too, the caller frees it.
condense_mesh *sheet_mesh_create(const condense_mesh *from, field place);
void sheet_mesh_free(condense_mesh *mesh); // takes NULL

#endif
