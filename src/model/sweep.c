#include "model/sweep.h"

#include "base/tasks.h"

typedef struct {
    model *m;
    const sweep *s;
    bool anywhere; // the kind of term that this pass takes
    atomic_bool failed;
    atomic_bool half_done[MAX_PARTS]; // one of the range's two children is
} sweep_pass;

static element_block describe_block(const sweep_pass *pass, const term *t, const layout *l,
                                    int index, int worker) {
    const model *m = pass->m;
    const int n = t->host.arity * m->ctx->dimension, vector = n * SOLVER_LANES;
    const size_t first_lane = (size_t)index * SOLVER_LANES, own = m->ctx->first_worker + worker;
    double *positions = m->given->scratch + m->given->scratch_size * own,
           *start = positions + vector;
    double *energy = start + vector, *gradient = energy + SOLVER_LANES, *matrix = gradient + vector;
    return (element_block){
        .t = t,
        .index = index,
        .members = l->members + first_lane,
        .vertices = l->vertices + first_lane * t->host.arity,
        .dimension = m->ctx->dimension,
        .shape = batch_shape_of(&t->host, m->ctx->dimension),
        .batch = {.size = sizeof(solver_batch),
                  .count = l->counts[index],
                  .elements = l->elements + first_lane,
                  .x = positions,
                  .start = t->host.flags & SOLVER_TERM_NEEDS_START ? start : NULL,
                  .parameters = l->parameters + first_lane * t->host.parameter_count,
                  .energy = energy,
                  .gradient = gradient,
                  .hessian = pass->s->hessian ? matrix : NULL,
                  .time_step = m->time_step,
                  .failure = &m->given->failures[own]},
        .spare = matrix + n * vector};
}

// A term that is not relative gets the positions as the host knows them.
static bool needs_origin(const model *m, const term *t) {
    return m->shifted && !(t->host.flags & SOLVER_TERM_RELATIVE);
}

static void gather_positions(const model *m, const element_block *block, const vec4 *x,
                             const double *scratch) {
    double *to = (double *)scratch;
    const batch_shape shape = block->shape;
    ISA_SELECT(block_kernels, m->ctx->isa)->gather(block, x, to);
    for (int k = 0; needs_origin(m, block->t) && k < shape.size; k++) {
        for (int lane = 0; lane < SOLVER_LANES; lane++) {
            to[k * shape.step + lane * shape.lane_step] += m->origin[k % block->dimension];
        }
    }
}

static const vec4 *start_of(const sweep_pass *pass) {
    return pass->s->start ? pass->s->start : pass->m->start;
}

// Returns the callback's code.
static int evaluate_block(const sweep_pass *pass, const element_block *block) {
    const solver_term *host = &block->t->host;
    if (host->flags & SOLVER_TERM_NEEDS_START) {
        gather_positions(pass->m, block, start_of(pass), block->batch.start);
    }
    gather_positions(pass->m, block, pass->s->x, block->batch.x);
    if (!(host->flags & SOLVER_TERM_PACKED)) {
        // The three outputs lie one after another.
        const size_t n = block->shape.size, entries = 1 + n + (pass->s->hessian ? n * n : 0);
        memset(block->batch.energy, 0, entries * SOLVER_LANES * sizeof(double));
    }
    context_await_failure(block->batch.failure);
    return host->evaluate(host->user, &block->batch);
}

static void gather_whole(const model *m, const term *t, const vec4 *x, double *to) {
    const int d = m->ctx->dimension;
    const vec4 origin = needs_origin(m, t) ? m->origin : (vec4){0};
    for (size_t k = 0; k < (size_t)t->host.count * t->host.arity; k++) {
        vec4_store(d, x[t->stencils[k]] + origin, to + d * k);
    }
}

// A whole term lies in one model. It is called once, and its blocks then copy their results.
static bool evaluate_whole(const sweep_pass *pass, const term *t) {
    model *m = pass->m;
    input_term *given = input_term_with(m->given, t->id);
    term_call *call = &given->call;
    if (!call_load(m->ctx, call, &given->host, t->host.count, t->elements)) {
        return false;
    }
    if (call->batch.start) {
        gather_whole(m, t, start_of(pass), call->start);
    }
    gather_whole(m, t, pass->s->x, call->x);
    return call_run(m->ctx, call, t->id, &given->host, pass->s->hessian, m->time_step);
}

