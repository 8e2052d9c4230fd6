// Recomputes each step's residual from the positions alone, on a fresh handle.
//
// Contact forces are the solver's own unknowns, so a vertex that touches a plane is left out of the
// residual, and only has to be outside the plane. With collisions, which can press on any part
// of the surface, the residual is that of the inner vertices. Sheets have none, and are not
// audited.
#ifndef BENCH_AUDIT_H
#define BENCH_AUDIT_H

#include "trial.h"

// `poses` holds the positions after each step. Sets the worst residual, and takes "converged" from
// any step that misses the tolerance.
void audit_trial(const bench_case *c, const double *poses, trial *t);

#endif
