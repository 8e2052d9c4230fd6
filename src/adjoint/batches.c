#include "adjoint/batches.h"

#include <math.h>

batch_input batch_parameter(const batch_walk *walk, size_t index) {
    const bool packed = walk->host->flags & SOLVER_TERM_PACKED;
    return (batch_input){walk->call.parameters + index * walk->call.shape.step,
                         packed ? 1 : walk->host->parameter_count};
}

bool batch_run(batch_walk *walk) {
    return call_run(walk->ctx, &walk->call, walk->id, walk->host, false, walk->poses->h);
}

static size_t gradient_length(const batch_walk *walk) {
    return (size_t)round_up((int)walk->count, SOLVER_LANES) * walk->call.shape.size;
}

bool batch_difference(batch_walk *walk, batch_input varied) {
    const double *gradient = walk->call.batch.gradient;
    for (size_t lane = 0; lane < walk->count; lane++) {
        double *value = varied.at + lane * varied.lane_step;
        walk->centres[lane] = *value;
        walk->spans[lane] = *value += walk->steps[lane];
    }
    if (!batch_run(walk)) {
        return false;
    }
    memcpy(walk->slopes, gradient, gradient_length(walk) * sizeof *gradient);
    for (size_t lane = 0; lane < walk->count; lane++) {
        double *value = varied.at + lane * varied.lane_step;
        walk->spans[lane] -= *value = walk->centres[lane] - walk->steps[lane];
    }
    if (!batch_run(walk)) {
        return false;
    }
    for (size_t lane = 0; lane < walk->count; lane++) {
        const double scale = 1 / walk->spans[lane];
        varied.at[lane * varied.lane_step] = walk->centres[lane];
        for (int k = 0; k < walk->call.shape.size; k++) {
            const size_t place = batch_place(walk, lane, k);
            walk->slopes[place] = scale * (walk->slopes[place] - gradient[place]);
        }
    }
    return true;
}

bool batch_weigh(batch_walk *walk, const double *values) {
    for (size_t lane = 0; lane < walk->count; lane++) {
        double sum = 0;
        for (int k = 0; k < walk->call.shape.size; k++) {
            sum -= walk->response[batch_place(walk, lane, k)] * values[batch_place(walk, lane, k)];
        }
        if (!isfinite(sum)) {
            return FAIL(walk->ctx, SOLVER_NOT_FINITE,
                        "term %d, element %d: its gradient is not finite near the solve's answer",
                        walk->id, walk->call.elements[lane]);
        }
        walk->sums[lane] = sum;
    }
    return true;
}

static bool load(batch_walk *walk, const int *elements) {
    term_call *call = &walk->call;
    const solver_term *host = walk->host;
    if (!call_load(walk->ctx, call, host, (int)walk->count, elements)) {
        return false;
    }
    call_gather(call, host, walk->poses->end, call->x);
    if (call->batch.start) {
        call_gather(call, host, walk->poses->start, call->start);
    }
    if (walk->poses->response) {
        call_gather(call, host, walk->poses->response, walk->response);
    }
    for (int k = 0; host->flags & SOLVER_TERM_ANCHORED && k < call->shape.size; k++) {
        const batch_input anchor =
            batch_parameter(walk, host->parameter_count - call->shape.size + k);
        for (size_t lane = 0; lane < walk->count; lane++) {
            anchor.at[lane * anchor.lane_step] = call->x[batch_place(walk, lane, k)];
        }
    }
    return true;
}

bool batches_visit(batch_walk walk, batch_visitor *visit) {
    context *ctx = walk.ctx;
    const solver_term *host = walk.host;
    if (host->count == 0 || host->flags & SOLVER_TERM_GUIDE) {
        return true;
    }
    const size_t length = call_length(host), lanes = round_up((int)length, SOLVER_LANES);
    arena scratch = {0};
    int *elements = arena_take(ctx, &scratch, lanes, sizeof *elements);
    TAKE(ctx, &scratch, walk.response, lanes * host->arity * ctx->dimension);
    TAKE(ctx, &scratch, walk.slopes, lanes * host->arity * ctx->dimension);
    TAKE(ctx, &scratch, walk.steps, lanes);
    TAKE(ctx, &scratch, walk.centres, lanes);
    TAKE(ctx, &scratch, walk.spans, lanes);
    TAKE(ctx, &scratch, walk.sums, lanes);
    bool ok = !scratch.failed;
    for (int e = 0; ok && e < host->count; e++) {
        if (host->stencils[(size_t)e * host->arity] >= 0) { // or else it has been removed
            elements[walk.count++] = e;
        }
        if (walk.count == length || (walk.count > 0 && e == host->count - 1)) {
            ok = load(&walk, elements) && visit(&walk);
            walk.count = 0;
        }
    }
    arena_clear(ctx, &walk.call.memory);
    arena_clear(ctx, &scratch);
    return ok;
}
