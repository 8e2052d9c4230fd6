// L-BFGS round a back-end's update P. Both loops of the usual recursion are done on the pairs'
// inner products, so each needs only two passes over the vectors.
#ifndef DRIVER_LBFGS_H
#define DRIVER_LBFGS_H

#include "methods/inverse.h"

enum { LBFGS_PAIRS = 8 };

typedef struct {
    arena memory;
    int count;
    vec4 *s[LBFGS_PAIRS], *y[LBFGS_PAIRS]; // steps and changes of gradient, oldest first
    double sy[LBFGS_PAIRS][LBFGS_PAIRS];   // s_i . y_j, for i <= j

    // Only for those who ask: P y for the first `answered` pairs, and y_i . P y_j.
    arena answer_memory;
    vec4 *answers[LBFGS_PAIRS];
    double yPy[LBFGS_PAIRS][LBFGS_PAIRS];
    int answered;
    unsigned version; // of the inverse
} lbfgs;

bool lbfgs_allocate(context *ctx, lbfgs *l);
void lbfgs_release(context *ctx, lbfgs *l);
// direction = -B g, where B is P with the pairs' updates.
bool lbfgs_direct(context *ctx, const lbfgs *l, inverse *inv, const inverse_moment *now,
                  const vec4 *g, vec4 *direction);

// Brings the answers up to date. `newest` is NULL, or the newest pair's.
bool lbfgs_answer(context *ctx, lbfgs *l, inverse *inv, const inverse_moment *now,
                  const vec4 *newest);
// With the answers: direction = base - B q, from z = P q and q's products as below. `base` may be
// NULL.
void lbfgs_direct_from(context *ctx, const lbfgs *l, const vec4 *base, const double *products,
                       const vec4 *z, vec4 *direction);
// From q's products with each s and then each answer, finds their weights in (B - P) q.
void lbfgs_weigh_update(const lbfgs *l, const double *products, double *weights);

void lbfgs_record(context *ctx, lbfgs *l, double step, const vec4 *direction, const vec4 *g_before,
                  const vec4 *g_after);

#endif
