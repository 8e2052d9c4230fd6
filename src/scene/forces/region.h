// The part of a mesh that a force selects, and the load that its cells put on their nodes. A cell
// is an element, a face or an edge. It is whole if all its corners are selected. What shape a
// selection has goes by corners alone, so that the order of the elements does not change it.
#ifndef SCENE_FORCES_REGION_H
#define SCENE_FORCES_REGION_H

#include "scene/selection.h"

enum { REGION_BOUNDS = 6 }; // low x, y, z, then high x, y, z

typedef struct {
    const condense_mesh *mesh;
    const scene_selection *selection;
    int corner_count;      // of the selected vertices
    double bounds[2][3];   // the low and high corners of the least box around the selected vertices
    unsigned short *marks; // of each vertex
    double *weights;       // of each vertex: its part of the volume, area or length loaded so far
    condense_fem *fem;     // with the mesh's vertices, and no elements
    bool out_of_memory;    // so that the weights lack a cell
} force_region;

// After a failure, for want of memory, the caller still frees it.
bool region_create(force_region *region, const condense_mesh *mesh,
                   const scene_selection *selection);
void region_free(force_region *region);

double region_distance(const condense_mesh *mesh, int from, int to); // between two vertices
// Of an edge in two dimensions or a face in three, by its winding. Its length is 1.
void region_normal(const condense_mesh *mesh, scene_cell cell, double normal[3]);

static inline double region_distance_beyond(const force_region *region, int bound,
                                            const double point[3]) {
    const double offset = point[bound % 3] - region->bounds[bound / 3][bound % 3];
    return bound < 3 ? -offset : offset;
}

bool region_selects(const force_region *region, int vertex);
bool region_is_whole(const force_region *region, scene_cell cell);
// False only for cells that lie outside the bounds.
bool region_is_near(const force_region *region, scene_cell cell);
// Whether the bounds hold any of the body's volume.
bool region_has_depth(const force_region *region);

// Adds to each node's weight the integral of its shape function over the cell's part within the
// bounds. A cell with a corner outside the selection's set adds nothing.
void region_load(force_region *region, scene_cell cell);
void region_unload(force_region *region);
// How many selected corners belong to a cell that has been loaded.
int region_count_loaded(const force_region *region);
// Whether it is selected, and takes an equal share where no cell loads it.
bool region_is_lone(const force_region *region, int vertex, bool any_loaded);

#endif
