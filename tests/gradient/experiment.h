// A run of a block with a loss, whose inputs can each be moved along a direction of their own.
#ifndef TESTS_GRADIENT_EXPERIMENT_H
#define TESTS_GRADIENT_EXPERIMENT_H

#include "fem/block.h"
#include <condense/gradient.h>

// Those of `fem` come first, as its own constants.
enum {
    INPUT_X = CONDENSE_FEM_CONSTANT_COUNT,
    INPUT_V,
    INPUT_FORCES,
    INPUT_TARGETS,
    INPUT_MASSES,
    INPUT_GRAVITY,
    INPUT_DENSITY,
    INPUT_FRICTION,
    INPUT_SPRING_STIFFNESS,
    INPUT_SPRING_LENGTH,
    INPUT_COUNT
};

typedef struct {
    const char *name;
    block_plan plan;
    int solves;
    double h;    // 0 for statics
    bool cut;    // every third step is taken in three parts
    bool uneven; // the steps differ in length
    unsigned pinned_sides, pinned_axes;
    int release; // the solve from which there are no pins, if not 0
    unsigned pressed_sides;
    double pressure, activation; // at the end: both rise from solve to solve
    double gravity[3], velocity[3];
    bool has_floor, has_spring; // the floor lies below y = 0
    double friction, height;
} experiment;

typedef struct {
    experiment given;
    block b;
    double change[INPUT_COUNT];
    double gravity[3];
    double *v, *masses;
    bool *cuts; // the step under way; NULL if none is cut
    int spring_id;
    double loss;
    size_t most_contacts;
} run;

// Records all the solves, with one input moved by that much.
run run_forward(const experiment *e, int input, double change);
// Sets pressure and activation as they are in that solve.
void run_set_levels(const run *r, int solve);
// The loss's slope for every input.
void run_backward(const run *r, double slopes[INPUT_COUNT]);
void run_destroy(run *r);

#endif
