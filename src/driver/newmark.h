// Newmark's update, with an acceleration a that follows the force f through a filter:
//
//     x_new = x + h v + h^2 ((1/2 - beta) a + beta a_new)
//     v_new = v + h ((1 - gamma) a + gamma a_new)
//     f(x_new) / m = c0 a_new + c1 a + c2 a_before
//
// Without c2 this is the scheme of Wood, Bossak and Zienkiewicz (1980). Each step leaves the share
// rho of a vibration that is far too fast for it. c2 is then chosen so that a slow one's damping
// ratio is of order (w h)^5, not (w h)^3, which is the least that is stable for every step.
//
// Forces act at the step's end alone, so that is the pose that contact keeps apart. And a and
// a_before follow from x and v one step back, so the history is the same as BDF2's.
#ifndef DRIVER_NEWMARK_H
#define DRIVER_NEWMARK_H

#include "linalg/block.h"

// What one vertex has been through.
typedef struct {
    vec4 v, v_before;
    vec4 move;    // between them
    double reach; // the length of its position, for the round-off in `move`
} newmark_past;

// With no force on it, a vertex moves by `lead` and ends with the velocity `coast`.
typedef struct {
    vec4 lead, coast;
} newmark_flight;

// A force f adds h_effective^2 f / m to the move, and that over `lag` to the velocity.
typedef struct {
    double h_effective, lag;
} newmark_response;

// `h_before` is zero where there is no past. The acceleration is then constant over the step.
newmark_response newmark_respond(double h, double h_before);
newmark_flight newmark_fly(double h, double h_before, const newmark_past *past);

#endif
