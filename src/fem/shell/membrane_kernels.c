// The membrane. Each law is a function of Green's strain e = (E_11, E_22, 2 E_12), and one chain
// rule takes their sum to the corners.
#include "fem/part.h"
#include "fem/shell/kernels.h"
#include "fem/tensor.h"

// The strain limit acts from this share of the limit on.
static const double LIMIT_START = 0.5;
// Its stress is this many times the material's at the limit, times r^2 / (1 - r), where r runs from
// 0 at the start to 1 at the limit.
static const double LIMIT_STRENGTH = 30;
// Past this r the stress goes on along its tangent, since a pin or a contact may push a trial point
// anywhere. So the limit holds up to 1,900 times the material's stress there.
static const double LIMIT_STRAIGHT = 0.97;

// The energy, with its first and second derivatives in e. D holds its lower triangle.
typedef struct {
    lanes energy, S[3], D[3][3];
} response;

typedef struct {
    lanes g[3][2]; // the gradient of each corner's function
    lanes mu, lambda, threads[2], limit, damping, c01, c20, c30;
} triangle;

KERNEL void load_triangle(const double *parameters, int lane, triangle *t) {
    EACH(k, 2) {
        t->g[1][k] = packed_load(parameters, MEMBRANE_SHAPE + k, lane);
        t->g[2][k] = packed_load(parameters, MEMBRANE_SHAPE + 2 + k, lane);
        t->g[0][k] = -t->g[1][k] - t->g[2][k];
        t->threads[k] = packed_load(parameters, MEMBRANE_THREADS + k, lane);
    }
    t->mu = packed_load(parameters, MEMBRANE_MU, lane);
    t->lambda = packed_load(parameters, MEMBRANE_LAMBDA, lane);
    t->limit = packed_load(parameters, MEMBRANE_LIMIT, lane);
    t->damping = packed_load(parameters, MEMBRANE_DAMPING, lane);
    t->c01 = packed_load(parameters, MEMBRANE_C01, lane);
    t->c20 = packed_load(parameters, MEMBRANE_C20, lane);
    t->c30 = packed_load(parameters, MEMBRANE_C30, lane);
}

// F[k] is what the rest axis k has become.
KERNEL void deform(const triangle *t, const double *x, int lane, lanes F[2][3], lanes e[3]) {
    EACH(i, 3) {
        const lanes first = packed_load(x, 3 + i, lane) - packed_load(x, i, lane);
        const lanes second = packed_load(x, 6 + i, lane) - packed_load(x, i, lane);
        EACH(k, 2) { F[k][i] = first * t->g[1][k] + second * t->g[2][k]; }
    }
    EACH(k, 2) { e[k] = 0.5 * (tensor_dot(3, F[k], F[k]) - 1); }
    e[2] = tensor_dot(3, F[0], F[1]);
}

// ---- Laws ----

// Hooke's law, with these shares of the material's moduli and of the threads'.
KERNEL void add_hooke(const triangle *t, lanes share, lanes thread_share, const lanes e[3],
                      response *r) {
    const lanes mu = share * t->mu, lambda = share * t->lambda;
    lanes stress[3] = {[2] = mu * e[2]};
    EACH(k, 2) {
        const lanes own = 2 * mu + thread_share * t->threads[k];
        stress[k] = own * e[k] + lambda * (e[0] + e[1]);
        r->D[k][k] += own + lambda;
    }
    EACH(k, 3) { r->S[k] += stress[k]; }
    r->energy += 0.5 * tensor_dot(3, stress, e);
    r->D[2][2] += mu;
    r->D[1][0] += lambda;
}

// An energy's derivatives in I = tr C and d = det C, where C = F'F.
typedef struct {
    lanes energy, I, d, II, Id, dd;
} invariant_law;

// mu/2 (I - 2 + p (1/d - 1) + a log d + b (J - 1)), with J^2 = d. The three factors match Hooke's
// law at rest, and a Poisson ratio of 1/2 gives the incompressible rubber.
KERNEL invariant_law neo_hookean(const triangle *t, lanes I, lanes d) {
    const lanes beta = t->lambda / (2 * t->mu), half = 0.5 * t->mu;
    const lanes p = lanes_max(beta, lanes_of(0)), b = 4 * (beta - p), a = p - 1 - 0.5 * b;
    const lanes J = lanes_sqrt(d), inverse = 1 / d;
    const lanes energy = half * (I - 2 + p * (inverse - 1) + a * tensor_log(d) + b * (J - 1));
    return (invariant_law){.energy = energy,
                           .I = half,
                           .d = half * inverse * (a - p * inverse + 0.5 * b * J),
                           .dd = half * inverse * inverse * (2 * p * inverse - a - 0.25 * b * J)};
}

