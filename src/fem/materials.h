// The material models. Each gives its energy and stress and, if asked, its exact stiffness.
//
// Near rest an energy is second order in the strain. Each is arranged so that no terms of lower
// order cancel, which keeps the line search meaningful for stiff bodies. It means nothing where the
// element is given a pressure.
#ifndef FEM_MATERIALS_H
#define FEM_MATERIALS_H

#include "fem/element.h"
#include "fem/principal.h"
#include <float.h>
#include <math.h>

// ---- Neo-Hookean: mu/2 (|F|^2 - d) + U(J) ----

// (|F|^2 - d) / 2 - (J - 1), by the identity J^2 = det(I + G), where G = F'F - I.
KERNEL lanes material_distortion(fem_element *e, lanes J) {
    const int d = e->d;
    lanes G[3][3], cofactor[3][3];
    tensor_gram(d, e->F, 1, G);
    const lanes trace = tensor_trace(d, G), determinant = tensor_cofactor(d, G, cofactor);
    const lanes higher = determinant + (d == 3 ? tensor_trace(d, cofactor) : tensor_empty_sum());
    return lanes_select((lane_mask)(trace < 1), 0.5 * ((J - 1) * (J - 1) - higher),
                        0.5 * trace - (J - 1));
}

KERNEL void material_set_dilation(int d, lanes dilation, lanes scale, lanes slope[3][3],
                                  fem_response *r) {
    r->dilation = dilation;
    EACH(i, d) {
        EACH(j, d) { r->dilation_slope[i][j] = scale * slope[i][j]; }
    }
}

// J and its derivative, for a model that has no energy where an element is inverted. There J reads
// 1, which keeps the derivatives finite.
KERNEL lanes material_volume_ratio(fem_element *e, lanes cofactor[3][3], lane_mask *inverted) {
    const lanes determinant = tensor_cofactor(e->d, e->F, cofactor);
    *inverted = (lane_mask)(determinant < DBL_MIN);
    return lanes_select(*inverted, lanes_of(1), determinant);
}

// `slope` and `curvature` are U' and U''.
KERNEL void material_neo_hookean_derivatives(fem_element *e, lanes J, lanes cofactor[3][3],
                                             lanes slope, lanes curvature, bool stiffness,
                                             fem_response *r) {
    const int d = e->d;
    EACH(i, d) {
        EACH(j, d) { r->P[i][j] = e->mu * e->F[i][j] + slope * cofactor[i][j]; }
    }
    r->normal_stress = e->mu + slope * J;
    if (!stiffness) {
        return;
    }
    // K_ab = mu (g_a . g_b) I + U'' c_a c_b' + U' d2J/dx_a dx_b, with c_a = cof(F) g_a
    lanes c[3][3];
    element_map(e, cofactor, c);
    EACH_BLOCK(a, b, d) {
        const lanes diagonal = e->mu * element_along(e, e->g[b], a);
        lanes normal[3], twist[3]; // d2J/dx_ai dx_bj = epsilon_ijk (F (g_a x g_b))_k
        if (d == 3) {
            tensor_cross(e->g[a], e->g[b], normal);
            EACH(k, 3) { twist[k] = slope * tensor_dot(3, e->F[k], normal); }
        } else {
            twist[2] = slope * (e->g[a][0] * e->g[b][1] - e->g[a][1] * e->g[b][0]);
        }
        EACH_ENTRY(i, j, a, b, d) {
            lanes entry = i == j ? diagonal : tensor_empty_sum();
            if (i != j && a != b) {
                entry = j == (i + 1) % 3 ? twist[3 - i - j] : -twist[3 - i - j];
            }
            r->K[a][b][i][j] = entry + curvature * c[a][i] * c[b][j];
        }
    }
}

// U = -mu (J - 1) + (lambda + mu)/2 (J - 1)^2
KERNEL void material_stable_neo_hookean(fem_element *e, bool stiffness, fem_response *r) {
    lanes cofactor[3][3];
    const lanes J = tensor_cofactor(e->d, e->F, cofactor);
    const lanes bulk = e->lambda + e->mu, pressure = bulk * (J - 1);
    r->energy = e->mu * material_distortion(e, J) + 0.5 * pressure * (J - 1);
    material_set_dilation(e->d, J - 1, lanes_of(1), cofactor, r);
    material_neo_hookean_derivatives(e, J, cofactor, pressure + e->pressure - e->mu, bulk,
                                     stiffness, r);
}

