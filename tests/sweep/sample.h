// A random scene of one or two parts, over every scale that a user may come with.
#ifndef TESTS_SWEEP_SAMPLE_H
#define TESTS_SWEEP_SAMPLE_H

#include "core/problem.h"

typedef enum { HOLD_CLAMPED, HOLD_HINGED, HOLD_FREE } holding;
typedef enum { LAUNCH_NONE, LAUNCH_STRAIGHT, LAUNCH_SPIN, LAUNCH_BEND } launch;

typedef struct {
    double size, young, density;
    holding hold;
    launch start;
    int first_vertex, end_vertex; // its own
} sample_part;

typedef struct {
    problem *p;
    int part_count;
    sample_part parts[2]; // the second is the lighter
    bool joined;
    int *part_of; // each element
    double h;     // 0 in statics
    double offset, mass_ratio;
    double *velocity; // at the start
    solver_options options;
    char text[200];
} sample;

// The same seed gives the same scene. It lives until the test ends.
sample *sample_draw(int seed);

// Stiffness over inertia, in the part where that is greatest: about the Hessian's condition number.
double sample_condition(const sample *s);

#endif
