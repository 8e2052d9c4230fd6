#include "linalg/dense.h"

#include <math.h>

bool dense_solve(const context *ctx, int n, double *A, size_t stride, double *b) {
    (void)ctx;
    for (int j = 0; j < n; j++) {
        int best = j;
        for (int i = j + 1; i < n; i++) {
            best = fabs(A[i * stride + j]) > fabs(A[best * stride + j]) ? i : best;
        }
        double *pivot_row = A + j * stride;
        for (int k = j; k < n; k++) {
            const double entry = pivot_row[k];
            pivot_row[k] = A[best * stride + k];
            A[best * stride + k] = entry;
        }
        const double load = b[best];
        b[best] = b[j];
        b[j] = load;
        if (pivot_row[j] == 0 || !isfinite(pivot_row[j])) {
            return false;
        }
        for (int i = j + 1; i < n; i++) {
            const double multiple = A[i * stride + j] / pivot_row[j];
            for (int k = j + 1; multiple != 0 && k < n; k++) {
                A[i * stride + k] -= multiple * pivot_row[k];
            }
            b[i] -= multiple * load;
        }
    }
    for (int j = n - 1; j >= 0; j--) {
        for (int k = j + 1; k < n; k++) {
            b[j] -= A[j * stride + k] * b[k];
        }
        b[j] /= A[j * stride + j];
    }
    return true;
}

void dense_add_rows(const context *ctx, int count, const int *rows, const double *weights,
                    const double *A, size_t stride, int columns, double *y) {
    (void)ctx;
    for (int k = 0; k < count; k++) {
        for (int j = 0; j < columns; j++) {
            y[j] += weights[k] * A[(rows ? rows[k] : k) * stride + j];
        }
    }
}
