// The inverse of a block matrix: CHOLMOD's factor in doubles, or the packed one.
#ifndef LINALG_FACTOR_H
#define LINALG_FACTOR_H

#include "linalg/cholesky.h"
#include "linalg/frontal.h"

// All zero is empty.
typedef struct {
    symbolic s;
    unsigned pattern_version;
    arena memory;
    vec4 *scale;
    cholesky *exact;
    packed narrow;
    frontal refresh;
    bool is_packed;
    bool seeded; // a factor has been computed since the order was chosen
} factor;

typedef struct {
    const graph *pattern;
    unsigned pattern_version; // changes with the pattern
    const double *values;
    const unsigned char *fixed; // axes that the inverse leaves out
    double shift;               // a share of the diagonal, added to it
    const vec4 *pose;           // the vertices' positions, for a packed factor
    bool pack;
    bool skips_seed; // the first packed factor is otherwise CHOLMOD's
    int blas_threads;
} factor_request;

// Unless the matrix is `definite`, and after a failure, there is nothing to solve with.
bool factor_compute(context *ctx, factor *f, const factor_request *request, bool *definite);
// x = A^-1 b, zero on fixed axes. `x` may be `b`.
bool factor_solve(context *ctx, factor *f, const vec4 *b, vec4 *x);
// The same from a packed factor, once turning_set has given it each vertex's rotation.
bool factor_solve_turned(context *ctx, factor *f, const vec4 *b, vec4 *x);
// The blocks of A^-1 where A has blocks, from a factor that is not packed. Leaves fixed vertices'
// alone.
bool factor_selected_inverse(context *ctx, const factor *f, double *values);
// Of the matrix scaled to a unit diagonal. A packed factor has no small ones, and gives 1.
double factor_least_pivot(const factor *f);
void factor_clear(context *ctx, factor *f);

#endif
