// Small dense systems, stored by rows. Nothing here allocates, shares work or calls the BLAS, so
// each worker may solve its own. A row's padding may hold any finite numbers.
#ifndef LINALG_DENSE_H
#define LINALG_DENSE_H

#include "base/context.h"

enum { DENSE_LINE = 8 }; // doubles in a cache line, and in the widest vector

// Rows of a dense matrix are this many doubles apart, and the first is aligned to 64 bytes.
static inline size_t dense_stride(int columns) {
    // An odd number of lines keeps the rows out of each other's cache sets.
    return (size_t)(round_up(columns, DENSE_LINE) | DENSE_LINE);
}

// Solves A x = b by elimination with row pivoting, overwriting A, and b with x. False if a pivot is
// zero, or if it or x is not finite.
bool dense_solve(const context *ctx, int n, double *A, size_t stride, double *b);

// y += sum over k of weights[k] A[rows[k]], on the first `columns` entries. `rows` may be NULL, for
// 0, 1, ... y is aligned and padded like a row, and its padding may be written.
void dense_add_rows(const context *ctx, int count, const int *rows, const double *weights,
                    const double *A, size_t stride, int columns, double *y);

typedef struct {
    bool (*solve)(int n, double *A, size_t stride, double *b);
    void (*add_rows)(int count, const int *rows, const double *weights, const double *A,
                     size_t stride, int columns, double *y);
} dense_kernels;

ISA_DECLARE(dense_kernels, dense_kernels);

#endif
