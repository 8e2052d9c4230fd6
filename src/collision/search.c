// The broad phase: bodies by a sweep, leaves by their trees, and pairs by their bounds and then by
// the distance that they keep.
#include "collision/search.h"

#include <stdlib.h>

enum { LEAST_CHUNK = 64 }; // leaves, or couples of them, that are worth a thread

typedef struct {
    condense_collision *c;
    const vec *from, *to;
    int chunks;
    size_t counts[SEARCH_CHUNKS]; // of the pairs found, which may be more than there was room for
} search_job;

static bool is_near(const condense_collision *c, const vec *pose, const vec *end) {
    const geometry *g = &c->geometry;
    for (int slot = 0; slot < g->points.count; slot++) {
        const double margin = g->margins.at[g->points.at[slot]];
        if (!(vec_square(pose[g->points.at[slot]] - end[slot]) <= margin * margin)) {
            return false;
        }
    }
    return true;
}

static bool covers(const condense_collision *c, const vec *pose) {
    return is_near(c, pose, c->search.ends[1].at) || is_near(c, pose, c->search.ends[0].at);
}

static int chunks_for(size_t items) {
    return (int)lesser(SEARCH_CHUNKS, 1 + (double)items / LEAST_CHUNK);
}

// ---- Bounds ----

static void bound_points(void *data, int chunk, int worker) {
    (void)worker;
    const search_job *job = data;
    const search *s = &job->c->search;
    const range slots = chunk_of(job->c->geometry.points.count, chunk, job->chunks);
    job->c->bounds_kernels->bound_points(&s->tree, job->from, job->to, slots);
    for (int slot = slots.first; slot < slots.end; slot++) {
        s->ends[0].at[slot] = job->from[s->tree.points[slot]];
        s->ends[1].at[slot] = job->to[s->tree.points[slot]];
    }
    const range patches = chunk_of(s->patches.count, chunk, job->chunks);
    for (int k = patches.first; k < patches.end; k++) {
        job->c->patch_kernels->fit(&s->patches.at[k], job->from, job->to, s->tree.size);
    }
}

static void bound_leaves(void *data, int chunk, int worker) {
    (void)worker;
    const search_job *job = data;
    job->c->bounds_kernels->bound_leaves(
        &job->c->search.tree, chunk_of(job->c->geometry.nodes.count, chunk, job->chunks));
}

static bool refit(condense_collision *c, search_job *job, const double *pads) {
    const geometry *g = &c->geometry;
    if (!RESERVE(&c->pool, c->search.bounds, (size_t)g->nodes.count + g->points.count)) {
        return false;
    }
    tree_view *t = &c->search.tree;
    *t = (tree_view){.dimension = c->dimension,
                     .nodes = g->nodes.at,
                     .faces = g->faces.at,
                     .edges = g->edges.at,
                     .points = g->points.at,
                     .slots = g->slots.at,
                     .corners = g->corners.at,
                     .stride = g->corners.count / 5,
                     .pads = pads,
                     .of_nodes = c->search.bounds.at,
                     .origin = job->from[g->points.at[0]],
                     .size = g->size};
    t->of_points = t->of_nodes + g->nodes.count;
    job->chunks = chunks_for(g->nodes.count / 4);
    run_chunks(c, job->chunks, bound_points, job);
    run_chunks(c, job->chunks, bound_leaves, job);
    c->bounds_kernels->bound_branches(t, g->nodes.count);
    return true;
}

// ---- Bodies ----

static float lowest(const bounds *b, int k) { return (float)lesser(b->low[0][k], b->low[1][k]); }
static float highest(const bounds *b, int k) {
    return (float)greater(b->high[0][k], b->high[1][k]);
}

static bool sweeps_overlap(const bounds *a, const bounds *b) {
    for (int k = 0; k < DIRECTIONS; k++) {
        if (lowest(a, k) > highest(b, k) || lowest(b, k) > highest(a, k)) {
            return false;
        }
    }
    return true;
}

static bool can_meet(const body *a, const body *b) {
    return (a->collides && b->collides) || (a->obstacle < 0) != (b->obstacle < 0);
}

static int by_low(const void *left, const void *right) {
    const sweep_entry *a = left, *b = right;
    return a->low < b->low ? -1 : a->low > b->low ? 1 : a->body - b->body;
}

static bool find_neighbours(condense_collision *c, const tree_view *t) {
    enum { SLANT = 3 }; // a direction along which neither a row nor a stack lines up
    search *s = &c->search;
    const body *bodies = c->geometry.bodies.at;
    if (!RESIZE(&c->pool, s->sweep, c->geometry.bodies.count)) {
        return false;
    }
    for (int b = 0; b < s->sweep.count; b++) {
        s->sweep.at[b] = (sweep_entry){lowest(&t->of_nodes[bodies[b].root], SLANT), b};
    }
    qsort(s->sweep.at, s->sweep.count, sizeof *s->sweep.at, by_low);
    s->neighbours.count = 0;
    for (int i = 0; i < s->sweep.count; i++) {
        const int a = s->sweep.at[i].body;
        const bounds *own = &t->of_nodes[bodies[a].root];
        for (int j = i; j < s->sweep.count && s->sweep.at[j].low <= highest(own, SLANT); j++) {
            const int b = s->sweep.at[j].body;
            if (can_meet(&bodies[a], &bodies[b]) &&
                sweeps_overlap(own, &t->of_nodes[bodies[b].root]) &&
                !APPEND(&c->pool, s->neighbours, (couple){{a, b}})) {
                return false;
            }
        }
    }
    return true;
}

