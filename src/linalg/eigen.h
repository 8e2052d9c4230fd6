// The lowest eigenpairs of K u = lambda M u, by the block method of Davidson. The space grows by
// T (K - lambda M) u for each approximate pair, with T near the inverse of K, and LAPACK solves the
// problem within it. With T exact this is Lanczos's method with shift and inverse. But the pairs
// come from K and M alone, so errors in T cost only iterations.
#ifndef LINALG_EIGEN_H
#define LINALG_EIGEN_H

#include "base/arena.h"

// Vectors have `length` numbers, and several lie one after another.
typedef struct {
    size_t length;
    int count;     // of the pairs that are wanted
    int available; // the rank of M on the axes that T moves
    // About their diagonals, with zeros where T moves nothing.
    const double *mass, *stiffness;
    void *user;
    bool (*multiply_stiffness)(void *user, const double *vector, double *product);
    bool (*multiply_mass)(void *user, const double *vector, double *product);
    bool (*respond)(void *user, int count, double *vectors); // applies T in place
    // Hears of each iteration, and gives the status that ends the search, if any.
    solver_status (*check_budgets)(void *user, int iterations);
} eigen_problem;

// The values rise, and one that is all round-off is zero. The vectors are M-orthonormal.
bool eigen_solve(context *ctx, const eigen_problem *problem, double *values, double *vectors,
                 solver_status *status);

#endif
