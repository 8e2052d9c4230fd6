#include "linalg/factor.h"

#include "linalg/footprint.h"
#include "linalg/form.h"

// Ten tenths must make a whole.
static const double share_round_off = 1e-9;

typedef struct {
    buffer memory;
    vec4 *scale;            // of each column
    unsigned char *changed; // each vertex whose scale is not taken over from the scaling before
    double shift;
} scaling;

struct factor {
    arena memory;
    context *ctx;
    ordering order;
    symbolic shapes[2], *s; // the present shape is one of them, and the other came before it
    unsigned pattern_version;
    scaling scaled, spare_scaled;
    const form_table *form;
    void *numbers; // the form's
    bool held;     // there is a factor to solve with
    bool expects_changes;
    factor_facts facts;
    condensed *paths; // NULL until factor_condense needs them
    // The instalments under way.
    bool under_way;
    double done;
    buffer value_memory;
};

factor *factor_create(context *ctx) {
    arena memory = {0};
    factor *f = arena_take(ctx, &memory, 1, sizeof *f);
    if (f) {
        *f = (factor){.memory = memory, .ctx = ctx, .s = f->shapes};
    }
    return f;
}

static void drop_numbers(factor *f) {
    if (f->numbers) {
        f->form->destroy(f->numbers);
    }
    f->numbers = NULL;
    f->held = false;
}

static symbolic *other_shape(factor *f) { return f->s == f->shapes ? f->shapes + 1 : f->shapes; }

static void drop_spares(factor *f) {
    buffer_clear(f->ctx, &other_shape(f)->memory);
    buffer_clear(f->ctx, &f->spare_scaled.memory);
    buffer_clear(f->ctx, &f->value_memory);
}

// Leaves it as factor_create did.
static void clear(factor *f) {
    drop_numbers(f);
    drop_spares(f);
    buffer_clear(f->ctx, &f->s->memory);
    buffer_clear(f->ctx, &f->scaled.memory);
    condensed_destroy(f->paths);
    ordering_clear(f->ctx, &f->order);
    *f = (factor){.memory = f->memory, .ctx = f->ctx, .s = f->shapes};
}

void factor_destroy(factor *f) {
    if (f) {
        clear(f);
        arena_clear(f->ctx, &f->memory);
    }
}

// ---- The shape and the scales ----

// A vertex that was fixed after the analysis stays in the factor, as rows of the identity.
static bool is_analysed(const factor *f, const factor_request *request) {
    const symbolic *s = f->s;
    bool current = s->column && s->vertex_count == f->ctx->vertex_count &&
                   f->pattern_version == request->pattern_version;
    for (int k = s->size; current && k < s->vertex_count; k++) {
        current = request->fixed[s->order[k]] == all_axes(s->dimension);
    }
    return current;
}

static bool analyse(factor *f, const factor_request *request) {
    if (f->numbers) {
        f->form->forget_shape(f->numbers);
    }
    f->s = other_shape(f);
    f->pattern_version = request->pattern_version;
    return symbolic_analyse(f->ctx, request->pattern, request->material, request->fixed,
                            request->pose, &f->order, f->s);
}

// The held factor's scale for v, unless its row or its fixed axes have changed.
static const vec4 *standing_scale(const factor *f, const factor_request *request,
                                  const symbolic *before, int v) {
    if (v >= before->vertex_count || request->changed[v] || before->column[v] < 0) {
        return NULL;
    }
    const vec4 *scale = &f->scaled.scale[before->column[v]];
    unsigned fixed = 0;
    for (int axis = 0; axis < before->dimension; axis++) {
        fixed |= (unsigned)((*scale)[axis] == 0) << axis;
    }
    return fixed == request->fixed[v] ? scale : NULL;
}

// With the shape `before` of the held factor, unchanged vertices keep their scales to the bit.
static bool find_scales(const factor *f, const factor_request *request, const symbolic *before,
                        scaling *out, bool *positive) {
    const symbolic *s = f->s;
    if (!BUFFER_ZEROED(f->ctx, &out->memory, PART(out->scale, s->size),
                       PART(out->changed, s->vertex_count))) {
        return false;
    }
    out->shift = request->shift;
    *positive = true;
    for (int c = 0; c < s->size; c++) {
        const int v = s->order[c];
        const vec4 *standing = before ? standing_scale(f, request, before, v) : NULL;
        if (standing) {
            out->scale[c] = *standing;
            continue;
        }
        out->changed[v] = true;
        for (int axis = 0; axis < s->dimension; axis++) {
            const bool fixed = request->fixed[v] >> axis & 1;
            const double entry = request->values[graph_diagonal_entry(request->pattern, v, axis)];
            *positive &= fixed || entry > 0;
            out->scale[c][axis] = fixed ? 0 : 1 / sqrt(entry);
        }
    }
    return true;
}