// U = -mu log J + lambda/2 (log J)^2
KERNEL void material_neo_hookean(fem_element *e, bool stiffness, fem_response *r) {
    lanes cofactor[3][3];
    lane_mask inverted;
    const lanes J = material_volume_ratio(e, cofactor, &inverted);
    const lanes log_J = tensor_log(J), inverse = 1 / J, pressure = e->lambda * log_J;
    const lanes energy =
        e->mu * (material_distortion(e, J) + ((J - 1) - log_J)) + 0.5 * pressure * log_J;
    r->energy = lanes_select(inverted, lanes_of(INFINITY), energy);
    material_set_dilation(e->d, log_J, inverse, cofactor, r);
    const lanes slope = (pressure + e->pressure - e->mu) * inverse;
    material_neo_hookean_derivatives(e, J, cofactor, slope, (e->lambda * inverse - slope) * inverse,
                                     stiffness, r);
}

// ---- Hooke's law, mu |E|^2 + lambda/2 tr(E)^2, for three measures of the strain E ----

// Takes G = 2 E, and gives the stress S = 2 mu E + lambda tr(E) I.
KERNEL void material_hooke(const fem_element *e, lanes G[3][3], lanes S[3][3], fem_response *r) {
    const int d = e->d;
    r->normal_stress = 0.5 * e->lambda * tensor_trace(d, G) + e->pressure;
    r->dilation = 0.5 * tensor_trace(d, G);
    lanes work = tensor_empty_sum();
    EACH(i, d) {
        EACH(j, i + 1) {
            S[i][j] = S[j][i] = e->mu * G[i][j] + (i == j ? r->normal_stress : tensor_empty_sum());
            work += (i == j ? 1.0 : 2.0) * S[i][j] * G[i][j];
        }
    }
    r->energy = 0.25 * work;
}

// K_ab = lambda f_a f_b' + mu f_b f_a': what the linear and Green strains have in common.
KERNEL void material_hooke_stiffness(const fem_element *e, lanes f[3][3], fem_response *r) {
    EACH_BLOCK(a, b, e->d) {
        EACH_ENTRY(i, j, a, b, e->d) {
            r->K[a][b][i][j] = e->lambda * f[a][i] * f[b][j] + e->mu * f[a][j] * f[b][i];
        }
    }
}

// E = (F + F')/2 - I
KERNEL void material_linear(fem_element *e, bool stiffness, fem_response *r) {
    lanes G[3][3];
    EACH(i, e->d) {
        EACH(j, e->d) {
            G[i][j] = e->F[i][j] + e->F[j][i] - (i == j ? 2 : 0);
            r->dilation_slope[i][j] = lanes_of(i == j);
        }
    }
    material_hooke(e, G, r->P, r);
    if (!stiffness) {
        return;
    }
    material_hooke_stiffness(e, e->g, r);
    EACH_BLOCK(a, b, e->d) {
        EACH(i, e->d) { r->K[a][b][i][i] += e->mu * element_along(e, e->g[b], a); }
    }
}

// E = G/2, where G is F'F less a constant.
KERNEL void material_green(fem_element *e, lanes G[3][3], bool stiffness, fem_response *r) {
    const int d = e->d;
    lanes S[3][3];
    material_hooke(e, G, S, r);
    EACH(i, d) {
        EACH(j, d) {
            r->P[i][j] = tensor_dot(d, e->F[i], S[j]);
            r->dilation_slope[i][j] = e->F[i][j];
        }
    }
    if (!stiffness) {
        return;
    }
    // K_ab = lambda f_a f_b' + mu f_b f_a' + mu (g_a . g_b) F F' + (g_a . S g_b) I, f_a = F g_a
    lanes f[3][3], s[3][3], left[3][3];
    element_map(e, e->F, f);
    element_map(e, S, s);
    tensor_symmetric_product(d, e->F, e->F, left);
    material_hooke_stiffness(e, f, r);
    EACH_BLOCK(a, b, d) {
        const lanes shear = e->mu * element_along(e, e->g[b], a);
        EACH_ENTRY(i, j, a, b, d) { r->K[a][b][i][j] += shear * left[i][j]; }
        EACH(i, d) { r->K[a][b][i][i] += element_along(e, s[b], a); }
    }
}

// St Venant-Kirchhoff: E = (F'F - I)/2
KERNEL void material_stvk(fem_element *e, bool stiffness, fem_response *r) {
    lanes G[3][3];
    tensor_gram(e->d, e->F, 1, G);
    material_green(e, G, stiffness, r);
}

// Damping: Hooke's law for the change in Green's strain over the step, which no rigid motion
// alters. The moduli are viscosities, so dividing by h makes the stress viscosity times strain
// rate.
KERNEL void material_damping(fem_element *e, lanes start[3][3], double time_step, bool stiffness,
                             fem_response *r) {
    const double rate = element_rate(time_step);
    e->mu *= rate;
    e->lambda *= rate;
    lanes G[3][3], before[3][3];
    tensor_gram(e->d, e->F, 1, G);
    tensor_gram(e->d, start, 1, before);
    EACH(i, e->d) {
        EACH(j, e->d) { G[i][j] -= before[i][j]; }
    }
    material_green(e, G, stiffness, r);
}