// mu |U - 1|^2 + lambda/2 (T - 2)^2, where U^2 = C, and T = tr U = sqrt(I + 2 J).
KERNEL invariant_law corotated(const triangle *t, lanes I, lanes d) {
    const lanes J = lanes_sqrt(d), T = lanes_sqrt(I + 2 * J);
    const lanes energy = t->mu * (I - 2 * T + 2) + 0.5 * t->lambda * (T - 2) * (T - 2);
    // Its first and second derivatives in T^2, apart from mu I.
    const lanes first = 0.5 * t->lambda - (t->mu + t->lambda) / T;
    const lanes second = (t->mu + t->lambda) / (2 * T * T * T);
    return (invariant_law){.energy = energy,
                           .I = t->mu + first,
                           .d = first / J,
                           .II = second,
                           .Id = second / J,
                           .dd = (second - 0.5 * first / J) / d};
}

// c10 u + c20 u^2 + c30 u^3 + c01 (I_2 - 3), with u = I_1 - 3. The sheet keeps its volume, so
// I_1 = I + 1 / d and I_2 = d + I / d.
KERNEL invariant_law rubber(const triangle *t, lanes I, lanes d) {
    const lanes c10 = 0.5 * t->mu - t->c01, inverse = 1 / d, square = inverse * inverse,
                u = I + inverse - 3;
    const lanes first = c10 + u * (2 * t->c20 + 3 * u * t->c30),
                second = 2 * t->c20 + 6 * u * t->c30;
    return (invariant_law){.energy = u * (c10 + u * (t->c20 + u * t->c30)) +
                                     t->c01 * (d + I * inverse - 3),
                           .I = first + t->c01 * inverse,
                           .d = t->c01 - (first + t->c01 * I) * square,
                           .II = second,
                           .Id = -(second + t->c01) * square,
                           .dd = (second * square + 2 * (first + t->c01 * I) * inverse) * square};
}

KERNEL void add_invariant_law(membrane_law law, const triangle *t, const lanes e[3], response *r) {
    const lanes C[2] = {1 + 2 * e[0], 1 + 2 * e[1]};
    const lanes I = C[0] + C[1], d = C[0] * C[1] - e[2] * e[2];
    const invariant_law w = law == MEMBRANE_COROTATED ? corotated(t, I, d)
                            : law == MEMBRANE_RUBBER  ? rubber(t, I, d)
                                                      : neo_hookean(t, I, d);
    const lanes of_I[3] = {lanes_of(2), lanes_of(2), lanes_of(0)};
    const lanes of_d[3] = {2 * C[1], 2 * C[0], -2 * e[2]};
    r->energy += lanes_select((lane_mask)(d > 0), w.energy, lanes_of(INFINITY));
    EACH(k, 3) {
        r->S[k] += w.I * of_I[k] + w.d * of_d[k];
        EACH(l, k + 1) {
            r->D[k][l] += (w.II * of_I[k] + w.Id * of_d[k]) * of_I[l] +
                          (w.Id * of_I[k] + w.dd * of_d[k]) * of_d[l];
        }
    }
    r->D[1][0] += 4 * w.d;
    r->D[2][2] -= 2 * w.d;
}

// A symmetric 2 x 2 matrix has the eigenvalues mean +- radius, on axes that are turned by half the
// angle of (c, s).
typedef struct {
    lanes mean, radius, c, s;
} circle;

KERNEL circle mohr_circle(lanes xx, lanes yy, lanes xy) {
    const double round = 1e-100; // gives a circle of no radius an axis
    const lanes gap = 0.5 * (xx - yy) + round, radius = lanes_sqrt(gap * gap + xy * xy);
    return (circle){0.5 * (xx + yy), radius, gap / radius, xy / radius};
}

