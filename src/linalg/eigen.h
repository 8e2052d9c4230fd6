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
    int count;               // of the pairs that are wanted
    int available;           // the rank of M on the axes that T moves
    const double *stiffness; // about K's diagonal, for the size of its round-off
    void *user;
    bool (*multiply_stiffness)(void *user, const double *vector, double *product);
    bool (*multiply_mass)(void *user, const double *vector, double *product);
    bool (*respond)(void *user, int count, double *vectors); // applies T in place
    // The status that ends the search after this many iterations, if any.
    solver_status (*check_budgets)(void *user, int iterations);
} eigen_problem;

typedef struct {
    double *values;  // rising; one that is all round-off is zero
    double *vectors; // M-orthonormal
    solver_status status;
    int iterations;
} eigen_answer;

// The most vectors that `respond` gets at once.
int eigen_block_size(int count);
// The answer's arrays are taken from `memory`, as is the work space.
bool eigen_solve(context *ctx, arena *memory, const eigen_problem *problem, eigen_answer *answer);

#endif
