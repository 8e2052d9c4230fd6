// A small, dense problem of contact: forces f that obey Signorini and Coulomb, where the contacts
// move by u = u0 + A (f - f0). Each contact has a row for its normal and, if it has friction, one
// for each tangent.
#ifndef DRIVER_COULOMB_H
#define DRIVER_COULOMB_H

#include "linalg/block.h"
#include "linalg/buffer.h"

typedef struct {
    int first, rows;
    double friction;
    double stiffness; // the most that the bodies can have here
} coulomb_contact;

// All zero is empty.
typedef struct {
    buffer memory;
    int count, rows;
    size_t stride;
    coulomb_contact *contacts;
    double *A;
    double *f, *u; // arrive as f0 and u0
    bool exact;    // A has the digits of doubles
    double bound;  // on each force's error, as a share of it

    // Scratch.
    double *first_f, *kept_f, *kept_u, *change, *system, *side, *springs;
    int *unknowns, *released;
} coulomb_problem;

// Makes room for the counts that it has been given.
bool coulomb_reserve(context *ctx, coulomb_problem *p);
// Leaves the best forces that it has found, and returns how many linear systems that took.
int coulomb_solve(const context *ctx, coulomb_problem *p);

#endif
