#include "linalg/dense.h"

bool dense_solve(const context *ctx, int n, double *A, size_t stride, double *b) {
    return ISA_SELECT(dense_kernels, ctx->isa)->solve(n, A, stride, b);
}

void dense_add_rows(const context *ctx, int count, const int *rows, const double *weights,
                    const double *A, size_t stride, int columns, double *y) {
    ISA_SELECT(dense_kernels, ctx->isa)->add_rows(count, rows, weights, A, stride, columns, y);
}
