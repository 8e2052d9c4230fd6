// Newton's method on the positions and the contacts' forces together, for contacts that are too
// many for the small problem. Each contact's law is made linear, which gives it a spring, and the
// Hessian is factored with those at every iteration. So the work grows as the factor does.
//
// The energy is the augmented Lagrangian at the new forces. It only guards against wild moves.
#ifndef DRIVER_JOINT_H
#define DRIVER_JOINT_H

#include "driver/engine.h"

// joint.c. Changes the multipliers, and evaluates `now` again.
bool joint_direct(engine *e);

// ---- joint_law.c: one contact, whose plane is that at x ----

// How far its force and its gap are from excluding each other, as a force.
double joint_breach(const model *m, const contact *c, const vec4 *x);
// Writes off a breach of its present state that is within its slack. Returns whether there was one.
bool joint_excuse(const model *m, contact *c, const vec4 *x);

typedef struct {
    double width;   // of force, over which the laws' corners are rounded
    double caution; // from 0 to 1
    double drag;    // the share of friction's dependence on the load that is reckoned with
} joint_care;

// Sets its spring, and in `tried` the force that it would have if nothing moved.
void joint_linearise(const model *m, contact *c, const vec4 *x, const joint_care *care);
// What its force falls by, for a move as from contact_gather.
vec4 joint_relief(const contact *c, vec4 move);
// Gives it the force for this share of the direction.
void joint_advance(const model *m, contact *c, const vec4 *x, const vec4 *direction, double share);

// Takes back this share of its force's latest change.
void joint_retreat(contact *c, double share);

// ---- joint_notes.c: each contact's `change` and `swing`, across a change of the contacts ----

bool joint_take_notes(engine *e);
void joint_read_notes(const engine *e);

// ---- joint_system.c ----

typedef struct {
    double work; // of the residual along the direction
    double left; // the share of the residual that the direction leaves
} joint_solution;

// Finds the engine's direction, with its history and `trial`, `best` and `spare` for scratch.
bool joint_solve(engine *e, double enough, joint_solution *solution);

// A move so short that no guard holds it back. Vertices that are all in one place need none.
static inline double joint_short_move(const model *m) {
    return m->extent > 0 ? 3e-4 * m->extent : INFINITY;
}

#endif
