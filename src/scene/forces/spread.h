// Decides whether a selection is a volume, a surface, a line or lone points, and spreads a force
// evenly over it. See docs/scenes.md.
#ifndef SCENE_FORCES_SPREAD_H
#define SCENE_FORCES_SPREAD_H

#include "scene/selection.h"

// Writes each vertex's share of the force. Returns the number of strays, the selected
// vertices that take none of it, or -1 when out of memory.
int spread_force(const condense_mesh *mesh, const condense_mesh_boundary *boundary,
                 const scene_selection *selection, double *shares);

#endif
