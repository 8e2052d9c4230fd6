// One model's lowest modes: K u = lambda M u, with K the Hessian of statics at its start. The
// search is steered by a factor of K + shift M, which is positive definite even for a body that is
// free or unstable.
#ifndef DRIVER_VIBRATION_H
#define DRIVER_VIBRATION_H

#include "driver/engine.h"

// All zero is empty.
typedef struct {
    arena memory;
    int count;
    double *values; // of lambda, rising
    vec4 *shapes;   // one vector after another
} vibrations;

// Finds as many as are wanted, or all that the model has, and sets the solve's status. Where the
// host multiplies by the mass, `scratch` is two of its vectors, and the first is and stays zero.
bool vibrations_find(engine *e, const solver_modes *wanted, double *scratch, vibrations *found);

#endif
