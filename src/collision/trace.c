// The narrow phase: which candidates meet on a path, and when.
#include "collision/geometry.h"
#include "collision/search.h"

enum { CHUNK = 512 };

typedef struct {
    const condense_collision *c;
    const vec *from, *to;
    const unsigned char *moved;
} trace_job;

// A pair meets when its gap falls to half of the least stand-off, or of what it was if that is
// less. So a gap never comes down to round-off at once, and a pair that is near can still slide.
double trace_pair(const condense_collision *c, const pair *p, const vec *from, const vec *to) {
    const polygon first = pair_polygon(p, from), last = pair_polygon(p, to);
    const double distance = polygon_closest(&first, p->split).distance;
    // What a round obstacle already overlaps is only kept from its core.
    const double radius = distance > pair_radius(c, p) + c->roundoff ? pair_radius(c, p) : 0;
    const double gap = distance - radius;
    const double near = greater(lesser(gap, pair_least_stand_off(c, p)) / 2,
                                lesser(TINY_GAP * c->roundoff, 0.99 * gap));
    const double least = greater(near / 2, lesser(TINY_GAP / 2 * c->roundoff, 0.98 * gap));
    return polygon_first_approach(&first, &last, p->split, radius + least, radius + near);
}

static bool is_ignored(const condense_collision *c, const pair *p) {
    for (int i = 0; i < p->split; i++) {
        const int label = c->tangles.at[p->points[i]];
        for (int j = p->split; label >= 0 && j < 4; j++) {
            if (c->tangles.at[p->points[j]] == label) {
                return true;
            }
        }
    }
    return false;
}

static void trace_batch(const trace_job *job, candidate *const *batch, const pair *pairs,
                        int count) {
    const condense_collision *c = job->c;
    path_measures measures;
    c->path_kernels->measure(pairs, count, job->from, job->to, &measures);
    for (int k = 0; k < count; k++) {
        const pair *p = &pairs[k];
        const bool ignored = c->tangled && is_ignored(c, p);
        const bool free = job->from == job->to || ignored ||
                          measures.kept[k] > pair_radius(c, p) + pair_least_stand_off(c, p) / 2;
        batch[k]->distance = ignored ? INFINITY : measures.last[k];
        batch[k]->flat = measures.flat[k] > 0;
        batch[k]->hit = free ? INFINITY : trace_pair(c, p, job->from, job->to);
    }
}

static void trace_chunk(void *data, int chunk, int worker) {
    (void)worker;
    const trace_job *job = data;
    const search *s = &job->c->search;
    const unsigned char *moved = job->moved;
    candidate *batch[PATH_BATCH];
    pair pairs[PATH_BATCH];
    int count = 0;
    for (int k = chunk * CHUNK; k < (chunk + 1) * CHUNK && k < s->candidates.count; k++) {
        if (!moved || pair_is_marked(&s->candidates.at[k].pair, moved)) {
            batch[count] = &s->candidates.at[k];
            pairs[count++] = s->candidates.at[k].pair;
        }
        if (count == PATH_BATCH) {
            trace_batch(job, batch, pairs, count);
            count = 0;
        }
    }
    if (count > 0) {
        trace_batch(job, batch, pairs, count);
    }
}

void trace_candidates(condense_collision *c, const vec *from, const vec *to,
                      const unsigned char *moved) {
    trace_job job = {c, from, to, moved};
    run_chunks(c, (c->search.candidates.count + CHUNK - 1) / CHUNK, trace_chunk, &job);
}

bool trace_path(condense_collision *c, const vec *from, const vec *to, const unsigned char *moved) {
    bool renewed;
    if (!search_cover(c, from, to, &renewed)) {
        return false;
    }
    trace_candidates(c, from, to, renewed ? NULL : moved);
    return true;
}
