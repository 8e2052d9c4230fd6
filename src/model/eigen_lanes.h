// The negative part of a symmetric n x n matrix, for a vector of matrices at once.
#ifndef MODEL_EIGEN_LANES_H
#define MODEL_EIGEN_LANES_H

#include "simd/lanes.h"
#include <condense/solver.h>
#include <stdbool.h>

enum { EIGEN_LARGEST = 3 * SOLVER_MAX_ARITY };

// Where A + shift I has no LDL' factorisation with positive pivots. Overwrites `work`.
static inline lane_mask eigen_indefinite(int n, const lanes *A, lanes shift, lanes *work) {
    lane_mask indefinite = {0};
    for (int k = 0; k < n * n; k++) {
        work[k] = A[k];
    }
    for (int k = 0; k < n; k++) {
        const lanes pivot = work[k * n + k] + shift;
        indefinite |= (lane_mask)(pivot < 0);
        const lanes reciprocal =
            lanes_select((lane_mask)(pivot > 0) & ~indefinite, 1 / pivot, lanes_of(0));
        for (int i = k + 1; i < n; i++) {
            const lanes multiple = work[k * n + i] * reciprocal;
            for (int j = i; j < n; j++) {
                work[i * n + j] -= multiple * work[k * n + j];
            }
        }
    }
    return indefinite;
}

KERNEL void eigen_turn(lanes c, lanes s, lanes *first, lanes *second) {
    const lanes a = *first, b = *second;
    *first = c * a - s * b;
    *second = s * a + c * b;
}

// The Jacobi rotation that zeroes A[p][q]: its cosine, sine and tangent.
typedef struct {
    lanes c, s, t;
    int p, q;
} eigen_rotation;

KERNEL eigen_rotation eigen_find_rotation(int n, int p, int q, const lanes *A) {
    const lanes off = A[p * n + q], gap = 0.5 * (A[q * n + q] - A[p * n + p]);
    const lanes radius = lanes_sqrt(gap * gap + off * off) + 1e-300;
    const lanes t = off / (gap + lanes_select((lane_mask)(gap < 0), -radius, radius));
    const lanes c = 1 / lanes_sqrt(1 + t * t);
    return (eigen_rotation){c, t * c, t, p, q};
}

// Works on A's upper triangle. The rows of V collect the eigenvectors.
KERNEL void eigen_rotate(int n, eigen_rotation r, lanes *A, lanes *V) {
    const int p = r.p, q = r.q;
    const lanes change = r.t * A[p * n + q], pp = A[p * n + p] - change, qq = A[q * n + q] + change;
    for (int k = 0; k < n; k++) {
        eigen_turn(r.c, r.s, &A[k < p ? k * n + p : p * n + k], &A[k < q ? k * n + q : q * n + k]);
        eigen_turn(r.c, r.s, &V[p * n + k], &V[q * n + k]);
    }
    A[p * n + p] = pp;
    A[q * n + q] = qq;
    A[p * n + q] = lanes_of(0);
}

// Rotates the pairs whose indices add up to `sum`, modulo n. They share no index, so their angles
// are found together, and the processor overlaps the square roots.
KERNEL void eigen_rotate_pairs(int n, int sum, lanes *A, lanes *V) {
    eigen_rotation rotations[EIGEN_LARGEST / 2];
    int count = 0;
    for (int p = 0; p < n; p++) {
        const int q = sum - p < 0 ? sum - p + n : sum - p;
        if (p < q) {
            rotations[count++] = eigen_find_rotation(n, p, q, A);
        }
    }
    for (int k = 0; k < count; k++) {
        eigen_rotate(n, rotations[k], A, V);
    }
}

static inline void eigen_diagonalise(int n, lanes size, lanes *A, lanes *V) {
    for (int k = 0; k < n * n; k++) {
        V[k] = lanes_of(k % (n + 1) == 0);
    }
    for (int round = 0; round < 12; round++) {
        lanes off = {0};
        for (int p = 0; p < n; p++) {
            for (int q = p + 1; q < n; q++) {
                off += lanes_abs(A[p * n + q]);
            }
        }
        if (!lanes_any((lane_mask)(off > 1e-8 * size))) {
            return;
        }
        for (int sum = 0; sum < n; sum++) {
            eigen_rotate_pairs(n, sum, A, V);
        }
    }
}

// Writes the lower triangle of -(A's negative part) to out[entry * stride], or zeros where no
// eigenvalue is below -allowed times the mean diagonal entry. Overwrites A and V.
static inline bool eigen_negative_part(int n, double allowed, lanes *A, lanes *V, lanes *out,
                                       int stride) {
    lanes size = {0};
    for (int k = 0; k < n * n; k++) {
        size += k % (n + 1) == 0 ? lanes_abs(A[k]) : lanes_of(0);
        out[k * stride] = lanes_of(0);
    }
    const lane_mask indefinite = eigen_indefinite(n, A, size * allowed / n + 1e-300, V);
    if (!lanes_any(indefinite)) {
        return false;
    }
    eigen_diagonalise(n, size, A, V);
    for (int k = 0; k < n; k++) {
        const lane_mask negative = indefinite & (lane_mask)(A[k * n + k] < 0);
        const lanes weight = lanes_select(negative, -A[k * n + k], lanes_of(0));
        for (int i = 0, rows = lanes_any(negative) ? n : 0; i < rows; i++) {
            for (int j = 0; j <= i; j++) {
                out[(i * n + j) * stride] += weight * V[k * n + i] * V[k * n + j];
            }
        }
    }
    return true;
}

#endif
