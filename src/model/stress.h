// The size of the forces that pass through each vertex, however well they balance.
#ifndef MODEL_STRESS_H
#define MODEL_STRESS_H

#include "model/model.h"

// Sets the sum of the magnitudes of the elements' forces on each vertex that is `wanted`. That may
// be NULL, for all.
bool stress_measure(model *m, const vec4 *x, const bool *wanted, double *stress);

#endif
