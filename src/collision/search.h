// The pairs that come near on a straight path between two poses.
#ifndef COLLISION_SEARCH_H
#define COLLISION_SEARCH_H

#include "collision/handle.h"

// Makes the candidates serve this path. Sets `renewed` if that took a new search.
bool search_cover(condense_collision *c, const vec *from, const vec *to, bool *renewed);

// Gives each candidate its `hit` and `distance`. If `moved` is not NULL, a pair none of whose points
// is marked there may keep what it has.
void trace_candidates(condense_collision *c, const vec *from, const vec *to,
                      const unsigned char *moved);
// Both of the above.
bool trace_path(condense_collision *c, const vec *from, const vec *to, const unsigned char *moved);
// The share of the path at which one pair meets, or INFINITY.
double trace_pair(const condense_collision *c, const pair *p, const vec *from, const vec *to);

#endif
