// Which faces a selection means. A side is a smooth stretch of faces between creases, of the
// boundary or inside the body.
#ifndef SCENE_FORCES_SIDES_H
#define SCENE_FORCES_SIDES_H

#include "scene/forces/region.h"

// A selection that means one side can spill onto a part of the next. Such a part is left out:
typedef enum {
    SIDES_SPILL_NEVER,
    SIDES_SPILL_BY_CORNERS, // if the selection has no vertex that is that side's alone
    SIDES_SPILL_BY_STRAYS   // whenever its neighbour has more of the selection; so are inner faces
} sides_spill;

// Loads the sides that have whole faces. Returns the number of those, or -1 when out of memory.
int sides_load(force_region *region, const condense_mesh_boundary *boundary, sides_spill spill);

#endif
