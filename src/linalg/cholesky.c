#include "linalg/cholesky.h"

#include "base/tasks.h"
#include "linalg/blas.h"
#include "linalg/foreign.h"
#include "linalg/substitution.h"

// What CHOLMOD works with, beside the factor. A small factor has one only while it is computed.
typedef struct {
    arena memory;
    buffer matrix_memory;
    cholmod_common common;
    cholmod_sparse A; // the lower triangle, already in elimination order
} workshop;

struct cholesky {
    arena memory;
    const symbolic *s;
    workshop *shop;
    cholmod_factor *L;
    substitution plan;
    bool succeeded; // CHOLMOD's latest call
    double y[];     // the vector of a solve, and then room for the tallest column
};

// CHOLMOD's work space must hold the most that one supernode adds to another.
static void measure_updates(const symbolic *s, cholmod_factor *L) {
    const size_t d = s->dimension;
    L->maxcsize = L->maxesize = 1;
    for (const supernode *node = s->supernodes; node < s->supernodes + s->supernode_count; node++) {
        L->maxesize = MAX(L->maxesize, d * (node->height - node->width));
        for (int r = node->width, run = r; r < node->height; r++) {
            run = s->supernode_of[node->rows[r]] == s->supernode_of[node->rows[run]] ? run : r;
            L->maxcsize = MAX(L->maxcsize, d * d * (r + 1 - run) * (node->height - run));
        }
    }
}

// Makes the scalar factor's shape from the vertex graph's, so that CHOLMOD analyses only once.
static bool expand_supernodes(cholesky *c) {
    const symbolic *s = c->s;
    const size_t d = s->dimension, count = s->supernode_count;
    cholmod_factor *L = c->L = cholmod_l_allocate_factor(d * s->size, &c->shop->common);
    if (!L) {
        return false;
    }
    L->is_super = L->is_ll = true;
    L->nsuper = count;
    L->ssize = d * s->row_total;
    measure_updates(s, L);
    cholmod_index *first = L->super = cholmod_l_calloc(count + 1, sizeof *first, &c->shop->common);
    cholmod_index *row_start = L->pi = cholmod_l_calloc(count + 1, sizeof *first, &c->shop->common);
    cholmod_index *value_start = L->px =
        cholmod_l_calloc(count + 1, sizeof *first, &c->shop->common);
    cholmod_index *rows = L->s = cholmod_l_calloc(L->ssize, sizeof *rows, &c->shop->common);
    if (!first || !row_start || !value_start || !rows) {
        return false;
    }
    for (size_t k = 0; k < count; k++) {
        const supernode *node = &s->supernodes[k];
        const cholmod_index width = s->dimension * node->width,
                            height = s->dimension * node->height;
        first[k + 1] = first[k] + width;
        row_start[k + 1] = row_start[k] + height;
        value_start[k + 1] = value_start[k] + width * height;
        for (size_t r = 0; r < d * node->height; r++) {
            *rows++ = (cholmod_index)(d * node->rows[r / d] + r % d);
        }
    }
    L->xsize = value_start[count];
    return true;
}

static bool expand_pattern(context *ctx, cholesky *c) {
    const symbolic *s = c->s;
    const size_t d = s->dimension, n = d * s->size, count = d * d * s->entry_start[s->size];
    cholmod_index *start, *rows;
    double *values;
    if (!BUFFER_DIRTY(ctx, &c->shop->matrix_memory, PART(start, n + 1), PART(rows, count),
                      PART(values, count))) {
        return false;
    }
    start[0] = 0;
    for (size_t j = 0; j < n; j++) {
        start[j + 1] = start[j];
        for (int e = s->entry_start[j / d]; e < s->entry_start[j / d + 1]; e++) {
            for (size_t i = MAX(j, d * s->entries[e].row); i < d * (s->entries[e].row + 1); i++) {
                rows[start[j + 1]++] = (cholmod_index)i;
            }
        }
    }
    c->shop->A = (cholmod_sparse){.nrow = n,
                                  .ncol = n,
                                  .nzmax = count,
                                  .p = start,
                                  .i = rows,
                                  .x = values,
                                  .stype = -1,
                                  .itype = CHOLMOD_LONG,
                                  .xtype = CHOLMOD_REAL,
                                  .sorted = true,
                                  .packed = true};
    return true;
}

