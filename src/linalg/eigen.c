#include "linalg/eigen.h"

#include "linalg/blas.h"
#include "linalg/openblas.h"
#include <float.h>
#include <math.h>
#include <string.h>

// Of an eigenvalue. A vector's error is about its root.
static const double TOLERANCE = 1e-10;
// In last digits of u' diag(K) u: what rounding does to an eigenvalue, and the share of that which
// is not worth another iteration.
static const double ROUNDING = 16, NEGLIGIBLE = 1e-3;
// An eigenvalue that is not this many times its rounding may be off by a thousandth.
static const double RESOLVED = 10;
// A vector of which less than this share is new adds only round-off.
static const double LEAST_NEW = 1e-9;
// More pairs than are wanted are followed, so that a close neighbour does not slow the last.
enum { SPARE_PAIRS = 2, WANTED_FOR_A_SPARE = 8 };
enum { MOST_BLOCKS = 6, KEPT_BLOCKS = 2 }; // in the space, and after it has been cut back
enum { MOST_STARTS = 8, MOST_IDLE = 50 };  // rounds of first vectors; iterations that gain nothing
enum { LAPACK_WORK = 3 };                  // for each row

void dsyev_(const char *job, const char *triangle, const blasint *n, double *A,
            const blasint *stride, double *values, double *work, const blasint *work_size,
            blasint *info, size_t job_length, size_t triangle_length);

typedef struct {
    context *ctx;
    const eigen_problem *p;
    int block, capacity, size;
    double *V, *KV, *MV; // an M-orthonormal basis of the space, and its products
    double *A;           // the upper triangle of V' K V, in columns of `capacity`
    double *Y, *values;  // its eigenpairs
    double *X, *R, *W;   // for a block of pairs: their vectors, residuals and corrections
    double *small;       // scratch
    uint64_t random;
    blasint info;
} search;

// ---- Dense algebra, by columns ----

// C = alpha A B + beta C, or with A' for A. A has the problem's length of rows.
typedef struct {
    bool transposed;
    int length, width, count; // A's rows and columns, and B's columns
    const double *A, *B;
    int B_stride;
    double alpha, beta, *C;
} product;

static void run_product(void *data) {
    const product *p = data;
    if (p->count == 1) {
        cblas_dgemv(CblasColMajor, p->transposed ? CblasTrans : CblasNoTrans, p->length, p->width,
                    p->alpha, p->A, p->length, p->B, 1, p->beta, p->C, 1);
    } else {
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, p->length, p->count, p->width,
                    p->alpha, p->A, p->length, p->B, p->B_stride, p->beta, p->C, p->length);
    }
}

static bool multiply(const search *s, product job) {
    job.length = (int)s->p->length;
    job.B_stride = s->capacity;
    return job.width == 0 || blas_run(s->ctx, (blas_work){run_product, &job, .threads = 1});
}

// dots = basis' vector, over the first `width` columns.
static bool project(const search *s, const double *basis, int width, const double *vector,
                    double *dots) {
    return multiply(s, (product){true, .width = width, 1, basis, vector, .alpha = 1, .C = dots});
}

// What the lowest `count` pairs have of V, KV or MV.
static bool combine(const search *s, const double *basis, int count, double *out) {
    return multiply(s, (product){.width = s->size, count, basis, s->Y, .alpha = 1, .C = out});
}

static double dot(size_t length, const double *a, const double *b) {
    double sum = 0;
    for (size_t k = 0; k < length; k++) {
        sum += a[k] * b[k];
    }
    return sum;
}

static void run_lapack(void *data) {
    search *s = data;
    const blasint n = s->size, stride = s->capacity, work_size = LAPACK_WORK * stride;
    dsyev_("V", "U", &n, s->Y, &stride, s->values, s->small, &work_size, &s->info, 1, 1);
}

static bool solve_within_space(search *s) {
    memcpy(s->Y, s->A, sizeof *s->Y * s->capacity * s->size);
    return blas_run(s->ctx, (blas_work){run_lapack, s, .threads = 1}) &&
           ((s->info == 0 && isfinite(s->values[0] + s->values[s->size - 1])) ||
            FAIL(s->ctx, SOLVER_NOT_FINITE, "the stiffness over the mass is not finite"));
}

// ---- The space ----

