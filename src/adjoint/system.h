// The adjoint's one linear solve: the transpose of a solve's equations, linearised at its answer.
//
// That is the Hessian, and conjugate gradients solve it island by island. Contacts and anchors make
// it unsymmetric, and GMRES then solves it whole. The basis steers both.
#ifndef ADJOINT_SYSTEM_H
#define ADJOINT_SYSTEM_H

#include "adjoint/elements.h"
#include "adjoint/rows.h"

// The iterations of the solves since the basis was last built. All zero at first.
typedef struct {
    double iterations, solves;
    bool due;
} rebuild_ledger;

typedef struct {
    world *w;
    const taped_solve *solve;
    rebuild_ledger *ledger;
    double tolerance;
    const double *forces, *guess;

    // Results, which last until system_release.
    double *response;  // zero on fixed axes; then each row's reaction
    double *reactions; // the forces that it takes on fixed axes; the others hold nothing of use
    row_set rows;
    solver_stats stats;

    arena memory;
    entry_list extra; // beyond the islands' Hessians
} adjoint_system;

// Set the first six fields. The input must have the solve's masses and pins.
bool system_solve(adjoint_system *s);
void system_release(adjoint_system *s);

#endif
