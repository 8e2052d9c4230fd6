// Which fronts a change makes a factorisation compute again.
#ifndef LINALG_REACH_H
#define LINALG_REACH_H

#include "linalg/frontal.h"

// Sets each front's task, for a matrix that differs in the rows and columns of the `changed`
// vertices from one that was factored in the shape `before`. That may be the fronts' own shape.
void reach_find(const frontal *f, const symbolic *before, const unsigned char *changed);

// The share of a whole factorisation's work that those tasks are.
double reach_share(const frontal *f);

// The supernode of `before` that held this one's first vertex, or -1.
int reach_origin(const symbolic *s, const symbolic *before, int supernode_index);

#endif