// Takes out what the space has of a vector, and adds its square to `removed`.
static bool take_out_space(search *s, double *vector, double *removed) {
    if (!project(s, s->MV, s->size, vector, s->small)) {
        return false;
    }
    *removed += dot(s->size, s->small, s->small);
    return multiply(
        s, (product){.width = s->size, 1, s->V, s->small, .alpha = -1, .beta = 1, .C = vector});
}

// Adds what is new in a vector, which it overwrites.
static bool extend(search *s, double *vector) {
    const eigen_problem *p = s->p;
    const size_t n = p->length;
    double *v = s->V + n * s->size, *Kv = s->KV + n * s->size, *Mv = s->MV + n * s->size;
    double removed = 0;
    if (s->size == s->capacity) {
        return true;
    }
    // The second pass takes out what the first has left by rounding.
    for (int pass = 0; pass < 2; pass++) {
        if (!take_out_space(s, vector, &removed)) {
            return false;
        }
    }
    if (!p->multiply_mass(p->user, vector, Mv)) {
        return false;
    }
    const double square = dot(n, vector, Mv);
    if (!(square > LEAST_NEW * LEAST_NEW * removed)) {
        return true;
    }
    const double scale = 1 / sqrt(square);
    for (size_t k = 0; k < n; k++) {
        v[k] = scale * vector[k];
        Mv[k] *= scale;
    }
    double *column = s->A + (size_t)s->capacity * s->size++;
    return p->multiply_stiffness(p->user, v, Kv) && project(s, s->V, s->size, Kv, column);
}

static bool extend_by_corrections(search *s, int count) {
    for (int k = 0; k < count; k++) {
        if (!extend(s, s->W + k * s->p->length)) {
            return false;
        }
    }
    return true;
}

// Responses to random inertia leave the massless vertices in balance. Every axis gets about the
// same energy, or a light part's modes could be missed. A free body's are nearly all rigid motion,
// so later rounds load only what the space lacks.
static bool start(search *s) {
    const eigen_problem *p = s->p;
    for (int round = 0; round < MOST_STARTS + s->block && s->size < s->block; round++) {
        const int count = s->block - s->size;
        for (int k = 0; k < count; k++) {
            double removed = 0;
            for (size_t i = 0; i < p->length; i++) {
                s->random = s->random * 6364136223846793005U + 1442695040888963407U; // Knuth's
                const double random = 0x1p-53 * (double)(s->random >> 11) - 0.5;
                s->X[i] = p->mass[i] > 0 ? random / sqrt(p->mass[i]) : 0;
            }
            if (!take_out_space(s, s->X, &removed) ||
                !p->multiply_mass(p->user, s->X, s->W + k * p->length)) {
                return false;
            }
        }
        if (!p->respond(p->user, count, s->W) || !extend_by_corrections(s, count)) {
            return false;
        }
    }
    s->block = s->size;
    return s->size >= p->count ||
           FAIL(s->ctx, SOLVER_BAD_ARGUMENT,
                "only %d modes can be told apart: the mass is not positive definite, or its range "
                "is too wide",
                s->size);
}

// Leaves only the lowest pairs in the space.
static bool cut_back(search *s) {
    const int kept = KEPT_BLOCKS * s->block;
    double *bases[] = {s->V, s->KV, s->MV};
    for (int k = 0; k < 3; k++) {
        if (!combine(s, bases[k], kept, s->X)) {
            return false;
        }
        memcpy(bases[k], s->X, sizeof *s->X * kept * s->p->length);
    }
    memset(s->A, 0, sizeof *s->A * s->capacity * kept);
    for (size_t k = 0; k < (size_t)kept; k++) {
        s->A[k * s->capacity + k] = s->values[k];
    }
    s->size = kept;
    return true;
}

// ---- The pairs ----

static double roundoff_of(const search *s, int pair) {
    const double *x = s->X + pair * s->p->length;
    double sum = 0;
    for (size_t k = 0; k < s->p->length; k++) {
        sum += s->p->stiffness[k] * x[k] * x[k];
    }
    return ROUNDING * DBL_EPSILON * sum;
}

