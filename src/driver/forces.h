// A direction that obeys the contacts, found in the inverse's own metric. With B the inverse that
// L-BFGS has built, and W the contacts' rows,
//     direction = -B (g - W df)
// where the change df of the forces solves a small problem with the matrix W' B W. So contact never
// enters the factor, and the history holds only the smooth part of the problem.
#ifndef DRIVER_FORCES_H
#define DRIVER_FORCES_H

#include "driver/compliance.h"
#include "driver/lbfgs.h"
#include "methods/inverse.h"

typedef struct {
    double depth;
    contact *own;
} contact_choice;

// All zero is empty.
typedef struct {
    arena memory;
    vec4 *free_direction, *push, *response; // -B g, then -W df, and P of that
    vec4 *last;                             // the direction before
    // The gradient that the latest direction began from, and P of it, while `chained`.
    vec4 *gradient, *answer;
    bool chained;
    unsigned version; // of the inverse, then

    LIST(contact *) chosen; // for the small problem, in the model's order
    LIST(contact_choice) candidates;
    compliance responses;
    LIST(vec4) axes; // three for each chosen one
    coulomb_problem problem;
} force_search;

void forces_release(context *ctx, force_search *c);

typedef struct {
    model *m;
    inverse *inv;
    lbfgs *history;
    const inverse_moment *now;
    iterate *it;        // the same, which gets the new forces in its gradient and its energy
    bool excuses;       // errors within the contacts' slack that the small problem has left
    double factor_cost; // of an iteration that has a factor of its own, if that is an option
} forces_request;

typedef enum {
    FORCES_NONE,     // no contact is in the way
    FORCES_FOUND,    // the multipliers have changed
    FORCES_TOO_MANY, // too many contacts are in the way, and nothing has changed
} forces_outcome;

bool forces_direct(force_search *c, const forces_request *request, vec4 *direction,
                   forces_outcome *outcome);

#endif