// ---- Corotated: mu |F - R|^2 + lambda/2 tr(R'F - I)^2, where R is the rotation of F ----

// Where two stretches add up to less than this, R's derivative is capped. It has no bound at zero.
static const double NEAR_SINGULAR = 0.02;

// K_ab += weight [r_a]' (tr(V) I - V)^-1 [r_b], with V = F R', r_a = R g_a and [r] v = r x v. This
// is R's derivative.
KERNEL void material_add_turning(fem_element *e, lanes R[3][3], lanes turned[3][3], lanes weight,
                                 fem_response *r) {
    lanes V[3][3], cofactor[3][3];
    tensor_symmetric_product(e->d, e->F, R, V);
    const lanes trace = tensor_trace(e->d, V);
    if (e->d == 2) {
        const lanes scale = weight / lanes_max(trace, lanes_of(NEAR_SINGULAR));
        EACH_BLOCK(a, b, 2) {
            EACH_ENTRY(i, j, a, b, 2) {
                r->K[a][b][i][j] += (i == j ? scale : -scale) * turned[a][1 - i] * turned[b][1 - j];
            }
        }
        return;
    }
    UNROLLED for (int k = 0; k < 9; k++) {
        V[k / 3][k % 3] = (k % 4 == 0 ? trace : tensor_empty_sum()) - V[k / 3][k % 3];
    }
    // The determinant over the sum of the minors is within a factor of 3 of the least eigenvalue.
    const lanes determinant = tensor_cofactor(3, V, cofactor);
    const lanes minors = lanes_max(tensor_trace(3, cofactor), lanes_of(NEAR_SINGULAR));
    const lane_mask regular = (lane_mask)(determinant > NEAR_SINGULAR * minors);
    EACH(i, 3) { V[i][i] += lanes_select(regular, lanes_of(0), lanes_of(NEAR_SINGULAR)); }
    const lanes scale = weight / tensor_cofactor(3, V, cofactor);
    EACH(b, 3) {
        lanes scaled[3], rows[3][3]; // rows = scale cof [r_b]
        EACH(i, 3) { scaled[i] = scale * turned[b][i]; }
        EACH(i, 3) { tensor_cross(cofactor[i], scaled, rows[i]); }
        EACH(later, 3 - b) {
            const int a = b + later;
            EACH_ENTRY(i, j, a, b, 3) {
                const int p = (i + 1) % 3, q = (i + 2) % 3;
                r->K[a][b][i][j] += rows[p][j] * turned[a][q] - rows[q][j] * turned[a][p];
            }
        }
    }
}

// The sum f of the stretches has a crease where two of them add up to zero, as when an element is
// crushed to a line. The energy is mu |F|^2 + t^2 / (2 lambda) and a constant, with the tension
// t = lambda (f - 3) - 2 mu. Where t is positive the crease is a valley, in which a solve would
// stall. So there each such sum s below `width` adds (width - s)^2 / (2 width) to f, which rounds
// it.
static __attribute__((noinline)) void
material_corotated_near_crease(fem_element *e, lanes R[3][3], bool stiffness, fem_response *r) {
    const double width = 0.05; // within what polar_rotation finds close to ambiguous
    e->d = 3;                  // as constants, which unroll the loops
    e->pattern = ELEMENT_FULL;
    principal_axes axes;
    principal_find_axes(e->F, R, &axes);
    const lanes *s = axes.stretches, dilation = s[0] + s[1] + s[2] - 3, zero = {0};
    lanes depth[3], slope[3]; // of the sum that leaves out each stretch; the rounded f's slope
    EACH(m, 3) { depth[m] = lanes_max(1 - (s[(m + 1) % 3] + s[(m + 2) % 3]) / width, zero); }
    EACH(m, 3) { slope[m] = 1 - depth[(m + 1) % 3] - depth[(m + 2) % 3]; }
    const lanes t = e->lambda * dilation - 2 * e->mu, sharp = lanes_max(t, zero);
    const lanes rounded =
        lanes_max(t + 0.5 * width * e->lambda * tensor_dot(3, depth, depth), zero);
    const lane_mask valley = (lane_mask)(rounded > 0);
    const lanes rest = t - sharp + e->pressure;
    r->energy = 0.5 * e->lambda * dilation * dilation +
                lanes_select(valley, 0.5 * (rounded * rounded - sharp * sharp) / e->lambda, zero);
    principal_slopes W;
    EACH(m, 3) {
        r->energy += e->mu * (s[m] - 1) * (s[m] - 1);
        W.first[m] = 2 * e->mu * s[m] + rest + rounded * slope[m];
        EACH(n, 3) {
            W.second[m][n] = (m == n ? 2 : 0) * e->mu +
                             lanes_select((lane_mask)(t < 0), e->lambda, zero) +
                             lanes_select(valley, e->lambda * slope[m] * slope[n], zero);
            EACH(k, 3) {
                const lane_mask rounds = (lane_mask)(depth[k] * (double)(k != m && k != n) > 0);
                W.second[m][n] += lanes_select(rounds, rounded / width, zero);
            }
        }
        const lanes sum = s[(m + 1) % 3] + s[(m + 2) % 3];
        W.turn[m] = 2 * e->mu + 2 * rounded / lanes_max(sum, lanes_of(width)) +
                    (2 * rest + rounded * (slope[m] - 1)) / lanes_max(sum, lanes_of(NEAR_SINGULAR));
    }
    principal_respond(e, &axes, &W, stiffness, r);
    material_set_dilation(3, dilation, lanes_of(1), R, r);
}

