#include "model/model.h"

#include "base/tasks.h"

static bool make_room_for_term(model *m) {
    if (m->term_count < m->term_capacity) {
        return true;
    }
    arena memory = {0};
    const int capacity = 2 * m->term_capacity + 4;
    term *terms = arena_take(m->ctx, &memory, capacity, sizeof *terms);
    if (!terms) {
        return false;
    }
    for (int k = 0; k < m->term_count; k++) {
        terms[k] = m->terms[k];
    }
    arena_clear(m->ctx, &m->term_memory);
    m->term_memory = memory;
    m->terms = terms;
    m->term_capacity = capacity;
    return true;
}

bool model_init(context *ctx, model *m) {
    const size_t n = ctx->vertex_count, length = n * ctx->dimension;
    *m = (model){.ctx = ctx, .given.changed = true};
    TAKE(ctx, &m->memory, m->given.masses, n);
    TAKE(ctx, &m->memory, m->given.forces, length);
    TAKE(ctx, &m->memory, m->given.targets, length);
    TAKE(ctx, &m->memory, m->given.pins, n);
    TAKE(ctx, &m->memory, m->names.host_of, n);
    TAKE(ctx, &m->memory, m->names.own_of, n);
    TAKE(ctx, &m->memory, m->names.tally, n + 2 * (size_t)MAX_PARTS + 2);
    TAKE(ctx, &m->memory, m->host_x, length);
    TAKE(ctx, &m->memory, m->host_dx, length);
    TAKE(ctx, &m->memory, m->mass, n);
    TAKE(ctx, &m->memory, m->fixed, n);
    TAKE(ctx, &m->memory, m->anchors, n);
    TAKE(ctx, &m->memory, m->load, n);
    TAKE(ctx, &m->memory, m->predicted, n);
    TAKE(ctx, &m->memory, m->start, n);
    TAKE(ctx, &m->memory, m->stiffness, n);
    return !m->memory.failed && make_room_for_term(m);
}

void model_release(model *m) {
    for (int k = 0; k < m->term_count; k++) {
        arena_clear(m->ctx, &m->terms[k].memory);
    }
    arena_clear(m->ctx, &m->term_memory);
    arena_clear(m->ctx, &m->scratch_memory);
    arena_clear(m->ctx, &m->pattern.memory);
    arena_clear(m->ctx, &m->memory);
}

bool model_add_term(model *m, const solver_term *host, int *id) {
    term t = {.id = m->next_id};
    if (!make_room_for_term(m) || !model_replace_term(m, &t, host)) {
        return false;
    }
    m->terms[m->term_count++] = t;
    *id = m->next_id++;
    return true;
}

term *model_find_term(model *m, int id) {
    for (int k = 0; k < m->term_count; k++) {
        if (m->terms[k].id == id) {
            return &m->terms[k];
        }
    }
    context_record(m->ctx, SOLVER_BAD_ARGUMENT, "there is no term with the id %d", id);
    return NULL;
}

bool model_replace_term(model *m, term *t, const solver_term *host) {
    if (!term_assign(m->ctx, t, host)) {
        return false;
    }
    t->edited = true;
    m->term_version++;
    m->stiffness_total = 0;
    return true;
}

void model_remove_term(model *m, term *t) {
    bool in_basis = t->lost_elements;
    for (int e = 0; e < t->host.count; e++) {
        in_basis |= t->built_stiffness[e] != 0;
    }
    m->softenings += in_basis;
    m->term_version++;
    m->stiffness_total = 0;
    arena_clear(m->ctx, &t->memory);
    memmove(t, t + 1, (size_t)(m->terms + --m->term_count - t) * sizeof *t);
}

// Copies each vertex's numbers from the place that `source` names. The solver's padding stays zero.
typedef struct {
    int dimension;
    const int *source;
    const double *from;
    double *to;
    size_t from_stride, to_stride;
} transfer;

static inline void transfer_range(int d, transfer job, int begin, int end) {
    for (int v = begin; v < end; v++) {
        memcpy(job.to + job.to_stride * v, job.from + job.from_stride * job.source[v],
               d * sizeof(double));
    }
}

static void transfer_part(void *data, int part, int begin, int end) {
    (void)part;
    const transfer *job = data;
    if (job->dimension == 3) { // a constant size is copied in line
        transfer_range(3, *job, begin, end);
    } else if (job->dimension == 2) {
        transfer_range(2, *job, begin, end);
    } else {
        transfer_range(1, *job, begin, end);
    }
}

void model_import(const model *m, const double *from, vec4 *to) {
    const int d = m->ctx->dimension;
    tasks_over_vertices(m->ctx, transfer_part,
                        &(transfer){d, m->names.host_of, from, (double *)to, d, 4});
}

void model_export(const model *m, const vec4 *from, double *to) {
    const int d = m->ctx->dimension;
    tasks_over_vertices(m->ctx, transfer_part,
                        &(transfer){d, m->names.own_of, (const double *)from, to, 4, d});
}

