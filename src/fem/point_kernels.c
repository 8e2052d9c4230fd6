#include "fem/point.h"

#include "fem/rubbers.h"

// The thickness of a sheet stays within this factor of its own at rest.
static const double MOST_THINNING = 1e4;
// A step of Newton's method this small leaves only round-off.
static const double SETTLED_THICKNESS = 1e-8;
enum { MOST_THICKNESS_STEPS = 60 }; // enough for bisection alone
// A fibre at rest counts as taut, whichever way its length was rounded.
static const double TAUT = 1 - 1e-12;

static __attribute__((noinline)) void respond_in_bulk(const fem_cells *cells, fem_point *point,
                                                      bool stiffness, fem_response *restrict r) {
    const int model = cells->constants->form.model;
    fem_element e;
    e.d = 3;
    e.pattern = ELEMENT_IDENTITY;
    e.mu = packed_load(cells->parameters, FEM_MU, 0);
    e.lambda = packed_load(cells->parameters, FEM_LAMBDA, 0);
    e.pressure = point->pressure;
    e.constants = cells->parameters + FEM_MODULI * SOLVER_LANES;
    EACH(i, 3) {
        EACH(j, 3) {
            e.g[i][j] = lanes_of(i == j);
            e.F[i][j] = point->F[i][j];
        }
    }
    if (model == CONDENSE_FEM_OGDEN) {
        rubber_in_stretches(&e, stiffness, r);
    } else if (fem_is_rubber(model)) {
        rubber_in_invariants(&e, stiffness, r);
    } else {
        material_respond(model, &e, point->start, cells->time_step, stiffness, r);
    }
}

// ---- Plane stress: the thickness is that of least energy ----

// Exact to first order in the strain, and for a material that keeps its volume.
KERNEL lanes guess_thickness(const fem_cells *cells, lanes F[3][3]) {
    const double least_area = 0.1;
    const lanes mu = packed_load(cells->parameters, FEM_MU, 0);
    const lanes lambda = packed_load(cells->parameters, FEM_LAMBDA, 0);
    const lanes area = F[0][0] * F[1][1] - F[0][1] * F[1][0];
    return 1 / lanes_max(1 + lambda / (lambda + 2 * mu) * (area - 1), lanes_of(least_area));
}

// Newton's method on the stress across the sheet, kept within a bracket. The linear model needs no
// bracket, and would not be linear with one.
static void find_thickness(const fem_cells *cells, fem_point *point, fem_response *r) {
    const bool linear = cells->constants->form.model == CONDENSE_FEM_LINEAR;
    lanes low = lanes_of(1 / MOST_THINNING), high = lanes_of(MOST_THINNING);
    point->F[2][2] = lanes_max(guess_thickness(cells, point->F), low);
    respond_in_bulk(cells, point, true, r);
    for (int step = 0; step < MOST_THICKNESS_STEPS; step++) {
        const lanes t = point->F[2][2], stress = r->P[2][2], stiffness = r->K[2][2][2][2];
        low = lanes_select((lane_mask)(stress < 0), t, low);
        high = lanes_select((lane_mask)(stress > 0), t, high);
        const lanes next = t - stress / stiffness;
        const lane_mask sound =
            (lane_mask)(stiffness > 0) & (lane_mask)(next >= low) & (lane_mask)(next <= high);
        point->F[2][2] = linear ? next : lanes_select(sound, next, lanes_sqrt(low * high));
        respond_in_bulk(cells, point, true, r);
        const lane_mask moved = (lane_mask)(lanes_abs(point->F[2][2] - t) > SETTLED_THICKNESS * t);
        if (linear || !lanes_any(moved & (lane_mask)(r->energy < INFINITY))) {
            return;
        }
    }
}

// The thickness follows the strain in the plane, unless it is at its bound.
KERNEL void condense_thickness(const fem_point *point, fem_response *r) {
    const lanes across = r->K[2][2][2][2];
    const lane_mask follows =
        (lane_mask)(across > 0) &
        (lane_mask)(lanes_abs(point->F[2][2] * MOST_THINNING - 1) > sqrt(SETTLED_THICKNESS));
    const lanes compliance = lanes_select(follows, 1 / across, lanes_of(0));
    EACH_BLOCK(a, b, 2) {
        EACH_ENTRY(i, j, a, b, 2) {
            r->K[a][b][i][j] -= compliance * r->K[2][a][2][i] * r->K[2][b][2][j];
        }
    }
}

