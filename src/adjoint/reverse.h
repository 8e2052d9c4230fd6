// Carries a loss's gradient back through one recorded solve.
// With H the Hessian at its end, response = H^-1 dL/dx, and a change df in any force then changes
// the loss by response . df.
#ifndef ADJOINT_REVERSE_H
#define ADJOINT_REVERSE_H

#include "adjoint/system.h"
#include "driver/forecast.h"
#include <condense/gradient.h>

// What one reversal leaves for the next, and for questions about parameters. All zero is empty.
typedef struct {
    arena memory;
    double *response;
    // The gradients for the past that its step had: the move before it, and the velocity before
    // that.
    double *move, *v_before;
} reversal_results;

typedef struct {
    reversal_results latest;
    rebuild_ledger ledger;
    arena memory;
    forecast responses; // in the host's order
    vec4 *scratch;
} reversal;

void reversal_release(context *ctx, reversal *past);

// The tape has a solve, and `adjoint` has been checked. Nothing changes unless it succeeds.
bool reverse_solve(world *w, tape *t, reversal *past, const solver_adjoint *adjoint,
                   solver_stats *stats);

#endif