static bool reserve_scratch(model *m, int arity) {
    const size_t n = (size_t)arity * m->ctx->dimension;
    const size_t size = (3 * n * n + 4 * n + 1) * SOLVER_LANES;
    if (size > m->scratch_size || m->ctx->workers > m->scratch_workers) {
        arena_clear(m->ctx, &m->scratch_memory);
        const bool ok =
            TAKE(m->ctx, &m->scratch_memory, m->scratch, size * m->ctx->workers) != NULL;
        m->scratch_size = ok ? size : 0;
        m->scratch_workers = m->ctx->workers;
        return ok;
    }
    return true;
}

typedef struct {
    const vec4 *x;
    double bounds[MAX_PARTS][6]; // the greatest of each coordinate, then of its negative
} bounding;

static void bound_part(void *data, int part, int begin, int end) {
    bounding *job = data;
    double bounds[6] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY};
    for (int v = begin; v < end; v++) {
        for (int axis = 0; axis < 3; axis++) {
            bounds[axis] = MAX(bounds[axis], job->x[v][axis]);
            bounds[3 + axis] = MAX(bounds[3 + axis], -job->x[v][axis]);
        }
    }
    memcpy(job->bounds[part], bounds, sizeof bounds);
}

static double bounding_diagonal(const model *m) {
    bounding job = {.x = m->start};
    double *all = job.bounds[0];
    tasks_over_vertices(m->ctx, bound_part, &job);
    for (int k = 6; k < 6 * m->ctx->parts; k++) {
        all[k % 6] = fmax(all[k % 6], job.bounds[k / 6][k % 6]);
    }
    return m->ctx->vertex_count ? vec4_length(vec4_load(3, all) + vec4_load(3, all + 3)) : 0;
}

void model_number(model *m, const double *x) {
    if (!m->numbered) {
        numbering_choose(m->ctx, x, &m->names);
        m->numbered = true;
    }
}

void model_set_inertia(model *m, double h) { m->weight = h > 0 ? 1 / (h * h) : 0; }

bool model_begin(model *m, double h, const double *x) {
    model_number(m, x);
    int arity = 1;
    m->watched = false;
    for (term *t = m->terms; t < m->terms + m->term_count; t++) {
        arity = MAX(arity, t->host.arity);
        m->watched |= t->host.update != NULL;
        if (!t->laid_out) {
            term_lay_out(m->ctx, &m->names, t);
        }
    }
    if (m->time_step > 0 && (h == 0 || h > 1.5 * m->time_step)) {
        m->stiffness_total = 0; // it holds too much inertia
    }
    model_set_inertia(m, h);
    m->time_step = h;
    m->evaluations = 0;
    model_import(m, x, m->start);
    m->extent = bounding_diagonal(m);
    return reserve_scratch(m, arity);
}

// A vertex with neither inertia nor an element has no equation.
static bool fix_loose_vertices(model *m) {
    const int n = m->ctx->vertex_count;
    int *joined = m->names.tally;
    memset(joined, 0, n * sizeof *joined);
    for (const term *t = m->terms; t < m->terms + m->term_count; t++) {
        for (int k = 0; k < t->host.count * t->host.arity; k++) {
            joined[t->stencils[k]] = 1;
        }
    }
    for (int v = 0; v < n; v++) {
        const int host = m->names.host_of[v];
        if (!joined[host] && m->weight * m->mass[v] == 0) {
            if (vec4_length(vec4_without(m->load[v], m->fixed[v])) > 0) {
                return FAIL(m->ctx, SOLVER_NOT_HELD,
                            "vertex %d bears a force, but no pin, element or inertia holds it",
                            host);
            }
            m->fixed[v] = all_axes(m->ctx->dimension);
        }
    }
    return true;
}

bool model_settle(model *m) {
    const int d = m->ctx->dimension;
    if (!m->given.changed && m->settled_version == m->term_version &&
        m->settled_static == (m->weight == 0)) {
        return true;
    }
    bool massless = m->weight == 0;
    m->load_total = 0;
    for (int v = 0; v < m->ctx->vertex_count; v++) {
        const int host = m->names.host_of[v];
        m->mass[v] = m->given.masses[host];
        m->fixed[v] = m->given.pins[host];
        m->load[v] =
            vec4_load(d, m->given.forces + d * host) + m->mass[v] * vec4_load(d, m->given.gravity);
        m->load_total += vec4_length(vec4_without(m->load[v], m->fixed[v]));
        massless |= m->mass[v] == 0;
    }
    m->settled_version = m->term_version;
    m->settled_static = m->weight == 0;
    m->given.changed = massless && !fix_loose_vertices(m);
    m->anchor_count = 0;
    for (int v = 0; v < m->ctx->vertex_count; v++) {
        if (m->fixed[v]) {
            m->anchors[m->anchor_count++] = v;
        }
    }
    return !m->given.changed;
}
