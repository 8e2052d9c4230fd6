// Contacts in the adjoint's equations. Each goes on as it was: closed, and sticking or sliding.
//
// A contact has a row for each direction that it rules. With u its move in the response and r the
// row's reaction, the row says held . u = compliance r, and adds r pushed to the forces.
//
//     Contact     Rows
//     sticks      Each axis is held and pushed along.
//     is smooth   So is the normal.
//     slides      The normal is pushed along, and its force's direction is held: the transpose of
//                 Coulomb's law. Across the slip, friction turns as a spring would.
#ifndef ADJOINT_ROWS_H
#define ADJOINT_ROWS_H

#include "adjoint/tape.h"
#include "linalg/lu.h"

typedef struct {
    const taped_contact *contact;
    vec4 held, pushed;
    double compliance;
    double stiffness; // of the body, roughly: it makes the row's residual a force
    bool rubs;        // it is about slip, which counts from the start
} contact_row;

typedef struct {
    int dimension, count;
    contact_row *at;
    // How the basis says that the rows answer each other's reactions.
    lu_factor answers;
} row_set;

bool rows_list(context *ctx, arena *memory, const taped_solve *solve, row_set *rows);
// After each change of the islands' factors. The first call sets the rows' `stiffness`.
bool rows_condense(world *w, row_set *rows);

// Over the host's vectors.
vec4 rows_gather(const taped_contact *c, int dimension, const double *vector);
void rows_scatter(const taped_contact *c, int dimension, vec4 force, double *vector);

#endif
