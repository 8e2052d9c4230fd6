// The whole faces or edges of a selection, inside the body too.
#ifndef SCENE_FORCES_CELLS_H
#define SCENE_FORCES_CELLS_H

#include "scene/forces/region.h"

enum { CELLS_MOST_CORNERS = 4, CELLS_MOST_NODES = 9 }; // of a face

typedef struct {
    condense_cell_kind kind;
    int nodes[CELLS_MOST_NODES];
    int key[CELLS_MOST_CORNERS]; // its corners in order, the same in each element that has it
    int elements;                // that have it
    // Where a line turns a corner, it can select all of a triangle, whose longest edge this is.
    bool cuts_corner;
} listed_cell;

// Lists each whole cell of this dimension, 1 or 2, once. The caller frees the list, which is NULL
// when out of memory.
listed_cell *cells_list(const force_region *region, int dimension, size_t *count);

static inline scene_cell cells_view(const listed_cell *listed) {
    const cell_layout *layout = cell_layout_of(listed->kind);
    return (scene_cell){listed->kind, layout->shape->corner_count, layout->node_count,
                        listed->nodes};
}

#endif
