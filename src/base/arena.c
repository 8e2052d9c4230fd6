#include "base/arena.h"

#include <sched.h>
#include <sys/mman.h>

enum { MARGIN = 64, HUGE_PAGE = 2 << 20 };

// Islands allocate on several threads, and a host's allocator need not expect that.
static void enter_allocator(const context *ctx) {
    while (ctx->allocator_busy && atomic_flag_test_and_set(ctx->allocator_busy)) {
        sched_yield();
    }
}

static void leave_allocator(const context *ctx) {
    if (ctx->allocator_busy) {
        atomic_flag_clear(ctx->allocator_busy);
    }
}

static void *allocate(const context *ctx, size_t bytes) {
    if (ctx->host.allocate) {
        enter_allocator(ctx);
        void *given = ctx->host.allocate(ctx->host.user, bytes, MARGIN);
        leave_allocator(ctx);
        return given;
    }
    void *memory = NULL;
    if (posix_memalign(&memory, bytes >= HUGE_PAGE ? HUGE_PAGE : MARGIN, bytes) != 0) {
        return NULL;
    }
#ifdef MADV_HUGEPAGE
    if (bytes >= HUGE_PAGE) {
        madvise(memory, bytes, MADV_HUGEPAGE); // factors are streamed at every iteration
    }
#endif
    return memory;
}

void *arena_take_dirty(context *ctx, arena *from, size_t count, size_t size) {
    if (from->failed) {
        return NULL;
    }
    const size_t bytes = (count * size + (size_t)3 * MARGIN - 1) / MARGIN * MARGIN;
    char *memory = count <= SIZE_MAX / 2 / size ? allocate(ctx, bytes) : NULL;
    if (!memory) {
        from->failed = true;
        context_record(ctx, SOLVER_NO_MEMORY, "out of memory: could not get %.3g MB",
                       1e-6 * (double)count * (double)size);
        return NULL;
    }
    memset(memory, 0, MARGIN);
    memset(memory + MARGIN + count * size, 0, bytes - MARGIN - count * size);
    *(void **)memory = from->newest;
    from->newest = memory;
    return memory + MARGIN;
}

void *arena_take(context *ctx, arena *from, size_t count, size_t size) {
    void *memory = arena_take_dirty(ctx, from, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void arena_clear(context *ctx, arena *from) {
    void *memory = from->newest;
    *from = (arena){0}; // first, because an arena may live in its own memory
    while (memory) {
        void *older = *(void **)memory;
        if (ctx->host.release) {
            enter_allocator(ctx);
            ctx->host.release(ctx->host.user, memory);
            leave_allocator(ctx);
        } else {
            free(memory);
        }
        memory = older;
    }
}

bool arena_grow(context *ctx, arena *alone, void *array, int *capacity, int wanted, size_t size) {
    if (wanted <= *capacity) {
        return true;
    }
    arena larger = {0};
    const int room = (int)MIN(INT32_MAX, wanted + (int64_t)*capacity / 2);
    void *moved = arena_take(ctx, &larger, room, size), *old;
    if (!moved) {
        return false;
    }
    memcpy(&old, array, sizeof old);
    if (old) {
        memcpy(moved, old, *capacity * size);
    }
    memcpy(array, &moved, sizeof moved);
    arena_clear(ctx, alone);
    *alone = larger;
    *capacity = room;
    return true;
}
