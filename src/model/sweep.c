#include "model/sweep.h"

#include "base/tasks.h"
#include <stdio.h>

// Gives a term that is not relative the positions as the host knows them.
static void add_origin(const element_block *block, vec4 origin, double *positions) {
    for (int k = 0; k < block->size; k++) {
        for (int lane = 0; lane < SOLVER_LANES; lane++) {
            positions[k * block->step + lane * block->lane_step] += origin[k % block->dimension];
        }
    }
}

static void gather_positions(const model *m, const element_block *block, const vec4 *x,
                             double *to) {
    ISA_SELECT(block_kernels, m->ctx->isa)->gather(block, x, to);
    if (m->shifted && !(block->t->host.flags & SOLVER_TERM_RELATIVE)) {
        add_origin(block, m->origin, to);
    }
}

void block_gather(const model *m, const term *t, const layout *l, int index, const vec4 *x,
                  bool hessian, int worker, element_block *block) {
    const int n = t->host.arity * m->ctx->dimension, vector = n * SOLVER_LANES;
    const bool packed = t->host.flags & SOLVER_TERM_PACKED;
    const size_t first_lane = (size_t)index * SOLVER_LANES;
    double *positions = m->scratch + m->scratch_size * worker, *start = positions + vector;
    double *energy = start + vector, *gradient = energy + SOLVER_LANES, *matrix = gradient + vector;
    *block = (element_block){
        .t = t,
        .index = index,
        .vertices = l->vertices + first_lane * t->host.arity,
        .dimension = m->ctx->dimension,
        .size = n,
        .batch = {.size = sizeof(solver_batch),
                  .count = l->counts[index],
                  .elements = l->elements + first_lane,
                  .x = positions,
                  .start = t->host.flags & SOLVER_TERM_NEEDS_START ? start : NULL,
                  .parameters = l->parameters + first_lane * t->host.parameter_count,
                  .energy = energy,
                  .gradient = gradient,
                  .hessian = hessian ? matrix : NULL,
                  .time_step = m->time_step,
                  .failure = &m->failures[worker]},
        .step = packed ? SOLVER_LANES : 1,
        .lane_step = packed ? 1 : n,
        .hessian_lane_step = packed ? 1 : n * n,
        .x = positions,
        .spare = matrix + n * vector};
    if (block->batch.start) {
        gather_positions(m, block, m->start, start);
    }
    gather_positions(m, block, x, positions);
}

int block_evaluate(const element_block *block) {
    const solver_term *host = &block->t->host;
    term_await_failure(block->batch.failure);
    if (!(host->flags & SOLVER_TERM_PACKED)) {
        // The three outputs lie one after another.
        const size_t n = block->size, entries = 1 + n + (block->batch.hessian ? n * n : 0);
        memset(block->batch.energy, 0, entries * SOLVER_LANES * sizeof(double));
    }
    if (!block->t->host_elements) {
        return host->evaluate(host->user, &block->batch);
    }
    solver_batch renamed = block->batch;
    int elements[SOLVER_LANES];
    for (int lane = 0; lane < SOLVER_LANES; lane++) {
        elements[lane] = term_host_element(block->t, block->batch.elements[lane]);
    }
    renamed.elements = elements;
    return host->evaluate(host->user, &renamed);
}

bool block_failure(model *m, const element_block *block, int code) {
    char cause[100];
    snprintf(cause, sizeof cause,
             "its callback returned %d for the batch that starts with element %d", code,
             term_host_element(block->t, block->batch.elements[0]));
    return term_record_failure(m->ctx, block->t, block->batch.failure, cause);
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

typedef struct {
    model *m;
    const sweep *s;
    bool thread_safe; // the kind of term that this pass takes
    atomic_bool failed;
    atomic_bool half_done[MAX_PARTS]; // one of the range's two children is
} sweep_pass;

static bool takes(const sweep_pass *pass, const term *t) {
    return (t->selected || !pass->s->selected_only) &&
           pass->thread_safe == ((t->host.flags & SOLVER_TERM_THREAD_SAFE) != 0);
}

static void sweep_range(sweep_pass *pass, int range, int worker) {
    model *m = pass->m;
    const sweep *s = pass->s;
    for (int k = 0; k < m->term_count && !atomic_load(&pass->failed); k++) {
        const term *t = &m->terms[k];
        const layout *l = s->layouts ? &s->layouts[k] : &t->blocks;
        const int end = takes(pass, t) ? l->range_start[range + 1] : 0;
        for (int index = l->range_start[range]; index < end; index++) {
            element_block block;
            block_gather(m, t, l, index, s->x, s->hessian, worker, &block);
            const int code = block_evaluate(&block);
            if (code != 0) {
                if (!atomic_exchange(&pass->failed, true)) {
                    block_failure(m, &block, code);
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
    sweep_pass pass = {.m = m, .s = s, .thread_safe = true};
    tasks_run(m->ctx, m->ctx->parts, sweep_upward, &pass);
    pass.thread_safe = false;
    for (int range = 1; range < 2 * m->ctx->parts; range++) {
        sweep_range(&pass, range, 0);
    }
    return !atomic_load(&pass.failed);
}