// Acts on each principal strain.
KERNEL void add_limit(const triangle *t, const lanes e[3], response *r) {
    const circle strain = mohr_circle(e[0], e[1], 0.5 * e[2]);
    const lane_mask acts = (lane_mask)(strain.mean + strain.radius > LIMIT_START * t->limit);
    if (!lanes_any(acts)) {
        return;
    }
    const lanes limit = lanes_select(acts, t->limit, lanes_of(1)),
                range = (1 - LIMIT_START) * limit;
    const lanes modulus = 2 * t->mu + t->lambda + lanes_max(t->threads[0], t->threads[1]);
    const lanes scale = lanes_select(acts, LIMIT_STRENGTH * modulus * limit, lanes_of(0));
    lanes stress[2], stiffness[2];
    EACH(p, 2) {
        const double sign = p == 0 ? 1 : -1;
        const lanes own = strain.mean + sign * strain.radius;
        const lanes whole = lanes_max((own - LIMIT_START * limit) / range, lanes_of(0));
        const lanes past = lanes_max(whole - LIMIT_STRAIGHT, lanes_of(0));
        const lanes q = -lanes_max(-whole, lanes_of(-LIMIT_STRAIGHT)), inverse = 1 / (1 - q);
        const lanes slope = q * q * inverse, curvature = inverse * inverse - 1;
        r->energy +=
            scale * range *
            (tensor_log(inverse) - q - 0.5 * q * q + past * (slope + 0.5 * past * curvature));
        stress[p] = scale * (slope + past * curvature);
        stiffness[p] = scale * curvature / range;
        const lanes axis[3] = {0.5 + 0.5 * sign * strain.c, 0.5 - 0.5 * sign * strain.c,
                               0.5 * sign * strain.s};
        EACH(k, 3) {
            r->S[k] += stress[p] * axis[k];
            EACH(l, k + 1) { r->D[k][l] += stiffness[p] * axis[k] * axis[l]; }
        }
    }
    // The axes turn with the strain. Where they are nearly alike, this tends to the stiffness.
    const lanes turning = lanes_select((lane_mask)(strain.radius > 1e-8 * limit),
                                       (stress[0] - stress[1]) / strain.radius, 2 * stiffness[0]);
    const lanes across[3] = {-0.5 * strain.s, 0.5 * strain.s, 0.5 * strain.c};
    EACH(k, 3) {
        EACH(l, k + 1) { r->D[k][l] += turning * across[k] * across[l]; }
    }
}

// `before` is the strain at the start of the step, and `rate` the damping over the time step.
KERNEL void respond(membrane_law law, const triangle *t, const lanes e[3], const lanes *before,
                    lanes rate, response *r) {
    *r = (response){0};
    add_hooke(t, lanes_of(law == MEMBRANE_STVK), lanes_of(1), e, r);
    if (law != MEMBRANE_STVK) {
        add_invariant_law(law, t, e, r);
    }
    if (lanes_any((lane_mask)(t->limit < INFINITY))) {
        add_limit(t, e, r);
    }
    if (before) {
        const lanes change[3] = {e[0] - before[0], e[1] - before[1], e[2] - before[2]};
        add_hooke(t, rate, rate, change, r);
    }
}

// ---- To the corners ----

// B[a][i] is the derivative of e in axis i of corner a.
KERNEL void find_strain_rates(const triangle *t, lanes F[2][3], lanes B[3][3][3]) {
    EACH(a, 3) {
        EACH(i, 3) {
            EACH(k, 2) { B[a][i][k] = F[k][i] * t->g[a][k]; }
            B[a][i][2] = F[0][i] * t->g[a][1] + F[1][i] * t->g[a][0];
        }
    }
}

// B' D B, and the stiffness of the stress: g_a' S g_b on each axis.
KERNEL void store_hessian(const triangle *t, lanes B[3][3][3], const response *r, double *hessian,
                          int lane) {
    EACH(a, 3) {
        const lanes pull[2] = {r->S[0] * t->g[a][0] + r->S[2] * t->g[a][1],
                               r->S[2] * t->g[a][0] + r->S[1] * t->g[a][1]};
        EACH(i, 3) {
            lanes DB[3];
            EACH(k, 3) {
                DB[k] = tensor_empty_sum();
                EACH(l, 3) { DB[k] += (l <= k ? r->D[k][l] : r->D[l][k]) * B[a][i][l]; }
            }
            EACH(b, a + 1) {
                EACH(j, a == b ? i + 1 : 3) {
                    const lanes tension =
                        i == j ? tensor_dot(2, pull, t->g[b]) : tensor_empty_sum();
                    packed_store(hessian, (3 * a + i) * 9 + 3 * b + j, lane,
                                 tensor_dot(3, DB, B[b][j]) + tension);
                }
            }
        }
    }
}

