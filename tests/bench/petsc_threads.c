#include "petsc_threads.h"

#include "base/tasks.h"
#include "bench.h"
#include "petsc_matrix.h"

#include <cblas.h>
#include <petsc/private/kspimpl.h>
#include <petsc/private/vecimpl.h>

// PETSc hands its operations no pointer of ours.
static struct {
    context *ctx;
    KSP ksp;
    PetscInt width, rows; // of a block, and in blocks
    const PetscInt *starts, *columns;
    double *values;
    int *first_rows; // of each share, which have equal numbers of blocks
    double *spills;  // what each share adds to later shares' rows
} shared;

typedef enum { MULTIPLY, COLLECT, DOT, AXPY, AYPX, POINTWISE } operation;

typedef struct {
    operation kind;
    double alpha;
    const double *x, *y;
    double *out;
    double sums[MAX_WORKERS];
} pass;

static inline __attribute__((always_inline)) void multiply_rows(int w, const pass *p, int share) {
    const int begin = shared.first_rows[share], end = shared.first_rows[share + 1];
    double *spill = shared.spills + (size_t)share * w * shared.rows;
    memset(p->out + w * begin, 0, (size_t)w * (end - begin) * sizeof *p->out);
    for (int row = begin; row < end; row++) {
        double own[3], sum[3] = {0};
        memcpy(own, p->x + w * row, w * sizeof *own);
        for (int k = shared.starts[row]; k < shared.starts[row + 1]; k++) {
            const int column = shared.columns[k];
            const double *restrict block = shared.values + (size_t)k * w * w, *restrict x =
                                                                                  p->x + w * column;
            double *restrict mirror = (column < end ? p->out : spill) + w * column;
            __builtin_prefetch(block + 256);
            for (int j = 0; j < w; j++) {
                double transposed = 0;
                for (int i = 0; i < w; i++) {
                    sum[i] += block[j * w + i] * x[j];
                    transposed += block[j * w + i] * own[i];
                }
                mirror[j] += column > row ? transposed : 0;
            }
        }
        for (int i = 0; i < w; i++) {
            p->out[w * row + i] += sum[i];
        }
    }
}

static void collect_spills(const pass *p, int share, int begin, int count) {
    for (int earlier = 0; earlier < share; earlier++) {
        double *spill = shared.spills + (size_t)earlier * shared.width * shared.rows;
        for (int k = begin; k < begin + count; k++) {
            if (spill[k] != 0) { // few are, and the other cache lines then stay shared
                p->out[k] += spill[k];
                spill[k] = 0;
            }
        }
    }
}

static void run_share(void *data, int share, int worker) {
    (void)worker;
    pass *p = data;
    const int begin = shared.width * shared.first_rows[share];
    const int count = shared.width * shared.first_rows[share + 1] - begin;
    switch (p->kind) {
    case MULTIPLY:
        shared.width == 3 ? multiply_rows(3, p, share) : multiply_rows(2, p, share);
        break;
    case COLLECT:
        collect_spills(p, share, begin, count);
        break;
    case DOT:
        p->sums[share] = cblas_ddot(count, p->x + begin, 1, p->y + begin, 1);
        break;
    case AXPY:
        cblas_daxpy(count, p->alpha, p->x + begin, 1, p->out + begin, 1);
        break;
    case AYPX:
        for (int k = begin; k < begin + count; k++) {
            p->out[k] = p->x[k] + p->alpha * p->out[k];
        }
        break;
    case POINTWISE:
        for (int k = begin; k < begin + count; k++) {
            p->out[k] = p->x[k] * p->y[k];
        }
    }
}

static double *numbers_of(Vec v) { return v ? *(double **)v->data : NULL; }

// Returns the sum, for DOT.
static double run(operation kind, double alpha, Vec x, Vec y, Vec out) {
    pass p = {kind, alpha, numbers_of(x), numbers_of(y), numbers_of(out), {0}};
    tasks_run(shared.ctx, shared.ctx->workers, run_share, &p);
    double sum = 0;
    for (int share = 0; share < shared.ctx->workers; share++) {
        sum += p.sums[share];
    }
    return sum;
}

static PetscErrorCode dot(Vec x, Vec y, double *result) {
    *result = run(DOT, 0, x, y, NULL);
    return 0;
}

static PetscErrorCode norm(Vec x, NormType type, double *result) {
    *result = sqrt(run(DOT, 0, x, x, NULL));
    return type == NORM_2 ? 0 : PETSC_ERR_SUP;
}

static PetscErrorCode axpy(Vec y, double alpha, Vec x) {
    run(AXPY, alpha, x, NULL, y);
    return 0;
}

static PetscErrorCode aypx(Vec y, double alpha, Vec x) {
    run(AYPX, alpha, x, NULL, y);
    return 0;
}

static PetscErrorCode pointwise(Vec w, Vec x, Vec y) {
    run(POINTWISE, 0, x, y, w);
    return 0;
}

// CG makes its vectors as it goes, and has them all by its first product.
static void adopt_vectors(KSP ksp) {
    ksp->vec_sol->ops->axpy = axpy;
    for (Vec *v = ksp->work; v < ksp->work + ksp->nwork; v++) {
        (*v)->ops->dot = (*v)->ops->tdot = dot;
        (*v)->ops->norm = norm;
        (*v)->ops->axpy = axpy;
        (*v)->ops->aypx = aypx;
        (*v)->ops->pointwisemult = pointwise;
    }
}

static PetscErrorCode multiply(Mat A, Vec x, Vec y) {
    (void)A;
    adopt_vectors(shared.ksp);
    run(MULTIPLY, 0, x, NULL, y);
    run(COLLECT, 0, NULL, NULL, y);
    return PetscObjectStateIncrease((PetscObject)y);
}

void petsc_share_out(context *ctx, Mat A, KSP ksp) {
    PetscBool listed;
    shared.ctx = ctx;
    shared.ksp = ksp;
    REQUIRE(MatGetBlockSize(A, &shared.width) || MatSeqSBAIJGetArray(A, &shared.values));
    REQUIRE(MatGetRowIJ(A, 0, PETSC_FALSE, PETSC_TRUE, &shared.rows, &shared.starts,
                        &shared.columns, &listed));
    shared.spills =
        bench_allocate((size_t)ctx->workers * shared.width * shared.rows, sizeof(double));
    shared.first_rows = bench_allocate(ctx->workers + 1, sizeof(int));
    for (int row = 0; row < shared.rows; row++) {
        shared.first_rows[(int64_t)shared.starts[row] * ctx->workers / shared.starts[shared.rows] +
                          1] = row + 1;
    }
    REQUIRE(MatSetOperation(A, MATOP_MULT, (void (*)(void))multiply));
}
