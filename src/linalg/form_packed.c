// The packed factor, as a form. It is computed in single precision, or else seeded from CHOLMOD's.
#include "base/tasks.h"
#include "linalg/cholesky.h"
#include "linalg/form.h"
#include "linalg/frontal.h"

typedef struct {
    arena memory;
    context *ctx;
    const symbolic *s;
    packed numbers;
    frontal fronts;
    cholesky *seed; // kept while the matrix is being repaired
} packed_form;

static void *create(context *ctx, const symbolic *s) {
    arena memory = {0};
    packed_form *f = arena_take(ctx, &memory, 1, sizeof *f);
    if (f) {
        *f = (packed_form){.memory = memory, .ctx = ctx, .s = s};
    }
    return f;
}

static void drop_seed(packed_form *f) {
    cholesky_destroy(f->ctx, f->seed);
    f->seed = NULL;
}

static void destroy(void *self) {
    packed_form *f = self;
    drop_seed(f);
    arena_clear(f->ctx, &f->fronts.memory);
    arena_clear(f->ctx, &f->numbers.memory);
    arena_clear(f->ctx, &f->memory);
}

static void read_doubles(const void *source, int column, int row, int height, float *to) {
    const double *from = (const double *)source + (size_t)column * height;
    for (int r = row; r < height; r++) {
        *to++ = (float)from[r];
    }
}

static void pack_seed(void *data, int k, int worker) {
    packed_form *f = data;
    for (int j = 0; j < f->numbers.nodes[k].panel_count; j++) {
        packed_store_panel(&f->numbers, k, j, read_doubles, cholesky_columns(f->seed, k), worker);
    }
}

static bool compute_from_seed(packed_form *f, const form_request *request, bool *definite) {
    if (!f->seed) {
        f->seed = cholesky_create(f->ctx, f->s);
    }
    if (!f->seed ||
        !cholesky_factor(f->ctx, f->seed, &request->A, request->blas_threads, definite)) {
        return false;
    }
    if (*definite) {
        tasks_run(f->ctx, f->s->supernode_count, pack_seed, f);
        drop_seed(f);
    }
    return true;
}

static bool compute(void *self, const form_request *request, bool *definite) {
    packed_form *f = self;
    if (!f->numbers.memory.newest && !(packed_create(f->ctx, f->s, request->pose, &f->numbers) &&
                                       frontal_create(f->ctx, &f->numbers, &f->fronts))) {
        return false;
    }
    turning_reset(&f->numbers.turned, request->A.scale);
    if (request->seeds) {
        return compute_from_seed(f, request, definite);
    }
    drop_seed(f);
    *definite = frontal_factor(f->ctx, &f->fronts, &request->A);
    return true;
}

static bool solve(void *self, bool turned, const vec4 *b, vec4 *x) {
    packed_form *f = self;
    packed_solve(f->ctx, &f->numbers, turned, b, x);
    return true;
}

static double solve_bytes(const void *self) {
    const packed_form *f = self;
    return packed_bytes(&f->numbers);
}

static void set_rotations(const void *self, int first_vertex, int count, const mat3 *rotations) {
    const packed_form *f = self;
    for (int k = 0; k < count; k++) {
        turning_set(&f->numbers.turned, first_vertex + k, &rotations[k]);
    }
}

const form_table form_packed = {.create = create,
                                .destroy = destroy,
                                .compute = compute,
                                .solve = solve,
                                .solve_bytes = solve_bytes,
                                .set_rotations = set_rotations,
                                .solve_cost_per_entry = 0.12,
                                .compute_cost_per_entry = 1.5,
                                .compute_cost_per_flop = 0.004};
