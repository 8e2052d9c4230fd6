#include "adjoint/batches.h"

#include <math.h>

// Of an element's length, or of a parameter. Truncation and round-off both stay near 1e-10.
static const double POSITION_STEP = 1e-6, PARAMETER_STEP = 1e-5;
// A parameter that is nearly zero says nothing of its scale. So a step that changes the gradient by
// less than this share grows by that factor, until it is the step of a parameter of 1.
static const double LEAST_CHANGE = 1e-9, STEP_GROWTH = 1e3;

static bool visit_terms(input *in, const element_poses *poses, unsigned flags, void *data,
                        batch_visitor *visit) {
    EACH_INPUT_TERM(in, t) {
        if ((t->host.flags & flags) == flags &&
            !batches_visit((batch_walk){in->ctx, t->id, &t->host, poses, .data = data}, visit)) {
            return false;
        }
    }
    return true;
}

// ---- The forces themselves ----

static bool sign_batch(batch_walk *walk) {
    if (!batch_run(walk)) {
        return false;
    }
    double sum = 0;
    for (int k = 0; k < walk->call.shape.size; k++) {
        double size = 0, net = 0;
        for (size_t lane = 0; lane < walk->count; lane++) {
            size += fabs(walk->call.batch.gradient[batch_place(walk, lane, k)]);
            net += walk->call.batch.gradient[batch_place(walk, lane, k)];
        }
        sum += size + net / (k + 2); // nothing cancels, and a change of sign still shows
    }
    *(double *)walk->data += sum;
    return true;
}

bool elements_sign(input *in, const element_poses *poses, double *signature) {
    *signature = 0;
    return visit_terms(in, poses, 0, signature, sign_batch);
}

static bool find_batch_gains(batch_walk *walk) {
    if (!batch_run(walk) || !batch_weigh(walk, walk->call.batch.gradient)) {
        return false;
    }
    for (size_t lane = 0; lane < walk->count; lane++) {
        ((double *)walk->data)[walk->call.elements[lane]] = walk->sums[lane];
    }
    return true;
}

bool elements_find_gains(context *ctx, const solver_term *host, const element_poses *poses,
                         double *gains) {
    return batches_visit((batch_walk){ctx, -1, host, poses, .data = gains}, find_batch_gains);
}

// ---- Positions other than x ----

typedef struct {
    double extent; // of the mesh
    double *gradient;
    entry_list *entries;
} position_job;

static void choose_position_steps(const batch_walk *walk) {
    const position_job *job = walk->data;
    for (size_t lane = 0; lane < walk->count; lane++) {
        walk->steps[lane] =
            POSITION_STEP * input_element_length(walk->ctx, walk->host, walk->call.elements[lane],
                                                 walk->poses->end, job->extent);
    }
}

static bool reverse_batch_start(batch_walk *walk) {
    const position_job *job = walk->data;
    const batch_shape shape = walk->call.shape;
    choose_position_steps(walk);
    for (int k = 0; k < shape.size; k++) {
        const batch_input start = {walk->call.start + batch_place(walk, 0, k), shape.lane_step};
        if (!batch_difference(walk, start) || !batch_weigh(walk, walk->slopes)) {
            return false;
        }
        for (size_t lane = 0; lane < walk->count; lane++) {
            job->gradient[batch_coordinate(walk, lane, k)] += walk->sums[lane];
        }
    }
    return true;
}

bool elements_reverse_start(input *in, const element_poses *poses, double *gradient) {
    position_job job = {.extent = input_extent(in->ctx, poses->end)};
    job.gradient = gradient;
    return visit_terms(in, poses, SOLVER_TERM_NEEDS_START, &job, reverse_batch_start);
}

void elements_move_anchors(input *in, const double *x) {
    const size_t d = in->ctx->dimension;
    EACH_INPUT_TERM(in, t) {
        if (!(t->host.flags & SOLVER_TERM_ANCHORED)) {
            continue;
        }
        const size_t arity = t->host.arity, width = t->host.parameter_count;
        for (int e = 0; e < t->host.count; e++) {
            const int *stencil = input_term_stencil(t, e);
            for (size_t a = 0; stencil && a < arity; a++) {
                memcpy(t->parameters + (e + 1) * width - (arity - a) * d, x + d * stencil[a],
                       d * sizeof *x);
            }
        }
        t->data_version++;
    }
}

static bool list_batch_anchor_stiffness(batch_walk *walk) {
    entry_list *entries = ((const position_job *)walk->data)->entries;
    const int n = walk->call.shape.size;
    choose_position_steps(walk);
    for (int k = 0; k < n; k++) {
        if (!batch_difference(walk, batch_parameter(walk, walk->host->parameter_count - n + k)) ||
            !LIST_RESERVE(walk->ctx, *entries, entries->count + n * (int)walk->count)) {
            return false;
        }
        for (size_t lane = 0; lane < walk->count; lane++) {
            for (int j = 0; j < n; j++) {
                entries->at[entries->count++] =
                    (matrix_entry){batch_coordinate(walk, lane, k), batch_coordinate(walk, lane, j),
                                   walk->slopes[batch_place(walk, lane, j)]};
            }
        }
    }
    return true;
}

bool elements_list_anchor_stiffness(input *in, const element_poses *poses, entry_list *entries) {
    position_job job = {.extent = input_extent(in->ctx, poses->end), .entries = entries};
    return visit_terms(in, poses, SOLVER_TERM_ANCHORED, &job, list_batch_anchor_stiffness);
}

// ---- Parameters ----

typedef struct {
    size_t first, count;
    double *gradient;
} parameter_job;

// Returns whether any has grown.
static bool grow_short_steps(const batch_walk *walk) {
    bool grown = false;
    for (size_t lane = 0; lane < walk->count; lane++) {
        double slope = 0, size = 0;
        for (int k = 0; walk->steps[lane] < PARAMETER_STEP && k < walk->call.shape.size; k++) {
            slope += fabs(walk->slopes[batch_place(walk, lane, k)]);
            size += fabs(walk->call.batch.gradient[batch_place(walk, lane, k)]);
        }
        if (slope * walk->steps[lane] < LEAST_CHANGE * size) {
            walk->steps[lane] = fmin(STEP_GROWTH * walk->steps[lane], PARAMETER_STEP);
            grown = true;
        }
    }
    return grown;
}

static bool reverse_batch_parameters(batch_walk *walk) {
    const parameter_job *job = walk->data;
    for (size_t k = 0; k < job->count; k++) {
        const batch_input parameter = batch_parameter(walk, job->first + k);
        for (size_t lane = 0; lane < walk->count; lane++) {
            const double step = PARAMETER_STEP * fabs(parameter.at[lane * parameter.lane_step]);
            walk->steps[lane] = isnormal(step) ? step : PARAMETER_STEP;
        }
        do {
            if (!batch_difference(walk, parameter)) {
                return false;
            }
        } while (grow_short_steps(walk));
        if (!batch_weigh(walk, walk->slopes)) {
            return false;
        }
        for (size_t lane = 0; lane < walk->count; lane++) {
            job->gradient[walk->call.elements[lane] * job->count + k] = walk->sums[lane];
        }
    }
    return true;
}

bool elements_reverse_parameters(context *ctx, int id, const solver_term *host,
                                 const element_poses *poses, int first, int count,
                                 double *gradient) {
    parameter_job job = {first, count, NULL};
    job.gradient = gradient;
    return batches_visit((batch_walk){ctx, id, host, poses, .data = &job},
                         reverse_batch_parameters);
}
