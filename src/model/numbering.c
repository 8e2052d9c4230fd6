// Orders vertices by halving space again and again across its longest side.
#include "model/model.h"

typedef struct {
    const context *ctx;
    const double *x;
    const int *vertices;
    int *order;
} cloud;

// The margin keeps round-off, as from a change of units, from deciding between equal sides.
static const double LONGER_SIDE = 1.001;

static double coordinate(const cloud *c, int k, int axis) {
    return c->x[(size_t)c->vertices[k] * c->ctx->dimension + axis];
}

static bool precedes(const cloud *c, int axis, int a, int b) {
    const double left = coordinate(c, a, axis);
    const double right = coordinate(c, b, axis);
    return left < right || (left == right && a < b);
}

static int longest_axis(const cloud *c, int begin, int end) {
    int longest = 0;
    double greatest = 0;
    for (int axis = 0; axis < c->ctx->dimension; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (int k = begin; k < end; k++) {
            const double value = coordinate(c, c->order[k], axis);
            low = MIN(low, value);
            high = MAX(high, value);
        }
        if (high - low > LONGER_SIDE * greatest) {
            greatest = high - low;
            longest = axis;
        }
    }
    return longest;
}

// Quickselect: afterwards everything before `middle` precedes everything from it on.
static void split(const cloud *c, int begin, int middle, int end) {
    const int axis = longest_axis(c, begin, end);
    int *v = c->order;
    for (unsigned random = 1; end - begin > 1;) {
        random = random * 1664525U + 1013904223U;
        const int chosen = begin + (int)((uint64_t)random * (end - begin) >> 32), pivot = v[chosen];
        v[chosen] = v[end - 1];
        int place = begin;
        for (int k = begin; k < end - 1; k++) {
            const int vertex = v[k];
            v[k] = v[place];
            v[place] = vertex;
            place += precedes(c, axis, vertex, pivot);
        }
        v[end - 1] = v[place];
        v[place] = pivot;
        begin = place <= middle ? place + 1 : begin;
        end = place >= middle ? place : end;
    }
}

static void halve(const cloud *c, int first_part, int parts, int begin, int end) {
    if (end - begin > 2) {
        const int middle = parts > 1 ? context_part_begin(c->ctx, first_part + parts / 2)
                                     : begin + (end - begin) / 2;
        split(c, begin, middle, end);
        halve(c, first_part, parts / 2, begin, middle);
        halve(c, first_part + parts / 2, parts / 2, middle, end);
    }
}

void numbering_choose(const context *ctx, const int *vertices, const double *x, int *order) {
    for (int v = 0; v < ctx->vertex_count; v++) {
        order[v] = v;
    }
    halve(&(cloud){ctx, x, vertices, order}, 0, ctx->parts, 0, ctx->vertex_count);
}
