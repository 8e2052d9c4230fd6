// L-BFGS round a back-end's update P. Both loops of the usual recursion are done on the pairs'
// inner products, so each needs only two passes over the vectors.
#ifndef DRIVER_LBFGS_H
#define DRIVER_LBFGS_H

#include "base/arena.h"
#include "linalg/block.h"

enum { LBFGS_PAIRS = 8 };

typedef struct {
    arena memory;
    int count;
    vec4 *s[LBFGS_PAIRS], *y[LBFGS_PAIRS]; // steps and changes of gradient, oldest first
    double sy[LBFGS_PAIRS][LBFGS_PAIRS];   // s_i . y_j, for i <= j
    double alpha[LBFGS_PAIRS];
} lbfgs;

bool lbfgs_allocate(context *ctx, lbfgs *l);
// The first loop: the vector q that P is to act on.
void lbfgs_deflate(context *ctx, lbfgs *l, const vec4 *g, vec4 *q);
// The second: turns P q into the direction. With no pairs, that is its negative.
void lbfgs_complete(context *ctx, const lbfgs *l, vec4 *z);
void lbfgs_record(context *ctx, lbfgs *l, double step, const vec4 *direction, const vec4 *g_before,
                  const vec4 *g_after);

#endif
