// Flexible GMRES (Saad, 1993), for a matrix that need not be symmetric and a preconditioner that
// need not be quite linear.
#ifndef LINALG_GMRES_H
#define LINALG_GMRES_H

#include "base/arena.h"

enum { GMRES_LONGEST_RUN = 50 };

typedef bool gmres_map(void *data, const double *from, double *to);

typedef struct {
    size_t length;
    gmres_map *multiply, *steer; // by the matrix, and by a rough inverse
    void *data;

    double residual; // the true one's 2-norm
    int iterations;

    context *ctx;
    arena *memory;
    const double *b;
    double *x;
    double *basis[GMRES_LONGEST_RUN + 1], *moves[GMRES_LONGEST_RUN]; // taken when first needed
} gmres;

// Set the first four fields, and zero the rest. It solves for `b`, from the x that it is given.
bool gmres_begin(context *ctx, arena *memory, gmres *g, const double *b, double *x);
// Improves x until the residual seems to be within `bound`, in at most so many iterations.
bool gmres_run(gmres *g, int most, double bound);

#endif
