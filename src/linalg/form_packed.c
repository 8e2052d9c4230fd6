// The packed factor, as a form. It is computed in single precision, on CHOLMOD's supernodes.
#include "base/tasks.h"
#include "linalg/form.h"
#include "linalg/frontal_inverse.h"
#include "linalg/reach.h"

typedef struct {
    packed numbers;
    bool laid_out; // for the present shape
} copy;

// The spare copy and its kept fronts are empty until instalments need both, or a new shape needs
// the first.
typedef struct {
    arena memory;
    context *ctx;
    copy held, spare;
    kept_fronts kept, spare_kept;
    bool has_kept; // the held factor's fronts
    turning turned;
    frontal fronts;
    bool fronts_laid_out;
    frontal squares; // for the selected inverse
    bool squares_laid_out;
    bool takes_instalments; // or ever has
    scaled_matrix A;        // of the instalments under way
} packed_form;

static void *create(context *ctx) {
    arena memory = {0};
    packed_form *f = arena_take(ctx, &memory, 1, sizeof *f);
    if (f) {
        f->memory = memory;
        f->ctx = ctx;
    }
    return f;
}

static void forget_shape(void *self) {
    packed_form *f = self;
    f->held.laid_out = f->spare.laid_out = f->fronts_laid_out = f->squares_laid_out = false;
}

static void destroy(void *self) {
    packed_form *f = self;
    context *ctx = f->ctx;
    frontal_clear(ctx, &f->fronts);
    frontal_clear(ctx, &f->squares);
    frontal_clear_kept(ctx, &f->kept);
    frontal_clear_kept(ctx, &f->spare_kept);
    packed_clear(ctx, &f->held.numbers);
    packed_clear(ctx, &f->spare.numbers);
    buffer_clear(ctx, &f->turned.memory);
    arena_clear(ctx, &f->memory);
}

// ---- Memory ----

static bool lay_out_copy(packed_form *f, const symbolic *s, copy *c) {
    if (!c->laid_out) {
        c->laid_out = packed_lay_out(f->ctx, s, &f->turned, f->fronts.style.keeps, &c->numbers);
    }
    return c->laid_out;
}

static bool lay_out_fronts(packed_form *f, const form_request *request) {
    const frontal_style style = {.keeps =
                                     request->expects_changes && !symbolic_is_small(request->s),
                                 .fine = f->takes_instalments};
    if (!f->fronts_laid_out || style.keeps != f->fronts.style.keeps ||
        style.fine != f->fronts.style.fine) {
        f->fronts_laid_out = frontal_lay_out(f->ctx, request->s, style, &f->fronts);
    }
    return f->fronts_laid_out;
}

static void swap_copies(packed_form *f) {
    const copy held = f->held;
    f->held = f->spare;
    f->spare = held;
}

static void shed_work_space(packed_form *f) {
    if (symbolic_is_small(f->held.numbers.s)) {
        frontal_clear(f->ctx, &f->fronts);
        packed_clear(f->ctx, &f->spare.numbers);
        f->fronts_laid_out = f->spare.laid_out = false;
    }
}

// ---- Computing ----

typedef struct {
    packed_form *f;
    const symbolic *before;
} removal;

static void carry_supernode(void *data, int k, int worker) {
    (void)worker;
    const removal *move = data;
    packed_form *f = move->f;
    if (f->fronts.tasks[k] != FRONT_WHOLE) {
        packed_copy_supernode(&f->held.numbers, k, &f->spare.numbers,
                              reach_origin(f->fronts.s, move->before, k));
    }
}

// A solve streams through the factor, so the numbers that stand are moved to close the gaps.
static bool take_new_shape(packed_form *f, const form_request *request, bool partial) {
    if (partial) {
        swap_copies(f);
    }
    if (!lay_out_copy(f, request->s, &f->held) ||
        !turning_lay_out(f->ctx, request->s, request->pose, &f->turned)) {
        return false;
    }
    if (partial) {
        tasks_run(f->ctx, request->s->supernode_count, carry_supernode,
                  &(removal){f, request->before});
    }
    return true;
}

