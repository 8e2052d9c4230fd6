// One contact: which pairs may bear force, how far apart they aim to be, and how long their linear
// distance stays true.
#ifndef COLLISION_LINEAR_H
#define COLLISION_LINEAR_H

#include "collision/handle.h"

// A pose part of the way between two.
typedef struct {
    const vec *from, *to;
    double share;
} moment;

// After a few futile looks, whatever is in the way is listed and stays so, however it faces.
static inline bool is_stuck(const condense_collision *c) { return c->course.futile_looks >= 2; }

// As the solver sees it.
static inline double linear_distance(const condense_collision *c, const contact *k,
                                     const vec *pose) {
    vec tangents[2];
    const vec normal = k->follows ? (double)k->follows *
                                        vec_unit(pair_area(&k->pair, c->dimension, pose, tangents))
                                  : k->where.normal;
    return vec_dot(normal, pair_offset(&k->pair, k->where.weights, pose)) + k->bias;
}

// Finds the pair's closest features. Returns whether they face each other, so that nothing next to
// them is nearer. Leaves the aim for linear_aim.
bool linear_find(const condense_collision *c, const pair *p, moment when, contact *made);
// On a ball that is larger than the faces, a contact that followed the closest point would rock
// each face to and fro. So it stays at its point of the surface, which has to keep out of the ball
// in any case, and others join it where that is not enough.
bool linear_is_anchored(const condense_collision *c, const pair *p);
// Never lowers the aim that it has.
void linear_aim(const condense_collision *c, contact *k);
// The distance within which a pair is listed.
double linear_reach(const condense_collision *c, const pair *p);
// At the safe pose. `looseness` is at least 1, and widens what counts as still touching.
revision linear_revise(const condense_collision *c, const contact *old, double looseness);
// Before `now` takes the place of `old`, within a solve.
void linear_damp(const condense_collision *c, const contact *old, contact *now);

#endif
