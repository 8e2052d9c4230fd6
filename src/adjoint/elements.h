// What a term's elements add to a gradient, from their forces alone. A change dg in an element's
// gradient changes the loss by -response . dg, and central differences give dg.
#ifndef ADJOINT_ELEMENTS_H
#define ADJOINT_ELEMENTS_H

#include "input/input.h"

// Of one solve, in the host's order.
typedef struct {
    double h;
    const double *start, *end, *response;
} element_poses;

typedef struct {
    int count;
    element_poses *parts;
} step_poses;

// One number in a matrix over the host's coordinates.
typedef struct {
    size_t row, column;
    double value;
} matrix_entry;

typedef LIST(matrix_entry) entry_list;

// A number that changes with any term's forces.
bool elements_sign(input *in, const element_poses *poses, double *signature);
// Adds to the gradient for the start, through the terms that read it.
bool elements_reverse_start(input *in, const element_poses *poses, double *gradient);

// Puts the anchors of such terms at x.
void elements_move_anchors(input *in, const double *x);
// Appends the transpose of the stiffness that their anchors add by following x.
bool elements_list_anchor_stiffness(input *in, const element_poses *poses, entry_list *entries);

// The first adds `count` numbers for each element, and the second writes one; if they succeed.
bool elements_reverse_parameters(context *ctx, int id, const solver_term *host, step_poses poses,
                                 int first, int count, double *gradient);
bool elements_find_gains(context *ctx, const solver_term *host, step_poses poses, double *gains);

#endif
