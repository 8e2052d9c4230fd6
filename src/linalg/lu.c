#include "linalg/lu.h"

#include "linalg/blas.h"

void dgetrf_(const int *rows, const int *columns, double *values, const int *stride, int *pivots,
             int *info);

bool lu_allocate(context *ctx, arena *memory, int size, lu_factor *f) {
    f->size = size;
    return TAKE(ctx, memory, f->values, (size_t)size * size) && TAKE(ctx, memory, f->pivots, size);
}

static void factor(void *data) {
    const lu_factor *f = data;
    int info;
    dgetrf_(&f->size, &f->size, f->values, &f->size, f->pivots, &info);
}

bool lu_compute(context *ctx, lu_factor *f) { return blas_run(ctx, (blas_work){factor, f, 1, 0}); }

// Bound by memory, so it gains nothing from the way into the BLAS.
void lu_solve(const lu_factor *f, double *vector) {
    const size_t n = f->size;
    for (size_t k = 0; k < n; k++) {
        const double other = vector[f->pivots[k] - 1];
        vector[f->pivots[k] - 1] = vector[k];
        vector[k] = other;
    }
    for (size_t k = 0; k < n; k++) {
        const double value = vector[k];
        for (size_t row = k + 1; row < n; row++) {
            vector[row] -= f->values[k * n + row] * value;
        }
    }
    for (size_t k = n; k-- > 0;) {
        const double value = vector[k] /= f->values[k * n + k];
        for (size_t row = 0; row < k; row++) {
            vector[row] -= f->values[k * n + row] * value;
        }
    }
}
