#include "linalg/gmres.h"

#include <math.h>

static double dot(size_t length, const double *a, const double *b) {
    enum { WAYS = 8 }; // sums that do not wait for each other
    double sums[WAYS] = {0}, sum = 0;
    size_t k = 0;
    for (; k + WAYS <= length; k += WAYS) {
        for (size_t way = 0; way < WAYS; way++) {
            sums[way] += a[k + way] * b[k + way];
        }
    }
    for (size_t way = 0; way < WAYS; way++) {
        sum += sums[way] + (k + way < length ? a[k + way] * b[k + way] : 0);
    }
    return sum;
}

static void add(size_t length, double scale, const double *from, double *to) {
    for (size_t k = 0; k < length; k++) {
        to[k] += scale * from[k];
    }
}

// Returns its length before.
static double normalise(size_t length, double *vector) {
    const double size = sqrt(dot(length, vector, vector)), scale = size > 0 ? 1 / size : 0;
    for (size_t k = 0; k < length; k++) {
        vector[k] *= scale;
    }
    return size;
}

static bool find_residual(gmres *g) {
    double *first = g->basis[0];
    if (!g->multiply(g->data, g->x, first)) {
        return false;
    }
    for (size_t k = 0; k < g->length; k++) {
        first[k] = g->b[k] - first[k];
    }
    g->residual = normalise(g->length, first);
    return isfinite(g->residual) ||
           FAIL(g->ctx, SOLVER_NOT_FINITE, "a linear solve has overflowed");
}

bool gmres_begin(context *ctx, arena *memory, gmres *g, const double *b, double *x) {
    g->ctx = ctx;
    g->memory = memory;
    g->b = b;
    g->x = x;
    return TAKE(ctx, memory, g->basis[0], g->length) && find_residual(g);
}

// Arnoldi's step, which gives a column of the small matrix.
static bool extend(gmres *g, int k, double *column) {
    if (!g->moves[k] && !(TAKE(g->ctx, g->memory, g->basis[k + 1], g->length) &&
                          TAKE(g->ctx, g->memory, g->moves[k], g->length))) {
        return false;
    }
    double *next = g->basis[k + 1];
    if (!g->steer(g->data, g->basis[k], g->moves[k]) || !g->multiply(g->data, g->moves[k], next)) {
        return false;
    }
    for (int j = 0; j <= k; j++) {
        column[j] = dot(g->length, g->basis[j], next);
        add(g->length, -column[j], g->basis[j], next);
    }
    column[k + 1] = normalise(g->length, next);
    g->iterations++;
    return true;
}

typedef struct {
    double cosine, sine;
} rotation;

static void rotate(rotation by, double *pair) {
    const double first = by.cosine * pair[0] + by.sine * pair[1];
    pair[1] = by.cosine * pair[1] - by.sine * pair[0];
    pair[0] = first;
}

bool gmres_run(gmres *g, int most, double bound) {
    double columns[GMRES_LONGEST_RUN][GMRES_LONGEST_RUN + 1];
    double left[GMRES_LONGEST_RUN + 1] = {g->residual}; // the residual, in the rotated basis
    rotation rotations[GMRES_LONGEST_RUN];
    int count = 0;
    for (; count < MIN(most, GMRES_LONGEST_RUN) && fabs(left[count]) > bound; count++) {
        double *column = columns[count];
        if (!extend(g, count, column)) {
            return false;
        }
        for (int j = 0; j < count; j++) {
            rotate(rotations[j], column + j);
        }
        const double pivot = hypot(column[count], column[count + 1]);
        if (!(pivot > 0)) {
            break;
        }
        rotations[count] = (rotation){column[count] / pivot, column[count + 1] / pivot};
        column[count] = pivot;
        rotate(rotations[count], left + count);
    }
    for (int k = count - 1; k >= 0; k--) {
        const double share = left[k] / columns[k][k];
        add(k, -share, columns[k], left);
        add(g->length, share, g->moves[k], g->x);
    }
    return find_residual(g);
}
