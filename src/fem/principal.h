// Stress and stiffness from an energy that is written in the principal stretches, in 3D.
#ifndef FEM_PRINCIPAL_H
#define FEM_PRINCIPAL_H

#include "fem/element.h"
#include "fem/polar.h"
#include <float.h>

// F = sum_m stretches[m] u_m v_m'. Where F is a reflection, the least stretch is negative.
typedef struct {
    lanes u[3][3], v[3][3], stretches[3];
} principal_axes;

// An energy's first and second derivatives in the stretches.
typedef struct {
    lanes first[3], second[3][3];
} principal_slopes;

// Jacobi's rotation, which clears S[p][q] and turns the rows of v to match.
KERNEL void principal_rotate(int p, int q, lanes S[3][3], lanes v[3][3]) {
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

// R is F's rotation.
KERNEL void principal_find_axes(lanes F[3][3], lanes R[3][3], principal_axes *axes) {
    enum { MOST_SWEEPS = 8 }; // four are nearly always enough
    lanes S[3][3];
    EACH(i, 3) {
        EACH(j, i + 1) {
            S[i][j] = S[j][i] = R[0][i] * F[0][j] + R[1][i] * F[1][j] + R[2][i] * F[2][j];
        }
        EACH(j, 3) { axes->v[i][j] = lanes_of(i == j); }
    }
    const lanes negligible = DBL_EPSILON * tensor_trace(3, S);
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        if (!lanes_any((lane_mask)(lanes_abs(S[0][1]) + lanes_abs(S[1][2]) + lanes_abs(S[0][2]) >
                                   negligible))) {
            break;
        }
        EACH(p, 3) { principal_rotate(p, (p + 1) % 3, S, axes->v); }
    }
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

// The stiffness of shearing the axes m and n, which is (W_m - W_n) / (s_m - s_n), and of turning
// them, which is (W_m + W_n) / (s_m + s_n). The first takes its limit where the stretches are too
// close to divide, and the second is capped where their sum is below `least_sum`.
KERNEL void principal_pair(const principal_axes *axes, const principal_slopes *W, int m, int n,
                           double least_sum, lanes *shear, lanes *turn) {
    const double close = 1e-5; // about the cube root of the round-off, where both errors are equal
    const lanes gap = axes->stretches[m] - axes->stretches[n];
    const lanes sum = lanes_max(axes->stretches[m] + axes->stretches[n], lanes_of(least_sum));
    const lane_mask apart = (lane_mask)(lanes_abs(gap) > close * sum);
    *shear = lanes_select(apart, (W->first[m] - W->first[n]) / lanes_select(apart, gap, sum),
                          0.5 * (W->second[m][m] + W->second[n][n]) - W->second[m][n]);
    *turn = (W->first[m] + W->first[n]) / sum;
}

KERNEL void principal_respond(const fem_element *e, principal_axes *axes, const principal_slopes *W,
                              double least_sum, bool stiffness, fem_response *r) {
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
            principal_pair(axes, W, m, n, least_sum, &shear, &turn);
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
