#include "linalg/cholesky.h"

#include "base/tasks.h"
#include "linalg/blas.h"
#include "linalg/foreign.h"

struct cholesky {
    arena memory;
    const symbolic *s;
    cholmod_common common;
    cholmod_sparse A; // the lower triangle, already in elimination order
    cholmod_factor *L;
    cholmod_dense rhs, workspace;
    bool succeeded; // CHOLMOD's latest call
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
    cholmod_factor *L = c->L = cholmod_l_allocate_factor(d * s->size, &c->common);
    if (!L) {
        return false;
    }
    L->is_super = L->is_ll = true;
    L->nsuper = count;
    L->ssize = d * s->row_total;
    measure_updates(s, L);
    cholmod_index *first = L->super = cholmod_l_calloc(count + 1, sizeof *first, &c->common);
    cholmod_index *row_start = L->pi = cholmod_l_calloc(count + 1, sizeof *first, &c->common);
    cholmod_index *value_start = L->px = cholmod_l_calloc(count + 1, sizeof *first, &c->common);
    cholmod_index *rows = L->s = cholmod_l_calloc(L->ssize, sizeof *rows, &c->common);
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
    const size_t tallest = d * s->tallest + 1;
    cholmod_index *start = arena_take(ctx, &c->memory, n + 1, sizeof *start);
    cholmod_index *rows = arena_take(ctx, &c->memory, count, sizeof *rows);
    double *values = arena_take(ctx, &c->memory, count, sizeof *values);
    double *rhs = arena_take(ctx, &c->memory, n + tallest, sizeof *rhs);
    if (c->memory.failed) {
        return false;
    }
    for (size_t j = 0; j < n; j++) {
        start[j + 1] = start[j];
        for (int e = s->entry_start[j / d]; e < s->entry_start[j / d + 1]; e++) {
            for (size_t i = MAX(j, d * s->entries[e].row); i < d * (s->entries[e].row + 1); i++) {
                rows[start[j + 1]++] = (cholmod_index)i;
            }
        }
    }
    c->A = (cholmod_sparse){.nrow = n,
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
    c->rhs =
        (cholmod_dense){.nrow = n, .ncol = 1, .nzmax = n, .d = n, .x = rhs, .xtype = CHOLMOD_REAL};
    c->workspace = (cholmod_dense){
        .nrow = 1, .ncol = tallest, .nzmax = tallest, .d = 1, .x = rhs + n, .xtype = CHOLMOD_REAL};
    return true;
}

cholesky *cholesky_create(context *ctx, const symbolic *s) {
    arena memory = {0};
    cholesky *c = arena_take(ctx, &memory, 1, sizeof *c);
    if (!c) {
        return NULL;
    }
    c->memory = memory;
    c->s = s;
    foreign_start(&c->common);
    if (!expand_pattern(ctx, c) || !(expand_supernodes(c) || foreign_failure(ctx, &c->common))) {
        cholesky_destroy(ctx, c);
        return NULL;
    }
    return c;
}

void cholesky_destroy(context *ctx, cholesky *c) {
    if (c) {
        cholmod_l_free_factor(&c->L, &c->common);
        cholmod_l_finish(&c->common);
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
        double *to = (double *)job->c->A.x + ((const cholmod_index *)job->c->A.p)[d * column];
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
    c->succeeded = cholmod_l_factorize(&c->A, c->L, &c->common);
}

// CHOLMOD allocates its largest update each time, and the entries and its index arrays once.
static size_t bytes_to_factorize(const cholmod_factor *L) {
    const size_t once =
        L->xsize * sizeof(double) + (4 * L->n + 5 * L->nsuper) * sizeof(cholmod_index);
    return L->maxcsize * sizeof(double) + (L->x ? 0 : once);
}

bool cholesky_factor(context *ctx, cholesky *c, const scaled_matrix *A, int blas_threads,
                     bool *definite) {
    tasks_over_vertices(ctx, load_columns, &(loading){c, A});
    if (!blas_run(ctx, (blas_work){factorize, c, blas_threads, bytes_to_factorize(c->L)})) {
        return false;
    }
    *definite = c->common.status == CHOLMOD_OK && c->L->minor == c->L->n;
    // A pivot that is all round-off marks a singular matrix, whatever its sign.
    *definite = c->succeeded && *definite && cholesky_least_pivot(c) > 1e-7;
    return (c->succeeded && c->common.status >= CHOLMOD_OK) || foreign_failure(ctx, &c->common);
}

static void substitute(void *data) {
    cholesky *c = data;
    c->succeeded = cholmod_l_super_lsolve(c->L, &c->rhs, &c->workspace, &c->common) &&
                   cholmod_l_super_ltsolve(c->L, &c->rhs, &c->workspace, &c->common);
}

bool cholesky_solve(context *ctx, cholesky *c, const vec4 *scale, const vec4 *b, vec4 *x) {
    const symbolic *s = c->s;
    const int d = s->dimension;
    double *y = c->rhs.x;
    for (int column = 0; column < s->size; column++) {
        vec4_store(d, scale[column] * b[s->order[column]], y + d * column);
    }
    if (!blas_run(ctx, (blas_work){substitute, c, .threads = 1})) {
        return false;
    }
    for (int column = 0; column < s->size; column++) {
        x[s->order[column]] = scale[column] * vec4_load(d, y + d * column);
    }
    return c->succeeded || foreign_failure(ctx, &c->common);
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
