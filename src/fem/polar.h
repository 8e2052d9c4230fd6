// The rotation of a deformation gradient.
#ifndef FEM_POLAR_H
#define FEM_POLAR_H

#include "fem/tensor.h"
#include "simd/rotation.h"
#include <float.h>
#include <stdbool.h>

// Jacobi's rotation, which clears S[p][q] and turns the rows of v to match.
KERNEL void polar_rotate(int p, int q, lanes S[3][3], lanes v[3][3]) {
    const int other = 3 - p - q;
    const lanes off = S[p][q], gap = 0.5 * (S[q][q] - S[p][p]);
    const lanes radius = lanes_sqrt(gap * gap + off * off) + lanes_abs(off) * DBL_EPSILON + DBL_MIN;
    const lanes t = off / (gap + lanes_select((lane_mask)(gap < 0), -radius, radius));
    const lanes c = 1 / lanes_sqrt(1 + t * t), s = t * c, with_p = S[other][p];
    S[p][p] -= t * off;
    S[q][q] += t * off;
    S[p][q] = S[q][p] = lanes_of(0);
    S[other][p] = S[p][other] = c * with_p - s * S[other][q];
    S[other][q] = S[q][other] = s * with_p + c * S[other][q];
    EACH(k, 3) {
        const lanes first = v[p][k];
        v[p][k] = c * first - s * v[q][k];
        v[q][k] = s * first + c * v[q][k];
    }
}

// Of a symmetric matrix whose trace is as large as any eigenvalue. The rows of v become its
// eigenvectors, which are right-handed.
static __attribute__((noinline)) void polar_diagonalise(lanes S[3][3], lanes v[3][3]) {
    enum { MOST_SWEEPS = 8 }; // four are nearly always enough
    const lanes negligible = DBL_EPSILON * tensor_trace(3, S);
    UNROLLED for (int k = 0; k < 9; k++) { v[k / 3][k % 3] = lanes_of(k % 4 == 0); }
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        const lanes off = lanes_abs(S[0][1]) + lanes_abs(S[1][2]) + lanes_abs(S[0][2]);
        if (!lanes_any((lane_mask)(off > negligible))) {
            break;
        }
        EACH(p, 3) { polar_rotate(p, (p + 1) % 3, S, v); }
    }
}

// Right-handed axes u whose first is along `first`, or else any (Duff and others, 2017).
KERNEL void polar_axes_along(const lanes first[3], lanes u[3][3]) {
    const lanes length = lanes_sqrt(tensor_dot(3, first, first));
    const lane_mask defined = (lane_mask)(length > 1e-100);
    EACH(i, 3) { u[0][i] = lanes_select(defined, first[i] / length, lanes_of(i == 0)); }
    const lanes x = u[0][0], y = u[0][1], z = u[0][2];
    const lanes sign = lanes_select((lane_mask)(x < 0), lanes_of(-1), lanes_of(1)),
                a = -1 / (sign + x);
    u[1][0] = -sign * y;
    u[1][1] = 1 + sign * y * y * a;
    u[1][2] = sign * y * z * a;
    tensor_cross(u[0], u[1], u[2]);
}

// R takes the axis of the largest stretch where F does, which leaves one angle to find. An
// iteration from a guess can end at the worst angle. Kept out of line, as it is long and seldom
// needed.
static __attribute__((noinline)) void polar_search(lanes F[3][3], lanes R[3][3]) {
    lanes C[3][3], found[3][3], v[3][3], u[3][3], mapped[3][3], block[3][3] = {0}, turn[3][3];
    tensor_gram(3, F, 0, C);
    polar_diagonalise(C, found);
    const lane_mask second = (lane_mask)(C[1][1] > C[0][0]);
    const lane_mask third = (lane_mask)(C[2][2] > lanes_max(C[0][0], C[1][1]));
    EACH(m, 3) {
        EACH(k, 3) {
            v[m][k] = lanes_select(third, found[(m + 2) % 3][k],
                                   lanes_select(second, found[(m + 1) % 3][k], found[m][k]));
        }
        EACH(i, 3) { mapped[m][i] = tensor_dot(3, F[i], v[m]); }
    }
    polar_axes_along(mapped[0], u);
    EACH(m, 2) {
        EACH(n, 2) { block[m][n] = tensor_dot(3, u[m + 1], mapped[n + 1]); }
    }
    rotation_nearest(2, block, 0, turn);
    EACH(i, 3) {
        EACH(j, 3) {
            R[i][j] = u[0][i] * v[0][j];
            EACH(m, 2) { R[i][j] += u[m + 1][i] * (turn[m][0] * v[1][j] + turn[m][1] * v[2][j]); }
        }
    }
}

// The sum f of F's signed singular values is the largest root of
//     q(f) = (f^2 - |F|^2)^2 - 8 f det F - 4 |cof F|^2,
// and R = df/dF. Returns the lanes where the root is close to another, and R is inaccurate.
KERNEL lane_mask polar_from_invariants(lanes F[3][3], lanes R[3][3]) {
    lanes cofactor[3][3], C[3][3];
    const lanes J = tensor_cofactor(3, F, cofactor);
    tensor_gram(3, F, 0, C);
    const lanes norm = tensor_trace(3, C), minors = 4 * tensor_contract(3, cofactor, cofactor);
    lanes f = lanes_sqrt(3 * norm); // an upper bound, from which Newton's method descends
    lane_mask unsettled = {0};
    for (int round = 0; round < 12; round++) {
        const lanes u = f * f - norm;
        const lanes step = (u * u - (8 * J * f + minors)) / (4 * f * u - 8 * J);
        f -= step;
        unsettled = (lane_mask)(step > 1e-9 * f);
        if (round > 0 && !lanes_any(unsettled)) {
            break;
        }
    }
    const lanes slope = f * (f * f - norm) - 2 * J, inverse = 1 / slope;
    const lanes of_F = (f * f + norm) * inverse, of_cofactor = 2 * f * inverse;
    EACH(i, 3) {
        EACH(j, 3) {
            R[i][j] = of_F * F[i][j] + of_cofactor * cofactor[i][j] -
                      2 * inverse * tensor_dot(3, F[i], C[j]);
        }
    }
    return unsettled | ~(lane_mask)(slope > 0.05 * f * f * f);
}

// The proper rotation nearest to F, also where F is singular or a reflection. Returns whether, in
// 3D, it is close to ambiguous in any lane.
KERNEL bool polar_rotation(int d, lanes F[3][3], lanes R[3][3]) {
    const lane_mask doubtful = d == 3 ? polar_from_invariants(F, R) : (lane_mask){0};
    if (d == 3 && !lanes_any(doubtful)) {
        return false;
    }
    lanes padded[3][3], found[3][3];
    UNROLLED for (int k = 0; k < 9; k++) {
        padded[k / 3][k % 3] = k / 3 < d && k % 3 < d ? F[k / 3][k % 3] : lanes_of(0);
    }
    if (d == 2) {
        rotation_nearest(2, padded, 0, R);
        return false;
    }
    polar_search(padded, found);
    UNROLLED for (int k = 0; k < 9; k++) {
        R[k / 3][k % 3] = lanes_select(doubtful, found[k / 3][k % 3], R[k / 3][k % 3]);
    }
    return true;
}

#endif
