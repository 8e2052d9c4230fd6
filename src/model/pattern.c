#include "model/pattern.h"

#include "model/contact.h"

// Passing pairs shape the order once they are this share of all, as among loose particles.
static const double ORDERING_SHARE = 0.2;

// `extra` has a list for each term, and one more.
static bool build(model *m, bool with_passing, const graph_cliques *extra, graph *out) {
    arena scratch = {0};
    graph_cliques *lists = arena_take(m->ctx, &scratch, m->terms.count + 1, sizeof *lists);
    for (int k = 0; lists && k < m->terms.count; k++) {
        const term *t = &m->terms.at[k];
        const bool whole = (!t->passing || with_passing) && model_counts_term(m, t, true);
        lists[k] = (graph_cliques){t->host.arity, whole ? t->host.count : 0, t->stencils};
        lists[k] = extra && !whole ? extra[k] : lists[k];
    }
    if (lists && extra) {
        lists[m->terms.count] = extra[m->terms.count];
    }
    const bool ok = lists && graph_build(m->ctx, m->terms.count + (extra != NULL), lists, out);
    arena_clear(m->ctx, &scratch);
    return ok;
}

bool pattern_of_all_terms(model *m, graph *out) { return build(m, true, NULL, out); }

bool pattern_update_material(model *m) {
    if (m->material_seen == m->material_version) {
        return true;
    }
    arena_clear(m->ctx, &m->material.memory);
    m->material_seen = 0;
    if (!build(m, false, NULL, &m->material)) {
        return false;
    }
    m->material_seen = m->material_version;
    return true;
}

bool pattern_find_bodies(model *m) {
    if (m->bodies_seen == m->material_version) {
        return true;
    }
    if (!pattern_update_material(m) || !LIST_RESERVE(m->ctx, m->body_of, m->ctx->vertex_count)) {
        return false;
    }
    m->body_count = graph_label_parts(&m->material, m->ctx->vertex_count, m->body_of.at, m->tally);
    m->bodies_seen = m->material_version;
    return true;
}

const graph *pattern_for_ordering(const model *m) {
    const int passing = m->pattern.block_count - m->material.block_count;
    return passing > ORDERING_SHARE * m->pattern.block_count ? &m->pattern : &m->material;
}

// Marks each passing element that has stiffness, in its term's `order`.
typedef struct {
    bool only_lacking;
    atomic_bool lacks_slot; // one of them does
    int block_count;
} activity;

static bool couples_in_passing(void *data, const term *t) {
    const activity *a = data;
    return t->passing && t->host.arity > 1 && (t->lacks_slots || !a->only_lacking);
}

static void mark_active(void *data, const element_block *block, int range) {
    (void)range;
    activity *a = data;
    const int pairs = corner_pairs(block->t->host.arity);
    const int *slots = block->t->slots + (size_t)block->index * pairs * SOLVER_LANES;
    double traces[SOLVER_LANES];
    block_traces(block, traces);
    for (int lane = 0; lane < block->batch.count; lane++) {
        const bool active = traces[lane] != 0;
        block->t->order[block->members[lane]] = active;
        for (int pair = 0; active && a->only_lacking && pair < pairs; pair++) {
            if (slots[pair * SOLVER_LANES + lane] >= a->block_count) {
                atomic_store(&a->lacks_slot, true);
            }
        }
    }
}

static bool find_active(model *m, const vec4 *x, const vec4 *start, activity *a) {
    return sweep_run(m, &(sweep){.x = x,
                                 .start = start,
                                 .hessian = true,
                                 .visit = mark_active,
                                 .data = a,
                                 .takes_term = couples_in_passing});
}

// Returns how many there are.
static int list_active(model *m, activity *a, arena *scratch, graph_cliques *lists) {
    int total = 0;
    for (int k = 0; k < m->terms.count; k++) {
        const term *t = &m->terms.at[k];
        const size_t arity = t->host.arity;
        const int count =
            couples_in_passing(a, t) && model_counts_term(m, t, true) ? t->host.count : 0;
        int *stencils = arena_take(m->ctx, scratch, count * arity, sizeof *stencils);
        lists[k] = (graph_cliques){t->host.arity, 0, stencils};
        for (int e = 0; stencils && e < count; e++) {
            if (t->order[e]) {
                memcpy(stencils + arity * lists[k].count++, t->stencils + arity * e,
                       arity * sizeof *stencils);
            }
        }
        total += lists[k].count;
    }
    return total;
}

