// Stress and stiffness from an energy that is written in the principal stretches, in 3D.
#ifndef FEM_PRINCIPAL_H
#define FEM_PRINCIPAL_H

#include "fem/element.h"
#include "fem/polar.h"

// F = sum_m stretches[m] u_m v_m'. Where F is a reflection, the least stretch is negative.
typedef struct {
    lanes u[3][3], v[3][3], stretches[3];
} principal_axes;

// An energy's first and second derivatives in the stretches.
typedef struct {
    lanes first[3], second[3][3];
    lanes turn[3]; // about each axis: (W_m + W_n) / (s_m + s_n), for the other two
} principal_slopes;

// R is F's rotation.
KERNEL void principal_find_axes(lanes F[3][3], lanes R[3][3], principal_axes *axes) {
    lanes S[3][3];
    EACH(i, 3) {
        EACH(j, i + 1) {
            S[i][j] = S[j][i] = R[0][i] * F[0][j] + R[1][i] * F[1][j] + R[2][i] * F[2][j];
        }
    }
    polar_diagonalise(S, axes->v);
    EACH(m, 3) {
        axes->stretches[m] = S[m][m];
        EACH(i, 3) { axes->u[m][i] = tensor_dot(3, R[i], axes->v[m]); }
    }
}

// K_ab += left_a right_b'
KERNEL void principal_add_product(lanes left[3][3], lanes right[3][3], fem_response *r) {
    EACH_BLOCK(a, b, 3) {
        EACH_ENTRY(i, j, a, b, 3) { r->K[a][b][i][j] += left[a][i] * right[b][j]; }
    }
}

// The stiffness of shearing two axes: (W_m - W_n) / (s_m - s_n), or its limit.
KERNEL lanes principal_shear(const principal_axes *axes, const principal_slopes *W, int m, int n) {
    const double close = 1e-5; // about the cube root of the round-off, where both errors are equal
    const lanes *s = axes->stretches, gap = s[m] - s[n];
    const lane_mask apart = (lane_mask)(gap * gap > close * close * tensor_dot(3, s, s));
    return lanes_select(apart, (W->first[m] - W->first[n]) / lanes_select(apart, gap, lanes_of(1)),
                        0.5 * (W->second[m][m] + W->second[n][n]) - W->second[m][n]);
}

KERNEL void principal_respond(const fem_element *e, principal_axes *axes, const principal_slopes *W,
                              bool stiffness, fem_response *r) {
    lanes(*u)[3] = axes->u;
    EACH(i, 3) {
        EACH(j, 3) {
            r->P[i][j] = tensor_empty_sum();
            EACH(m, 3) { r->P[i][j] += W->first[m] * u[m][i] * axes->v[m][j]; }
        }
    }
    if (!stiffness) {
        return;
    }
    lanes along[3][3]; // along[a][m] = v_m . g_a
    element_map(e, axes->v, along);
    memset(r->K, 0, sizeof r->K);
    // Each pair of axes (m, n) is a mode u_m v_n' of F, which couples with (n, m) alone, unless m =
    // n.
    for (int mode = 0; mode < 9; mode++) {
        const int m = mode / 3, n = mode % 3;
        lanes left[3][3], right[3][3], shear = {0}, turn = {0};
        if (m != n) {
            shear = principal_shear(axes, W, m, n);
            turn = W->turn[3 - m - n];
        }
        EACH(a, 3) {
            EACH(i, 3) {
                left[a][i] = u[m][i] * along[a][n];
                right[a][i] =
                    0.5 * ((shear + turn) * left[a][i] + (shear - turn) * u[n][i] * along[a][m]);
                EACH(k, m == n ? 3 : 0) { right[a][i] += W->second[m][k] * u[k][i] * along[a][k]; }
            }
        }
        principal_add_product(left, right, r);
    }
}

#endif