static bool open_shop(context *ctx, cholesky *c) {
    arena memory = {0};
    if (!TAKE(ctx, &memory, c->shop, 1)) {
        return false;
    }
    c->shop->memory = memory;
    foreign_start(&c->shop->common);
    return expand_pattern(ctx, c);
}

static void close_shop(context *ctx, cholesky *c) {
    if (c->shop) {
        cholmod_l_finish(&c->shop->common);
        buffer_clear(ctx, &c->shop->matrix_memory);
        arena_clear(ctx, &c->shop->memory);
    }
    c->shop = NULL;
}

static size_t numbers_of_a_solve(const symbolic *s) {
    return (size_t)s->dimension * (s->size + s->tallest) + 1;
}

cholesky *cholesky_create(context *ctx, const symbolic *s) {
    arena memory = {0};
    cholesky *c = arena_take(ctx, &memory, 1, sizeof *c + numbers_of_a_solve(s) * sizeof *c->y);
    if (!c) {
        return NULL;
    }
    c->memory = memory;
    c->s = s;
    if (!open_shop(ctx, c) || !substitution_lay_out(ctx, s, &c->plan) ||
        !(expand_supernodes(c) || foreign_failure(ctx, &c->shop->common))) {
        cholesky_destroy(ctx, c);
        return NULL;
    }
    return c;
}

void cholesky_destroy(context *ctx, cholesky *c) {
    if (c) {
        cholmod_common common; // which only counts what is freed
        foreign_start(&common);
        cholmod_l_free_factor(&c->L, &common);
        close_shop(ctx, c);
        substitution_clear(ctx, &c->plan);
        arena_clear(ctx, &c->memory);
    }
}

typedef struct {
    const cholesky *c;
    const scaled_matrix *A;
} loading;

static void load_columns(void *data, int part, int begin, int end) {
    (void)part;
    const loading *job = data;
    const symbolic *s = job->c->s;
    const int d = s->dimension;
    for (int column = begin; column < MIN(end, s->size); column++) {
        double *to =
            (double *)job->c->shop->A.x + ((const cholmod_index *)job->c->shop->A.p)[d * column];
        for (int j = 0; j < d; j++) {
            for (int e = s->entry_start[column]; e < s->entry_start[column + 1]; e++) {
                for (int i = s->entries[e].row == column ? j : 0; i < d; i++) {
                    *to++ = scaled_entry(d, job->A, column, &s->entries[e], i, j);
                }
            }
        }
    }
}

static void factorize(void *data) {
    cholesky *c = data;
    c->succeeded = cholmod_l_factorize(&c->shop->A, c->L, &c->shop->common);
}

// CHOLMOD allocates its largest update each time, and the entries and its index arrays once.
static size_t bytes_to_factorize(const cholmod_factor *L) {
    const size_t once =
        L->xsize * sizeof(double) + (4 * L->n + 5 * L->nsuper) * sizeof(cholmod_index);
    return L->maxcsize * sizeof(double) + (L->x ? 0 : once);
}

static bool factor_in_shop(context *ctx, cholesky *c, const scaled_matrix *A, int blas_threads,
                           bool *definite) {
    tasks_over_vertices(ctx, load_columns, &(loading){c, A});
    if (!blas_run(ctx, (blas_work){factorize, c, blas_threads, bytes_to_factorize(c->L)})) {
        return false;
    }
    *definite = c->shop->common.status == CHOLMOD_OK && c->L->minor == c->L->n;
    // A pivot that is all round-off marks a singular matrix, whatever its sign.
    *definite = c->succeeded && *definite && cholesky_least_pivot(c) > 1e-7;
    return (c->succeeded && c->shop->common.status >= CHOLMOD_OK) ||
           foreign_failure(ctx, &c->shop->common);
}

