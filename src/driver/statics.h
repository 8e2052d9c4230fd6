// A static solve that stalls is tried again in smaller increments. At the share t of the way, the
// pins have gone that share of their way, and the load is short by (1 - t) times the force that was
// unbalanced at the start.
#ifndef DRIVER_STATICS_H
#define DRIVER_STATICS_H

#include "driver/engine.h"

// All zero is empty.
typedef struct {
    arena memory;
    bool used;
    double done, increment;
    vec4 *load, *targets, *unbalanced;
    vec4 *reached; // the latest increment's answer
    vec4 *first;   // the undivided attempt's
} load_path;

// Once the engine has a status. It is active again if there is another increment to solve.
bool statics_review(engine *e, load_path *path);
// Gives the model its whole load back, if it lacks any.
void statics_clear(engine *e, load_path *path);

#endif
