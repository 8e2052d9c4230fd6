// First-order hexahedra, quadrilaterals and wedges: the material at the cell's mean F, and a linear
// stiffness for the hourglass modes, which are what bends the cell. See hourglass.h.
//
// A mode's amplitude q is a vector. It is turned back to the rest axes as z = Q' q, and the energy
// is z' K z / 2. Q = (F + cof F) / 2 turns with the cell, is its rotation to first order in the
// shear, and shrinks under no strain that keeps the volume. The linear model has Q = I.
//
// Two dimensions are three, with zeros.
#include "fem/point.h"

enum { MOST_AMPLITUDES = 3 * FEM_MOST_HOURGLASSES, MOST_SIZE = 3 * CELL_MAX_CORNERS };

typedef struct {
    int d, node_count, mode_count;
    bool turns;
    lanes volume;
    lanes g[CELL_MAX_CORNERS][3];
    const double *weights, *stiffness; // of the modes
    lanes modulus;
} cell;

typedef struct {
    lanes F[3][3], Q[3][3];
    lanes q[FEM_MOST_HOURGLASSES][3];
    lanes z[MOST_AMPLITUDES];
} pose;

static void load_cell(const fem_cells *cells, cell *c) {
    const fem_constants *constants = cells->constants;
    const int d = c->d = constants->dimension, n = c->node_count = constants->rule->node_count;
    c->mode_count = fem_hourglass_count(constants->rule);
    c->turns = constants->form.model != CONDENSE_FEM_LINEAR;
    c->volume = packed_load(cells->geometry, 0, 0);
    for (int a = 0; a < n; a++) {
        EACH(k, 3) {
            c->g[a][k] = k < d ? packed_load(cells->geometry, 1 + k * n + a, 0) : lanes_of(0);
        }
    }
    c->weights = cells->geometry + (1 + d * n) * SOLVER_LANES;
    c->stiffness = c->weights + c->mode_count * n * SOLVER_LANES;
    c->modulus = point_rate(cells) * packed_load(cells->parameters, FEM_MU, 0);
}

KERNEL lanes weight_of(const cell *c, int mode, int node) {
    return packed_load(c->weights, mode * c->node_count + node, 0);
}

// The change in Q for a change in F. This map is its own transpose.
static void change_of_turn(const cell *c, lanes F[3][3], lanes change[3][3], lanes result[3][3]) {
    EACH(i, 3) {
        lanes first[3], second[3];
        tensor_cross(F[(i + 1) % 3], change[(i + 2) % 3], first);
        tensor_cross(change[(i + 1) % 3], F[(i + 2) % 3], second);
        EACH(k, 3) { result[i][k] = (c->turns ? 0.5 : 0) * (change[i][k] + first[k] + second[k]); }
    }
}

// A' v
KERNEL lanes turned_back(lanes A[3][3], const lanes v[3], int k) {
    return A[0][k] * v[0] + A[1][k] * v[1] + A[2][k] * v[2];
}

static void find_pose(const cell *c, const double *x, pose *p) {
    const int d = c->d;
    lanes offsets[CELL_MAX_CORNERS][3], cofactor[3][3], F[3][3] = {0};
    F[2][2] = lanes_of(d == 2);
    for (int a = 1; a < c->node_count; a++) {
        EACH(i, 3) {
            offsets[a][i] = i < d ? point_offset(x, d, a, i) : lanes_of(0);
            EACH(k, 3) { F[i][k] += offsets[a][i] * c->g[a][k]; }
        }
    }
    tensor_cofactor(3, F, cofactor);
    EACH(i, 3) {
        EACH(k, 3) {
            p->F[i][k] = F[i][k];
            p->Q[i][k] = 0.5 * (F[i][k] + cofactor[i][k]);
            if (!c->turns) {
                p->Q[i][k] = lanes_of(i == k);
            }
        }
    }
    for (int m = 0; m < c->mode_count; m++) {
        lanes q[3] = {0};
        for (int a = 1; a < c->node_count; a++) {
            EACH(i, 3) { q[i] += weight_of(c, m, a) * offsets[a][i]; }
        }
        EACH(i, 3) { p->q[m][i] = q[i]; }
        EACH(k, d) { p->z[m * d + k] = turned_back(p->Q, q, k); }
    }
}

// K z
static void stiffen(const cell *c, const lanes *z, lanes *restrict product) {
    for (int row = 0, k = 0; row < c->d * c->mode_count; row++) {
        const lanes own = c->modulus * z[row];
        lanes sum = tensor_empty_sum();
        for (int column = 0; column < row; column++) {
            const lanes entry = packed_load(c->stiffness, k++, 0);
            sum += entry * z[column];
            product[column] += entry * own;
        }
        product[row] = c->modulus * sum + packed_load(c->stiffness, k++, 0) * own;
    }
}

// The hourglass energy's derivatives.
typedef struct {
    lanes of_z[FEM_MOST_HOURGLASSES][3];
    lanes of_Q[3][3];
} slopes;

static lanes find_slopes(const cell *c, const pose *p, slopes *s) {
    lanes forces[MOST_AMPLITUDES], energy = {0}, of_Q[3][3] = {0};
    stiffen(c, p->z, forces);
    for (int m = 0; m < c->mode_count; m++) {
        s->of_z[m][2] = lanes_of(0);
        EACH(k, c->d) {
            const lanes force = s->of_z[m][k] = forces[m * c->d + k];
            energy += 0.5 * force * p->z[m * c->d + k];
            EACH(i, 3) { of_Q[i][k] += p->q[m][i] * force; }
        }
    }
    memcpy(s->of_Q, of_Q, sizeof of_Q);
    return energy;
}

