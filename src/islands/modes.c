// Natural frequencies. Each island finds its own lowest, so that neither its scale nor its likeness
// to others hides any, and the lowest of all are delivered.
#include "islands/world.h"

#include "driver/vibration.h"

static const double TURN = 6.283185307179586; // in radians

typedef struct {
    const solver_modes *wanted;
    size_t length; // of the host's vectors
    double *scratch;
    vibrations *found; // by each island
    int *delivered;    // of those
} mode_search;

static bool search_island(world *w, island *isle, void *data) {
    (void)w;
    const mode_search *s = data;
    return vibrations_find(&isle->e, s->wanted, s->scratch, &s->found[isle->index]);
}

static int island_with_next(const world *w, const mode_search *s) {
    int best = 0;
    double least = INFINITY;
    for (int k = 0; k < w->islands.count; k++) {
        if (s->delivered[k] < s->found[k].count && s->found[k].values[s->delivered[k]] < least) {
            least = s->found[k].values[s->delivered[k]];
            best = k;
        }
    }
    return best;
}

// With its largest entry positive.
static void deliver_shape(const model *m, const vec4 *shape, size_t length, double *to) {
    double largest = 0;
    memset(to, 0, length * sizeof *to);
    model_export(m, shape, to);
    for (size_t k = 0; k < length; k++) {
        largest = fabs(to[k]) > fabs(largest) ? to[k] : largest;
    }
    for (size_t k = 0; largest < 0 && k < length; k++) {
        to[k] = 0 - to[k]; // and not -0
    }
}

static bool deliver(const world *w, const mode_search *s) {
    const solver_modes *wanted = s->wanted;
    size_t total = 0;
    for (int k = 0; k < w->islands.count; k++) {
        total += s->found[k].count;
    }
    if (total < wanted->count) {
        return FAIL(w->ctx, SOLVER_BAD_ARGUMENT,
                    "%zu modes are wanted, but only %zu free axes have mass", wanted->count, total);
    }
    for (size_t mode = 0; mode < wanted->count; mode++) {
        const int k = island_with_next(w, s);
        const island *isle = w->islands.at[k];
        const size_t own = s->delivered[k]++;
        const double value = s->found[k].values[own];
        wanted->frequencies[mode] = copysign(sqrt(fabs(value)), value) / TURN;
        if (wanted->shapes) {
            deliver_shape(&isle->m, s->found[k].shapes + own * isle->ctx.vertex_count, s->length,
                          wanted->shapes + mode * s->length);
        }
    }
    return true;
}

bool modes_find(world *w, const solver_modes *wanted) {
    context *ctx = w->ctx;
    arena memory = {0};
    mode_search s = {wanted, .length = (size_t)ctx->dimension * ctx->vertex_count};
    TAKE(ctx, &memory, s.found, w->islands.count);
    TAKE(ctx, &memory, s.delivered, w->islands.count);
    if (wanted->multiply_mass) {
        TAKE(ctx, &memory, s.scratch, 2 * s.length);
        w->needs_caller = true;
    }
    const bool ok = !memory.failed && world_each(w, search_island, &s) && deliver(w, &s);
    for (int k = 0; s.found && k < w->islands.count; k++) {
        arena_clear(ctx, &s.found[k].memory);
    }
    arena_clear(ctx, &memory);
    return ok;
}
