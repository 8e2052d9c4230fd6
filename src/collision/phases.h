#ifndef COLLISION_PHASES_H
#define COLLISION_PHASES_H

#include "collision/handle.h"

// The term's `update` callback, whose user is the handle.
int phases_update(void *user, solver_update *update);

#endif
