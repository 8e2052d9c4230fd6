// Strain often gathers in a small part of a body, such as round a pin, and outdates the basis there
// long before it does anywhere else. A second engine then holds that part, with a basis of its own
// that is cheap to rebuild. It solves for those vertices at the end of each move of the others, so
// the outer iterations see a problem without them.
#ifndef DRIVER_HOT_SPOT_H
#define DRIVER_HOT_SPOT_H

#include "driver/engine.h"

typedef struct {
    engine *outer;
    struct hot_region *region; // or NULL
} hot_spot;

// Makes the engine offer it each rebuild, and show it each move.
void hot_spot_attach(hot_spot *spot, engine *e);
void hot_spot_drop(hot_spot *spot);

#endif
