// Calls a term's callback on a list of its elements, outside the solver's own blocks: for a whole
// term, for elements that lie between islands, and to check derivatives.
#ifndef INPUT_CALL_H
#define INPUT_CALL_H

#include "base/arena.h"

// Entry k of element e is at [k * step + e * lane_step], or hessian_lane_step in the Hessian.
typedef struct {
    int size; // an element's coordinates
    int step, lane_step, hessian_lane_step;
} batch_shape;

static inline batch_shape batch_shape_of(const solver_term *host, int dimension) {
    const int n = host->arity * dimension;
    return host->flags & SOLVER_TERM_PACKED ? (batch_shape){n, SOLVER_LANES, 1, 1}
                                            : (batch_shape){n, 1, n, n * n};
}

static inline double batch_hessian_entry(const solver_batch *batch, batch_shape shape, int lane,
                                         int row, int column) {
    const int k = row >= column ? row * shape.size + column : column * shape.size + row;
    return batch->hessian[k * shape.step + (size_t)lane * shape.hessian_lane_step];
}

// All zero is empty.
typedef struct {
    arena memory;
    size_t room; // in numbers
    int element_room;
    batch_shape shape;
    solver_batch batch;
    int *elements;
    double *x, *start, *parameters, *hessian; // the batch's, writable
} term_call;

// The most elements that one call of this term takes.
static inline int call_length(const solver_term *host) {
    return host->flags & SOLVER_TERM_WHOLE ? host->count : SOLVER_LANES;
}

// Makes the batch hold these elements and their parameters. The caller then sets the positions.
bool call_load(context *ctx, term_call *call, const solver_term *host, int count,
               const int *elements);
// From vectors in the host's order. `to` is the call's `x` or `start`.
void call_gather(const term_call *call, const solver_term *host, const double *x, double *to);
bool call_run(context *ctx, term_call *call, int id, const solver_term *host, bool hessian,
              double time_step);

// After a callback has returned nonzero. They return false.
bool call_record_failure(context *ctx, int id, const solver_failure *failure,
                         const char *by_default);
bool call_record_batch_failure(context *ctx, int id, const solver_batch *batch, int code);

// Terms that change get room to grow, so that most steps allocate nothing.
static inline int term_capacity(int count, bool changes) {
    return changes ? count + count / 2 + 64 : count;
}

#endif
