// The solves of a small factor in doubles. Its supernodes are too short to repay a call of BLAS
// each, and such calls take locks that all threads share.
#ifndef LINALG_SUBSTITUTION_H
#define LINALG_SUBSTITUTION_H

#include "linalg/symbolic.h"

// y = (L L')^-1 y. `L` has each supernode's scalar columns in turn, at their full height, and
// `work` has room for the tallest.
void substitution_solve(const symbolic *s, const double *L, double *y, double *work);

#endif
