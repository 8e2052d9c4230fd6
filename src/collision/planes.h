// Planes meet vertices alone. Their gaps are linear as they are, so they need no stand-off.
#ifndef COLLISION_PLANES_H
#define COLLISION_PLANES_H

#include "collision/handle.h"

static inline double plane_height(const barrier *o, const placement *where, vec x) {
    return vec_dot(placement_turn(where, o->normal), x - placement_apply(where, o->ends[0]));
}

// Keeps the contacts that bear load, and lists the vertices that start near a plane.
bool planes_begin(condense_collision *c);
// If the target has a vertex under a plane that is not listed, lists all that are near.
bool planes_admit(condense_collision *c, bool *changed);
// The nearest place that is under no plane, as far as the vertex is free to go.
vec planes_lift(const condense_collision *c, int vertex, vec x);
solver_contact planes_express(const condense_collision *c, const plane_contact *k);

#endif
