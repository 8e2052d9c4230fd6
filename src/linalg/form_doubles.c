// CHOLMOD's factor, as a form.
#include "linalg/cholesky.h"
#include "linalg/form.h"

typedef struct {
    arena memory;
    context *ctx;
    const symbolic *s;
    const vec4 *scale;
    cholesky *numbers;
} doubles_form;

static void *create(context *ctx) {
    arena memory = {0};
    doubles_form *f = arena_take(ctx, &memory, 1, sizeof *f);
    if (f) {
        *f = (doubles_form){.memory = memory, .ctx = ctx};
    }
    return f;
}

static void forget_shape(void *self) {
    doubles_form *f = self;
    cholesky_destroy(f->ctx, f->numbers);
    f->numbers = NULL;
}

static void destroy(void *self) {
    doubles_form *f = self;
    forget_shape(f);
    arena_clear(f->ctx, &f->memory);
}

static bool compute(void *self, const form_request *request, bool *definite) {
    doubles_form *f = self;
    f->s = request->s;
    f->scale = request->A.scale;
    if (!f->numbers) {
        f->numbers = cholesky_create(f->ctx, f->s);
    }
    return f->numbers &&
           cholesky_factor(f->ctx, f->numbers, &request->A, request->blas_threads, definite);
}

static bool solve(void *self, bool turned, const vec4 *b, vec4 *x) {
    (void)turned;
    const doubles_form *f = self;
    return cholesky_solve(f->ctx, f->numbers, f->scale, b, x);
}

static bool solve_block(void *self, int count, vec4 *vectors) {
    const doubles_form *f = self;
    return cholesky_solve_block(f->ctx, f->numbers, f->scale, count, vectors);
}

static mat3 unit_loads(const void *self, bool turned, int column) {
    (void)turned;
    const vec4 scale = ((const doubles_form *)self)->scale[column];
    return (mat3){{{scale[0]}, {0, scale[1]}, {0, 0, scale[2]}}};
}

static void carry_loads(const void *self, const load_front *front) {
    const doubles_form *f = self;
    ISA_SELECT(cholesky_load_kernels, f->ctx->isa)
        ->carry(f->s, cholesky_columns(f->numbers, front->supernode), front);
}

static load_carrier carrier(const void *self) {
    const doubles_form *f = self;
    return (load_carrier){.self = f,
                          .unit = 1,
                          .unit_loads = unit_loads,
                          .carry = carry_loads,
                          .multiply = ISA_SELECT(cholesky_load_kernels, f->ctx->isa)->multiply};
}

// Once on the way up, and once on the way down.
static double solve_bytes(const void *self) {
    const doubles_form *f = self;
    return 2 * sizeof(double) * f->s->nonzeros;
}

static bool selected_inverse(void *self, const vec4 *scale, double *values) {
    const doubles_form *f = self;
    return cholesky_selected_inverse(f->ctx, f->numbers, f->s, scale, values);
}

static double least_pivot(const void *self) {
    const doubles_form *f = self;
    return cholesky_least_pivot(f->numbers);
}

const form_table form_doubles = {.create = create,
                                 .destroy = destroy,
                                 .forget_shape = forget_shape,
                                 .compute = compute,
                                 .solve = solve,
                                 .solve_block = solve_block,
                                 .carrier = carrier,
                                 .solve_bytes = solve_bytes,
                                 .selected_inverse = selected_inverse,
                                 .least_pivot = least_pivot,
                                 .exact = true,
                                 .solve_cost_per_entry = 0.6,
                                 .compute_cost_per_entry = 6,
                                 .compute_cost_per_flop = 0.02};
