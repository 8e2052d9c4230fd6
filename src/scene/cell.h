// One element of a mesh, or a face or an edge of one, and lists of them.
#ifndef SCENE_CELL_H
#define SCENE_CELL_H

#include "cells/cells.h"
#include "scene/field.h"

typedef struct {
    condense_cell_kind kind;
    int corners, count; // of its nodes, which start with the corners
    const int *nodes;
} scene_cell;

static inline scene_cell scene_cell_at(const condense_cells *cells, int index) {
    const cell_layout *layout = cell_layout_of(cells->kinds[index]);
    return (scene_cell){cells->kinds[index], layout->shape->corner_count, layout->node_count,
                        cells->nodes + cells->starts[index]};
}

// For qsort and bsearch.
static inline int scene_compare_vertices(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

// Makes room for so many cells and nodes. After an error too, the caller frees the list.
condense_cells scene_allocate_cells(field place, size_t count, size_t node_count);
void scene_free_cells(const condense_cells *cells);
// Writes the cell at `index`, after all before it. The caller may renumber the nodes returned.
int *scene_put_cell(const condense_cells *cells, int index, scene_cell cell);

// Leaves each vertex with the lowest vertex that elements join it to.
void scene_label_bodies(const condense_mesh *mesh, int *body_of);

#endif
