#include "model/hessian.h"

#include "base/tasks.h"
#include "model/pattern.h"

// Contacts count as no more indefinite than this, since their springs make up for most of it.
static const double SLIGHTLY_INDEFINITE = 0.01;

typedef struct {
    model *m;
    const block_kernels *kernels;
    double *values;
    const hessian_request *request;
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
    const assembly *a = data;
    if (a->values) {
        a->kernels->assemble(block, a->values);
    }
    if (a->request->visit) {
        a->request->visit(a->request->data, block, range);
    }
    if (a->diagonal) {
        a->kernels->add_diagonal(block, a->diagonal);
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

static bool assemble(assembly *a) {
    model *m = a->m;
    const vec4 *x = a->request->x;
    m->assemblies++;
    a->kernels = ISA_SELECT(block_kernels, m->ctx->isa);
    m->stiffness_total = 0;
    tasks_over_vertices(m->ctx, start_rows, a);
    if (!sweep_run(m, &(sweep){.x = x,
                               .start = a->request->start,
                               .hessian = true,
                               .visit = add_block,
                               .data = a})) {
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
    contacts_add_stiffness(m, x, a->values, a->diagonal);
    return true;
}

bool hessian_assemble_as(model *m, const hessian_request *request) {
    return pattern_update(m, request->x, request->start) &&
           assemble(&(assembly){.m = m, .values = m->hessian, .request = request});
}

bool hessian_assemble(model *m, const vec4 *x) {
    return hessian_assemble_as(m, &(hessian_request){.x = x});
}

bool hessian_diagonal(model *m, const vec4 *x, mat3 *blocks) {
    return assemble(&(assembly){.m = m, .diagonal = blocks, .request = &(hessian_request){.x = x}});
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
    *any |= allowed < SLIGHTLY_INDEFINITE && contacts_remove_curvature(m, x, values);
    return ok;
}