static void store_gradient(const cell *c, pose *p, slopes *s, lanes P[3][3], double *gradient) {
    lanes of_F[3][3], of_q[FEM_MOST_HOURGLASSES];
    change_of_turn(c, p->F, s->of_Q, of_F);
    EACH(i, c->d) {
        EACH(k, 3) { of_F[i][k] += c->volume * P[i][k]; }
        for (int m = 0; m < c->mode_count; m++) {
            of_q[m] = tensor_dot(3, p->Q[i], s->of_z[m]);
        }
        for (int a = 0; a < c->node_count; a++) {
            lanes sum = tensor_dot(3, of_F[i], c->g[a]);
            for (int m = 0; m < c->mode_count; m++) {
                sum += weight_of(c, m, a) * of_q[m];
            }
            *point_entry(gradient, a * c->d + i) = sum;
        }
    }
}

// Q's second derivative is that of the cofactor, which the material's tangent can carry.
static void add_curvature_of_turn(const cell *c, const slopes *s, fem_response *r) {
    const lanes scale = (c->turns ? 0.5 : 0) / c->volume;
    for (int entry = 0; entry < 9; entry++) {
        const int i = (entry / 3 + 1) % 3, j = (entry / 3 + 2) % 3;
        const int a = (entry + 1) % 3, b = (entry + 2) % 3;
        const lanes value = scale * s->of_Q[entry / 3][entry % 3];
        r->K[a][b][i][j] += value;
        r->K[b][a][j][i] += value;
        r->K[a][b][j][i] -= value;
        r->K[b][a][i][j] -= value;
    }
}

// What a move of one node along one axis does.
typedef struct {
    lanes z[MOST_AMPLITUDES];
    lanes pull[FEM_MOST_HOURGLASSES][3]; // on each mode's q, through the change in Q alone
} variation;

static void vary(const cell *c, pose *p, const slopes *s, int node, int axis, variation *v) {
    lanes change[3][3] = {0}, turn[3][3];
    memcpy(change[axis], c->g[node], sizeof change[axis]);
    change_of_turn(c, p->F, change, turn);
    for (int m = 0; m < c->mode_count; m++) {
        EACH(k, c->d) {
            v->z[m * c->d + k] =
                p->Q[axis][k] * weight_of(c, m, node) + turned_back(turn, p->q[m], k);
            v->pull[m][k] = tensor_dot(3, turn[k], s->of_z[m]);
        }
    }
}

static void add_hourglass_stiffness(const cell *c, pose *p, const slopes *s, double *hessian) {
    const int d = c->d, size = d * c->node_count;
    variation variations[MOST_SIZE];
    for (int row = 0; row < size; row++) {
        const int a = row / d, i = row % d;
        variation *own = &variations[row];
        lanes forces[MOST_AMPLITUDES];
        vary(c, p, s, a, i, own);
        stiffen(c, own->z, forces);
        for (int b = 0, column = 0; b <= a; b++) {
            for (int j = 0; j < d && column <= row; j++, column++) {
                const variation *other = &variations[column];
                lanes sum = tensor_empty_sum();
                for (int m = 0; m < c->mode_count; m++) {
                    sum += tensor_dot(d, forces + m * d, other->z + m * d) +
                           (weight_of(c, m, a) * other->pull[m][i] +
                            weight_of(c, m, b) * own->pull[m][j]);
                }
                *point_entry(hessian, row * size + column) += sum;
            }
        }
    }
}

static void store_readings(const cell *c, const pose *p, double *readings) {
    for (int k = 0; k < 9; k++) {
        *point_entry(readings, FEM_READING_TURN + k) = p->Q[k / 3][k % 3];
    }
    for (int k = 0; k < c->d * c->mode_count; k++) {
        *point_entry(readings, FEM_READING_AMPLITUDES + k) = p->z[k];
    }
}

static void run(const fem_cells *cells, bool measures) {
    cell c;
    pose now;
    fem_point point;
    load_cell(cells, &c);
    find_pose(&c, cells->x, &now);
    memcpy(point.F, now.F, sizeof point.F);
    point.pressure = lanes_of(0);
    if (cells->start) { // damping resists the change
        pose before;
        find_pose(&c, cells->start, &before);
        memcpy(point.start, before.F, sizeof point.start);
        for (int k = 0; k < c.d * c.mode_count; k++) {
            now.z[k] -= before.z[k];
        }
    }
    fem_response r;
    slopes s;
    ISA_NAME(fem_point_respond)(cells, &point, cells->hessian != NULL, &r);
    *point_entry(cells->energy, 0) = c.volume * r.energy + find_slopes(&c, &now, &s);
    if (measures) {
        ISA_NAME(fem_point_read)(cells, &point, r.P, c.volume, cells->gradient);
        store_readings(&c, &now, cells->gradient);
        return;
    }
    store_gradient(&c, &now, &s, r.P, cells->gradient);
    if (cells->hessian) {
        add_curvature_of_turn(&c, &s, &r);
        point_clear_hessian(c.d * c.node_count, cells->hessian);
        ISA_NAME(fem_point_add_stiffness)(cells, c.g, c.volume, &r);
        add_hourglass_stiffness(&c, &now, &s, cells->hessian);
    }
}

static int run_batch(const fem_constants *constants, const solver_batch *batch, bool measures) {
    for (int lane = 0; lane < SOLVER_LANES; lane += LANE_COUNT) {
        const fem_cells cells = point_cells(constants, batch, lane);
        run(&cells, measures);
    }
    return 0;
}

static int evaluate(void *user, const solver_batch *batch) { return run_batch(user, batch, false); }

static int measure(void *user, const solver_batch *batch) { return run_batch(user, batch, true); }

const fem_cell_kernels ISA_NAME(fem_mean_gradient_table) = {evaluate, measure};
