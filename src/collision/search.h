// The pairs that come near on a straight path between two poses.
#ifndef COLLISION_SEARCH_H
#define COLLISION_SEARCH_H

#include "collision/handle.h"

// How near a pair has to come to be a candidate.
static inline double search_reach(const pair *p, const double *pads) {
    const int *k = p->points;
    return greater(pads[k[0]], pads[k[p->split - 1]]) +
           greater(pads[k[p->split]], greater(pads[k[2]], pads[k[3]]));
}

// The first part of a search, with any pads. It leaves no candidates.
bool search_twigs(condense_collision *c, const vec *from, const vec *to, const double *pads);
// Once the geometry has been built.
bool patches_build(condense_collision *c);

// Makes the candidates serve this path. Sets `renewed` if that took a new search.
bool search_cover(condense_collision *c, const vec *from, const vec *to, bool *renewed);

// Lists the leaves of two twigs that overlap in that search, and returns how many couples there
// are.
int search_leaves(const condense_collision *c, couple twigs, couple *leaves);

// Gives each candidate its `hit` and `distance`. If `moved` is not NULL, a pair none of whose
// points is marked there may keep what it has.
void trace_candidates(condense_collision *c, const vec *from, const vec *to,
                      const unsigned char *moved);
// Both of the above.
bool trace_path(condense_collision *c, const vec *from, const vec *to, const unsigned char *moved);
// The share of the path at which one pair meets, or INFINITY.
double trace_pair(const condense_collision *c, const pair *p, const vec *from, const vec *to);

#endif