static void swap_scalings(factor *f) {
    const scaling held = f->scaled;
    f->scaled = f->spare_scaled;
    f->spare_scaled = held;
}

// ---- Computing ----

static bool is_external(const factor *f, const factor_request *request) {
    return !request->stays_inside && context_factors_outside(f->ctx, f->ctx->vertex_count);
}

static const form_table *form_for(const factor *f, const factor_request *request) {
    const bool exact = request->form == FACTOR_DOUBLES;
    if (is_external(f, request)) {
        return exact ? &form_external_exact : &form_external_single;
    }
    return exact ? &form_doubles : &form_packed;
}

static void note_expectations(factor *f, const factor_request *request) {
    f->expects_changes |= request->expects_changes || request->changed;
}

// `before` is NULL unless the held factor's numbers may be used again.
static bool compute_numbers(factor *f, const factor_request *request, const symbolic *before,
                            bool *definite) {
    if (!find_scales(f, request, before, &f->spare_scaled, definite)) {
        return false;
    }
    swap_scalings(f);
    if (!*definite || f->s->size == 0) {
        return true;
    }
    const form_request job = {.s = f->s,
                              .A = {request->values, f->scaled.scale, request->shift},
                              .pose = request->pose,
                              .changed = before ? f->scaled.changed : NULL,
                              .before = before,
                              .expects_changes = f->expects_changes,
                              .blas_threads = request->blas_threads};
    if (!f->numbers &&
        (is_external(f, request) || footprint_check(f->ctx, f->s, !f->form->exact))) {
        f->numbers = f->form->create(f->ctx);
    }
    return f->numbers && f->form->compute(f->numbers, &job, definite);
}

static bool has_numbers(const factor *f) { return f->held && f->s->size > 0; }

static void finish_factorisation(factor *f) {
    const form_table *form = f->form;
    const double entries = f->s->nonzeros;
    f->facts = (factor_facts){.exact = form->exact,
                              .turns = form->set_rotations != NULL,
                              .entries = entries,
                              .solve_bytes = has_numbers(f) ? form->solve_bytes(f->numbers) : 0,
                              .solve_cost = entries * form->solve_cost_per_entry,
                              .compute_cost = entries * form->compute_cost_per_entry +
                                              f->s->flops * form->compute_cost_per_flop};
    condensed_forget(f->paths);
    if (symbolic_is_small(f->s)) {
        drop_spares(f);
    }
}

static bool compute(factor *f, const factor_request *request, bool *definite) {
    const symbolic *before = f->s;
    bool builds_on_held = request->changed && f->held && request->shift == f->scaled.shift;
    if (!is_analysed(f, request)) {
        if (!analyse(f, request)) {
            return false;
        }
        builds_on_held &= !f->s->reordered;
    }
    return compute_numbers(f, request, builds_on_held ? before : NULL, definite);
}

bool factor_compute(factor *f, const factor_request *request, bool *definite) {
    if (f->ctx->vertex_count < f->s->vertex_count) {
        clear(f);
    }
    if (f->form != form_for(f, request)) {
        drop_numbers(f);
        f->form = form_for(f, request);
    }
    f->under_way = false;
    note_expectations(f, request);
    if (!compute(f, request, definite)) {
        *definite = false;
        clear(f);
        return false;
    }
    f->held = *definite;
    finish_factorisation(f);
    return true;
}

bool factor_begin(factor *f, const factor_request *request, bool *begun) {
    *begun = f->under_way = false;
    if (!has_numbers(f) || f->form != form_for(f, request) || !f->form->begin ||
        !is_analysed(f, request)) {
        return true;
    }
    bool positive;
    if (!find_scales(f, request, NULL, &f->spare_scaled, &positive)) {
        return false;
    }
    if (!positive) {
        return true;
    }
    const size_t length = graph_offset(request->pattern, request->pattern->block_count);
    double *values;
    f->value_memory.will_grow = f->expects_changes;
    if (!BUFFER_DIRTY(f->ctx, &f->value_memory, PART(values, length))) {
        return false;
    }
    memcpy(values, request->values, length * sizeof *values);
    note_expectations(f, request);
    const form_request job = {.s = f->s,
                              .A = {values, f->spare_scaled.scale, request->shift},
                              .expects_changes = f->expects_changes};
    f->done = 0;
    f->under_way = f->form->begin(f->numbers, &job);
    *begun = f->under_way;
    return f->under_way;
}

