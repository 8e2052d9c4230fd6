// Decides whether a selection is a volume, a surface, a line or lone points, and spreads a force
// evenly over it. See docs/scenes.md.
#ifndef SCENE_FORCES_SPREAD_H
#define SCENE_FORCES_SPREAD_H

#include "scene/selection.h"

// Adds `total` to `forces`, a vector over the vertices. Returns the number of strays, the selected
// vertices that take none of it, or -1 when out of memory.
int spread_force(const condense_mesh *mesh, const condense_mesh_boundary *boundary,
                 const scene_selection *selection, const double total[3], double *forces);

#endif