static void copy_from_whole(const model *m, const element_block *block) {
    const solver_batch *whole = &input_term_with(m->given, block->t->id)->call.batch;
    const size_t n = block->shape.size;
    for (size_t lane = 0; lane < SOLVER_LANES; lane++) {
        const size_t e = block->members[lane];
        block->batch.energy[lane] = whole->energy[e];
        memcpy(block->batch.gradient + lane * n, whole->gradient + e * n, n * sizeof(double));
        if (block->batch.hessian) {
            memcpy(block->batch.hessian + lane * n * n, whole->hessian + e * n * n,
                   n * n * sizeof(double));
        }
    }
}

mat3 block_corner_hessian(const element_block *b, int lane, int row_corner, int column_corner) {
    const int d = b->dimension;
    mat3 H = {0};
    for (int i = 0; i < d; i++) {
        for (int j = 0; j < d; j++) {
            H.m[i][j] = block_hessian_entry(b, lane, d * row_corner + i, d * column_corner + j);
        }
    }
    return H;
}

void block_traces(const element_block *block, double traces[SOLVER_LANES]) {
    const batch_shape shape = block->shape;
    memset(traces, 0, SOLVER_LANES * sizeof *traces);
    for (int k = 0; k < shape.size; k++) {
        const double *entry = block->batch.hessian + k * (shape.size + 1) * shape.step;
        for (int lane = 0; lane < SOLVER_LANES; lane++) {
            traces[lane] += fabs(entry[lane * shape.hessian_lane_step]);
        }
    }
}

static bool takes(const model *m, const sweep *s, const term *t) {
    return t->host.count > 0 && model_counts_term(m, t, s->hessian) &&
           (!s->takes_term || s->takes_term(s->data, t));
}

static void sweep_range(sweep_pass *pass, int range, int worker) {
    model *m = pass->m;
    const sweep *s = pass->s;
    for (int k = 0; k < m->terms.count && !atomic_load(&pass->failed); k++) {
        const term *t = &m->terms.at[k];
        if (pass->anywhere != (term_runs_anywhere(&t->host) && !s->serial) || !takes(m, s, t)) {
            continue;
        }
        const layout *l = s->layouts ? &s->layouts[k] : &t->blocks;
        for (int index = l->range_start[range]; index < l->range_start[range + 1]; index++) {
            const element_block block = describe_block(pass, t, l, index, worker);
            if (s->takes_block && !s->takes_block(s->data, &block)) {
                continue;
            }
            int code = 0;
            if (t->host.flags & SOLVER_TERM_WHOLE) {
                copy_from_whole(m, &block);
            } else {
                code = evaluate_block(pass, &block);
            }
            if (code != 0) {
                if (!atomic_exchange(&pass->failed, true)) {
                    call_record_batch_failure(m->ctx, t->id, &block.batch, code);
                }
                return;
            }
            s->visit(s->data, &block, range);
        }
    }
}

// Whichever thread finishes the second of two ranges goes on to the one that holds them.
static void sweep_upward(void *data, int part, int worker) {
    sweep_pass *pass = data;
    int range = pass->m->ctx->parts + part;
    do {
        sweep_range(pass, range, worker);
        range /= 2;
    } while (range >= 1 && atomic_exchange(&pass->half_done[range], true));
}

bool sweep_run(model *m, const sweep *s) {
    sweep_pass pass = {.m = m, .s = s, .anywhere = true};
    bool any_shared = false, any_serial = false;
    EACH_TERM(m, t) {
        if (!takes(m, s, t)) {
            continue;
        }
        if (t->host.flags & SOLVER_TERM_WHOLE && !evaluate_whole(&pass, t)) {
            return false;
        }
        const bool shared = term_runs_anywhere(&t->host) && !s->serial;
        any_shared |= shared;
        any_serial |= !shared;
    }
    if (any_shared) {
        tasks_run(m->ctx, m->ctx->parts, sweep_upward, &pass);
    }
    pass.anywhere = false;
    for (int range = 1; any_serial && range < 2 * m->ctx->parts; range++) {
        sweep_range(&pass, range, 0);
    }
    return !atomic_load(&pass.failed);
}
