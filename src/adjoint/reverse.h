// Carries a loss's gradient back through one recorded step or static solve.
// With H the Hessian at its end, response = H^-1 dL/dx, and a change df in any force then changes
// the loss by response . df.
#ifndef ADJOINT_REVERSE_H
#define ADJOINT_REVERSE_H

#include "adjoint/system.h"
#include "driver/forecast.h"
#include <condense/gradient.h>

// What reversing one part of a step leaves for the part before, and for questions about parameters.
typedef struct {
    double *response;
    // The gradients for the past that it had: the move before it, and the velocity before that.
    double *move, *v_before;
} reversed_part;

typedef struct {
    arena memory;
    reversed_part *parts;
} reversed_step;

// All zero is empty.
typedef struct {
    reversed_step latest;
    rebuild_ledger ledger;
    arena memory;
    forecast responses; // in the host's order
    vec4 *scratch;
} reversal;

void reversal_release(context *ctx, reversal *past);

// The tape has a solve, and `adjoint` has been checked. Nothing changes unless it succeeds.
bool reverse_step(world *w, tape *t, reversal *past, const solver_adjoint *adjoint,
                  solver_stats *stats);

#endif
