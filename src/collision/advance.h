// Moves the safe pose towards the target, on a path where nothing meets.
#ifndef COLLISION_ADVANCE_H
#define COLLISION_ADVANCE_H

#include "collision/handle.h"

// Leaves each candidate's `distance` at the new safe pose, and in `forecasts` the contacts that it
// stopped short of. A body that has not arrived is `troubled`. `distance` gets how far the furthest
// point is from the target, and `jammed` whether pins and obstacles alone were in the way.
bool advance(condense_collision *c, double *distance, bool *jammed);

// Gives every body the least `share` of those that it could meet, and shortens the trial's moves to
// that.
bool shares_apply(condense_collision *c);

#endif
