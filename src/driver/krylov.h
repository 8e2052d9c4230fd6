// Conjugate gradients on the Hessian that the model holds, steered by the factor that the inverse
// has found. It uses the engine's `trial`, `spare` and `direction`.
#ifndef DRIVER_KRYLOV_H
#define DRIVER_KRYLOV_H

#include "driver/engine.h"

typedef struct {
    vec4 *residual;         // the caller sets it first
    vec4 *p;                // the latest direction
    double size;            // residual' G residual, before the latest step
    double curvature, step; // p' H p, and the multiple of p that the solution gains
} krylov;

krylov krylov_start(engine *e);
// Leaves `step` zero if there is no residual left.
bool krylov_advance(engine *e, krylov *k);

// Assembles the Hessian at a pose, for the next two.
bool krylov_assemble(engine *e, const vec4 *pose);
void krylov_multiply(engine *e, const vec4 *vector, vec4 *product);
// Solves H x = forces on the free axes, from the guess in x, and sets the solve's status. Neither
// may be one of the vectors named above.
bool krylov_solve(engine *e, const vec4 *pose, const vec4 *forces, double tolerance, vec4 *x);

#endif
