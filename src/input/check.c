// Compares a term's derivatives with central differences, element by element.
#include "input/input.h"

#include <math.h>

static const double DIFFERENCE_STEP = 1e-5; // of an element's length
// Where a derivative vanishes, as the gradient does at rest, this share of the other gives the
// scale.
static const double BORROWED_SCALE = 1e-3;
// An element of one vertex has no length, and takes this share of the mesh's.
static const double LONE_LENGTH = 0.01;

typedef struct {
    double length; // of the element, which sets the step
    double centre, span;
    double gradient_size, hessian_size, gradient_error, hessian_error;
} lane_check;

typedef struct {
    context *ctx;
    input_term *t;
    const double *x;
    double h, extent;
    term_call exact; // at the unperturbed point
    lane_check *checks;
    double *slopes; // for each lane, of its gradient and then of its energy
    double errors[2];
} checking;

double input_extent(const context *ctx, const double *x) {
    double extent = 0;
    for (int axis = 0; axis < ctx->dimension; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t v = 0; v < (size_t)ctx->vertex_count; v++) {
            low = fmin(low, x[ctx->dimension * v + axis]);
            high = fmax(high, x[ctx->dimension * v + axis]);
        }
        extent = hypot(extent, high - low);
    }
    return extent;
}

double input_element_length(const context *ctx, const solver_term *host, int element,
                            const double *x, double extent) {
    const size_t d = ctx->dimension;
    const int *stencil = host->stencils + (size_t)element * host->arity;
    double length = 0;
    for (int a = 1; a < host->arity; a++) {
        double distance = 0;
        for (size_t axis = 0; axis < d; axis++) {
            distance = hypot(distance, x[d * stencil[a] + axis] - x[d * stencil[0] + axis]);
        }
        length = fmax(length, distance);
    }
    if (length > 0) {
        return length;
    }
    return extent > 0 ? LONE_LENGTH * extent : 1;
}

// Unlike fmax, this keeps a NaN.
static void raise_to(double *largest, double value) {
    *largest = isnan(*largest) || fabs(value) <= *largest ? *largest : fabs(value);
}

// Adds to the slopes what the term gives with coordinate k moved one way.
static bool add_side(checking *c, int k, int sign) {
    term_call *call = &c->t->call;
    const batch_shape shape = call->shape;
    for (size_t lane = 0; lane < (size_t)call->batch.count; lane++) {
        double *x = &call->x[k * shape.step + lane * shape.lane_step];
        c->checks[lane].centre = *x;
        *x += sign * DIFFERENCE_STEP * c->checks[lane].length;
        c->checks[lane].span += sign * *x;
    }
    if (!call_run(c->ctx, call, c->t->id, &c->t->host, false, c->h)) {
        return false;
    }
    for (size_t lane = 0; lane < (size_t)call->batch.count; lane++) {
        double *slopes = c->slopes + lane * (shape.size + 1);
        call->x[k * shape.step + lane * shape.lane_step] = c->checks[lane].centre;
        slopes[shape.size] += sign * call->batch.energy[lane];
        for (int row = 0; row < shape.size; row++) {
            slopes[row] += sign * call->batch.gradient[row * shape.step + lane * shape.lane_step];
        }
    }
    return true;
}

static bool check_coordinate(checking *c, int k) {
    const solver_batch *exact = &c->exact.batch;
    const batch_shape shape = c->exact.shape;
    const size_t count = exact->count, n = shape.size;
    memset(c->slopes, 0, count * (n + 1) * sizeof *c->slopes);
    if (!add_side(c, k, -1) || !add_side(c, k, 1)) {
        return false;
    }
    for (size_t lane = 0; lane < count; lane++) {
        lane_check *own = &c->checks[lane];
        const double *slopes = c->slopes + lane * (n + 1);
        const double gradient = exact->gradient[k * shape.step + lane * shape.lane_step];
        raise_to(&own->gradient_size, fmax(fabs(gradient), fabs(slopes[n] / own->span)));
        raise_to(&own->gradient_error, gradient - slopes[n] / own->span);
        for (int row = 0; row < shape.size; row++) {
            const double hessian = batch_hessian_entry(exact, shape, (int)lane, row, k);
            raise_to(&own->hessian_size, fmax(fabs(hessian), fabs(slopes[row] / own->span)));
            raise_to(&own->hessian_error, hessian - slopes[row] / own->span);
        }
        own->span = 0;
    }
    return true;
}

static bool load(const checking *c, term_call *call, int count, const int *elements) {
    if (!call_load(c->ctx, call, &c->t->host, count, elements)) {
        return false;
    }
    call_gather(call, &c->t->host, c->x, call->x);
    call_gather(call, &c->t->host, c->x, call->start);
    return true;
}

static bool check_batch(checking *c, int count, const int *elements) {
    if (!load(c, &c->exact, count, elements) || !load(c, &c->t->call, count, elements) ||
        !call_run(c->ctx, &c->exact, c->t->id, &c->t->host, true, c->h)) {
        return false;
    }
    for (int lane = 0; lane < count; lane++) {
        c->checks[lane] = (lane_check){
            .length = input_element_length(c->ctx, &c->t->host, elements[lane], c->x, c->extent)};
    }
    for (int k = 0; k < c->exact.shape.size; k++) {
        if (!check_coordinate(c, k)) {
            return false;
        }
    }
    for (int lane = 0; lane < count; lane++) {
        const lane_check *own = &c->checks[lane];
        const double gradient_scale =
            own->gradient_size + BORROWED_SCALE * own->hessian_size * own->length;
        const double hessian_scale =
            own->hessian_size + BORROWED_SCALE * own->gradient_size / own->length;
        raise_to(&c->errors[0], own->gradient_error / (gradient_scale + 1e-300));
        raise_to(&c->errors[1], own->hessian_error / (hessian_scale + 1e-300));
        if (isnan(c->errors[0] + c->errors[1])) {
            return FAIL(c->ctx, SOLVER_NOT_FINITE,
                        "term %d, element %d: it is not finite at or near x", c->t->id,
                        elements[lane]);
        }
    }
    return true;
}

bool input_check_term(input *in, input_term *t, double h, const double *x, double *gradient_error,
                      double *hessian_error) {
    context *ctx = in->ctx;
    checking c = {ctx, t, x, h, .extent = input_extent(ctx, x)};
    const size_t length = call_length(&t->host);
    arena scratch = {0};
    int *elements = arena_take(ctx, &scratch, length, sizeof *elements), count = 0;
    TAKE(ctx, &scratch, c.checks, length);
    TAKE(ctx, &scratch, c.slopes, length * (t->host.arity * ctx->dimension + 1));
    bool ok = !scratch.failed;
    for (int e = 0; ok && e < t->host.count; e++) {
        if (input_term_has(t, e)) {
            elements[count++] = e;
        }
        if (count == (int)length || (count > 0 && e == t->host.count - 1)) {
            ok = check_batch(&c, count, elements);
            count = 0;
        }
    }
    arena_clear(ctx, &c.exact.memory);
    arena_clear(ctx, &scratch);
    if (ok) {
        *gradient_error = c.errors[0];
        *hessian_error = c.errors[1];
    }
    return ok;
}
