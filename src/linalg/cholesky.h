// CHOLMOD's factor in double precision.
#ifndef LINALG_CHOLESKY_H
#define LINALG_CHOLESKY_H

#include "linalg/loads.h"

typedef struct cholesky cholesky;

// Borrows `s`. Returns NULL on failure.
cholesky *cholesky_create(context *ctx, const symbolic *s);
void cholesky_destroy(context *ctx, cholesky *c);

bool cholesky_factor(context *ctx, cholesky *c, const scaled_matrix *A, int blas_threads,
                     bool *definite);
double cholesky_least_pivot(const cholesky *c);
// Sets x = S (L L')^-1 S b on the factor's vertices.
bool cholesky_solve(context *ctx, cholesky *c, const vec4 *scale, const vec4 *b, vec4 *x);
// The same in place for several vectors, one after another, in one pass over the factor.
bool cholesky_solve_block(context *ctx, cholesky *c, const vec4 *scale, int count, vec4 *vectors);

// The scalar columns of a supernode, one after another, each of its full height.
const double *cholesky_columns(const cholesky *c, int supernode_index);

// Sets the block of each of the symbolic entries in `values` to that of S (L L')^-1 S.
bool cholesky_selected_inverse(context *ctx, const cholesky *c, const symbolic *s,
                               const vec4 *scale, double *values);

typedef struct {
    // A load_step, with the supernode's columns in L.
    void (*carry)(const symbolic *s, const double *L, const load_front *front);
    load_product *multiply;
} cholesky_load_kernels;

ISA_DECLARE(cholesky_load_kernels, cholesky_load_kernels);

#endif
