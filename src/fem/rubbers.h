// Rubbers in Abaqus's conventions, in 3D: an energy of the change of shape, plus K/2 (J - 1)^2.
// The element has the bulk modulus K for lambda, and the identity for its shape.
#ifndef FEM_RUBBERS_H
#define FEM_RUBBERS_H

#include "fem/materials.h"

KERNEL lanes rubber_constant(const fem_element *e, int k) {
    return packed_load(e->constants, k, 0);
}

typedef struct {
    lanes J, cofactor[3][3], log_J;
    lanes energy;   // infinite where the element is inverted
    lanes pressure; // its derivative in J
    lane_mask inverted;
} rubber_volume;

KERNEL void rubber_find_volume(fem_element *e, rubber_volume *v, fem_response *r) {
    v->J = material_volume_ratio(e, v->cofactor, &v->inverted);
    v->log_J = tensor_log(v->J);
    v->energy =
        lanes_select(v->inverted, lanes_of(INFINITY), 0.5 * e->lambda * (v->J - 1) * (v->J - 1));
    v->pressure = e->lambda * (v->J - 1) + e->pressure;
    material_set_dilation(3, v->J - 1, lanes_of(1), v->cofactor, r);
}

// ---- In the invariants I1 = |F|^2 / J^(2/3) and I2 = |cof F|^2 / J^(4/3) ----

// An energy W that is linear in I2, and its derivatives.
typedef struct {
    lanes W, W1, W11, W2;
} rubber_slopes;

// Mooney-Rivlin and Yeoh: c10 (I1 - 3) + c20 (I1 - 3)^2 + c30 (I1 - 3)^3 + c01 (I2 - 3)
KERNEL rubber_slopes rubber_polynomial(const fem_element *e, lanes I1, lanes I2) {
    const lanes c10 = rubber_constant(e, FEM_C10), c01 = rubber_constant(e, FEM_C01);
    const lanes c20 = rubber_constant(e, FEM_C20), c30 = rubber_constant(e, FEM_C30), t = I1 - 3;
    return (rubber_slopes){t * (c10 + t * (c20 + t * c30)) + c01 * (I2 - 3),
                           c10 + t * (2 * c20 + 3 * c30 * t), 2 * c20 + 6 * c30 * t, c01};
}

// With c = cof F, s = J^(-2/3), C = F'F and T = |F|^2 F - F C:
//     dI1/dF = 2 s F - 2/3 I1 c / J        dI2/dF = 2 s^2 T - 4/3 I2 c / J
// The terms in F and c alone are those of a neo-Hookean model.
KERNEL void rubber_in_invariants(fem_element *e, bool stiffness, fem_response *r) {
    rubber_volume v;
    rubber_find_volume(e, &v, r);
    lanes(*F)[3] = e->F, (*c)[3] = v.cofactor, C[3][3], FC[3][3];
    tensor_gram(3, F, 0, C);
    const lanes s = tensor_exp(-2.0 / 3 * v.log_J), inverse = 1 / v.J, norm = tensor_trace(3, C);
    const lanes I1 = s * norm, I2 = s * s * tensor_contract(3, c, c);
    const rubber_slopes w = rubber_polynomial(e, I1, I2);
    const lanes first = 2 * s * w.W1, second = 2 * s * s * w.W2;
    r->energy = lanes_select(v.inverted, v.energy, w.W + v.energy);
    e->mu = first + second * norm;
    material_neo_hookean_derivatives(
        e, v.J, c, v.pressure - (2.0 / 3 * w.W1 * I1 + 4.0 / 3 * w.W2 * I2) * inverse,
        e->lambda + (10.0 / 9 * w.W1 * I1 + 28.0 / 9 * w.W2 * I2) * inverse * inverse, stiffness,
        r);
    EACH(i, 3) {
        EACH(a, 3) {
            FC[i][a] = tensor_dot(3, F[i], C[a]);
            r->P[i][a] -= second * FC[i][a];
        }
    }
    if (!stiffness) {
        return;
    }
    lanes B[3][3], slope[3][3], mixed[3][3]; // F F', dI1/dF, and what pairs with c
    tensor_symmetric_product(3, F, F, B);
    EACH(i, 3) {
        EACH(a, 3) {
            slope[i][a] = 2 * s * F[i][a] - 2.0 / 3 * I1 * inverse * c[i][a];
            mixed[i][a] =
                -2.0 / 3 * inverse * (first * F[i][a] + 2 * second * (norm * F[i][a] - FC[i][a]));
        }
    }
    EACH_BLOCK(a, b, 3) {
        EACH_ENTRY(i, j, a, b, 3) {
            const lanes of_T = 2 * F[i][a] * F[j][b] - F[i][b] * F[j][a] -
                               (i == j ? C[a][b] : lanes_of(0)) - (a == b ? B[i][j] : lanes_of(0));
            r->K[a][b][i][j] += mixed[i][a] * c[j][b] + c[i][a] * mixed[j][b] +
                                w.W11 * slope[i][a] * slope[j][b] + second * of_T;
        }
    }
}