// ---- Fibres: k/2 max(s - 1, 0)^2 + T/2 (s^2 - 1), at the stretch s ----

KERNEL lanes find_activation(const fem_constants *constants, lanes material) {
    lanes activation = {0};
    for (int k = 0; constants->levels && k < LANE_COUNT; k++) {
        activation[k] = (*constants->levels)[(int)material[k]];
    }
    return activation;
}

KERNEL void add_fibres(const fem_cells *cells, fem_point *point, bool stiffness, fem_response *r) {
    const double *own =
        cells->parameters + fem_fibre_offset(cells->constants->form.model) * SOLVER_LANES;
    const lanes k = packed_load(own, FEM_FIBRE_STIFFNESS, 0);
    const lanes T = packed_load(own, FEM_ACTIVE_STRESS, 0) *
                    find_activation(cells->constants, packed_load(own, FEM_FIBRE_MATERIAL, 0));
    lanes direction[3], f[3];
    EACH(i, 3) { direction[i] = packed_load(own, i, 0); }
    EACH(i, 3) { f[i] = tensor_dot(3, point->F[i], direction); }
    const lanes square = tensor_dot(3, f, f), s = lanes_sqrt(lanes_max(square, lanes_of(1)));
    const lanes tension = k * (s - 1) / s + T;
    r->energy += 0.5 * (k * (s - 1) * (s - 1) + T * (square - 1));
    EACH(i, 3) {
        EACH(a, 3) { r->P[i][a] += tension * f[i] * direction[a]; }
    }
    if (!stiffness) {
        return;
    }
    const lanes stiffening = lanes_select((lane_mask)(square > TAUT), k / (s * s * s), lanes_of(0));
    EACH_BLOCK(a, b, 3) {
        EACH_ENTRY(i, j, a, b, 3) {
            r->K[a][b][i][j] +=
                direction[a] * direction[b] *
                (stiffening * f[i] * f[j] + (i == j ? tension : tensor_empty_sum()));
        }
    }
}

void ISA_NAME(fem_point_respond)(const fem_cells *cells, fem_point *point, bool stiffness,
                                 fem_response *r) {
    const fem_form *form = &cells->constants->form;
    if (form->plane_stress) {
        find_thickness(cells, point, r);
        condense_thickness(point, r);
    } else {
        respond_in_bulk(cells, point, stiffness, r);
    }
    if (form->fibres) {
        add_fibres(cells, point, stiffness, r);
    }
    if (stiffness) {
        EACH_BLOCK(a, b, 3) {
            EACH_ENTRY(i, j, a, b, 3) { r->K[b][a][j][i] = r->K[a][b][i][j]; }
        }
    }
}

void ISA_NAME(fem_point_read)(const fem_cells *cells, fem_point *point, lanes P[3][3], lanes volume,
                              double *readings) {
    material_store_readings(3, cells->constants->form.model, point->F, P, P[2][2], lanes_of(1),
                            readings);
    packed_store(readings, FEM_READING_VOLUME, 0, volume);
}

// ---- From the point to the nodes ----

KERNEL void add_stiffness(int d, const fem_cells *cells, lanes g[][3], lanes volume,
                          const fem_response *r) {
    const int count = cells->constants->rule->node_count, size = d * count;
    for (int a = 0; a < count; a++) {
        lanes weighted[3];
        EACH(k, d) { weighted[k] = volume * g[a][k]; }
        EACH(i, d) {
            lanes row[3][3]; // row[j][l] = sum_k weighted[k] K[k][l][i][j]
            EACH(j, d) {
                EACH(l, d) {
                    row[j][l] = tensor_empty_sum();
                    EACH(k, d) { row[j][l] += weighted[k] * r->K[k][l][i][j]; }
                }
            }
            double *entries = cells->hessian + (a * d + i) * size * SOLVER_LANES;
            for (int b = 0; b < a; b++) {
                EACH(j, d) { *point_entry(entries, b * d + j) += tensor_dot(d, row[j], g[b]); }
            }
            EACH(j, i + 1) { *point_entry(entries, a * d + j) += tensor_dot(d, row[j], g[a]); }
        }
    }
}

void ISA_NAME(fem_point_add_stiffness)(const fem_cells *cells, lanes g[][3], lanes volume,
                                       const fem_response *r) {
    const fem_cells own = *cells; // which stores to the Hessian cannot change
    if (own.constants->dimension == 3) {
        add_stiffness(3, &own, g, volume, r);
    } else {
        add_stiffness(2, &own, g, volume, r);
    }
}
