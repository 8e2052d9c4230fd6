// A dense matrix that need not be symmetric, factored once by LAPACK for many solves.
#ifndef LINALG_LU_H
#define LINALG_LU_H

#include "base/arena.h"

typedef struct {
    int size;
    double *values; // by columns
    int *pivots;
} lu_factor;

bool lu_allocate(context *ctx, arena *memory, int size, lu_factor *f);
// In place. A matrix that is singular gives solutions that are not finite.
bool lu_compute(context *ctx, lu_factor *f);
void lu_solve(const lu_factor *f, double *vector);

#endif