KERNEL void store(const triangle *t, lanes F[2][3], const response *r, bool stiffness,
                  const solver_batch *batch, int lane) {
    lanes B[3][3][3];
    find_strain_rates(t, F, B);
    packed_store(batch->energy, 0, lane, r->energy);
    EACH(a, 3) {
        EACH(i, 3) { packed_store(batch->gradient, 3 * a + i, lane, tensor_dot(3, r->S, B[a][i])); }
    }
    if (stiffness) {
        store_hessian(t, B, r, batch->hessian, lane);
    }
}

KERNEL void evaluate(membrane_law law, bool stiffness, bool damped, solver_batch batch) {
    for (int lane = 0; lane < SOLVER_LANES; lane += LANE_COUNT) {
        triangle t;
        response r;
        lanes F[2][3], e[3], before[3] = {0};
        load_triangle(batch.parameters, lane, &t);
        if (damped) {
            deform(&t, batch.start, lane, F, before);
        }
        deform(&t, batch.x, lane, F, e);
        const lanes rate = t.damping * (damped ? 1 / batch.time_step : 0);
        respond(law, &t, e, damped ? before : NULL, rate, &r);
        store(&t, F, &r, stiffness, &batch, lane);
    }
}

// ---- The guide ----

// Leaves the tension, and takes out the compression, which a sheet escapes by buckling.
KERNEL void keep_tension(lanes added, lanes S[3]) {
    const circle stress = mohr_circle(S[0], S[1], S[2]);
    const lanes larger = lanes_max(stress.mean + stress.radius, lanes_of(0));
    const lanes smaller = lanes_max(stress.mean - stress.radius, lanes_of(0));
    const lanes mean = 0.5 * (larger + smaller) + added, radius = 0.5 * (larger - smaller);
    S[0] = mean + radius * stress.c;
    S[1] = mean - radius * stress.c;
    S[2] = radius * stress.s;
}

// The Hessian without compression, which is always definite.
KERNEL void guide(membrane_law law, solver_batch batch) {
    const double rate = batch.time_step > 0 ? 1 / batch.time_step : 0;
    for (int lane = 0; lane < SOLVER_LANES; lane += LANE_COUNT) {
        triangle t;
        response r;
        lanes F[2][3], e[3];
        load_triangle(batch.parameters, lane, &t);
        deform(&t, batch.x, lane, F, e);
        respond(law, &t, e, e, rate * t.damping, &r);
        const lanes tension = packed_load(batch.parameters, MEMBRANE_TENSION, lane) * rate *
                              lanes_sqrt(1 + rate * t.damping);
        const lanes hinged_from = packed_load(batch.parameters, MEMBRANE_HINGED_FROM, lane);
        keep_tension(lanes_select((lane_mask)(batch.time_step < hinged_from), tension, lanes_of(0)),
                     r.S);
        store(&t, F, &r, true, &batch, lane);
    }
}

// ---- The callbacks ----

static int evaluate_membrane(void *user, const solver_batch *batch) {
    const fem_part *part = user;
    const bool damped = (part->term.flags & SOLVER_TERM_NEEDS_START) && batch->time_step > 0;
    if (batch->hessian) {
        evaluate(part->sheet_law, true, damped, *batch);
    } else {
        evaluate(part->sheet_law, false, damped, *batch);
    }
    return 0;
}

static int guide_membrane(void *user, const solver_batch *batch) {
    guide(((const fem_part *)user)->sheet_law, *batch);
    return 0;
}

static int measure_membrane(void *user, const solver_batch *batch) {
    for (int lane = 0; lane < SOLVER_LANES; lane += LANE_COUNT) {
        triangle t;
        response r;
        lanes F[2][3], e[3], normal[3];
        load_triangle(batch->parameters, lane, &t);
        deform(&t, batch->x, lane, F, e);
        respond(((const fem_part *)user)->sheet_law, &t, e, NULL, lanes_of(0), &r);
        tensor_cross(F[0], F[1], normal);
        packed_store(batch->gradient, MEMBRANE_READING_AREA, lane,
                     lanes_sqrt(tensor_dot(3, normal, normal)));
        EACH(i, 3) {
            packed_store(batch->gradient, MEMBRANE_READING_STRESS + i, lane, r.S[i]);
            EACH(k, 2) {
                packed_store(batch->gradient, MEMBRANE_READING_AXES + 3 * k + i, lane, F[k][i]);
            }
        }
    }
    return 0;
}

const membrane_kernels ISA_NAME(membrane_table) = {evaluate_membrane, guide_membrane,
                                                   measure_membrane};
