// Runs through a term's elements at the end of a recorded solve, a batch at a time.
#ifndef ADJOINT_BATCHES_H
#define ADJOINT_BATCHES_H

#include "adjoint/elements.h"

typedef struct batch_walk batch_walk;
// Writes the results of the batch's elements. It may run on several threads at once.
typedef bool batch_visitor(batch_walk *walk);

typedef struct {
    context *ctx;
    int id;
    const solver_term *host;
    const element_poses *poses;
    batch_visitor *visit;
    size_t width; // an element's results
    const void *data;
} batch_job;

// Of one lane's difference.
typedef struct {
    double step, longest; // the visitor sets these two
    double centre, span;
    double change, doubt; // of the best slopes so far
    bool shrinks, settled;
} lane_step;

struct batch_walk {
    batch_job job; // with a context of its own
    double *results;
    term_call call;
    size_t count;
    lane_step *lanes;
    // These are laid out as the positions are.
    double *response;
    double *gradient;
    double *ahead, *slopes; // see differences.h
};

// Returns the results, from `memory`, or NULL after a failure. Those of a guide are zero.
double *batches_map(const batch_job *job, arena *memory);

static inline size_t batch_place(const batch_walk *walk, size_t lane, size_t coordinate) {
    return coordinate * walk->call.shape.step + lane * walk->call.shape.lane_step;
}

static inline double *batch_results(const batch_walk *walk, size_t lane) {
    return walk->results + walk->call.elements[lane] * walk->job.width;
}

// Where some input of the first lane is, and how far on each further lane has it.
typedef struct {
    double *at;
    size_t lane_step;
} batch_input;

batch_input batch_parameter(const batch_walk *walk, size_t index);
// Evaluates the batch as it stands, and copies its gradient unless `copy` is NULL.
bool batch_run(batch_walk *walk, double *copy);
// Sets one result of each element to -response . values.
bool batch_weigh(const batch_walk *walk, const double *values, size_t result);

#endif