static bool compute(void *self, const form_request *request, bool *definite) {
    packed_form *f = self;
    if (!lay_out_fronts(f, request)) {
        return false;
    }
    const bool partial = request->changed && f->has_kept && f->fronts.style.keeps;
    if (partial) {
        reach_find(&f->fronts, request->before, request->changed);
    }
    if (!f->held.laid_out && !take_new_shape(f, request, partial)) {
        return false;
    }
    turning_reset(&f->turned, request->A.scale);
    frontal_start(&f->fronts, (frontal_job){&request->A, &f->held.numbers, &f->kept, partial});
    const bool ok = frontal_advance(f->ctx, &f->fronts, 1);
    *definite = !atomic_load(&f->fronts.indefinite);
    f->has_kept = f->fronts.style.keeps;
    shed_work_space(f);
    return ok;
}

static bool begin(void *self, const form_request *request) {
    packed_form *f = self;
    f->takes_instalments = true;
    if (!lay_out_fronts(f, request) || !lay_out_copy(f, request->s, &f->spare)) {
        return false;
    }
    f->A = request->A;
    frontal_start(&f->fronts, (frontal_job){&f->A, &f->spare.numbers, &f->spare_kept, false});
    return true;
}

static bool advance(void *self, double until, bool *definite) {
    packed_form *f = self;
    if (!frontal_advance(f->ctx, &f->fronts, until)) {
        return false;
    }
    *definite = !atomic_load(&f->fronts.indefinite);
    if (until < 1) {
        return true;
    }
    if (*definite) {
        const kept_fronts kept = f->kept;
        f->kept = f->spare_kept;
        f->spare_kept = kept;
        f->has_kept = f->fronts.style.keeps;
        swap_copies(f);
        turning_reset(&f->turned, f->A.scale);
    }
    shed_work_space(f);
    return true;
}

static double share_reached(const void *self, const unsigned char *changed) {
    const packed_form *f = self;
    if (!f->has_kept || !f->fronts_laid_out) {
        return 1;
    }
    reach_find(&f->fronts, f->fronts.s, changed);
    return reach_share(&f->fronts);
}

// ---- Solving ----

static bool solve(void *self, bool turned, const vec4 *b, vec4 *x) {
    packed_form *f = self;
    packed_solve(f->ctx, &f->held.numbers, turned, b, x);
    return true;
}

static mat3 unit_loads(const void *self, bool turned, int column) {
    return turning_unit_loads(((const packed *)self)->turned, turned, column);
}

static load_carrier carrier(const void *self) {
    const packed_form *f = self;
    const packed_load_kernels *kernels = ISA_SELECT(packed_load_kernels, f->ctx->isa);
    return (load_carrier){.self = &f->held.numbers,
                          .in_floats = true,
                          .has_diagonal = true,
                          .unit = f->turned.unit,
                          .unit_loads = unit_loads,
                          .carry = kernels->carry,
                          .multiply = kernels->multiply};
}

static double solve_bytes(const void *self) {
    const packed_form *f = self;
    return packed_bytes(&f->held.numbers);
}

static bool selected_inverse(void *self, const vec4 *scale, double *values) {
    packed_form *f = self;
    const symbolic *s = f->held.numbers.s;
    if (!f->squares_laid_out &&
        !frontal_lay_out(f->ctx, s, (frontal_style){.square = true}, &f->squares)) {
        return false;
    }
    frontal_invert(f->ctx, &f->squares, &f->held.numbers, scale, values);
    f->squares_laid_out = !symbolic_is_small(s);
    if (!f->squares_laid_out) {
        frontal_clear(f->ctx, &f->squares);
    }
    return true;
}

static void set_rotations(const void *self, int first_vertex, int count, const mat3 *rotations) {
    const packed_form *f = self;
    for (int k = 0; k < count; k++) {
        turning_set(&f->turned, first_vertex + k, &rotations[k]);
    }
}

const form_table form_packed = {.create = create,
                                .destroy = destroy,
                                .forget_shape = forget_shape,
                                .compute = compute,
                                .solve = solve,
                                .carrier = carrier,
                                .solve_bytes = solve_bytes,
                                .selected_inverse = selected_inverse,
                                .begin = begin,
                                .advance = advance,
                                .share_reached = share_reached,
                                .set_rotations = set_rotations,
                                .solve_cost_per_entry = 0.12,
                                .compute_cost_per_entry = 1.5,
                                .compute_cost_per_flop = 0.004};