static bool couples_by_spring(const model *m, const contact *c, const vec4 *x) {
    contact_spring spring;
    return c->count > 1 && contact_find_spring(m, c, x, &spring);
}

static bool lacks_spring(const model *m, const vec4 *x) {
    bool lacks = false;
    EACH_CONTACT(m, c) {
        for (int a = couples_by_spring(m, c, x) ? c->count - 1 : 0; a > 0; a--) {
            for (int b = 0; b < a; b++) {
                lacks |= graph_find(&m->pattern, c->vertices[a], c->vertices[b]) < 0;
            }
        }
    }
    return lacks;
}

static graph_cliques list_springs(model *m, const vec4 *x, arena *scratch) {
    const size_t most = contacts_have_springs(m) ? m->contacts.all.count : 0;
    int *pairs = arena_take(
        m->ctx, scratch, most * SOLVER_CONTACT_ARITY * (SOLVER_CONTACT_ARITY - 1), sizeof *pairs);
    graph_cliques list = {2, 0, pairs};
    for (size_t k = 0; pairs && k < most; k++) {
        const contact *c = &m->contacts.all.at[k];
        for (int a = couples_by_spring(m, c, x) ? c->count - 1 : 0; a > 0; a--) {
            for (int b = 0; b < a; b++, list.count++) {
                *pairs++ = c->vertices[a];
                *pairs++ = c->vertices[b];
            }
        }
    }
    return list;
}

static bool build_pattern(model *m, const vec4 *x, const vec4 *start, graph *out) {
    arena scratch = {0};
    activity a = {0};
    graph_cliques *active = arena_take(m->ctx, &scratch, m->terms.count + 1, sizeof *active);
    bool ok = active && find_active(m, x, start, &a);
    int count = 0;
    if (ok) {
        active[m->terms.count] = list_springs(m, x, &scratch);
        count = list_active(m, &a, &scratch, active) + active[m->terms.count].count;
    }
    if (ok && !scratch.failed) {
        ok = count > 0 ? build(m, false, active, out) : graph_copy(m->ctx, &m->material, out);
    }
    ok &= !scratch.failed;
    arena_clear(m->ctx, &scratch);
    return ok;
}

// Returns whether a material term lacks a slot.
static bool find_slots(model *m) {
    bool lacking = false;
    EACH_TERM(m, t) {
        if (!model_counts_term(m, t, true)) {
            continue;
        }
        if (t->slots_version != m->pattern_version) {
            term_find_slots(m->ctx, &m->pattern, t);
            t->slots_version = m->pattern_version;
        }
        lacking |= t->lacks_slots && !t->passing;
    }
    return lacking;
}

static bool replace_pattern(model *m, const vec4 *x, const vec4 *start) {
    context *ctx = m->ctx;
    graph pattern = {0};
    double *values = NULL;
    if (!build_pattern(m, x, start, &pattern) ||
        !TAKE(ctx, &pattern.memory, values,
              graph_offset(&pattern, pattern.block_count + 2 * ctx->parts))) {
        arena_clear(ctx, &pattern.memory);
        return false;
    }
    arena_clear(ctx, &m->pattern.memory);
    m->pattern = pattern;
    m->hessian = values;
    m->pattern_version++;
    m->pattern_vertices = ctx->vertex_count;
    find_slots(m);
    return true;
}

bool pattern_update(model *m, const vec4 *x, const vec4 *start) {
    if (!pattern_update_material(m)) {
        return false;
    }
    if (m->pattern_version == 0 || m->pattern_vertices != m->ctx->vertex_count || find_slots(m) ||
        (contacts_have_springs(m) && lacks_spring(m, x))) {
        return replace_pattern(m, x, start);
    }
    activity a = {.only_lacking = true, .block_count = m->pattern.block_count};
    if (!find_active(m, x, start, &a)) {
        return false;
    }
    return !atomic_load(&a.lacks_slot) || replace_pattern(m, x, start);
}
