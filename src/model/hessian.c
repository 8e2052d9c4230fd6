#include "model/hessian.h"

#include "base/tasks.h"

static bool rebuild_pattern(model *m) {
    context *ctx = m->ctx;
    arena scratch = {0};
    graph_cliques *lists = arena_take(ctx, &scratch, m->term_count, sizeof *lists);
    for (int k = 0; lists && k < m->term_count; k++) {
        lists[k] =
            (graph_cliques){m->terms[k].host.arity, m->terms[k].host.count, m->terms[k].stencils};
    }
    graph pattern = {0};
    double *values = NULL;
    const bool ok = lists && graph_build(ctx, m->term_count, lists, m->names.own_of, &pattern) &&
                    TAKE(ctx, &pattern.memory, values, graph_offset(&pattern, pattern.block_count));
    arena_clear(ctx, &scratch);
    arena_clear(ctx, ok ? &m->pattern.memory : &pattern.memory);
    if (ok) {
        m->pattern = pattern;
        m->hessian = values;
        m->pattern_version++;
    }
    return ok;
}

static bool find_all_slots(model *m) {
    for (term *t = m->terms; t < m->terms + m->term_count; t++) {
        if (t->slots_version != m->pattern_version && !term_find_slots(m->ctx, &m->pattern, t)) {
            return false;
        }
        t->slots_version = m->pattern_version;
    }
    return true;
}

bool hessian_update_pattern(model *m) {
    return (m->pattern_version && find_all_slots(m)) || (rebuild_pattern(m) && find_all_slots(m));
}

static void record_traces(const element_block *block, float *traces) {
    double sums[SOLVER_LANES] = {0};
    for (int k = 0; k < block->size; k++) {
        const double *entry = block->batch.hessian + k * (block->size + 1) * block->step;
        for (int lane = 0; lane < SOLVER_LANES; lane++) {
            sums[lane] += fabs(entry[lane * block->hessian_lane_step]);
        }
    }
    for (int lane = 0; lane < block->batch.count; lane++) {
        traces[block->batch.elements[lane]] = (float)sums[lane];
    }
}

typedef struct {
    model *m;
    const block_kernels *kernels;
    double *values;
    bool for_basis;
    mat3 *diagonal;
    double allowed;
    atomic_bool any;
    double totals[MAX_PARTS];
} assembly;

static void start_rows(void *data, int part, int begin, int end) {
    (void)part;
    const assembly *a = data;
    const model *m = a->m;
    const int d = m->ctx->dimension;
    if (a->values && begin < end) {
        const size_t first =
            begin ? graph_offset(&m->pattern, m->pattern.diagonal[begin - 1] + 1) : 0;
        const size_t last = graph_offset(&m->pattern, m->pattern.diagonal[end - 1] + 1);
        memset(a->values + first, 0, (last - first) * sizeof *a->values);
    }
    for (int v = begin; v < end; v++) {
        for (int axis = 0; a->values && axis < d; axis++) {
            a->values[graph_diagonal_entry(&m->pattern, v, axis)] = m->weight * m->mass[v];
        }
        if (a->diagonal) {
            a->diagonal[v] = mat3_diagonal(m->weight * m->mass[v]);
        }
    }
}

static void add_block(void *data, const element_block *block, int range) {
    (void)range;
    const assembly *a = data;
    if (a->values) {
        a->kernels->assemble(block, a->values);
    }
    if (a->for_basis) {
        record_traces(block, block->t->built_stiffness);
    }
    for (int corner = 0; a->diagonal && corner < block->t->host.arity; corner++) {
        for (int lane = 0; lane < block->batch.count; lane++) {
            mat3 *H = &a->diagonal[block->vertices[corner * SOLVER_LANES + lane]];
            *H = mat3_add(*H, 1, block_corner_hessian(block, lane, corner, corner));
        }
    }
}

static void measure_stiffness(void *data, int part, int begin, int end) {
    assembly *a = data;
    const model *m = a->m;
    const int d = m->ctx->dimension;
    double total = 0;
    for (int v = begin; v < end; v++) {
        double trace = 0;
        for (int axis = 0; axis < d; axis++) {
            trace += fabs(a->diagonal ? a->diagonal[v].m[axis][axis]
                                      : a->values[graph_diagonal_entry(&m->pattern, v, axis)]);
        }
        total += m->stiffness[v] = trace / d;
    }
    a->totals[part] = total;
}

static bool assemble(assembly *a, const vec4 *x) {
    model *m = a->m;
    a->kernels = ISA_SELECT(block_kernels, m->ctx->isa);
    m->stiffness_total = 0;
    tasks_over_vertices(m->ctx, start_rows, a);
    if (!sweep_run(m, &(sweep){.x = x, .hessian = true, .visit = add_block, .data = a})) {
        return false;
    }
    tasks_over_vertices(m->ctx, measure_stiffness, a);
    double total = 0;
    for (int part = 0; part < m->ctx->parts; part++) {
        total += a->totals[part];
    }
    if (!isfinite(total)) {
        memset(m->stiffness, 0, m->ctx->vertex_count * sizeof *m->stiffness);
        return energy_blame(m, x, true);
    }
    m->stiffness_total = total;
    return true;
}

bool hessian_assemble(model *m, const vec4 *x, bool for_basis) {
    return hessian_update_pattern(m) &&
           assemble(&(assembly){.m = m, .values = m->hessian, .for_basis = for_basis}, x);
}

bool hessian_diagonal(model *m, const vec4 *x, mat3 *blocks) {
    return assemble(&(assembly){.m = m, .diagonal = blocks}, x);
}

static void survey_block(void *data, const element_block *block, int range) {
    (void)data, (void)range;
    record_traces(block, block->t->stiffness);
}

bool hessian_survey(model *m, const vec4 *x) {
    return sweep_run(
        m, &(sweep){.x = x, .hessian = true, .visit = survey_block, .selected_only = true});
}

static void add_negative_part(void *data, const element_block *block, int range) {
    (void)range;
    assembly *a = data;
    element_block negative;
    if (a->kernels->negative_part(block, a->allowed, &negative)) {
        a->kernels->assemble(&negative, a->values);
        atomic_store_explicit(&a->any, true, memory_order_relaxed);
    }
}

bool hessian_add_negative_parts(model *m, const vec4 *x, double allowed, double *values,
                                bool *any) {
    assembly a = {m, ISA_SELECT(block_kernels, m->ctx->isa), .allowed = allowed};
    a.values = values;
    const bool ok =
        sweep_run(m, &(sweep){.x = x, .hessian = true, .visit = add_negative_part, .data = &a});
    *any = atomic_load(&a.any);
    return ok;
}
