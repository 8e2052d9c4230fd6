#include "base/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

void context_init(context *ctx, int dimension, int vertex_count, const solver_host *host) {
    *ctx = (context){.dimension = dimension,
                     .vertex_count = vertex_count,
                     .vertex_capacity = vertex_count,
                     .parts = 1,
                     .isa = isa_detect(),
                     .host = *host,
                     .workers = 1};
    // More parts feed more threads, but cut more elements.
    while (ctx->parts < MAX_PARTS &&
           vertex_count >= LEAST_SHARED_VERTICES * ctx->parts * ctx->parts) {
        ctx->parts *= 2;
    }
}

void context_init_within(context *ctx, const context *outer, int vertex_count) {
    context_init(ctx, outer->dimension, vertex_count, &outer->host);
    ctx->isa = outer->isa;
    ctx->external = outer->external;
    ctx->allocator_busy = outer->allocator_busy;
    ctx->workers = outer->workers;
    ctx->first_worker = outer->first_worker;
    ctx->pool = outer->pool;
}

void context_record(context *ctx, solver_error error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ctx->error = error;
    vsnprintf(ctx->message, sizeof ctx->message, format, arguments);
    va_end(arguments);
}

bool context_record_failure(context *ctx, const solver_failure *failure, const char *by_default) {
    const bool known = failure->error > SOLVER_OK && failure->error <= SOLVER_TOO_LARGE;
    return FAIL(ctx, known ? failure->error : SOLVER_CALLBACK_FAILED, "%.*s",
                (int)sizeof failure->message, failure->message[0] ? failure->message : by_default);
}

double context_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