bool cholesky_factor(context *ctx, cholesky *c, const scaled_matrix *A, int blas_threads,
                     bool *definite) {
    const bool ok =
        (c->shop || open_shop(ctx, c)) && factor_in_shop(ctx, c, A, blas_threads, definite);
    if (!ok || symbolic_is_small(c->s)) {
        close_shop(ctx, c);
    }
    return ok;
}

static cholmod_dense dense_matrix(size_t rows, size_t columns, double *numbers) {
    return (cholmod_dense){.nrow = rows,
                           .ncol = columns,
                           .nzmax = rows * columns,
                           .d = rows,
                           .x = numbers,
                           .xtype = CHOLMOD_REAL};
}

// Right-hand sides in the factor's order, and then room for the tallest column of each.
typedef struct {
    cholesky *c;
    int count;
    double *y;
} right_sides;

static void substitute(void *data) {
    const right_sides *job = data;
    cholesky *c = job->c;
    const size_t n = c->L->n;
    cholmod_dense y = dense_matrix(n, job->count, job->y);
    cholmod_dense work =
        dense_matrix(job->count, numbers_of_a_solve(c->s) - n, job->y + n * job->count);
    c->succeeded = cholmod_l_super_lsolve(c->L, &y, &work, &c->shop->common) &&
                   cholmod_l_super_ltsolve(c->L, &y, &work, &c->shop->common);
}

static bool solve(context *ctx, right_sides job, const vec4 *scale, const vec4 *b, vec4 *x) {
    cholesky *c = job.c;
    const symbolic *s = c->s;
    const int d = s->dimension;
    const size_t n = c->L->n, stride = ctx->vertex_count;
    for (int k = 0; k < job.count; k++) {
        for (int column = 0; column < s->size; column++) {
            vec4_store(d, scale[column] * b[k * stride + s->order[column]],
                       job.y + k * n + d * column);
        }
    }
    if (job.count == 1 || symbolic_is_small(s)) {
        for (int k = 0; k < job.count; k++) {
            substitution_solve(ctx, s, &c->plan, c->L->x, job.y + k * n, job.y + job.count * n);
        }
    } else if (!blas_run(ctx, (blas_work){substitute, &job, .threads = 1})) {
        return false;
    } else if (!c->succeeded) {
        return foreign_failure(ctx, &c->shop->common);
    }
    for (int k = 0; k < job.count; k++) {
        for (int column = 0; column < s->size; column++) {
            x[k * stride + s->order[column]] =
                scale[column] * vec4_load(d, job.y + k * n + d * column);
        }
    }
    return true;
}

bool cholesky_solve(context *ctx, cholesky *c, const vec4 *scale, const vec4 *b, vec4 *x) {
    return solve(ctx, (right_sides){c, 1, c->y}, scale, b, x);
}

bool cholesky_solve_block(context *ctx, cholesky *c, const vec4 *scale, int count, vec4 *vectors) {
    arena memory = {0};
    right_sides job = {c, count, NULL};
    const bool ok = TAKE(ctx, &memory, job.y, count * numbers_of_a_solve(c->s)) &&
                    solve(ctx, job, scale, vectors, vectors);
    arena_clear(ctx, &memory);
    return ok;
}

const double *cholesky_columns(const cholesky *c, int supernode_index) {
    return (const double *)c->L->x + ((const cholmod_index *)c->L->px)[supernode_index];
}

double cholesky_least_pivot(const cholesky *c) {
    double least = 1;
    for (int k = 0; k < c->s->supernode_count; k++) {
        const size_t d = c->s->dimension, height = d * c->s->supernodes[k].height;
        for (size_t j = 0; j < d * c->s->supernodes[k].width; j++) {
            const double pivot = cholesky_columns(c, k)[j * height + j];
            least = isnan(pivot) ? 0 : MIN(least, pivot);
        }
    }
    return least;
}
