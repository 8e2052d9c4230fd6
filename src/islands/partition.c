// Which vertices make up each body, and which bodies belong in one island.
#include "islands/world.h"

#include "sets/disjoint.h"

// Parting costs each part a set-up, so bodies stay together for at least this many solves.
enum { SOLVES_BETWEEN_REVIEWS = 16 };
// An island has a fixed cost in memory. Where there are over this many bodies of fewer vertices
// than this, they share one.
enum { MOST_TINY_BODIES = 256, TINY_BODY = 8 };

// Also marks the vertices that are `used`.
static void unite_material(const input *given, int *parents, int *used) {
    EACH_INPUT_TERM(given, t) {
        int first = -1;
        for (int e = 0; !t->passing && e < t->host.count; e++) {
            const int *stencil = input_term_stencil(t, e);
            if (!stencil) {
                continue;
            }
            first = first >= 0 && t->host.flags & SOLVER_TERM_WHOLE ? first : stencil[0];
            for (int a = 0; a < t->host.arity; a++) {
                set_join(parents, first, stencil[a]);
                used[stencil[a]] |= stencil[a] != first || t->host.arity > 1;
            }
        }
    }
}

// A vertex that a cut has left with no element is not worth setting its island up again for.
static void unite_old_islands(const world *w, bool stay_whole, int *parents, int *used) {
    EACH_ISLAND(w, isle) {
        const int *vertices = isle->m.host_of, count = isle->ctx.vertex_count;
        int kept = 0;
        while (kept < count && !used[vertices[kept]]) {
            kept++;
        }
        for (int k = 0; k < count && kept < count; k++) {
            if (stay_whole || !used[vertices[k]]) {
                set_join(parents, vertices[kept], vertices[k]);
            }
        }
    }
}

// Lone vertices always share a body, and so may tiny ones. `sizes` is scratch.
static void unite_dust(int n, int *parents, int *sizes) {
    int tiny_count = 0, dust = -1;
    memset(sizes, 0, n * sizeof *sizes);
    for (int v = 0; v < n; v++) {
        sizes[set_find(parents, v)]++;
    }
    for (int v = 0; v < n; v++) {
        tiny_count += sizes[v] > 1 && sizes[v] < TINY_BODY;
    }
    const int least_alone = tiny_count > MOST_TINY_BODIES ? TINY_BODY : 2;
    for (int v = 0; v < n; v++) {
        if (sizes[v] > 0 && sizes[v] < least_alone) {
            dust = dust < 0 ? v : dust;
            set_join(parents, dust, v);
        }
    }
}

bool partition_find_bodies(world *w, bool stay_whole) {
    partition *p = &w->bodies;
    const int n = w->ctx->vertex_count;
    if (p->material_seen == w->given.material_version) {
        return true;
    }
    if (!LIST_RESERVE(w->ctx, p->body_of, n) || !LIST_RESERVE(w->ctx, p->joined, n) ||
        !LIST_RESERVE(w->ctx, p->recent, n) || !LIST_RESERVE(w->ctx, p->stopped, n)) {
        return false;
    }
    int *parents = p->joined.at, *scratch = p->recent.at;
    set_reset(parents, n);
    for (int v = 0; v < n; v++) {
        scratch[v] = 0;
    }
    unite_material(&w->given, parents, scratch);
    unite_old_islands(w, stay_whole, parents, scratch);
    if (n > 0) {
        unite_dust(n, parents, scratch);
    }
    p->body_count = 0;
    for (int v = 0; v < n; v++) {
        const int root = set_find(parents, v);
        p->body_of.at[v] = root == v ? p->body_count++ : p->body_of.at[root];
    }
    set_reset(p->joined.at, p->body_count);
    set_reset(p->recent.at, p->body_count);
    p->material_seen = w->given.material_version;
    p->outdates_islands = true;
    w->kept_whole |= stay_whole && w->islands.count > 0;
    return true;
}

int partition_group_of(partition *p, int vertex) {
    return set_find(p->joined.at, p->body_of.at[vertex]);
}

// Whether these vertices would link anything new in this forest.
static bool spans(const partition *p, int *forest, int count, const int *vertices) {
    bool apart = false;
    for (int a = 1; vertices && a < count; a++) {
        apart |= set_find(forest, p->body_of.at[vertices[a]]) !=
                 set_find(forest, p->body_of.at[vertices[0]]);
    }
    return apart;
}

static void join(partition *p, int count, const int *vertices) {
    const int *body_of = p->body_of.at;
    for (int a = 1; a < count; a++) {
        p->outdates_islands |= set_join(p->joined.at, body_of[vertices[0]], body_of[vertices[a]]);
        set_join(p->recent.at, body_of[vertices[0]], body_of[vertices[a]]);
    }
}

static bool acts(const term_call *call, int lane) {
    bool any = call->batch.energy[lane] != 0;
    for (int k = 0; k < call->shape.size; k++) {
        any |= call->batch.gradient[k * call->shape.step + lane * call->shape.lane_step] != 0;
        any |= batch_hessian_entry(&call->batch, call->shape, lane, k, k) != 0;
    }
    return any;
}

static bool link_batch(world *w, input_term *t, const double *x, int count, const int *elements) {
    partition *p = &w->bodies;
    term_call *call = &t->call;
    if (!call_load(w->ctx, call, &t->host, count, elements)) {
        return false;
    }
    call_gather(call, &t->host, x, call->x);
    call_gather(call, &t->host, w->x, call->start);
    if (!call_run(w->ctx, call, t->id, &t->host, true, w->h)) {
        return false;
    }
    for (int lane = 0; lane < count; lane++) {
        if (acts(call, lane)) {
            join(p, t->host.arity, input_term_stencil(t, elements[lane]));
        }
    }
    return true;
}

bool partition_link(world *w, const double *x, bool only_bridges) {
    partition *p = &w->bodies;
    const int d = w->ctx->dimension;
    int *forest = only_bridges ? p->joined.at : p->recent.at;
    // In statics one body may hold another before any force is known.
    EACH_GIVEN_CONTACT(w, c) {
        if (spans(p, forest, (int)c->count, c->vertices) &&
            (w->h == 0 || vec4_dot(vec4_load(d, c->force), vec4_load(d, c->normal)) > 0 ||
             contact_gap_at(c, d, w->x, x) < 0)) {
            join(p, (int)c->count, c->vertices);
        }
    }
    EACH_INPUT_TERM(&w->given, t) {
        const int end = t->passing && t->host.arity > 1 && p->body_count > 1 ? t->host.count : 0;
        int elements[SOLVER_LANES], count = 0;
        for (int e = 0; e < end; e++) {
            elements[count] = e;
            count += spans(p, forest, t->host.arity, input_term_stencil(t, e));
            if (count == SOLVER_LANES || (count > 0 && e == end - 1)) {
                if (!link_batch(w, t, x, count, elements)) {
                    return false;
                }
                count = 0;
            }
        }
    }
    return true;
}

void partition_review(partition *p) {
    if (++p->solves_since_review < SOLVES_BETWEEN_REVIEWS) {
        return;
    }
    p->solves_since_review = 0;
    for (int body = 0; body < p->body_count; body++) {
        p->outdates_islands |= set_find(p->joined.at, body) != set_find(p->recent.at, body);
    }
    for (int body = 0; body < p->body_count; body++) {
        p->joined.at[body] = p->recent.at[body];
    }
    set_reset(p->recent.at, p->body_count);
}
