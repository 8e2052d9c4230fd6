// Vectors on their way between the host and the solver, which has its own order and its own origin.
#include "base/tasks.h"
#include "model/model.h"

// Copies each vertex's numbers from the place that `source` names. The solver's padding stays zero.
typedef struct {
    vec4 shift;
    int dimension;
    const int *source;
    const double *from;
    double *to;
    size_t from_stride, to_stride;
} transfer;

static inline void transfer_range(int d, const transfer *shared, int begin, int end) {
    const transfer job = *shared;
    for (int v = begin; v < end; v++) {
        const double *from = job.from + job.from_stride * job.source[v];
        for (int axis = 0; axis < d; axis++) {
            job.to[job.to_stride * v + axis] = from[axis] - job.shift[axis];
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
                        &(transfer){shift, d, m->names.host_of, from, (double *)to, d, 4});
}

static void export_less(const model *m, const vec4 *from, vec4 shift, double *to) {
    const int d = m->ctx->dimension;
    tasks_over_vertices(m->ctx, transfer_part,
                        &(transfer){shift, d, m->names.own_of, (const double *)from, to, 4, d});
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
    for (int v = 0; m->given.has_targets && v < m->ctx->vertex_count; v++) {
        const double target = m->given.targets[m->ctx->dimension * v + axis];
        exact &= !(m->given.pins[v] >> axis & 1) || (target - origin) + origin == target;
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

void model_set_start(model *m, const double *x) {
    vec4 low = {0}, high = {0};
    model_import(m, x, m->start);
    if (m->ctx->vertex_count > 0) {
        find_bounds(m, &low, &high);
    }
    m->extent = vec4_length(high - low);
    m->origin = m->keeps_origin ? (vec4){0} : choose_origin(m, low, high);
    m->shifted = vec4_dot(m->origin, m->origin) > 0;
    if (m->shifted) {
        model_import_pose(m, x, m->start);
    }
}
