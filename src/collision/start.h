// The start of a solve.
#ifndef COLLISION_START_H
#define COLLISION_START_H

#include "collision/handle.h"

// Sets the start, the obstacles' targets and a safe pose, with the candidates' distances there.
bool start_solve(condense_collision *c);

// Labels and lists the places where the safe pose is crossed, after covering it with candidates.
// Unless `everywhere`, it looks only at those that were.
bool tangles_find(condense_collision *c, bool everywhere);

#endif
