// What a finished mesh keeps to itself, and the upkeep of the fields that follow from its cells.
#ifndef MESH_DETAILS_H
#define MESH_DETAILS_H

#include "mesh/elements.h"
#include "mesh/list.h"

// What the file made a vertex set of.
typedef struct {
    bool is_listed;  // of vertices, and not of cells
    mesh_list rings; // of mesh_ring: its faces and edges
} mesh_set_source;

// Of a triangle's corners.
typedef struct {
    double uv[6];
} mesh_texture;

enum { MESH_FORMAT_SIZE = 32 };

struct condense_mesh_details {
    char format[MESH_FORMAT_SIZE], element_type[96];
    bool *midside;            // for each vertex
    mesh_set_source *sources; // for each node set
};

// Cells while they are written.
typedef struct {
    unsigned char *kinds;
    int *starts, *nodes;
} mesh_cell_arrays;

// All that return bool return false when out of memory. The mesh can then only be freed.

condense_mesh *mesh_create(void); // an empty one, or NULL
condense_mesh *mesh_copy(const condense_mesh *mesh);
bool mesh_copy_set(const condense_mesh_set *set, condense_mesh_set *copy);

bool mesh_allocate_cells(mesh_cell_arrays *cells, int count, size_t node_count);
void mesh_free_cells(condense_cells cells);
static inline condense_cells mesh_cells_of(mesh_cell_arrays cells) {
    return (condense_cells){cells.kinds, cells.starts, cells.nodes};
}

// The mesh takes these cells in place of its own, also on failure. Its corners, elements, order,
// element type and parents follow. `old_vertex_count` vertices have their parents already.
bool mesh_adopt_cells(condense_mesh *mesh, mesh_cell_arrays cells, int old_vertex_count);

// Takes the mid-side nodes out of a set, or only those that have no parents.
void mesh_drop_midside(const condense_mesh *mesh, int *members, int *count, bool only_orphans);

#endif
