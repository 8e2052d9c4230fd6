// One model's share of K u = lambda M u: its stiffness, and a factor of K + shift M that is
// positive definite although the body may be free or unstable. Vectors span all the host's
// vertices, and only the model's own entries are touched.
#ifndef DRIVER_VIBRATION_H
#define DRIVER_VIBRATION_H

#include "driver/engine.h"
#include "linalg/factor.h"

// All zero is empty.
typedef struct {
    arena memory;
    factor *factor;
    vec4 *block;
} vibration;

// Assembles K at the model's start, and factors it. Later calls take up to `most_vectors` at once.
bool vibration_open(engine *e, vibration *vib, int most_vectors);
void vibration_close(engine *e, vibration *vib);

// Replaces each vector by (K + shift M)^-1 times it, which is zero on fixed axes.
bool vibration_respond(engine *e, vibration *vib, int count, double *vectors);
void vibration_multiply(engine *e, const double *vector, double *product);

#endif
