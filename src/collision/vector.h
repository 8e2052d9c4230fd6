// Positions and directions. Axes past the dimension hold zero.
#ifndef COLLISION_VECTOR_H
#define COLLISION_VECTOR_H

#include <math.h>
#include <stdbool.h>

typedef double vec __attribute__((vector_size(32), aligned(8)));

// Unlike fmin and fmax, these are single instructions.
static inline double lesser(double a, double b) { return a < b ? a : b; }
static inline double greater(double a, double b) { return a > b ? a : b; }

static inline vec vec_load(const double *array, int dimension, int vertex) {
    const double *first = array + (long)vertex * dimension;
    return (vec){first[0], first[1], dimension > 2 ? first[2] : 0, 0};
}

static inline void vec_store(vec a, int dimension, double *entries) {
    entries[0] = a[0];
    entries[1] = a[1];
    if (dimension > 2) {
        entries[2] = a[2];
    }
}

static inline double vec_dot(vec a, vec b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
static inline double vec_square(vec a) { return vec_dot(a, a); }
static inline double vec_length(vec a) { return sqrt(vec_square(a)); }
static inline bool vec_equal(vec a, vec b) { return a[0] == b[0] && a[1] == b[1] && a[2] == b[2]; }
static inline bool vec_is_finite(vec a) { return isfinite(a[0] + a[1] + a[2]); }
static inline vec vec_between(vec a, vec b, double share) { return a + share * (b - a); }

static inline double vec_largest(vec a) {
    return greater(fabs(a[0]), greater(fabs(a[1]), fabs(a[2])));
}

static inline vec vec_cross(vec a, vec b) {
    return (vec){a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0],
                 0};
}

// Zero stays zero.
static inline vec vec_unit(vec a) {
    const double length = vec_length(a);
    return length > 0 ? a * (1 / length) : a;
}

// The part of a that is perpendicular to a direction of any length.
static inline vec vec_across(vec a, vec direction) {
    const double square = vec_square(direction);
    return square > 0 ? a - direction * (vec_dot(a, direction) / square) : a;
}

static inline vec vec_without(vec a, unsigned axes) {
    return (vec){axes & 1 ? 0 : a[0], axes & 2 ? 0 : a[1], axes & 4 ? 0 : a[2], 0};
}

typedef struct {
    vec low, high;
} box;

static inline box box_empty(void) {
    return (box){{INFINITY, INFINITY, INFINITY, 0}, {-INFINITY, -INFINITY, -INFINITY, 0}};
}

static inline void box_include(box *b, vec point) {
    for (int i = 0; i < 3; i++) {
        b->low[i] = lesser(b->low[i], point[i]);
        b->high[i] = greater(b->high[i], point[i]);
    }
}

#endif
