// Moves the safe pose towards the target, on a path where nothing meets.
#ifndef COLLISION_ADVANCE_H
#define COLLISION_ADVANCE_H

#include "collision/handle.h"

typedef struct {
    double distance; // of the point that is furthest from the target
    bool held_back;  // whole bodies stopped short
    bool jammed;     // at a pair that pins keep from opening
} advance_result;

// Leaves each candidate's `distance` at the new safe pose, and in `forecasts` the contacts that it
// stopped short of. A body that has not arrived is `troubled`.
bool advance(condense_collision *c, advance_result *result);

// Fails, naming the place, if the safe pose is not going to get there.
bool headway_judge(condense_collision *c, advance_result result);

// Gives every body the least `share` of those that it could meet, and shortens the trial's moves to
// that.
bool shares_apply(condense_collision *c);

#endif
