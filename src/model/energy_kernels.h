// The passes over vertices that come before and after the terms' sweep.
#ifndef MODEL_ENERGY_KERNELS_H
#define MODEL_ENERGY_KERNELS_H

#include "base/tasks.h"
#include "model/energy.h"

// A cache line each, since different threads write them.
typedef struct {
    _Alignas(64) double stored;
    double energy; // of inertia and loads
    double reach;  // the greatest distance from the origin
    double square, total, excess, acting;
} partial_sums;

typedef struct {
    const model *m;
    const block_kernels *kernels;
    vec4 *g;
    const vec4 *x, *dx;
    double alpha, allowance;
    iterate *it;
    partial_sums *sums; // by range, and by part
} evaluation;

// Each takes an evaluation.
typedef struct {
    part_job *move;   // sets the iterate's x and clears its g
    part_job *finish; // adds inertia and loads to the terms' gradient, and measures the result
} energy_kernels;

ISA_DECLARE(energy_kernels, energy_kernels);

#endif
