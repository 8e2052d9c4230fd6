// Answers that owe nothing to the solver: dense algebra on what the terms' callbacks return.
#ifndef TESTS_CORE_REFERENCE_H
#define TESTS_CORE_REFERENCE_H

#include "core/problem.h"

// Solves A X = B for symmetric A without pivoting, overwriting both. B has n rows of `width`.
// Returns whether A is positive definite.
bool gauss_solve(int n, double *A, int width, double *B);

static inline bool is_pinned(const problem *p, int k) { return p->pins[k / p->d] >> k % p->d & 1; }

// E at x, for the latest solve's h and prediction. Its gradient and Hessian include the pinned
// axes, and either may be NULL.
double reference_energy(const problem *p, const double *x, double *g, double *H);

// Of the motion, the terms and gravity. It sets the latest h to zero.
double reference_total_energy(problem *p);

// Sets dx to Newton's step from x, and returns whether the Hessian is positive definite.
bool reference_newton_step(const problem *p, const double *x, double *dx);

// The latest answer's unbalanced force, in the two measures that the tolerances bound.
typedef struct {
    double norm, relative;
} residuals;

residuals reference_residuals(const problem *p);

// How far the latest answer is from the minimum beside it, with the pins on target, in diagonals.
// It is infinite where there is none, as on a saddle.
double reference_error(const problem *p);

// The latest solve converged, to within 1e-6 diagonals of a minimum.
#define expect_solved(p)                                                                           \
    (expect_equal((p)->stats.status, SOLVER_CONVERGED) ? expect_at_most(reference_error(p), 1e-6)  \
                                                       : false)
// Solves, and expects that.
#define expect_solves(p, h) (problem_solve(p, h), expect_solved(p))

// The same, except that cd and jgs2 may use up their iterations on a problem that is not `easy`.
// They must then have taken them all, and say their true residual.
// Returns whether it converged.
bool expect_solved_or_slow(const problem *p, solver_options options, bool easy);

#endif