// The shares alone decide which call is the last, so that no thread count changes it.
bool factor_continue(factor *f, double share, factor_progress *progress) {
    *progress = FACTOR_UNDER_WAY;
    if (!f->under_way) {
        return FAIL(f->ctx, SOLVER_BAD_ARGUMENT, "no factorisation is under way");
    }
    f->done += fmax(share, 0);
    const bool last = f->done >= 1 - share_round_off;
    bool definite;
    const bool ok = f->form->advance(f->numbers, last ? 1 : f->done, &definite);
    f->under_way = ok && !last;
    if (ok && last) {
        if (definite) {
            swap_scalings(f);
        }
        *progress = definite ? FACTOR_REPLACED : FACTOR_INDEFINITE;
        finish_factorisation(f);
    }
    return ok;
}

bool factor_sharpen(factor *f) {
    return f->numbers && f->form->sharpen && f->form->sharpen(f->numbers);
}

// ---- Using it ----

static bool can_solve(const factor *f) {
    return f->held || FAIL(f->ctx, SOLVER_BAD_ARGUMENT, "there is no factor to solve with");
}

static void clear_columnless(const factor *f, vec4 *x) {
    const symbolic *s = f->s;
    for (int k = s->size; k < f->ctx->vertex_count; k++) {
        x[k < s->vertex_count ? s->order[k] : k] = (vec4){0};
    }
}

static bool solve(factor *f, bool turned, const vec4 *b, vec4 *x) {
    if (!can_solve(f)) {
        return false;
    }
    clear_columnless(f, x);
    return f->s->size == 0 || f->form->solve(f->numbers, turned, b, x);
}

bool factor_solve_block(factor *f, int count, vec4 *vectors) {
    if (!f->held || !f->form->solve_block) {
        return FAIL(f->ctx, SOLVER_BAD_ARGUMENT, "a block of solves needs a factor in doubles");
    }
    for (size_t k = 0; k < (size_t)count; k++) {
        clear_columnless(f, vectors + k * f->ctx->vertex_count);
    }
    return f->s->size == 0 || f->form->solve_block(f->numbers, count, vectors);
}

bool factor_solve(factor *f, const vec4 *b, vec4 *x) { return solve(f, false, b, x); }

void factor_set_rotations(const factor *f, int first_vertex, int count, const mat3 *rotations) {
    if (has_numbers(f) && f->form->set_rotations) {
        count = MIN(count, f->s->vertex_count - first_vertex);
        f->form->set_rotations(f->numbers, first_vertex, count, rotations);
    }
}

bool factor_solve_turned(factor *f, const vec4 *b, vec4 *x) { return solve(f, true, b, x); }

bool factor_condense(factor *f, bool turned, int known, int count, const int *vertices, double *G,
                     size_t stride) {
    if (!can_solve(f)) {
        return false;
    }
    condensed_request request = {.s = f->s,
                                 .turned = turned,
                                 .known = known,
                                 .count = count,
                                 .vertices = vertices,
                                 .G = G,
                                 .stride = stride};
    if (has_numbers(f) && f->form->condense) {
        return f->form->condense(f->numbers, &request);
    }
    if (has_numbers(f)) {
        request.carrier = f->form->carrier(f->numbers);
    }
    if (!f->paths) {
        f->paths = condensed_create(f->ctx);
    }
    return f->paths && condensed_extend(f->paths, &request);
}

bool factor_selected_inverse(factor *f, double *values) {
    return can_solve(f) &&
           (f->s->size == 0 || f->form->selected_inverse(f->numbers, f->scaled.scale, values));
}

factor_facts factor_describe(const factor *f) { return f ? f->facts : (factor_facts){0}; }

double factor_share_reached(const factor *f, const unsigned char *changed) {
    const bool partial = changed && has_numbers(f) && f->form->share_reached;
    return partial ? f->form->share_reached(f->numbers, changed) : 1;
}

double factor_least_pivot(const factor *f) {
    return has_numbers(f) && f->form->least_pivot ? f->form->least_pivot(f->numbers) : 1;
}