KERNEL void material_corotated(fem_element *e, bool stiffness, fem_response *r) {
    const int d = e->d;
    lanes R[3][3], D[3][3];
    if (__builtin_expect(polar_rotation(d, e->F, R), 0)) {
        // Copies, so that the usual way keeps its numbers in registers.
        fem_element own = *e;
        fem_response found = {0};
        lanes rotation[3][3];
        memcpy(rotation, R, sizeof R);
        material_corotated_near_crease(&own, rotation, stiffness, &found);
        *r = found;
        return;
    }
    EACH(i, d) {
        EACH(j, d) { D[i][j] = e->F[i][j] - R[i][j]; }
    }
    const lanes dilation = tensor_contract(d, R, D), pressure = e->lambda * dilation + e->pressure;
    material_set_dilation(d, dilation, lanes_of(1), R, r);
    r->energy = e->mu * tensor_contract(d, D, D) + 0.5 * pressure * dilation;
    EACH(i, d) {
        EACH(j, d) { r->P[i][j] = 2 * e->mu * D[i][j] + pressure * R[i][j]; }
    }
    r->normal_stress = pressure;
    if (!stiffness) {
        return;
    }
    lanes turned[3][3];
    element_map(e, R, turned);
    EACH_BLOCK(a, b, d) {
        EACH_ENTRY(i, j, a, b, d) { r->K[a][b][i][j] = e->lambda * turned[a][i] * turned[b][j]; }
        EACH(i, d) { r->K[a][b][i][i] += 2 * e->mu * element_along(e, e->g[b], a); }
    }
    material_add_turning(e, R, turned, pressure - 2 * e->mu, r);
}

// Any of the models above. `start` is F as the step began, which only damping reads.
KERNEL void material_respond(int model, fem_element *e, lanes start[3][3], double time_step,
                             bool stiffness, fem_response *r) {
    if (model == CONDENSE_FEM_STABLE_NEO_HOOKEAN) {
        material_stable_neo_hookean(e, stiffness, r);
    } else if (model == CONDENSE_FEM_NEO_HOOKEAN) {
        material_neo_hookean(e, stiffness, r);
    } else if (model == CONDENSE_FEM_COROTATED) {
        material_corotated(e, stiffness, r);
    } else if (model == CONDENSE_FEM_STVK) {
        material_stvk(e, stiffness, r);
    } else if (model == CONDENSE_FEM_LINEAR) {
        material_linear(e, stiffness, r);
    } else {
        material_damping(e, start, time_step, stiffness, r);
    }
}

// Writes one point's readings. `normal` is the entry of P F' for the third axis, in two dimensions.
KERNEL void material_store_readings(int d, int model, lanes F[3][3], lanes P[3][3], lanes normal,
                                    lanes scale, double *readings) {
    const double collapsed = 1e-12; // keeps the stress of a flattened element finite
    // Cauchy's stress is P F' / J. The linear model does not tell the two apart.
    const bool linear = model == CONDENSE_FEM_LINEAR;
    lanes cofactor[3][3], pushed[3][3];
    const lanes J = tensor_cofactor(d, F, cofactor);
    tensor_symmetric_product(d, P, F, pushed);
    lanes(*stress)[3] = linear ? P : pushed;
    scale /= linear ? lanes_of(1) : lanes_max(lanes_abs(J), lanes_of(collapsed));
    EACH(i, 3) {
        const int j = (i + 1) % 3;
        packed_store(readings, i, 0, i < d ? scale * stress[i][i] : scale * normal);
        packed_store(readings, 3 + i, 0, lanes_of(0));
        if (i < d && j < d) {
            packed_store(readings, 3 + i, 0, scale * stress[j][i]);
        }
    }
    packed_store(readings, FEM_READING_VOLUME_RATIO, 0, J);
}

#endif
