#include "islands/island.h"

island *island_create(input *given, int count, const int *vertices, const double *x) {
    arena memory = {0};
    island *isle = arena_take(given->ctx, &memory, 1, sizeof *isle);
    if (!isle) {
        return NULL;
    }
    isle->memory = memory;
    context *ctx = &isle->ctx;
    context_init_within(ctx, given->ctx, count);
    ctx->vertex_capacity += count >= LEAST_SHARED_VERTICES ? count / VERTEX_SLACK : 0;
    if (!model_init(ctx, &isle->m, given, vertices, x) ||
        !engine_init(&isle->e, &isle->m, &isle->settings) ||
        !integrator_init(ctx, &isle->memory, &isle->time)) {
        context_record(given->ctx, ctx->error, "%s", ctx->message);
        island_destroy(isle);
        return NULL;
    }
    hot_spot_attach(&isle->hot, &isle->e);
    return isle;
}

void island_destroy(island *isle) {
    context ctx = isle->ctx;
    hot_spot_drop(&isle->hot);
    arena_clear(&ctx, &isle->path.memory);
    if (isle->e.ctx) {
        engine_release(&isle->e);
    }
    model_release(&isle->m);
    arena_clear(&ctx, &isle->memory);
}
