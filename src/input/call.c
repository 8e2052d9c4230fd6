#include "input/call.h"

#include <stdio.h>

static bool reserve(context *ctx, term_call *call, size_t numbers, int lanes) {
    if (numbers <= call->room && lanes <= call->element_room) {
        return true;
    }
    arena_clear(ctx, &call->memory);
    TAKE(ctx, &call->memory, call->x, numbers);
    TAKE(ctx, &call->memory, call->elements, lanes);
    call->room = call->memory.failed ? 0 : numbers;
    call->element_room = call->memory.failed ? 0 : lanes;
    return !call->memory.failed;
}

static int lanes_of_call(const term_call *call) {
    return call->shape.step > 1 ? SOLVER_LANES : call->batch.count;
}

bool call_load(context *ctx, term_call *call, const solver_term *host, int count,
               const int *elements) {
    const size_t lanes = round_up(count, SOLVER_LANES), width = host->parameter_count;
    const size_t n = (size_t)host->arity * ctx->dimension;
    if (!reserve(ctx, call, lanes * (3 * n + width + 1 + n * n), (int)lanes)) {
        return false;
    }
    call->shape = batch_shape_of(host, ctx->dimension);
    call->start = call->x + lanes * n;
    double *parameters = call->parameters = call->start + lanes * n,
           *energy = parameters + lanes * width;
    call->hessian = energy + lanes * (1 + n);
    call->batch =
        (solver_batch){.size = sizeof(solver_batch),
                       .count = count,
                       .elements = call->elements,
                       .x = call->x,
                       .start = host->flags & SOLVER_TERM_NEEDS_START ? call->start : NULL,
                       .parameters = parameters,
                       .energy = energy,
                       .gradient = energy + lanes};
    for (int lane = 0; lane < lanes_of_call(call); lane++) {
        const int e = call->elements[lane] = elements[lane < count ? lane : 0];
        for (size_t k = 0; k < width; k++) {
            parameters[call->shape.step > 1 ? k * SOLVER_LANES + lane : lane * width + k] =
                host->parameters[e * width + k];
        }
    }
    return true;
}

static inline void gather(size_t d, const term_call *call, const solver_term *host, const double *x,
                          double *to) {
    const size_t arity = host->arity, step = call->shape.step, lanes = lanes_of_call(call);
    for (size_t lane = 0; lane < lanes; lane++) {
        const int *stencil = host->stencils + call->elements[lane] * arity;
        double *next = to + lane * call->shape.lane_step;
        for (size_t a = 0; a < arity; a++) {
            for (size_t axis = 0; axis < d; axis++, next += step) {
                *next = x[d * stencil[a] + axis];
            }
        }
    }
}

void call_gather(const term_call *call, const solver_term *host, const double *x, double *to) {
    const size_t d = call->shape.size / host->arity;
    if (d == 3) { // which unrolls
        gather(3, call, host, x, to);
    } else {
        gather(d, call, host, x, to);
    }
}

bool call_run(context *ctx, term_call *call, int id, const solver_term *host, bool hessian,
              double time_step) {
    solver_batch *batch = &call->batch;
    const size_t lanes = round_up(batch->count, SOLVER_LANES), n = call->shape.size;
    solver_failure failure;
    context_await_failure(&failure);
    // The three outputs lie one after another.
    memset(batch->energy, 0, lanes * (1 + n + (hessian ? n * n : 0)) * sizeof(double));
    batch->hessian = hessian ? call->hessian : NULL;
    batch->time_step = time_step;
    batch->failure = &failure;
    const int code = host->evaluate(host->user, batch);
    const bool ok = code == 0 || call_record_batch_failure(ctx, id, batch, code);
    batch->failure = NULL;
    return ok;
}

bool call_record_failure(context *ctx, int id, const solver_failure *failure,
                         const char *by_default) {
    char text[sizeof failure->message];
    snprintf(text, sizeof text, "term %d: %s", id, by_default);
    return context_record_failure(ctx, failure, text);
}

bool call_record_batch_failure(context *ctx, int id, const solver_batch *batch, int code) {
    char cause[100];
    snprintf(cause, sizeof cause,
             "its callback returned %d for the batch that starts with element %d", code,
             batch->elements[0]);
    return call_record_failure(ctx, id, batch->failure, cause);
}
