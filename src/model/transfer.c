// Vectors on their way between the host and the solver, which has its own order and its own origin.
#include "base/tasks.h"
#include "model/model.h"

// After a step this many times longer, the known stiffnesses hold too much inertia.
static const double LONGER_STEP = 1.5;

typedef struct {
    vec4 shift;
    const double *from;
    double *to;
    const int *from_index, *to_index; // NULL for the vertex's own
    size_t from_width, to_width;
    int dimension;
} transfer;

// The model's padding stays zero.
static inline void transfer_range(size_t d, const transfer *shared, int begin, int end) {
    const transfer job = *shared;
    for (int v = begin; v < end; v++) {
        const double *from = job.from + job.from_width * (job.from_index ? job.from_index[v] : v);
        double *to = job.to + job.to_width * (job.to_index ? job.to_index[v] : v);
        for (size_t axis = 0; axis < d; axis++) {
            to[axis] = from[axis] - job.shift[axis];
        }
    }
}

static void transfer_part(void *data, int part, int begin, int end) {
    (void)part;
    const transfer *job = data;
    if (job->dimension == 3) { // a constant size is copied in line
        transfer_range(3, job, begin, end);
    } else if (job->dimension == 2) {
        transfer_range(2, job, begin, end);
    } else {
        transfer_range(1, job, begin, end);
    }
}

static void import_less(const model *m, const double *from, vec4 shift, vec4 *to) {
    const int d = m->ctx->dimension;
    tasks_over_vertices(m->ctx, transfer_part,
                        &(transfer){shift, from, (double *)to, m->host_of, NULL, d, 4, d});
}

// Neighbours in the host's order share cache lines, so threads can share the work only in that
// order.
static void export_less(const model *m, const vec4 *from, vec4 shift, double *to) {
    const int d = m->ctx->dimension, n = m->ctx->vertex_count;
    transfer job = {shift, (const double *)from, NULL, NULL, NULL, 4, d, d};
    job.to = to;
    if (n == m->given->ctx->vertex_count) {
        job.from_index = m->own_of;
        tasks_over_vertices(m->ctx, transfer_part, &job);
    } else {
        job.to_index = m->host_of;
        transfer_part(&job, 0, 0, n);
    }
}

void model_import(const model *m, const double *from, vec4 *to) {
    import_less(m, from, (vec4){0}, to);
}

void model_export(const model *m, const vec4 *from, double *to) {
    export_less(m, from, (vec4){0}, to);
}

void model_import_pose(const model *m, const double *from, vec4 *to) {
    import_less(m, from, m->origin, to);
}

void model_export_pose(const model *m, const vec4 *from, double *to) {
    export_less(m, from, (vec4){0} - m->origin, to); // subtracting -0 would turn -0 into 0
}

typedef struct {
    const vec4 *x;
    double bounds[MAX_PARTS][6]; // the greatest of each coordinate, then of its negative
} bounding;

static void bound_part(void *data, int part, int begin, int end) {
    bounding *job = data;
    double bounds[6] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY};
    for (int v = begin; v < end; v++) {
        for (int axis = 0; axis < 3; axis++) {
            bounds[axis] = MAX(bounds[axis], job->x[v][axis]);
            bounds[3 + axis] = MAX(bounds[3 + axis], -job->x[v][axis]);
        }
    }
    memcpy(job->bounds[part], bounds, sizeof bounds);
}

static void find_bounds(const model *m, vec4 *low, vec4 *high) {
    bounding job = {.x = m->start};
    double *all = job.bounds[0];
    tasks_over_vertices(m->ctx, bound_part, &job);
    for (int k = 6; k < 6 * m->ctx->parts; k++) {
        all[k % 6] = fmax(all[k % 6], job.bounds[k / 6][k % 6]);
    }
    *high = vec4_load(3, all);
    *low = -vec4_load(3, all + 3);
}

// Pins must arrive exactly, so their targets have to survive the way there and back.
static bool keeps_targets(const model *m, int axis, double origin) {
    bool exact = true;
    for (int v = 0; m->given->has_targets && v < m->ctx->vertex_count; v++) {
        const int host = m->host_of[v];
        const double target = m->given->targets[(size_t)m->ctx->dimension * host + axis];
        exact &= !(m->given->pins[host] >> axis & 1) || (target - origin) + origin == target;
    }
    return exact;
}

// The origin lies between the body and the host's origin, so subtracting it is exact. It is on a
// grid about as coarse as the body is large, so it seldom moves, and is zero for a body nearby.
static vec4 choose_origin(const model *m, vec4 low, vec4 high) {
    vec4 origin = {0};
    for (int axis = 0; axis < m->ctx->dimension; axis++) {
        const double nearest = fmax(low[axis], 0) + fmin(high[axis], 0);
        const double beyond_grid = m->extent > 0 ? fmod(nearest, ldexp(2, ilogb(m->extent))) : 0;
        const double candidate = nearest - beyond_grid;
        origin[axis] = candidate != 0 && keeps_targets(m, axis, candidate) ? candidate : 0;
    }
    return origin;
}

void model_begin(model *m, double h, const double *x, bool keeps_origin) {
    vec4 low = {0}, high = {0};
    if (m->time_step > 0 && (h == 0 || h > LONGER_STEP * m->time_step)) {
        m->stiffness_total = 0;
    }
    model_set_inertia(m, h);
    m->time_step = h;
    m->evaluations = 0;
    m->assemblies++;
    model_import(m, x, m->start);
    if (m->ctx->vertex_count > 0) {
        find_bounds(m, &low, &high);
    }
    m->extent = vec4_length(high - low);
    m->origin = keeps_origin ? (vec4){0} : choose_origin(m, low, high);
    m->shifted = vec4_dot(m->origin, m->origin) > 0;
    if (m->shifted) {
        model_import_pose(m, x, m->start);
    }
}
