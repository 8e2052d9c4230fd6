#include "adjoint/batches.h"

#include "base/tasks.h"
#include <math.h>

enum { CHUNK_ELEMENTS = 2048 }; // fixed, so that the threads change no bit

batch_input batch_parameter(const batch_walk *walk, size_t index) {
    const solver_term *host = walk->job.host;
    return (batch_input){walk->call.parameters + index * walk->call.shape.step,
                         host->flags & SOLVER_TERM_PACKED ? 1 : host->parameter_count};
}

bool batch_run(batch_walk *walk, double *copy) {
    const batch_job *job = &walk->job;
    if (!call_run(job->ctx, &walk->call, job->id, job->host, false, job->poses->h)) {
        return false;
    }
    if (copy) {
        const size_t lanes = round_up((int)walk->count, SOLVER_LANES);
        memcpy(copy, walk->call.batch.gradient, lanes * walk->call.shape.size * sizeof *copy);
    }
    return true;
}

bool batch_weigh(const batch_walk *walk, const double *values, size_t result) {
    for (size_t lane = 0; lane < walk->count; lane++) {
        double sum = 0;
        for (int k = 0; k < walk->call.shape.size; k++) {
            sum -= walk->response[batch_place(walk, lane, k)] * values[batch_place(walk, lane, k)];
        }
        if (!isfinite(sum)) {
            return FAIL(walk->job.ctx, SOLVER_NOT_FINITE,
                        "term %d, element %d: its gradient is not finite near the solve's answer",
                        walk->job.id, walk->call.elements[lane]);
        }
        batch_results(walk, lane)[result] = sum;
    }
    return true;
}

static bool load(batch_walk *walk, const int *elements) {
    term_call *call = &walk->call;
    const solver_term *host = walk->job.host;
    const element_poses *poses = walk->job.poses;
    if (!call_load(walk->job.ctx, call, host, (int)walk->count, elements)) {
        return false;
    }
    call_gather(call, host, poses->end, call->x);
    if (call->batch.start) {
        call_gather(call, host, poses->start, call->start);
    }
    if (poses->response) {
        call_gather(call, host, poses->response, walk->response);
    }
    for (int k = 0; host->flags & SOLVER_TERM_ANCHORED && k < call->shape.size; k++) {
        const batch_input anchor =
            batch_parameter(walk, host->parameter_count - call->shape.size + k);
        for (size_t lane = 0; lane < walk->count; lane++) {
            anchor.at[lane * anchor.lane_step] = call->x[batch_place(walk, lane, k)];
        }
    }
    return batch_run(walk, walk->gradient);
}

static void walk_through(batch_walk walk, int first, int end) {
    context *ctx = walk.job.ctx;
    const solver_term *host = walk.job.host;
    const size_t length = call_length(host), lanes = round_up((int)length, SOLVER_LANES);
    const size_t numbers = lanes * host->arity * ctx->dimension;
    arena scratch = {0};
    int *elements = arena_take(ctx, &scratch, lanes, sizeof *elements);
    TAKE(ctx, &scratch, walk.lanes, lanes);
    TAKE(ctx, &scratch, walk.response, numbers);
    TAKE(ctx, &scratch, walk.gradient, numbers);
    TAKE(ctx, &scratch, walk.ahead, numbers);
    TAKE(ctx, &scratch, walk.slopes, numbers);
    bool ok = !scratch.failed;
    for (int e = first; ok && e < end; e++) {
        if (host->stencils[(size_t)e * host->arity] >= 0) { // or else it has been removed
            elements[walk.count++] = e;
        }
        if (walk.count == length || (walk.count > 0 && e == end - 1)) {
            ok = load(&walk, elements) && walk.job.visit(&walk);
            walk.count = 0;
        }
    }
    arena_clear(ctx, &walk.call.memory);
    arena_clear(ctx, &scratch);
}

typedef struct {
    const batch_job *job;
    double *results;
    context *contexts; // each chunk's, for its error
    int length;        // of a chunk
} batch_loop;

static void walk_chunk(void *data, int chunk, int worker) {
    (void)worker;
    const batch_loop *loop = data;
    batch_walk walk = {*loop->job, .results = loop->results};
    walk.job.ctx = &loop->contexts[chunk];
    context_init_within(walk.job.ctx, loop->job->ctx, 0);
    const int first = chunk * loop->length;
    walk_through(walk, first, first + MIN(loop->length, walk.job.host->count - first));
}

double *batches_map(const batch_job *job, arena *memory) {
    context *ctx = job->ctx;
    const solver_term *host = job->host;
    const bool shared =
        (host->flags & (SOLVER_TERM_THREAD_SAFE | SOLVER_TERM_WHOLE)) == SOLVER_TERM_THREAD_SAFE;
    batch_loop loop = {job, .length = shared ? CHUNK_ELEMENTS : host->count};
    const int chunks = host->count == 0 || host->flags & SOLVER_TERM_GUIDE
                           ? 0
                           : 1 + (host->count - 1) / loop.length;
    TAKE(ctx, memory, loop.contexts, chunks);
    if (!TAKE(ctx, memory, loop.results, host->count * job->width)) {
        return NULL;
    }
    tasks_run(ctx, chunks, walk_chunk, &loop);
    for (const context *own = loop.contexts; own < loop.contexts + chunks; own++) {
        if (own->error) {
            context_record(ctx, own->error, "%s", own->message);
            return NULL;
        }
    }
    return loop.results;
}
