#include "adjoint/differences.h"

#include <math.h>

// Of an element's length, or of a parameter. Truncation and round-off both stay near 1e-10.
static const double POSITION_STEP = 1e-6, PARAMETER_STEP = 1e-5;

// Takes one term's results, on the calling thread.
typedef bool results_taker(const batch_job *job, const double *results, void *to);

static bool map_term(const batch_job *job, results_taker *take, void *to) {
    arena scratch = {0};
    const double *results = batches_map(job, &scratch);
    const bool ok = results && take(job, results, to);
    arena_clear(job->ctx, &scratch);
    return ok;
}

static bool add_results(const batch_job *job, const double *results, void *sums) {
    for (size_t k = 0; k < job->host->count * job->width; k++) {
        ((double *)sums)[k] += results[k];
    }
    return true;
}

// Takes the results' sums over a step's parts.
static bool map_parts(batch_job job, step_poses poses, results_taker *take, void *to) {
    arena scratch = {0};
    job.poses = poses.parts;
    double *sums = batches_map(&job, &scratch);
    bool ok = sums != NULL;
    while (ok && ++job.poses < poses.parts + poses.count) {
        ok = map_term(&job, add_results, sums);
    }
    ok = ok && take(&job, sums, to);
    arena_clear(job.ctx, &scratch);
    return ok;
}

static batch_job job_for(const input *in, const input_term *t, const element_poses *poses,
                         batch_visitor *visit, size_t width) {
    return (batch_job){in->ctx, t->id, &t->host, poses, visit, width, NULL};
}

static size_t coordinates_of(const context *ctx, const solver_term *host) {
    return (size_t)host->arity * ctx->dimension;
}

// An element's coordinate among the host's. It is negative if the element has been removed.
static ptrdiff_t host_coordinate(const batch_job *job, size_t element, size_t coordinate) {
    const ptrdiff_t d = job->ctx->dimension;
    const int *stencil = job->host->stencils + element * job->host->arity;
    return stencil[0] < 0 ? -1 : d * stencil[coordinate / d] + (ptrdiff_t)coordinate % d;
}

// ---- The forces themselves ----

static bool sign_batch(batch_walk *walk) {
    for (size_t lane = 0; lane < walk->count; lane++) {
        double sum = 0, weight = 0.5; // nothing cancels, and a change of sign still shows
        for (int k = 0; k < walk->call.shape.size; k++, weight *= 0.9) {
            const double entry = walk->gradient[batch_place(walk, lane, k)];
            sum += fabs(entry) + weight * entry;
        }
        *batch_results(walk, lane) = sum;
    }
    return true;
}

static bool add_up(const batch_job *job, const double *results, void *sum) {
    for (int e = 0; e < job->host->count; e++) {
        *(double *)sum += results[e];
    }
    return true;
}

bool elements_sign(input *in, const element_poses *poses, double *signature) {
    *signature = 0;
    EACH_INPUT_TERM(in, t) {
        const batch_job job = job_for(in, t, poses, sign_batch, 1);
        if (!map_term(&job, add_up, signature)) {
            return false;
        }
    }
    return true;
}

static bool weigh_batch(batch_walk *walk) { return batch_weigh(walk, walk->gradient, 0); }

static bool copy_results(const batch_job *job, const double *results, void *gains) {
    memcpy(gains, results, job->host->count * sizeof *results);
    return true;
}

bool elements_find_gains(context *ctx, const solver_term *host, step_poses poses, double *gains) {
    return map_parts((batch_job){ctx, -1, host, NULL, weigh_batch, 1, NULL}, poses, copy_results,
                     gains);
}

// ---- Positions other than x ----

// The job's data is the mesh's extent.
static void find_position_steps(const batch_walk *walk) {
    const batch_job *job = &walk->job;
    for (size_t lane = 0; lane < walk->count; lane++) {
        walk->lanes[lane].longest =
            POSITION_STEP * input_element_length(job->ctx, job->host, walk->call.elements[lane],
                                                 job->poses->end, *(const double *)job->data);
    }
}

static bool difference_position(batch_walk *walk, batch_input position) {
    for (size_t lane = 0; lane < walk->count; lane++) {
        walk->lanes[lane].step = walk->lanes[lane].longest;
    }
    return batch_difference(walk, position);
}

