// Any cell, with the material at each point of a rule.
//
// A nearly incompressible material would lock if it kept its volume at every point. So most of its
// bulk modulus acts on the projection of the dilation onto a few pressure modes phi_k, which are
// orthonormal in the cell: lambda/2 sum_k (integral of phi_k dilation)^2. An even strain is its own
// projection, so the material is the same.
#include "fem/point.h"

// What the first pass keeps of a point.
typedef struct {
    lanes P[3][3], dilation, dilation_slope[3][3];
    lanes pressure;
} point_result;

typedef struct {
    int count;
    lanes values[FEM_MOST_PRESSURE_MODES][FEM_MOST_POINTS];
} pressure_modes;

KERNEL lanes volume_at(int d, const fem_cells *cells, int q) {
    return packed_load(cells->geometry, q * (1 + d * d), 0);
}

// Row k is the gradient of reference coordinate k.
KERNEL void load_inverse(int d, const fem_cells *cells, int q, lanes inverse[3][3]) {
    EACH(k, d) {
        EACH(j, d) {
            inverse[k][j] = packed_load(cells->geometry, q * (1 + d * d) + 1 + k * d + j, 0);
        }
    }
}

KERNEL void deform(int d, const fem_cells *cells, const double *x, int q, lanes F[3][3]) {
    const fem_rule *rule = cells->constants->rule;
    lanes tangents[3][3] = {0}, inverse[3][3];
    for (int a = 1; a < rule->node_count; a++) {
        EACH(i, d) {
            const lanes offset = point_offset(x, d, a, i);
            EACH(k, d) { tangents[i][k] += offset * rule->slopes[q][a][k]; }
        }
    }
    load_inverse(d, cells, q, inverse);
    EACH(i, 3) {
        EACH(j, 3) {
            F[i][j] = i < d && j < d ? tensor_empty_sum() : lanes_of(i == j);
            EACH(k, i < d && j < d ? d : 0) { F[i][j] += tangents[i][k] * inverse[k][j]; }
        }
    }
}

KERNEL void respond_at(int d, const fem_cells *cells, int q, lanes pressure, bool stiffness,
                       fem_point *point, fem_response *r) {
    deform(d, cells, cells->x, q, point->F);
    if (cells->start) {
        deform(d, cells, cells->start, q, point->start);
    }
    point->pressure = pressure;
    ISA_NAME(fem_point_respond)(cells, point, stiffness, r);
}

// Adds weight P g_a to each node's entries. `stride` is in doubles.
KERNEL void spread(int d, const fem_cells *cells, int q, lanes weight, lanes P[3][3],
                   double *vector, int stride) {
    const fem_rule *rule = cells->constants->rule;
    lanes inverse[3][3], flux[3][3];
    load_inverse(d, cells, q, inverse);
    EACH(i, d) {
        EACH(k, d) { flux[i][k] = weight * tensor_dot(d, P[i], inverse[k]); }
    }
    for (int a = 0, count = rule->node_count; a < count; a++) {
        lanes slope[3];
        EACH(k, d) { slope[k] = lanes_of(rule->slopes[q][a][k]); }
        EACH(i, d) { *(lanes *)(vector + (a * d + i) * stride) += tensor_dot(d, flux[i], slope); }
    }
}

KERNEL void add_stiffness(int d, const fem_cells *cells, int q, const fem_response *r) {
    const fem_rule *rule = cells->constants->rule;
    lanes inverse[3][3], g[CELL_MAX_NODES][3];
    load_inverse(d, cells, q, inverse);
    for (int a = 0; a < rule->node_count; a++) {
        EACH(j, d) {
            g[a][j] = tensor_empty_sum();
            EACH(k, d) { g[a][j] += rule->slopes[q][a][k] * inverse[k][j]; }
        }
    }
    ISA_NAME(fem_point_add_stiffness)(cells, g, volume_at(d, cells, q), r);
}

// ---- The projection ----

static lanes integrate(const fem_cells *cells, const lanes *a, const lanes *b) {
    lanes sum = {0};
    for (int q = 0; q < cells->constants->rule->point_count; q++) {
        sum += volume_at(cells->constants->dimension, cells, q) * a[q] * b[q];
    }
    return sum;
}

// The pressure is even over a triangle or tet, and linear along a line: the pairs P2-P0 and Q2-P1.
static void find_pressure_modes(const fem_cells *cells, pressure_modes *modes) {
    const fem_rule *rule = cells->constants->rule;
    const int first_line = rule->simplex_axes > 1 ? rule->simplex_axes : 0;
    modes->count = 1 + rule->dimension - first_line;
    for (int k = 0; k < modes->count; k++) {
        lanes *mode = modes->values[k];
        for (int q = 0; q < rule->point_count; q++) {
            mode[q] = lanes_of(k == 0 ? 1 : rule->points[q][first_line + k - 1]);
        }
        for (int earlier = 0; earlier < k; earlier++) {
            const lanes overlap = integrate(cells, mode, modes->values[earlier]);
            for (int q = 0; q < rule->point_count; q++) {
                mode[q] -= overlap * modes->values[earlier][q];
            }
        }
        const lanes scale = 1 / lanes_sqrt(integrate(cells, mode, mode));
        for (int q = 0; q < rule->point_count; q++) {
            mode[q] *= scale;
        }
    }
}

