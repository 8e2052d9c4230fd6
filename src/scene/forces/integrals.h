// Shape functions, integrated over the part of a cell that lies within a region's bounds.
#ifndef SCENE_FORCES_INTEGRALS_H
#define SCENE_FORCES_INTEGRALS_H

#include "scene/forces/region.h"

// Writes one for each node, and returns whether that part has any volume, area or length. The cut
// goes by the cell's corners, as if its edges were straight.
bool integrals_within(const force_region *region, scene_cell cell, double *integrals);

#endif