static bool find_twigs(condense_collision *c, const tree_view *t) {
    search *s = &c->search;
    const body *bodies = c->geometry.bodies.at;
    for (;;) {
        size_t count = 0;
        EACH(const couple, both, s->neighbours) {
            const couple roots = {{bodies[both->at[0]].root, bodies[both->at[1]].root}};
            count = c->bounds_kernels->find_nodes(t, roots, TWIG_LEAVES * LEAF_FACES, s->twigs.at,
                                                  count, s->twigs.room);
        }
        if (count <= (size_t)s->twigs.room) {
            s->twigs.count = (int)count;
            return true;
        }
        if (!RESERVE(&c->pool, s->twigs, count)) {
            return false;
        }
    }
}

bool search_twigs(condense_collision *c, const vec *from, const vec *to, const double *pads) {
    search *s = &c->search;
    search_job job = {.c = c, .from = from, .to = to};
    s->valid = false;
    return RESIZE(&c->pool, s->ends[0], c->geometry.points.count) &&
           RESIZE(&c->pool, s->ends[1], c->geometry.points.count) && refit(c, &job, pads) &&
           find_neighbours(c, &s->tree) && find_twigs(c, &s->tree);
}

int search_leaves(const condense_collision *c, couple twigs, couple *leaves) {
    return (int)c->bounds_kernels->find_nodes(&c->search.tree, twigs, LEAF_FACES, leaves, 0,
                                              MOST_TWIG_MATCHES);
}

// ---- Pairs ----

static void keep_near(search_job *job, int chunk, const pair *pairs, int count) {
    path_measures measures;
    const size_t room = job->c->search.found[chunk].room;
    size_t total = job->counts[chunk];
    job->c->path_kernels->measure(pairs, count, job->from, job->to, &measures);
    for (int k = 0; k < count; k++) {
        if (!(measures.kept[k] > search_reach(&pairs[k], job->c->search.tree.pads)) &&
            total++ < room) {
            job->c->search.found[chunk].at[total - 1] = pairs[k];
        }
    }
    job->counts[chunk] = total;
}

static void match_chunk(void *data, int chunk, int worker) {
    (void)worker;
    search_job *job = data;
    const search *s = &job->c->search;
    const range part = chunk_of(s->twigs.count, chunk, job->chunks);
    pair waiting[PATH_BATCH + MOST_LEAF_MATCHES];
    int count = 0;
    job->counts[chunk] = 0;
    for (int k = part.first; k < part.end; k++) {
        couple leaves[MOST_TWIG_MATCHES];
        const int matches = search_leaves(job->c, s->twigs.at[k], leaves);
        for (int j = 0; j < matches; j++) {
            if (job->c->patch_kernels->are_clear(s->patches.at,
                                                 s->tree.nodes[leaves[j].at[0]].patch,
                                                 s->tree.nodes[leaves[j].at[1]].patch)) {
                continue;
            }
            count += job->c->bounds_kernels->match_leaves(&s->tree, leaves[j], waiting + count);
            for (; count >= PATH_BATCH; count -= PATH_BATCH) {
                keep_near(job, chunk, waiting + count - PATH_BATCH, PATH_BATCH);
            }
        }
    }
    if (count > 0) {
        keep_near(job, chunk, waiting, count);
    }
}

// Threads allocate nothing: a chunk that finds more than it has room for is run again.
static bool find_pairs(condense_collision *c, search_job *job) {
    search *s = &c->search;
    job->chunks = chunks_for(TWIG_LEAVES * (size_t)s->twigs.count);
    run_chunks(c, job->chunks, match_chunk, job);
    s->candidates.count = 0;
    for (int chunk = 0; chunk < job->chunks; chunk++) {
        const size_t count = job->counts[chunk];
        if (count > (size_t)s->found[chunk].room) {
            if (!RESERVE(&c->pool, s->found[chunk], 2 * count)) {
                return false;
            }
            match_chunk(job, chunk, 0);
        }
        if (!RESERVE(&c->pool, s->candidates, s->candidates.count + count)) {
            return false;
        }
        for (size_t k = 0; k < count; k++) {
            s->candidates.at[s->candidates.count++] = (candidate){.pair = s->found[chunk].at[k]};
        }
    }
    return true;
}

bool search_cover(condense_collision *c, const vec *from, const vec *to, bool *renewed) {
    search *s = &c->search;
    *renewed = !(s->valid && covers(c, to) && covers(c, from));
    if (!*renewed) {
        return true;
    }
    search_job job = {.c = c, .from = from, .to = to};
    if (!search_twigs(c, from, to, c->geometry.pads.at) || !find_pairs(c, &job)) {
        return false;
    }
    s->valid = true;
    return true;
}
