// The inverse of a symmetric block matrix. CHOLMOD's factor in doubles, the packed one and a host's
// external one stand behind these functions.
#ifndef LINALG_FACTOR_H
#define LINALG_FACTOR_H

#include "linalg/graph.h"

typedef struct factor factor;

typedef enum { FACTOR_DOUBLES, FACTOR_PACKED } factor_form;

// The context's vertex count may have grown since the latest request, by vertices at its end.
typedef struct {
    const graph *pattern;
    unsigned pattern_version; // changes with the pattern
    const graph
        *material; // the pairs of the pattern that last, which choose the order; NULL for all
    const double *values;
    const unsigned char *fixed; // axes that the inverse leaves out
    double shift;               // a share of the diagonal, added to it
    const vec4 *pose;           // the vertices' positions in the matrix, for a packed factor
    // NULL, or a mark for each vertex. A block whose two vertices are both unmarked is as it was in
    // the factor that is held, so only a part of the elimination tree needs computing. That holds
    // across a new pattern too, where a pair that is absent is a zero block. New vertices and
    // changes to `fixed` need no marks.
    const unsigned char *changed;
    factor_form form;
    bool stays_inside;    // never an external factor, which has no selected inverse
    bool expects_changes; // later requests may have `changed`, so it keeps what those need
    int blas_threads;
} factor_request;

// Borrows the context, whose workers must stay as they are. Returns NULL when out of memory.
factor *factor_create(context *ctx);
void factor_destroy(factor *f); // takes NULL

// Unless the matrix is `definite`, and after a failure, there is nothing to solve with.
bool factor_compute(factor *f, const factor_request *request, bool *definite);

// The same in instalments, while the factor that is held goes on serving. The first copies what it
// needs of the request, and sets `begun` unless this factor cannot be computed so: in doubles, for
// a new shape, or with a diagonal that is not positive. Each call of the second does about `share`
// of the work, and the last puts the new factor in the old one's place, if it is definite.
// factor_compute drops work under way, and so does a failure of these two, which leaves the held
// factor as it was.
typedef enum { FACTOR_UNDER_WAY, FACTOR_REPLACED, FACTOR_INDEFINITE } factor_progress;
bool factor_begin(factor *f, const factor_request *request, bool *begun);
bool factor_continue(factor *f, double share, factor_progress *progress);

// Makes later factors of this form more precise. Returns false if they cannot be.
bool factor_sharpen(factor *f);

// x = A^-1 b, zero on fixed axes. `x` may be `b`.
bool factor_solve(factor *f, const vec4 *b, vec4 *x);
// The same in place, for `count` vectors that lie one after another. The factor must be in doubles.
bool factor_solve_block(factor *f, int count, vec4 *vectors);

// A factor that `turns` takes each vertex's rotation since its pose, from any thread, and then
// solves for the body as it has turned. Each new factor, however partly computed, forgets them.
void factor_set_rotations(const factor *f, int first_vertex, int count, const mat3 *rotations);
bool factor_solve_turned(factor *f, const vec4 *b, vec4 *x);

// The inverse among a few distinct vertices, as factor_solve or, if `turned`, factor_solve_turned
// applies it. Entry (i, j) of the block between vertices[a] and vertices[b] goes to
// G[(3 * a + i) * stride + 3 * b + j], in any dimension, with zeros on spare and fixed axes. G is
// exactly symmetric. The first `known` vertices are those of the call before, with the same factor
// and rotations, and their blocks among themselves are left as they are.
bool factor_condense(factor *f, bool turned, int known, int count, const int *vertices, double *G,
                     size_t stride);

// The blocks of A^-1 where A has blocks, as factor_solve applies it. Leaves fixed vertices' alone.
bool factor_selected_inverse(factor *f, double *values);

// Of the factor that is held. Costs are nanoseconds on one core, counted and not timed.
typedef struct {
    bool exact; // to the round-off of doubles
    bool turns;
    double entries, solve_bytes;
    double solve_cost, compute_cost;
} factor_facts;

// Takes NULL, for which all are zero.
factor_facts factor_describe(const factor *f);
// The share of `compute_cost` that a request with these marks would take, if the shape stayed.
double factor_share_reached(const factor *f, const unsigned char *changed);
// Of the matrix scaled to a unit diagonal. A packed factor has no small ones, and gives 1.
double factor_least_pivot(const factor *f);

#endif
