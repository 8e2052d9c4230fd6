// Turns the partition into islands.
#include "islands/world.h"

#include "linalg/graph.h"

// An island that has over one in this many of a thread's fair share of the vertices takes all
// threads.
enum { POOLING_RATIO = 2 };

typedef struct {
    arena memory;
    int count;
    int *starts, *vertices; // each group's, rising
    island **islands;       // for each group
    bool *kept;             // each of the old islands
} regrouping;

static bool list_groups(world *w, regrouping *r) {
    context *ctx = w->ctx;
    partition *p = &w->bodies;
    int *index_of = arena_take(ctx, &r->memory, p->body_count, sizeof *index_of);
    TAKE(ctx, &r->memory, r->starts, p->body_count + 2);
    TAKE(ctx, &r->memory, r->vertices, ctx->vertex_count);
    TAKE(ctx, &r->memory, r->islands, p->body_count);
    if (!TAKE(ctx, &r->memory, r->kept, w->islands.count)) {
        return false;
    }
    for (int v = 0; v < ctx->vertex_count; v++) {
        int *index = &index_of[partition_group_of(p, v)];
        *index = *index ? *index : ++r->count;
        r->starts[*index + 1]++;
    }
    counts_to_starts(r->count, r->starts + 1);
    for (int v = 0; v < ctx->vertex_count; v++) {
        r->vertices[r->starts[index_of[partition_group_of(p, v)]]++] = v;
    }
    return true;
}

// The old island that has all of these vertices but the new ones, and no others, and room.
static island *find_match(const world *w, int count, const int *vertices) {
    int old_count = 0;
    for (; old_count < count && vertices[old_count] < w->island_of.count; old_count++) {
        if (w->island_of.at[vertices[old_count]] != w->island_of.at[vertices[0]]) {
            return NULL;
        }
    }
    island *old = old_count > 0 ? w->islands.at[w->island_of.at[vertices[0]]] : NULL;
    return old && old->ctx.vertex_count == old_count && count <= old->ctx.vertex_capacity ? old
                                                                                          : NULL;
}

static void adopt_history(const world *w, island *isle) {
    for (int v = 0; v < isle->ctx.vertex_count; v++) {
        const int host = isle->m.host_of[v];
        if (host < w->island_of.count) {
            const island *old = w->islands.at[w->island_of.at[host]];
            integrator_adopt(&isle->time, v, &old->time, w->own_of.at[host]);
            isle->m.launched |= old->m.launched;
            isle->m.largest_motion = fmax(isle->m.largest_motion, old->m.largest_motion);
        }
    }
    integrator_finish_adoption(&isle->ctx, &isle->time);
}

// The result does not depend on this choice. An external factor is used on the calling thread only.
static void share_threads(const world *w, island *isle, int island_count) {
    const int64_t n = isle->ctx.vertex_count;
    isle->pooled =
        island_count == 1 || context_factors_outside(w->ctx, isle->ctx.vertex_capacity) ||
        (n >= LEAST_SHARED_VERTICES && n * POOLING_RATIO * w->ctx->workers > w->ctx->vertex_count);
    isle->ctx.workers = isle->pooled ? w->ctx->workers : 1;
    isle->ctx.pool = isle->pooled ? w->ctx->pool : NULL;
}

static bool make_islands(world *w, regrouping *r) {
    for (int k = 0; k < r->count; k++) {
        const int count = r->starts[k + 1] - r->starts[k], *vertices = r->vertices + r->starts[k];
        island *isle = r->islands[k] = find_match(w, count, vertices);
        if (isle) {
            r->kept[isle->index] = true;
            continue;
        }
        isle = r->islands[k] = island_create(&w->given, count, vertices, w->x);
        if (!isle) {
            return false;
        }
        isle->index = -1;
        isle->e.setup.one_of_many = r->count > 1 && count < LEAST_SHARED_VERTICES;
        share_threads(w, isle, r->count);
        adopt_history(w, isle);
    }
    return true;
}

static void install(world *w, const regrouping *r) {
    EACH_ISLAND(w, old) {
        if (!r->kept[old->index]) {
            if (old->begun) {
                stats_add_work(&w->retired, &old->e.s.stats);
            }
            island_destroy(old);
        }
    }
    w->islands.count = r->count;
    for (int k = 0; k < r->count; k++) {
        island *isle = w->islands.at[k] = r->islands[k];
        isle->index = k;
        isle->m.own_of = w->own_of.at;
        for (int place = r->starts[k] + isle->ctx.vertex_count; place < r->starts[k + 1]; place++) {
            model_add_vertex(&isle->m, r->vertices[place]);
        }
        for (int v = 0; v < isle->ctx.vertex_count; v++) {
            w->island_of.at[isle->m.host_of[v]] = k;
            w->own_of.at[isle->m.host_of[v]] = v;
        }
    }
    w->island_of.count = w->ctx->vertex_count;
    w->grouping_version++;
    w->bodies.outdates_islands = false;
}

static void drop_factors(island *isle) {
    hot_spot_drop(&isle->hot);
    engine_drop_inverse(&isle->e);
}

void grouping_drop_factors(world *w) {
    EACH_ISLAND(w, isle) { drop_factors(isle); }
    w->grouped_workers = 0;
}

// Factors keep scratch memory for each thread, so they do not outlive a change of their number.
static void follow_threads(world *w) {
    EACH_ISLAND(w, isle) {
        if (w->grouped_workers != w->ctx->workers) {
            drop_factors(isle);
            share_threads(w, isle, w->islands.count);
        }
        isle->ctx.pool = isle->pooled ? w->ctx->pool : NULL;
    }
    w->grouped_workers = w->ctx->workers;
}

bool grouping_update(world *w) {
    context *ctx = w->ctx;
    follow_threads(w);
    if (!w->bodies.outdates_islands) {
        return true;
    }
    regrouping r = {0};
    const bool ok = list_groups(w, &r) && LIST_RESERVE(ctx, w->islands, r.count) &&
                    LIST_RESERVE(ctx, w->island_of, ctx->vertex_count) &&
                    LIST_RESERVE(ctx, w->own_of, ctx->vertex_count) && make_islands(w, &r);
    if (ok) {
        install(w, &r);
    }
    for (int k = 0; !ok && k < r.count; k++) {
        if (r.islands[k] && r.islands[k]->index < 0) {
            island_destroy(r.islands[k]);
        }
    }
    arena_clear(ctx, &r.memory);
    return ok;
}
