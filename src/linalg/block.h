// One vertex's vector and matrix. They have three axes in any dimension, and the spare ones are
// zero.
#ifndef LINALG_BLOCK_H
#define LINALG_BLOCK_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

// The fourth entry pads a vertex to one aligned load.
typedef double vec4 __attribute__((vector_size(32)));
typedef int64_t vec4_mask __attribute__((vector_size(32)));

typedef struct {
    double m[3][3];
} mat3;

static inline double vec4_dot(vec4 a, vec4 b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static inline double vec4_length(vec4 a) { return sqrt(vec4_dot(a, a)); }

static inline vec4 vec4_cross(vec4 a, vec4 b) {
    return (vec4){a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0],
                  0};
}

static inline vec4 vec4_load(int dimension, const double *from) {
    return (vec4){from[0], dimension > 1 ? from[1] : 0, dimension > 2 ? from[2] : 0, 0};
}

static inline void vec4_store(int dimension, vec4 a, double *to) {
    for (int k = 0; k < dimension; k++) {
        to[k] = a[k];
    }
}

// Zeroes the axes whose bits are set.
static inline vec4 vec4_without(vec4 a, unsigned axes) {
    const int64_t bits = axes;
    return (vec4)((vec4_mask)a &
                  (vec4_mask){(bits & 1) - 1, (bits >> 1 & 1) - 1, (bits >> 2 & 1) - 1, 0});
}

static inline vec4 vec4_only(vec4 a, unsigned axes) { return vec4_without(a, ~axes); }

static inline unsigned all_axes(int dimension) { return (1U << dimension) - 1; }

static inline vec4 mat3_apply(const mat3 *A, vec4 x) {
    return (vec4){A->m[0][0] * x[0] + A->m[0][1] * x[1] + A->m[0][2] * x[2],
                  A->m[1][0] * x[0] + A->m[1][1] * x[1] + A->m[1][2] * x[2],
                  A->m[2][0] * x[0] + A->m[2][1] * x[1] + A->m[2][2] * x[2], 0};
}

static inline vec4 mat3_apply_transposed(const mat3 *A, vec4 x) {
    return (vec4){A->m[0][0] * x[0] + A->m[1][0] * x[1] + A->m[2][0] * x[2],
                  A->m[0][1] * x[0] + A->m[1][1] * x[1] + A->m[2][1] * x[2],
                  A->m[0][2] * x[0] + A->m[1][2] * x[1] + A->m[2][2] * x[2], 0};
}

static inline mat3 mat3_diagonal(double value) {
    return (mat3){{{value, 0, 0}, {0, value, 0}, {0, 0, value}}};
}

// a b'
static inline mat3 mat3_outer(vec4 a, vec4 b) {
    return (mat3){{{a[0] * b[0], a[0] * b[1], a[0] * b[2]},
                   {a[1] * b[0], a[1] * b[1], a[1] * b[2]},
                   {a[2] * b[0], a[2] * b[1], a[2] * b[2]}}};
}

static inline mat3 mat3_transposed(mat3 A) {
    mat3 T;
    for (int k = 0; k < 9; k++) {
        T.m[k / 3][k % 3] = A.m[k % 3][k / 3];
    }
    return T;
}

// A + scale B
static inline mat3 mat3_add(mat3 A, double scale, mat3 B) {
    for (int k = 0; k < 9; k++) {
        A.m[k / 3][k % 3] += scale * B.m[k / 3][k % 3];
    }
    return A;
}

static inline mat3 mat3_product(mat3 A, mat3 B) {
    mat3 C;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            C.m[i][j] = A.m[i][0] * B.m[0][j] + A.m[i][1] * B.m[1][j] + A.m[i][2] * B.m[2][j];
        }
    }
    return C;
}

// A' H B
static inline mat3 mat3_between(mat3 A, mat3 H, mat3 B) {
    return mat3_product(mat3_transposed(A), mat3_product(H, B));
}

// From `dimension` rows of `dimension` numbers.
static inline mat3 mat3_load(int dimension, const double *from) {
    mat3 A = {0};
    for (int i = 0; i < dimension; i++) {
        for (int j = 0; j < dimension; j++) {
            A.m[i][j] = from[i * dimension + j];
        }
    }
    return A;
}

// Inverts symmetric A on those axes of the dimension that are not `fixed`, and is zero on the rest.
// An axis whose pivot is at most `least` is left out too, and then the result is false.
static inline bool mat3_invert(int dimension, unsigned fixed, double least, mat3 A, mat3 *inverse) {
    // Conjugates the axes one by one: the inverse is the sum of u u' / (u' A u).
    const unsigned wanted = all_axes(dimension) & ~fixed;
    const bool has_x = wanted & 1 && A.m[0][0] > least;
    const double x = has_x ? 1 / A.m[0][0] : 0;
    const double yx = -x * A.m[1][0], y_pivot = A.m[1][1] + yx * A.m[1][0]; // u = (yx, 1, 0)
    const bool has_y = wanted & 2 && y_pivot > least;
    const double y = has_y ? 1 / y_pivot : 0;
    const double zy = -y * (A.m[2][1] + yx * A.m[2][0]), zx = zy * yx - x * A.m[2][0];
    const double z_pivot = A.m[2][2] + zx * A.m[2][0] + zy * A.m[2][1]; // u = (zx, zy, 1)
    const bool has_z = wanted & 4 && z_pivot > least;
    const double z = has_z ? 1 / z_pivot : 0;
    const double xy = y * yx + z * zx * zy;
    *inverse = (mat3){{{x + y * yx * yx + z * zx * zx, xy, z * zx},
                       {xy, y + z * zy * zy, z * zy},
                       {z * zx, z * zy, z}}};
    return (unsigned)(has_x | has_y << 1 | has_z << 2) == wanted;
}

// Gauss-Jordan elimination with full pivoting of n rows, each `width` >= n long. It stops at a
// pivot of at most `least` and returns the rank. At full rank, the columns from n on hold the
// solutions.
int dense_eliminate(int n, int width, double *rows, double least);

enum { DENSE_LIMIT = 32 };

#endif
