// What is worked out once from the surfaces and obstacles, and how near their points may come.
#ifndef COLLISION_GEOMETRY_H
#define COLLISION_GEOMETRY_H

#include "collision/handle.h"

bool geometry_build(condense_collision *c);
// Gives each body its tree, and sorts the faces, edges and points into the leaves.
bool tree_build(condense_collision *c);

// In round-offs: a gap that is no longer worn down, lest it could not be told from none.
static const double TINY_GAP = 128;

// The distance at which a round obstacle touches.
static inline double pair_radius(const condense_collision *c, const pair *p) {
    return c->points.at[p->points[0]].radius + c->points.at[p->points[3]].radius;
}

static inline double pair_skin(const condense_collision *c, const pair *p) {
    return c->points.at[p->points[0]].skin + c->points.at[p->points[3]].skin;
}

static inline double pair_friction(const condense_collision *c, const pair *p) {
    return sqrt(c->points.at[p->points[0]].friction * c->points.at[p->points[3]].friction);
}

// A point over a face, or two edges that cross: their normal does not depend on where they are.
static inline bool pair_is_flat(const condense_collision *c, const pair *p) {
    return p->points[c->dimension - 1] != p->points[c->dimension];
}

// The scale of the finer side's elements.
static inline double pair_margin(const condense_collision *c, const pair *p) {
    double margin = INFINITY;
    for (int k = 0; k < 4; k++) {
        if (p->points[k] < c->vertex_count) {
            margin = lesser(margin, c->geometry.margins.at[p->points[k]]);
        }
    }
    return margin;
}

// It leaves room for the error of a linear gap: a smaller one costs rounds, and a larger one shows.
static inline double pair_stand_off(const condense_collision *c, const pair *p) {
    static const double OF_MARGIN = 0.1;
    return lesser(OF_MARGIN * pair_margin(c, p),
                  lesser(body_at(c, p->points[0])->stand_off, body_at(c, p->points[3])->stand_off));
}

static inline double pair_least_stand_off(const condense_collision *c, const pair *p) {
    return greater(4 * TINY_GAP * c->roundoff, lesser(body_at(c, p->points[0])->least_stand_off,
                                                      body_at(c, p->points[3])->least_stand_off));
}

// Below this, `pair_mobility` says that pins keep a pair from opening.
static const double IMMOBILE = 1e-6;

static inline bool can_move_along(const condense_collision *c, int p, vec way) {
    return vec_square(vec_without(way, held_axes(c, p))) > IMMOBILE;
}

// How far a pair opens if each point moves along the normal by its weight, as far as it is free to.
static inline double pair_mobility(const condense_collision *c, const pair *p,
                                   const closest *where) {
    double mobility = 0;
    for (int k = 0; k < 4; k++) {
        const vec move = vec_without(where->weights[k] * where->normal, held_axes(c, p->points[k]));
        mobility += vec_square(move);
    }
    return mobility;
}

#endif
