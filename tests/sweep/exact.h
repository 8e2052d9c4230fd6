// Backward Euler on stable neo-Hookean tets, by dense Newton steps on displacements in long double.
// It shares no code with the library, and does not know where the origin is.
#ifndef TESTS_SWEEP_EXACT_H
#define TESTS_SWEEP_EXACT_H

#include "sweep/sample.h"

typedef struct {
    const sample *s;
    long double *u, *v;
} exact_motion;

exact_motion exact_start(const sample *s);
// Takes a step, to the minimum beside the positions x. False if it finds none.
bool exact_step(exact_motion *motion, const double *x);

#endif