static bool find_corrections(search *s) {
    const size_t n = s->p->length;
    if (!combine(s, s->V, s->block, s->X) || !combine(s, s->KV, s->block, s->R) ||
        !combine(s, s->MV, s->block, s->W)) {
        return false;
    }
    for (int pair = 0; pair < s->block; pair++) {
        for (size_t k = pair * n; k < (pair + 1) * n; k++) {
            s->W[k] = s->R[k] -= s->values[pair] * s->W[k];
        }
    }
    return s->p->respond(s->p->user, s->block, s->W);
}

// r' T r is about how far an eigenvalue has left to fall. Moves the corrections that are still
// needed to the front, and returns the worst wanted pair's error over its bound.
static double judge(search *s, int *needed) {
    const size_t n = s->p->length;
    double worst = 0;
    *needed = 0;
    for (int pair = 0; pair < s->block; pair++) {
        const double error = dot(n, s->R + pair * n, s->W + pair * n);
        const double bound = TOLERANCE * fabs(s->values[pair]) + NEGLIGIBLE * roundoff_of(s, pair);
        if (error > bound) {
            worst = pair < s->p->count ? fmax(worst, error / bound) : worst;
            memmove(s->W + n * (*needed)++, s->W + pair * n, n * sizeof *s->W);
        }
    }
    return worst;
}

// A correction that moves only massless axes adds nothing to the space. It takes effect when the
// corrected vectors replace the space.
static bool replace_space(search *s) {
    if (!find_corrections(s)) {
        return false;
    }
    for (size_t k = 0; k < s->block * s->p->length; k++) {
        s->W[k] = s->X[k] - s->W[k];
    }
    s->size = 0;
    return extend_by_corrections(s, s->block) && start(s);
}

static bool grow(search *s, int needed) {
    const int before = s->size;
    if (before + needed > s->capacity && s->capacity < s->p->available) {
        return cut_back(s) && extend_by_corrections(s, needed);
    }
    return extend_by_corrections(s, needed) && (s->size > before || replace_space(s));
}

static bool iterate(search *s, solver_status *status) {
    double least = INFINITY;
    for (int iterations = 0, idle = 0;; iterations++) {
        int needed;
        if (!solve_within_space(s) || !find_corrections(s)) {
            return false;
        }
        const double worst = judge(s, &needed);
        const solver_status budget = s->p->check_budgets(s->p->user, iterations);
        idle = worst < least ? 0 : idle + 1;
        least = fmin(least, worst);
        *status = worst <= 1         ? SOLVER_CONVERGED
                  : idle > MOST_IDLE ? SOLVER_PRECISION_LIMIT
                                     : budget;
        if (*status != SOLVER_UNFINISHED) {
            return true;
        }
        if (!grow(s, needed)) {
            return false;
        }
    }
}

bool eigen_solve(context *ctx, const eigen_problem *problem, double *values, double *vectors,
                 solver_status *status) {
    const int count = problem->count;
    search s = {ctx, problem,
                .block = MIN(count + SPARE_PAIRS + count / WANTED_FOR_A_SPARE, problem->available)};
    s.capacity = (int)MIN((int64_t)MOST_BLOCKS * s.block, problem->available);
    const size_t n = problem->length, capacity = s.capacity;
    arena memory = {0};
    TAKE(ctx, &memory, s.V, n * capacity);
    TAKE(ctx, &memory, s.KV, n * capacity);
    TAKE(ctx, &memory, s.MV, n * capacity);
    TAKE(ctx, &memory, s.A, capacity * capacity);
    TAKE(ctx, &memory, s.Y, capacity * capacity);
    TAKE(ctx, &memory, s.values, capacity);
    TAKE(ctx, &memory, s.small, LAPACK_WORK * capacity);
    TAKE(ctx, &memory, s.X, n * s.block * KEPT_BLOCKS);
    TAKE(ctx, &memory, s.R, n * s.block);
    TAKE(ctx, &memory, s.W, n * s.block);
    const bool ok = !memory.failed && start(&s) && iterate(&s, status);
    for (int pair = 0; ok && pair < count; pair++) {
        const double size = fabs(s.values[pair]), roundoff = roundoff_of(&s, pair);
        values[pair] = size > roundoff ? s.values[pair] : 0;
        if (*status == SOLVER_CONVERGED && size > roundoff && size < RESOLVED * roundoff) {
            *status = SOLVER_PRECISION_LIMIT;
        }
        memcpy(vectors + pair * n, s.X + pair * n, n * sizeof *vectors);
    }
    arena_clear(ctx, &memory);
    return ok;
}
