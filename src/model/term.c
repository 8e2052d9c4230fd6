// Keeps a model's terms in step with the host's.
#include "model/model.h"

term *model_term_with(const model *m, int id) {
    EACH_TERM(m, t) {
        if (t->id == id) {
            return t;
        }
    }
    return NULL;
}

layout_source model_layout_source(const model *m, const term *t) {
    return (layout_source){m->ctx, t, input_term_with(m->given, t->id)->parameters, m->tally};
}

// Terms stay in the order of their ids, so that sums do not depend on when each came.
static term *insert_term(model *m, int id) {
    if (!LIST_RESERVE(m->ctx, m->terms, m->terms.count + 1)) {
        return NULL;
    }
    term *t = m->terms.at + m->terms.count++;
    for (; t > m->terms.at && t[-1].id > id; t--) {
        t[0] = t[-1];
    }
    *t = (term){.id = id};
    return t;
}

static void remove_term(model *m, term *t) {
    m->term_version++;
    m->material_version += !t->passing;
    m->material_edits += !t->passing;
    m->stiffness_total = 0;
    arena_clear(m->ctx, &t->memory);
    m->terms.count--;
    memmove(t, t + 1, (size_t)(list_end(m->terms) - t) * sizeof *t);
}

void model_drop_removed_terms(model *m) {
    for (int k = m->terms.count - 1; k >= 0; k--) {
        if (!input_term_with(m->given, m->terms.at[k].id)) {
            remove_term(m, &m->terms.at[k]);
        }
    }
}

static bool allocate(context *ctx, term *t, const solver_term *host, int count) {
    const bool changes = t->memory.newest || host->update;
    const size_t capacity = changes ? term_capacity(count, true) : count + count / VERTEX_SLACK;
    arena_clear(ctx, &t->memory);
    t->capacity = (int)capacity;
    t->host.count = -1; // so that no stencils match
    TAKE(ctx, &t->memory, t->elements, capacity);
    TAKE(ctx, &t->memory, t->stencils, capacity * host->arity);
    TAKE(ctx, &t->memory, t->block_of, capacity);
    TAKE(ctx, &t->memory, t->order, 2 * capacity);
    TAKE(ctx, &t->memory, t->slots,
         layout_block_capacity(ctx, t->capacity) * SOLVER_LANES * corner_pairs(host->arity));
    return layout_allocate(ctx, &t->memory, host, t->capacity, &t->blocks);
}

// Returns whether any stencil is other than it was.
static bool copy_wiring(const model *m, term *t, const input_term *given, int count,
                        const int *elements) {
    const size_t arity = given->host.arity;
    bool rewired = count != t->host.count;
    for (int k = 0; k < count; k++) {
        t->elements[k] = elements[k];
        for (size_t a = 0; a < arity; a++) {
            const int v = m->own_of[given->stencils[elements[k] * arity + a]];
            rewired |= t->stencils[k * arity + a] != v;
            t->stencils[k * arity + a] = v;
        }
    }
    return rewired;
}

static void lay_out(const model *m, term *t) {
    const layout_source source = model_layout_source(m, t);
    for (int e = 0; e < t->host.count; e++) {
        t->order[e] = e;
    }
    layout_fill(&source, t->host.count, &t->blocks);
    for (int k = 0; k < layout_block_count(m->ctx, &t->blocks) * SOLVER_LANES; k++) {
        t->block_of[t->blocks.members[k]] = k / SOLVER_LANES;
    }
    t->slots_version = 0;
}

static void note_change(model *m, term *t, bool by_host) {
    t->version++;
    t->host_edits += by_host;
    m->term_version++;
    m->material_edits += !t->passing;
    // A small term changes no vertex's stiffness by enough to matter to the estimate of round-off.
    m->stiffness_total = by_host && !t->passing ? 0 : m->stiffness_total;
}

bool model_take_term(model *m, const input_term *given, int count, const int *elements) {
    term *t = model_term_with(m, given->id);
    if (t ? t->wiring_seen == given->wiring_version && t->data_seen == given->data_version
          : count == 0) {
        return true;
    }
    t = t ? t : insert_term(m, given->id);
    if (!t) {
        return false;
    }
    const solver_term *host = &given->host;
    const bool fits = t->memory.newest && count <= t->capacity && host->arity == t->host.arity &&
                      host->parameter_count == t->host.parameter_count;
    if (!fits && !allocate(m->ctx, t, host, count)) {
        remove_term(m, t);
        return false;
    }
    const bool renamed = count > 0 && memcmp(t->elements, elements, count * sizeof *elements) != 0;
    const bool rewired = copy_wiring(m, t, given, count, elements);
    const bool reloaded = t->data_seen != given->data_version && count > 0;
    const bool reclassed = t->passing != given->passing;
    const bool laid_out = t->wiring_seen != 0;
    m->material_version += (rewired && !given->passing) || reclassed;
    t->host = *host;
    t->host.count = count;
    t->host.stencils = NULL;
    t->host.parameters = NULL;
    t->passing = given->passing;
    t->wiring_version += rewired;
    if (rewired || !laid_out) {
        lay_out(m, t);
    } else if (reloaded || renamed) {
        const layout_source source = model_layout_source(m, t);
        for (int block = 0; block < layout_block_count(m->ctx, &t->blocks); block++) {
            layout_refill_block(&source, block, &t->blocks);
        }
    }
    if (rewired || reloaded || renamed) {
        note_change(m, t, t->edits_seen != given->host_edits);
    }
    t->wiring_seen = given->wiring_version;
    t->data_seen = given->data_version;
    t->edits_seen = given->host_edits;
    return true;
}

static int compare_ints(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

void model_take_element(model *m, const input_term *given, int element) {
    term *t = model_term_with(m, given->id);
    const int *found =
        t ? bsearch(&element, t->elements, t->host.count, sizeof element, compare_ints) : NULL;
    if (found) {
        const layout_source source = model_layout_source(m, t);
        layout_refill_block(&source, t->block_of[found - t->elements], &t->blocks);
        t->edits_seen = given->host_edits;
        note_change(m, t, true);
    }
}

int model_mark_guided(model *m) {
    int count = 0;
    memset(m->tally, 0, m->ctx->vertex_count * sizeof *m->tally);
    EACH_TERM(m, t) {
        for (int k = 0; t->guides && k < t->host.count * t->host.arity; k++) {
            count += !m->tally[t->stencils[k]];
            m->tally[t->stencils[k]] = 1;
        }
    }
    return count;
}

void model_choose_guides(model *m, bool wanted) {
    int guides = 0;
    EACH_TERM(m, t) {
        t->guides =
            wanted && t->host.flags & SOLVER_TERM_GUIDE && m->time_step >= t->host.least_time_step;
        guides += t->guides;
    }
    if (guides != m->guides) {
        m->guides = guides;
        m->mostly_guided = model_mark_guided(m) > m->ctx->vertex_count / 2;
        m->material_version++;
        m->material_edits++;
        m->pattern_vertices = 0; // so that the pattern keeps no pair that it need not
    }
}

void model_add_vertex(model *m, int host_vertex) {
    const int v = m->ctx->vertex_count++;
    m->host_of[v] = host_vertex;
    m->own_of[host_vertex] = v;
    m->material_version++;
    m->material_edits++;
    m->term_version++;
    m->settled_loads = 0;
    m->stiffness_total = 0;
    // The parts' bounds have moved, so every term must be laid out again.
    EACH_TERM(m, t) { t->wiring_seen = 0; }
}
