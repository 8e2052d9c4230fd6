// What every layer of one handle shares: its size, its host, its threads and its error.
#ifndef BASE_CONTEXT_H
#define BASE_CONTEXT_H

#include "simd/isa.h"
#include <condense/external.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { MAX_PARTS = 64, MAX_WORKERS = 256 };
enum { LEAST_SHARED_VERTICES = 300 }; // fewer are not worth a second thread

typedef struct context {
    int dimension;
    int vertex_count;
    int vertex_capacity; // of arrays that last, so that vertices can be added in place
    int parts; // runs of vertices: a power of two set by the size alone, so sums ignore the threads
    isa_level isa;
    solver_host host;
    const solver_external *external; // the handle's, which may be all zero; or NULL
    atomic_flag *allocator_busy;     // shared by the contexts of one handle; or NULL
    int workers;
    int first_worker;    // the handle's worker that this context's first one is
    int default_workers; // counted once, because factors keep scratch memory for each worker
    struct task_pool *pool;
    solver_error error;
    char message[320];
} context;

void context_init(context *ctx, int dimension, int vertex_count, const solver_host *host);
// For some of the vertices of `outer`, on its threads.
void context_init_within(context *ctx, const context *outer, int vertex_count);

// Functions that can fail return false, having recorded the cause with this.
#define FAIL(ctx, error, ...) (context_record(ctx, error, __VA_ARGS__), false)
__attribute__((format(printf, 3, 4))) void context_record(context *ctx, solver_error error,
                                                          const char *format, ...);

// Before a callback runs, and after it has returned nonzero. The second returns false.
static inline void context_await_failure(solver_failure *failure) {
    failure->size = sizeof *failure;
    failure->error = SOLVER_CALLBACK_FAILED;
    failure->message[0] = '\0';
}
bool context_record_failure(context *ctx, const solver_failure *failure, const char *by_default);

double context_seconds(void);

// Whether the factor of so many vertices is the host's to hold.
static inline bool context_factors_outside(const context *ctx, int vertex_count) {
    const solver_external *e = ctx->external;
    return e && e->analyse && (size_t)vertex_count >= e->least_vertices;
}

static inline int context_part_begin(const context *ctx, int part) {
    return (int)((int64_t)ctx->vertex_count * part / ctx->parts);
}

static inline int context_part_of(const context *ctx, int vertex) {
    return (int)((((int64_t)vertex + 1) * ctx->parts - 1) / ctx->vertex_count);
}

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline int round_up(int value, int step) { return (value + step - 1) / step * step; }

#endif
