#include "model/model.h"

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
    TAKE(ctx, &m->memory, m->first_pose, n);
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

static bool reserve_scratch(model *m, int arity) {
    const size_t n = (size_t)arity * m->ctx->dimension;
    const size_t size = (3 * n * n + 4 * n + 1) * SOLVER_LANES;
    if (size > m->scratch_size || m->ctx->workers > m->scratch_workers) {
        arena_clear(m->ctx, &m->scratch_memory);
        TAKE(m->ctx, &m->scratch_memory, m->scratch, size * m->ctx->workers);
        TAKE(m->ctx, &m->scratch_memory, m->failures, m->ctx->workers);
        m->scratch_size = m->scratch_memory.failed ? 0 : size;
        m->scratch_workers = m->ctx->workers;
    }
    return !m->scratch_memory.failed;
}

void model_number(model *m, const double *x) {
    if (!m->numbered) {
        numbering_choose(m->ctx, x, &m->names);
        model_import(m, x, m->first_pose);
        m->numbered = true;
    }
}

void model_set_inertia(model *m, double h) { m->weight = h > 0 ? 1 / (h * h) : 0; }

bool model_begin(model *m, double h, const double *x) {
    model_number(m, x);
    int arity = 1;
    m->watched = m->absolute = false;
    for (term *t = m->terms; t < m->terms + m->term_count; t++) {
        arity = MAX(arity, t->host.arity);
        m->watched |= t->host.update != NULL;
        m->absolute |= !(t->host.flags & SOLVER_TERM_RELATIVE);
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
    model_set_start(m, x);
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