KERNEL lanes projected_lambda(const fem_cells *cells) {
    return point_rate(cells) * packed_load(cells->parameters, FEM_PROJECTED_LAMBDA, 0);
}

// Finds each point's pressure, and returns the energy of the projection.
static lanes project(const fem_cells *cells, pressure_modes *modes, point_result *results) {
    const int count = cells->constants->rule->point_count;
    lanes dilations[FEM_MOST_POINTS], energy = {0};
    find_pressure_modes(cells, modes);
    for (int q = 0; q < count; q++) {
        dilations[q] = results[q].dilation;
        results[q].pressure = lanes_of(0);
    }
    for (int k = 0; k < modes->count; k++) {
        const lanes moment = integrate(cells, modes->values[k], dilations);
        const lanes pressure = projected_lambda(cells) * moment;
        energy += 0.5 * pressure * moment;
        for (int q = 0; q < count; q++) {
            results[q].pressure += pressure * modes->values[k][q];
        }
    }
    return energy;
}

// Adds lambda b b' for one mode, where b is the gradient of its moment.
KERNEL void add_mode_stiffness(int d, const fem_cells *cells, const lanes *mode,
                               point_result *results) {
    const fem_rule *rule = cells->constants->rule;
    const int size = d * rule->node_count;
    lanes b[3 * CELL_MAX_NODES];
    memset(b, 0, size * sizeof *b);
    for (int q = 0; q < rule->point_count; q++) {
        spread(d, cells, q, volume_at(d, cells, q) * mode[q], results[q].dilation_slope,
               (double *)b, LANE_COUNT);
    }
    for (int row = 0; row < size; row++) {
        const lanes scaled = projected_lambda(cells) * b[row];
        for (int column = 0; column <= row; column++) {
            *point_entry(cells->hessian, row * size + column) += scaled * b[column];
        }
    }
}

// The first of two passes. It leaves each point's whole stress, and returns the whole energy.
KERNEL lanes find_pressures(int d, const fem_cells *cells, pressure_modes *modes,
                            point_result *results) {
    const int count = cells->constants->rule->point_count;
    lanes energy = {0};
    for (int q = 0; q < count; q++) {
        fem_point point;
        fem_response r;
        respond_at(d, cells, q, lanes_of(0), false, &point, &r);
        energy += volume_at(d, cells, q) * r.energy;
        results[q].dilation = r.dilation;
        memcpy(results[q].P, r.P, sizeof r.P);
        memcpy(results[q].dilation_slope, r.dilation_slope, sizeof r.dilation_slope);
    }
    energy += project(cells, modes, results);
    for (point_result *own = results; own < results + count; own++) {
        EACH(i, d) {
            EACH(j, d) { own->P[i][j] += own->pressure * own->dilation_slope[i][j]; }
        }
    }
    return energy;
}

// ---- The callbacks ----

KERNEL void run(int d, fem_cells cells, bool measures) {
    const fem_rule *rule = cells.constants->rule;
    const bool projected = cells.constants->form.projected, stiffness = cells.hessian != NULL;
    pressure_modes modes;
    point_result results[FEM_MOST_POINTS];
    modes.count = 0;
    lanes energy = projected ? find_pressures(d, &cells, &modes, results) : lanes_of(0);
    for (int k = 0; k < d * rule->node_count && !measures; k++) {
        *point_entry(cells.gradient, k) = lanes_of(0);
    }
    if (stiffness) {
        point_clear_hessian(d * rule->node_count, cells.hessian);
    }
    for (int q = 0; q < rule->point_count; q++) {
        const lanes volume = volume_at(d, &cells, q);
        fem_point point;
        fem_response r;
        if (!projected || stiffness || measures) {
            const lanes pressure = projected ? results[q].pressure : lanes_of(0);
            respond_at(d, &cells, q, pressure, stiffness, &point, &r);
        }
        if (!projected) {
            energy += volume * r.energy;
        }
        if (measures) {
            double *readings = cells.gradient + q * FEM_READINGS * SOLVER_LANES;
            ISA_NAME(fem_point_read)(&cells, &point, r.P, volume, readings);
        } else {
            spread(d, &cells, q, volume, projected ? results[q].P : r.P, cells.gradient,
                   SOLVER_LANES);
        }
        if (stiffness) {
            add_stiffness(d, &cells, q, &r);
        }
    }
    for (int k = 0; stiffness && k < modes.count; k++) {
        add_mode_stiffness(d, &cells, modes.values[k], results);
    }
    *point_entry(cells.energy, 0) = energy;
}

static __attribute__((noinline)) int run_batch(const fem_constants *constants,
                                               const solver_batch *batch, bool measures) {
    for (int lane = 0; lane < SOLVER_LANES; lane += LANE_COUNT) {
        if (constants->dimension == 3) {
            run(3, point_cells(constants, batch, lane), measures);
        } else {
            run(2, point_cells(constants, batch, lane), measures);
        }
    }
    return 0;
}

static int evaluate(void *user, const solver_batch *batch) { return run_batch(user, batch, false); }

static int measure(void *user, const solver_batch *batch) { return run_batch(user, batch, true); }

const fem_cell_kernels ISA_NAME(fem_quadrature_table) = {evaluate, measure};
