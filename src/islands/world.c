#include "islands/world.h"

#include "base/tasks.h"

// Islands differ in their work, so each thread's share comes in this many chunks.
enum { CHUNKS_PER_WORKER = 32 };

bool world_init(context *ctx, world *w) {
    *w = (world){.ctx = ctx};
    return input_init(ctx, &w->given);
}

void world_release(world *w) {
    context *ctx = w->ctx;
    EACH_ISLAND(w, isle) { island_destroy(isle); }
    for (int k = 0; k < w->dealt.count; k++) {
        arena_clear(ctx, &w->dealt.at[k].starts.memory);
        arena_clear(ctx, &w->dealt.at[k].elements.memory);
    }
    arena_clear(ctx, &w->dealt.memory);
    arena_clear(ctx, &w->contacts.starts.memory);
    arena_clear(ctx, &w->contacts.sorted.memory);
    arena_clear(ctx, &w->islands.memory);
    arena_clear(ctx, &w->island_of.memory);
    arena_clear(ctx, &w->own_of.memory);
    arena_clear(ctx, &w->bodies.body_of.memory);
    arena_clear(ctx, &w->bodies.joined.memory);
    arena_clear(ctx, &w->bodies.recent.memory);
    arena_clear(ctx, &w->bodies.stopped.memory);
    input_release(&w->given);
}

void world_configure(world *w, const engine_settings *settings) {
    const bool survives = inverse_survives(&w->settings.options, &settings->options) &&
                          w->settings.basis_noise == settings->basis_noise;
    EACH_ISLAND(w, isle) {
        if (!survives) {
            hot_spot_drop(&isle->hot);
            engine_drop_inverse(&isle->e);
        }
    }
    w->settings = *settings;
}

typedef struct {
    world *w;
    island_action *action;
    void *data;
    int chunks;
    atomic_int first_failed;
} island_loop;

static void act(island_loop *loop, island *isle, int worker) {
    int failed = atomic_load(&loop->first_failed);
    isle->ctx.first_worker = worker;
    if (isle->index > failed || loop->action(loop->w, isle, loop->data)) {
        return;
    }
    while (isle->index < failed &&
           !atomic_compare_exchange_weak(&loop->first_failed, &failed, isle->index)) {
    }
}

static void act_on_chunk(void *data, int chunk, int worker) {
    island_loop *loop = data;
    const int64_t count = loop->w->islands.count;
    for (int64_t k = count * chunk / loop->chunks; k < count * (chunk + 1) / loop->chunks; k++) {
        island *isle = loop->w->islands.at[k];
        if (!isle->pooled) {
            act(loop, isle, worker);
        }
    }
}

bool world_each(world *w, island_action *action, void *data) {
    const int count = w->islands.count;
    island_loop loop = {w, action, data,
                        w->needs_caller ? 1 : MIN(count, CHUNKS_PER_WORKER * w->ctx->workers),
                        count};
    int others = 0;
    EACH_ISLAND(w, isle) {
        if (isle->pooled) {
            act(&loop, isle, 0);
        }
        others += !isle->pooled;
    }
    if (others > 0) {
        loop.chunks = others > 1 ? loop.chunks : 1;
        tasks_run(w->ctx, loop.chunks, act_on_chunk, &loop);
    }
    const int failed = atomic_load(&loop.first_failed);
    if (failed == count) {
        return true;
    }
    const context *own = &w->islands.at[failed]->ctx;
    return FAIL(w->ctx, own->error, "%s", own->message);
}

solver_status status_worse(solver_status a, solver_status b) {
    static const int ranks[] = {
        [SOLVER_CONVERGED] = 0,       [SOLVER_PRECISION_LIMIT] = 1, [SOLVER_STALLED] = 2,
        [SOLVER_ITERATION_LIMIT] = 3, [SOLVER_TIME_LIMIT] = 4,      [SOLVER_CANCELLED] = 5,
        [SOLVER_UNFINISHED] = 6};
    return ranks[a] > ranks[b] ? a : b;
}

solver_stats world_stats(const world *w) {
    solver_stats all = w->retired;
    double square = 0;
    all.size = sizeof all;
    all.status = SOLVER_CONVERGED;
    EACH_ISLAND(w, isle) {
        const solver_stats *own = &isle->e.s.stats;
        stats_add_work(&all, own);
        all.status = status_worse(all.status, own->status);
        all.rebuild_due |= own->rebuild_due;
        all.energy += own->energy;
        square += own->residual * own->residual;
        all.relative_residual = fmax(all.relative_residual, own->relative_residual);
        all.contraction = fmax(all.contraction, own->contraction);
    }
    all.residual = sqrt(square);
    all.threads = w->ctx->workers;
    all.islands = w->islands.count;
    all.seconds = context_seconds() - w->clock.started;
    return all;
}
