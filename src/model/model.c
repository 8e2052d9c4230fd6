#include "model/model.h"

bool model_init(context *ctx, model *m, input *given, const int *vertices, const double *x) {
    *m = (model){.ctx = ctx, .given = given, .material_version = 1};
    TAKE_VERTICES(ctx, &m->memory, m->host_of);
    TAKE(ctx, &m->memory, m->tally, ctx->vertex_capacity + 2 * (size_t)ctx->parts + 2);
    TAKE_VERTICES(ctx, &m->memory, m->mass);
    TAKE_VERTICES(ctx, &m->memory, m->fixed);
    TAKE_VERTICES(ctx, &m->memory, m->pinned);
    TAKE_VERTICES(ctx, &m->memory, m->load);
    TAKE_VERTICES(ctx, &m->memory, m->predicted);
    TAKE_VERTICES(ctx, &m->memory, m->start);
    TAKE_VERTICES(ctx, &m->memory, m->stiffness);
    if (m->memory.failed) {
        return false;
    }
    numbering_choose(ctx, vertices, x, m->host_of);
    for (int v = 0; v < ctx->vertex_count; v++) {
        m->host_of[v] = vertices[m->host_of[v]];
    }
    return true;
}

void model_release(model *m) {
    EACH_TERM(m, t) { arena_clear(m->ctx, &t->memory); }
    arena_clear(m->ctx, &m->terms.memory);
    arena_clear(m->ctx, &m->body_of.memory);
    arena_clear(m->ctx, &m->piece_of.memory);
    arena_clear(m->ctx, &m->contacts.all.memory);
    arena_clear(m->ctx, &m->material.memory);
    arena_clear(m->ctx, &m->pattern.memory);
    arena_clear(m->ctx, &m->memory);
}

double model_seen_reach(const model *m, double reach) {
    bool absolute = false;
    for (int k = 0; m->shifted && k < m->terms.count; k++) {
        const solver_term *host = &m->terms.at[k].host;
        absolute |= host->count > 0 && !(host->flags & SOLVER_TERM_RELATIVE);
    }
    return absolute ? reach + vec4_length(m->origin) : reach;
}

// A vertex with neither inertia nor an element has no equation.
static bool fix_loose_vertices(model *m) {
    const int n = m->ctx->vertex_count;
    int *joined = m->tally;
    memset(joined, 0, n * sizeof *joined);
    EACH_TERM(m, t) {
        for (int k = 0; k < t->host.count * t->host.arity; k++) {
            joined[t->stencils[k]] = 1;
        }
    }
    for (int v = 0; v < n; v++) {
        if (!joined[v] && m->weight * m->mass[v] == 0) {
            if (vec4_length(vec4_without(m->load[v], m->fixed[v])) > 0) {
                return FAIL(m->ctx, SOLVER_NOT_HELD,
                            "vertex %d bears a force, but no pin, element or inertia holds it",
                            m->host_of[v]);
            }
            m->fixed[v] = all_axes(m->ctx->dimension);
        }
    }
    return true;
}

void model_list_pinned(model *m) {
    m->pinned_count = 0;
    for (int v = 0; v < m->ctx->vertex_count; v++) {
        if (m->fixed[v]) {
            m->pinned[m->pinned_count++] = v;
        }
    }
}

bool model_settle(model *m) {
    const input *given = m->given;
    const size_t d = m->ctx->dimension;
    if (m->settled_loads == given->loads_version && m->settled_terms == m->term_version &&
        m->settled_static == (m->weight == 0)) {
        return true;
    }
    bool massless = m->weight == 0, reweighed = false;
    m->load_total = m->mass_total = 0;
    for (int v = 0; v < m->ctx->vertex_count; v++) {
        const int host = m->host_of[v];
        reweighed |= m->mass[v] != given->masses[host];
        m->mass[v] = given->masses[host];
        m->fixed[v] = given->pins[host];
        m->load[v] = vec4_load((int)d, given->forces + d * host) +
                     m->mass[v] * vec4_load((int)d, given->gravity);
        m->load_total += vec4_length(vec4_without(m->load[v], m->fixed[v]));
        m->mass_total += m->mass[v];
        massless |= m->mass[v] == 0;
    }
    if (reweighed) {
        m->mass_version++;
        m->stiffness_total = 0;
    }
    m->settled_loads = 0;
    if (massless && !fix_loose_vertices(m)) {
        return false;
    }
    model_list_pinned(m);
    m->settled_loads = given->loads_version;
    m->settled_terms = m->term_version;
    m->settled_static = m->weight == 0;
    return true;
}
