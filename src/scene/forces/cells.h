// The whole faces or edges of a selection, inside the body too.
#ifndef SCENE_FORCES_CELLS_H
#define SCENE_FORCES_CELLS_H

#include "scene/forces/region.h"

typedef struct {
    region_cell cell;
    int elements; // that have it
    // Where a line turns a corner, it can select all of a triangle, whose longest edge this is.
    bool cuts_corner;
} listed_cell;

// Lists each whole cell with this many corners once. The caller frees the list, which is NULL when
// out of memory.
listed_cell *cells_list(const force_region *region, int corners, size_t *count);

#endif
