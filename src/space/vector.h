// Vectors that stay in place, as three doubles of a longer array or of a public struct.
#ifndef SPACE_VECTOR_H
#define SPACE_VECTOR_H

#include <math.h>

static inline double vector_dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline double vector_length(const double a[3]) { return sqrt(vector_dot(a, a)); }

static inline void vector_cross(const double a[3], const double b[3], double product[3]) {
    product[0] = a[1] * b[2] - a[2] * b[1];
    product[1] = a[2] * b[0] - a[0] * b[2];
    product[2] = a[0] * b[1] - a[1] * b[0];
}

// sum = a + factor b
static inline void vector_add(const double a[3], double factor, const double b[3], double sum[3]) {
    for (int k = 0; k < 3; k++) {
        sum[k] = a[k] + factor * b[k];
    }
}

static inline double vector_squared_distance(const double a[3], const double b[3]) {
    double difference[3];
    vector_add(a, -1, b, difference);
    return vector_dot(difference, difference);
}

static inline double vector_distance(const double a[3], const double b[3]) {
    return sqrt(vector_squared_distance(a, b));
}

// Widens the box from `low` to `high` until it holds the point.
static inline void vector_enclose(const double point[3], double low[3], double high[3]) {
    for (int k = 0; k < 3; k++) {
        low[k] = point[k] < low[k] ? point[k] : low[k];
        high[k] = point[k] > high[k] ? point[k] : high[k];
    }
}

// Returns the length that it had. Zero stays zero.
static inline double vector_normalize(double a[3]) {
    const double length = vector_length(a), factor = length > 0 ? 1 / length : 0;
    for (int k = 0; k < 3; k++) {
        a[k] *= factor;
    }
    return length;
}

// (b - a) x (c - a): twice the triangle's area, towards the side from which it runs anticlockwise.
static inline void vector_triangle_cross(const double a[3], const double b[3], const double c[3],
                                         double product[3]) {
    double first[3], second[3];
    vector_add(b, -1, a, first);
    vector_add(c, -1, a, second);
    vector_cross(first, second, product);
}

// The same, of length 1.
static inline void vector_triangle_normal(const double a[3], const double b[3], const double c[3],
                                          double normal[3]) {
    vector_triangle_cross(a, b, c, normal);
    vector_normalize(normal);
}

// Completes a unit vector to a right-handed frame (first, second, normal).
static inline void vector_frame(const double normal[3], double first[3], double second[3]) {
    const int near_x = fabs(normal[0]) > 0.9;
    const double seed[3] = {!near_x, near_x, 0};
    vector_add(seed, -vector_dot(seed, normal), normal, first);
    vector_normalize(first);
    vector_cross(normal, first, second);
}

#endif
