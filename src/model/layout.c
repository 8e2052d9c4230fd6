#include "base/tasks.h"
#include "model/term.h"

typedef int sort_key(const context *ctx, int lowest, int highest);

static int lowest_vertex(const context *ctx, int lowest, int highest) {
    (void)ctx, (void)highest;
    return lowest;
}

static int range_of(const context *ctx, int lowest, int highest) {
    int range = ctx->parts + context_part_of(ctx, lowest);
    for (int other = ctx->parts + context_part_of(ctx, highest); other != range; other /= 2) {
        range /= 2;
    }
    return range;
}

// A stable counting sort. Afterwards key k's elements start at tally[k].
static void sort_elements(const layout_source *source, sort_key *key, int key_count, int count,
                          const int *from, int *to) {
    const context *ctx = source->ctx;
    const term *t = source->t;
    memset(source->tally, 0, (key_count + 2) * sizeof *source->tally);
    for (int pass = 0; pass < 2; pass++) {
        for (int k = 0; k < count; k++) {
            int lowest = ctx->vertex_count, highest = 0;
            for (int a = 0; a < t->host.arity; a++) {
                const int v = t->stencils[from[k] * t->host.arity + a];
                lowest = MIN(lowest, v);
                highest = MAX(highest, v);
            }
            int *tally = source->tally + key(ctx, lowest, highest);
            if (pass == 0) {
                tally[2]++;
            } else {
                to[tally[1]++] = from[k];
            }
        }
        counts_to_starts(pass == 0 ? key_count : 0, source->tally + 1);
    }
}

size_t layout_block_capacity(const context *ctx, int capacity) {
    return MIN(capacity, capacity / SOLVER_LANES + 2 * ctx->parts);
}

bool layout_allocate(context *ctx, arena *memory, const solver_term *host, int capacity,
                     layout *out) {
    const size_t blocks = layout_block_capacity(ctx, capacity), lanes = blocks * SOLVER_LANES;
    TAKE(ctx, memory, out->range_start, 2 * ctx->parts + 1);
    TAKE(ctx, memory, out->counts, blocks);
    TAKE(ctx, memory, out->members, lanes);
    TAKE(ctx, memory, out->elements, lanes);
    TAKE(ctx, memory, out->vertices, lanes * host->arity);
    TAKE(ctx, memory, out->parameters, lanes * host->parameter_count);
    return !memory->failed;
}

void layout_refill_block(const layout_source *source, int block, layout *out) {
    const term *t = source->t;
    const size_t width = t->host.parameter_count, first = (size_t)block * SOLVER_LANES;
    const bool packed = t->host.flags & SOLVER_TERM_PACKED;
    for (int lane = 0; lane < SOLVER_LANES; lane++) {
        const int e = out->elements[first + lane] = t->elements[out->members[first + lane]];
        for (size_t k = 0; k < width; k++) {
            const size_t place = packed ? k * SOLVER_LANES + lane : lane * width + k;
            out->parameters[first * width + place] = source->parameters[e * width + k];
        }
    }
}

static void fill_block(const layout_source *source, const int *members, int count, size_t block,
                       layout *out) {
    const size_t arity = source->t->host.arity;
    out->counts[block] = count;
    for (int lane = 0; lane < SOLVER_LANES; lane++) {
        const int e = out->members[block * SOLVER_LANES + lane] = members[lane < count ? lane : 0];
        for (size_t a = 0; a < arity; a++) {
            out->vertices[(block * arity + a) * SOLVER_LANES + lane] =
                source->t->stencils[e * arity + a];
        }
    }
    layout_refill_block(source, (int)block, out);
}

void layout_fill(const layout_source *source, int count, layout *out) {
    const context *ctx = source->ctx;
    const term *t = source->t;
    int *by_vertex = t->order + t->capacity, block = 0;
    sort_elements(source, lowest_vertex, ctx->vertex_count, count, t->order, by_vertex);
    sort_elements(source, range_of, 2 * ctx->parts, count, by_vertex, t->order);
    for (int range = 1; range < 2 * ctx->parts; range++) {
        const int end = source->tally[range + 1];
        for (int k = source->tally[range]; k < end; k += SOLVER_LANES) {
            fill_block(source, t->order + k, MIN(SOLVER_LANES, end - k), block++, out);
        }
        out->range_start[range + 1] = block;
    }
}

typedef struct {
    const graph *pattern;
    const term *t;
    atomic_bool missing;
} slot_search;

static void find_range_slots(void *data, int chunk, int worker) {
    (void)worker;
    slot_search *search = data;
    const graph *pattern = search->pattern;
    const layout *l = &search->t->blocks;
    const size_t arity = search->t->host.arity;
    bool missing = false;
    for (int block = l->range_start[chunk + 1]; block < l->range_start[chunk + 2]; block++) {
        const int *vertices = l->vertices + block * arity * SOLVER_LANES;
        int *slot = search->t->slots + (size_t)block * corner_pairs((int)arity) * SOLVER_LANES;
        for (size_t a = 0; a < arity; a++) {
            const int *rows = vertices + a * SOLVER_LANES;
            for (size_t k = 0; k < a * SOLVER_LANES; k++) {
                const int edge = graph_find(pattern, rows[k % SOLVER_LANES], vertices[k]);
                missing |= edge < 0;
                *slot++ = edge < 0 ? pattern->block_count + chunk : pattern->block[edge];
            }
            for (int lane = 0; lane < SOLVER_LANES; lane++) {
                *slot++ = pattern->diagonal[rows[lane]];
            }
        }
    }
    if (missing) {
        atomic_store(&search->missing, true);
    }
}

void term_find_slots(context *ctx, const graph *pattern, term *t) {
    slot_search search = {pattern, t, false};
    tasks_run(ctx, 2 * ctx->parts - 1, find_range_slots, &search);
    t->lacks_slots = atomic_load(&search.missing);
}
