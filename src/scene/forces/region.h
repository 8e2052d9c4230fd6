// The part of a mesh that a force selects, and the load that its cells put on their corners. A cell
// is an element, a face or an edge. It is whole if all its corners are selected.
#ifndef SCENE_FORCES_REGION_H
#define SCENE_FORCES_REGION_H

#include "scene/selection.h"

typedef struct {
    int corners;
    int vertices[4];
} region_cell;

typedef struct {
    const condense_mesh *mesh;
    const scene_selection *selection;
    double bounds[2][3];  // the low and high corners of the least box around the selected vertices
    unsigned char *marks; // of each vertex
    double *weights;      // of each vertex: its part of the volume, area or length loaded so far
} force_region;

// After a failure, for want of memory, the caller still frees it.
bool region_create(force_region *region, const condense_mesh *mesh,
                   const scene_selection *selection);
void region_free(force_region *region);

// The cell at `index` in a list that holds `corners` vertices for each.
region_cell region_cell_at(const int *list, int corners, int index);
double region_distance(const condense_mesh *mesh, int from, int to); // between two vertices
// Of an edge in two dimensions or a face in three, by its winding. Its length is 1.
void region_normal(const condense_mesh *mesh, const region_cell *cell, double normal[3]);

bool region_selects(const force_region *region, int vertex);
bool region_is_whole(const force_region *region, const region_cell *cell);
// False only for cells that lie outside the bounds.
bool region_is_near(const force_region *region, const region_cell *cell);
// Whether the bounds hold any of the body's volume.
bool region_has_depth(const force_region *region);

// Adds to each corner's weight the integral of its shape function over the cell's part within the
// bounds. A cell with a corner outside the selection's set adds nothing.
void region_load(force_region *region, const region_cell *cell);
void region_unload(force_region *region);
// How many selected vertices have a weight.
int region_count_loaded(const force_region *region);

#endif
