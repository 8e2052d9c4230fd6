#include "linalg/factor.h"

#include "linalg/form.h"

// Past a gigabyte of doubles, even the first factor is computed in single precision.
static const double seed_entry_limit = 1 << 27;

static const form_table *const forms[] = {
    [FACTOR_DOUBLES] = &form_doubles, [FACTOR_PACKED] = &form_packed};

struct factor {
    arena memory;
    context *ctx;
    symbolic s;
    unsigned pattern_version;
    int vertex_count; // at the analysis
    arena scale_memory;
    vec4 *scale;
    bool seeded; // a factor has been computed since the order was chosen
    const form_table *form;
    void *numbers; // the form's
    factor_facts facts;
};

factor *factor_create(context *ctx) {
    arena memory = {0};
    factor *f = arena_take(ctx, &memory, 1, sizeof *f);
    if (f) {
        *f = (factor){.memory = memory, .ctx = ctx};
    }
    return f;
}

static void drop_numbers(factor *f) {
    if (f->numbers) {
        f->form->destroy(f->numbers);
    }
    f->numbers = NULL;
}

// Leaves it as factor_create did.
static void clear(factor *f) {
    drop_numbers(f);
    arena_clear(f->ctx, &f->s.memory);
    arena_clear(f->ctx, &f->scale_memory);
    *f = (factor){.memory = f->memory, .ctx = f->ctx};
}

void factor_destroy(factor *f) {
    if (f) {
        clear(f);
        arena_clear(f->ctx, &f->memory);
    }
}

// A vertex that was fixed after the analysis stays in the factor, as rows of the identity.
static bool is_analysed(const factor *f, const factor_request *request) {
    bool current = f->s.column && f->pattern_version == request->pattern_version &&
                   f->vertex_count == f->ctx->vertex_count;
    for (int k = f->s.size; current && k < f->vertex_count; k++) {
        current = request->fixed[f->s.order[k]] == all_axes(f->ctx->dimension);
    }
    return current;
}

static bool analyse(factor *f, const factor_request *request) {
    context *ctx = f->ctx;
    drop_numbers(f);
    if (f->vertex_count != ctx->vertex_count) {
        clear(f);
        if (!TAKE(ctx, &f->scale_memory, f->scale, ctx->vertex_count)) {
            return false;
        }
    }
    if (!symbolic_analyse(ctx, request->pattern, request->material, request->fixed, &f->s)) {
        return false;
    }
    f->pattern_version = request->pattern_version;
    f->vertex_count = ctx->vertex_count;
    f->seeded &= !f->s.reordered;
    return true;
}

static bool find_scale(factor *f, const factor_request *request) {
    const int d = f->s.dimension;
    bool positive = true;
    for (int c = 0; c < f->s.size; c++) {
        const int v = f->s.order[c];
        for (int axis = 0; axis < d; axis++) {
            const bool fixed = request->fixed[v] >> axis & 1;
            const double entry = request->values[graph_diagonal_entry(request->pattern, v, axis)];
            positive &= fixed || entry > 0;
            f->scale[c][axis] = fixed ? 0 : 1 / sqrt(entry);
        }
    }
    return positive;
}

static bool compute_numbers(factor *f, const factor_request *request, bool *definite) {
    const form_request job = {.A = {request->values, f->scale, request->shift},
                              .pose = request->pose,
                              .seeds = !f->seeded && !request->skips_seed &&
                                       f->s.nonzeros <= seed_entry_limit,
                              .blas_threads = request->blas_threads};
    if (!f->numbers) {
        f->numbers = f->form->create(f->ctx, &f->s);
    }
    return f->numbers && f->form->compute(f->numbers, &job, definite);
}

static void note_facts(factor *f) {
    const form_table *form = f->form;
    const double entries = f->s.nonzeros;
    f->facts = (factor_facts){.exact = form->exact,
                              .turns = form->set_rotations != NULL,
                              .entries = entries,
                              .solve_bytes = f->numbers ? form->solve_bytes(f->numbers) : 0,
                              .solve_cost = entries * form->solve_cost_per_entry,
                              .compute_cost = entries * form->compute_cost_per_entry +
                                              f->s.flops * form->compute_cost_per_flop};
}

bool factor_compute(factor *f, const factor_request *request, bool *definite) {
    bool ok = is_analysed(f, request) || analyse(f, request);
    if (f->form != forms[request->form]) {
        drop_numbers(f);
        f->form = forms[request->form];
    }
    *definite = ok && find_scale(f, request);
    if (*definite && f->s.size > 0) {
        ok = compute_numbers(f, request, definite);
    }
    if (!ok) {
        clear(f);
        return false;
    }
    f->seeded |= *definite;
    note_facts(f);
    return true;
}

bool factor_begin(factor *f, const factor_request *request, bool *begun) {
    (void)f;
    (void)request;
    *begun = false;
    return true;
}

bool factor_continue(factor *f, double share, factor_progress *progress) {
    (void)share;
    *progress = FACTOR_UNDER_WAY;
    return FAIL(f->ctx, SOLVER_BAD_ARGUMENT, "no factorisation has begun");
}

static bool solve(factor *f, bool turned, const vec4 *b, vec4 *x) {
    for (int k = f->s.size; k < f->vertex_count; k++) {
        x[f->s.order[k]] = (vec4){0};
    }
    return f->s.size == 0 || f->form->solve(f->numbers, turned, b, x);
}

bool factor_solve(factor *f, const vec4 *b, vec4 *x) { return solve(f, false, b, x); }

void factor_set_rotations(const factor *f, int first_vertex, int count, const mat3 *rotations) {
    if (f->numbers && f->form->set_rotations) {
        f->form->set_rotations(f->numbers, first_vertex, count, rotations);
    }
}

bool factor_solve_turned(factor *f, const vec4 *b, vec4 *x) { return solve(f, true, b, x); }

bool factor_selected_inverse(const factor *f, double *values) {
    return f->s.size == 0 || f->form->selected_inverse(f->numbers, values);
}

factor_facts factor_describe(const factor *f) { return f ? f->facts : (factor_facts){0}; }

double factor_share_reached(const factor *f, const unsigned char *changed) {
    (void)f;
    (void)changed;
    return 1;
}

double factor_least_pivot(const factor *f) {
    return f->numbers && f->form->least_pivot ? f->form->least_pivot(f->numbers) : 1;
}
