// Runs through a term's elements at the end of a recorded solve, a batch at a time.
#ifndef ADJOINT_BATCHES_H
#define ADJOINT_BATCHES_H

#include "adjoint/elements.h"

typedef struct {
    context *ctx;
    int id;
    const solver_term *host;
    const element_poses *poses;
    void *data; // the visitor's

    // Set for each batch.
    term_call call;
    size_t count;
    double *response;               // laid out as the positions are
    double *steps;                  // for each lane: the visitor sets them for batch_difference
    double *slopes;                 // which gives the gradient's here, laid out as that is
    double *centres, *spans, *sums; // for each lane: scratch
} batch_walk;

// Where some input of the first lane is, and how far on each further lane has it.
typedef struct {
    double *at;
    size_t lane_step;
} batch_input;

typedef bool batch_visitor(batch_walk *walk);

// Set the first five fields. A guide has no batches.
bool batches_visit(batch_walk walk, batch_visitor *visit);

static inline size_t batch_place(const batch_walk *walk, size_t lane, size_t coordinate) {
    return coordinate * walk->call.shape.step + lane * walk->call.shape.lane_step;
}

// The same coordinate among the host's.
static inline size_t batch_coordinate(const batch_walk *walk, size_t lane, size_t coordinate) {
    const size_t d = walk->ctx->dimension, element = walk->call.elements[lane];
    return d * walk->host->stencils[element * walk->host->arity + coordinate / d] + coordinate % d;
}

batch_input batch_parameter(const batch_walk *walk, size_t index);
bool batch_run(batch_walk *walk);
bool batch_difference(batch_walk *walk, batch_input varied);
// Sets `sums` to -response . values.
bool batch_weigh(batch_walk *walk, const double *values);

#endif