// ---- In the logarithms of the principal stretches ----

// Ogden: the sum of 2 mu / alpha^2 (t_1 + t_2 + t_3 - 3), with t_m = (stretch_m / J^(1/3))^alpha.
// Returns the energy, and adds its derivatives.
KERNEL lanes rubber_ogden(const fem_element *e, const lanes logs[3], principal_slopes *W) {
    const lanes mean = (logs[0] + logs[1] + logs[2]) / 3;
    lanes energy = {0};
    for (int k = 0; k < FEM_OGDEN_SIZE; k += 2) {
        const lanes mu = 2 * rubber_constant(e, k), alpha = rubber_constant(e, k + 1);
        if (!lanes_any((lane_mask)(mu != 0))) {
            continue;
        }
        lanes t[3];
        EACH(m, 3) { t[m] = tensor_exp(alpha * (logs[m] - mean)); }
        const lanes sum = t[0] + t[1] + t[2];
        energy += mu / (alpha * alpha) * (sum - 3);
        EACH(m, 3) {
            W->first[m] += mu / alpha * (t[m] - sum / 3);
            W->second[m][m] += mu * t[m];
            EACH(n, 3) { W->second[m][n] += mu / 3 * (sum / 3 - t[m] - t[n]); }
        }
    }
    return energy;
}

KERNEL void rubber_in_stretches(fem_element *e, bool stiffness, fem_response *r) {
    rubber_volume v;
    rubber_find_volume(e, &v, r);
    lanes R[3][3], logs[3];
    principal_axes axes;
    polar_rotation(3, e->F, R);
    principal_find_axes(e->F, R, &axes);
    principal_slopes W;
    EACH(m, 3) {
        v.inverted |= (lane_mask)(axes.stretches[m] < DBL_MIN);
        axes.stretches[m] = lanes_select(v.inverted, lanes_of(1), axes.stretches[m]);
        logs[m] = tensor_log(axes.stretches[m]);
        W.first[m] = v.pressure * v.J;
        EACH(n, 3) { W.second[m][n] = (v.pressure + e->lambda * v.J) * v.J; }
    }
    const lanes energy = rubber_ogden(e, logs, &W) + v.energy;
    r->energy = lanes_select(v.inverted, lanes_of(INFINITY), energy);
    // From the logarithms to the stretches.
    EACH(m, 3) {
        W.second[m][m] -= W.first[m];
        W.first[m] /= axes.stretches[m];
        EACH(n, 3) { W.second[m][n] /= axes.stretches[m] * axes.stretches[n]; }
    }
    EACH(m, 3) {
        const int p = (m + 1) % 3, q = (m + 2) % 3;
        W.turn[m] = (W.first[p] + W.first[q]) / (axes.stretches[p] + axes.stretches[q]);
    }
    principal_respond(e, &axes, &W, stiffness, r);
}

#endif
