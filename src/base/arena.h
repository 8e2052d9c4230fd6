// Arrays that are allocated one by one, checked once and released together.
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/context.h"

// All zero is empty.
typedef struct {
    void *newest;
    bool failed; // and the context says so; later requests fail too, until arena_clear
} arena;

// Zeroed and aligned to 64 bytes. Vector code may read up to 64 bytes beyond either end.
void *arena_take(context *ctx, arena *from, size_t count, size_t size);
// The same, but not zeroed. Fresh pages are then paid for by the threads that use them, if any do.
void *arena_take_dirty(context *ctx, arena *from, size_t count, size_t size);
void arena_clear(context *ctx, arena *from);

// NOLINTNEXTLINE(bugprone-sizeof-expression): arrays of pointers are meant
#define TAKE(ctx, from, array, count) ((array) = arena_take(ctx, from, count, sizeof *(array)))
#define TAKE_VERTICES(ctx, from, array) TAKE(ctx, from, array, (ctx)->vertex_capacity)

// An array that grows, and keeps its contents. All zero is empty.
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        arena memory;                                                                              \
        __typeof__(type) *at;                                                                      \
        int count, capacity;                                                                       \
    }
#define LIST_RESERVE(ctx, list, wanted)                                                            \
    arena_grow(ctx, &(list).memory, &(list).at, &(list).capacity, wanted,                          \
               sizeof(__typeof__(*(list).at)[1]))
#define list_end(list) ((list).at ? (list).at + (list).count : NULL)
bool arena_grow(context *ctx, arena *alone, void *array, int *capacity, int wanted, size_t size);

#endif