static bool reverse_batch_start(batch_walk *walk) {
    const batch_shape shape = walk->call.shape;
    find_position_steps(walk);
    for (int k = 0; k < shape.size; k++) {
        const batch_input start = {walk->call.start + batch_place(walk, 0, k), shape.lane_step};
        if (!difference_position(walk, start) || !batch_weigh(walk, walk->slopes, k)) {
            return false;
        }
    }
    return true;
}

static bool scatter(const batch_job *job, const double *results, void *gradient) {
    for (int e = 0; e < job->host->count; e++) {
        for (size_t k = 0; k < job->width && host_coordinate(job, e, 0) >= 0; k++) {
            ((double *)gradient)[host_coordinate(job, e, k)] += results[e * job->width + k];
        }
    }
    return true;
}

bool elements_reverse_start(input *in, const element_poses *poses, double *gradient) {
    const double extent = input_extent(in->ctx, poses->end);
    EACH_INPUT_TERM(in, t) {
        batch_job job =
            job_for(in, t, poses, reverse_batch_start, coordinates_of(in->ctx, &t->host));
        job.data = &extent;
        if (t->host.flags & SOLVER_TERM_NEEDS_START && !map_term(&job, scatter, gradient)) {
            return false;
        }
    }
    return true;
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

static bool difference_anchors(batch_walk *walk) {
    const int n = walk->call.shape.size, first = walk->job.host->parameter_count - n;
    find_position_steps(walk);
    for (int k = 0; k < n; k++) {
        if (!difference_position(walk, batch_parameter(walk, first + k))) {
            return false;
        }
        for (size_t lane = 0; lane < walk->count; lane++) {
            for (int j = 0; j < n; j++) {
                batch_results(walk, lane)[k * n + j] = walk->slopes[batch_place(walk, lane, j)];
            }
        }
    }
    return true;
}

static bool list_entries(const batch_job *job, const double *results, void *to) {
    entry_list *entries = to;
    const size_t n = coordinates_of(job->ctx, job->host);
    for (int e = 0; e < job->host->count; e++) {
        if (!LIST_RESERVE(job->ctx, *entries, entries->count + (int)job->width)) {
            return false;
        }
        for (size_t k = 0; k < job->width && host_coordinate(job, e, 0) >= 0; k++) {
            entries->at[entries->count++] =
                (matrix_entry){host_coordinate(job, e, k / n), host_coordinate(job, e, k % n),
                               results[e * job->width + k]};
        }
    }
    return true;
}

bool elements_list_anchor_stiffness(input *in, const element_poses *poses, entry_list *entries) {
    const double extent = input_extent(in->ctx, poses->end);
    EACH_INPUT_TERM(in, t) {
        const size_t n = coordinates_of(in->ctx, &t->host);
        batch_job job = job_for(in, t, poses, difference_anchors, n * n);
        job.data = &extent;
        if (t->host.flags & SOLVER_TERM_ANCHORED && !map_term(&job, list_entries, entries)) {
            return false;
        }
    }
    return true;
}

// ---- Parameters ----

// The job's data is the first one's index. One that is nearly zero says nothing of its scale, so
// its step may grow to that of a parameter of 1.
static bool reverse_batch_parameters(batch_walk *walk) {
    for (size_t k = 0; k < walk->job.width; k++) {
        const batch_input parameter = batch_parameter(walk, *(const int *)walk->job.data + k);
        for (size_t lane = 0; lane < walk->count; lane++) {
            const double step = PARAMETER_STEP * fabs(parameter.at[lane * parameter.lane_step]);
            walk->lanes[lane].step = isnormal(step) ? step : PARAMETER_STEP;
            walk->lanes[lane].longest = PARAMETER_STEP;
        }
        if (!batch_difference(walk, parameter) || !batch_weigh(walk, walk->slopes, k)) {
            return false;
        }
    }
    return true;
}

bool elements_reverse_parameters(context *ctx, int id, const solver_term *host, step_poses poses,
                                 int first, int count, double *gradient) {
    const batch_job job = {ctx, id, host, NULL, reverse_batch_parameters, count, &first};
    return map_parts(job, poses, add_results, gradient);
}
