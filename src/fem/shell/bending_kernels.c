// Bending: |y - b n|^2 / 2 for each row, where y is a weighted sum of positions and n the
// triangle's normal. On a sheet that is flat at rest b is zero, and the Hessian is constant.
#include "fem/part.h"
#include "fem/shell/kernels.h"
#include "fem/tensor.h"

typedef struct {
    int rows, arity;
    lanes a[PLATE_ROWS][PLATE_MOST_VERTICES], b[PLATE_ROWS];
} element;

// The normal, and the gradient of each corner's function in the plane. Moving corner j by u turns
// the normal by -g[j] (n . u).
typedef struct {
    lanes n[3], g[3][3];
} facet;

KERNEL void find_facet(const double *x, int lane, facet *f) {
    lanes first[3], second[3], N[3];
    EACH(i, 3) {
        first[i] = packed_load(x, 3 + i, lane) - packed_load(x, i, lane);
        second[i] = packed_load(x, 6 + i, lane) - packed_load(x, i, lane);
    }
    tensor_cross(first, second, N);
    const lanes size = lanes_sqrt(tensor_dot(3, N, N));
    const lanes inverse = lanes_select((lane_mask)(size > 0), 1 / size, lanes_of(0));
    EACH(i, 3) {
        f->n[i] = inverse * N[i];
        N[i] = inverse * f->n[i];
    }
    tensor_cross(second, N, f->g[1]);
    tensor_cross(N, first, f->g[2]);
    EACH(i, 3) { f->g[0][i] = -f->g[1][i] - f->g[2][i]; }
}

KERNEL void load_element(const double *parameters, int lane, element *e) {
    EACH(k, e->rows) {
        lanes first = tensor_empty_sum();
        e->b[k] = packed_load(parameters, BENDING_FIRST_ROW + k * e->arity, lane);
        for (int j = 1; j < e->arity; j++) {
            e->a[k][j] = packed_load(parameters, BENDING_FIRST_ROW + k * e->arity + j, lane);
            first -= e->a[k][j];
        }
        e->a[k][0] = first;
    }
}

KERNEL void sum_rows(const element *e, const double *x, int lane, lanes y[PLATE_ROWS][3]) {
    EACH(k, e->rows) {
        EACH(i, 3) { y[k][i] = lanes_of(0); }
    }
    for (int j = 1; j < e->arity; j++) {
        EACH(i, 3) {
            const lanes offset = packed_load(x, 3 * j + i, lane) - packed_load(x, i, lane);
            EACH(k, e->rows) { y[k][i] += e->a[k][j] * offset; }
        }
    }
}

KERNEL void scale_rows(lanes scale, element *e) {
    EACH(k, e->rows) {
        e->b[k] *= scale;
        for (int j = 0; j < e->arity; j++) {
            e->a[k][j] *= scale;
        }
    }
}

// Damping is the same energy, scaled, of a sheet whose rest shape is the step's start.
KERNEL void rest_at_start(const solver_batch *batch, int lane, element *e) {
    facet f;
    lanes y[PLATE_ROWS][3];
    find_facet(batch->start, lane, &f);
    sum_rows(e, batch->start, lane, y);
    EACH(k, e->rows) {
        e->b[k] = tensor_dot(3, f.n, y[k]);
        EACH(j, 3) { e->a[k][j] -= tensor_dot(3, f.g[j], y[k]); }
    }
}

// The block of vertices p and q is (a_p . a_q) I + c_p g_q n' + c_q n g_p' + s (g_p . g_q) n n',
// where only corners have a g. `moment` is the sum of b (y - b n).
KERNEL void store_hessian(const element *e, const facet *f, const lanes moment[3], bool curved,
                          double *hessian, int lane) {
    const int size = 3 * e->arity;
    lanes c[PLATE_MOST_VERTICES], s = tensor_dot(3, f->n, moment) + tensor_dot(e->rows, e->b, e->b);
    for (int p = 0; p < e->arity; p++) {
        c[p] = p < 3 ? -tensor_dot(3, f->g[p], moment) : lanes_of(0);
        EACH(k, e->rows) { c[p] += e->b[k] * e->a[k][p]; }
        for (int q = 0; q <= p; q++) {
            lanes even = tensor_empty_sum(), left[3] = {0}, right[3] = {0};
            EACH(k, e->rows) { even += e->a[k][p] * e->a[k][q]; }
            if (curved && q < 3) {
                EACH(i, 3) { left[i] = c[p] * f->g[q][i]; }
            }
            if (curved && p < 3) {
                const lanes both = s * tensor_dot(3, f->g[p], f->g[q]);
                EACH(j, 3) { right[j] = c[q] * f->g[p][j] + both * f->n[j]; }
            }
            EACH(i, 3) {
                EACH(j, 3) {
                    packed_store(hessian, (3 * p + i) * size + 3 * q + j, lane,
                                 (i == j ? even : tensor_empty_sum()) + left[i] * f->n[j] +
                                     f->n[i] * right[j]);
                }
            }
        }
    }
}

typedef enum { PLATE, DAMPING, HINGE } role;

// A hinge stands for the damping too, and leaves the moment out of its Hessian, which keeps that
// definite.
KERNEL void evaluate(role kind, int arity, solver_batch batch) {
    const int rows = kind == HINGE ? HINGE_ROWS : PLATE_ROWS;
    const double rate = batch.time_step > 0 ? 1 / batch.time_step : 0;
    for (int lane = 0; lane < SOLVER_LANES; lane += LANE_COUNT) {
        element e;
        e.rows = rows;
        e.arity = arity;
        load_element(batch.parameters, lane, &e);
        if (kind == DAMPING) {
            rest_at_start(&batch, lane, &e);
        }
        if (kind != PLATE) {
            const lanes viscous = rate * packed_load(batch.parameters, BENDING_DAMPING, lane);
            scale_rows(lanes_sqrt(viscous + (double)(kind == HINGE)), &e);
        }
        const bool curved = lanes_any((lane_mask)(tensor_dot(rows, e.b, e.b) != 0));
        facet f = {0};
        if (curved) {
            find_facet(batch.x, lane, &f);
        }
        lanes r[PLATE_ROWS][3], moment[3] = {0}, energy = tensor_empty_sum();
        sum_rows(&e, batch.x, lane, r);
        EACH(k, rows) {
            EACH(i, 3) {
                r[k][i] -= e.b[k] * f.n[i];
                moment[i] += e.b[k] * r[k][i];
            }
            energy += 0.5 * tensor_dot(3, r[k], r[k]);
        }
        packed_store(batch.energy, 0, lane, energy);
        for (int j = 0; j < arity; j++) {
            const lanes turning = j < 3 ? tensor_dot(3, f.g[j], moment) : lanes_of(0);
            EACH(i, 3) {
                lanes force = turning * f.n[i];
                EACH(k, rows) { force += e.a[k][j] * r[k][i]; }
                packed_store(batch.gradient, 3 * j + i, lane, force);
            }
        }
        if (batch.hessian) {
            store_hessian(&e, &f, kind == HINGE ? (lanes[3]){0} : moment, curved, batch.hessian,
                          lane);
        }
    }
}

static int evaluate_plate(void *user, const solver_batch *batch) {
    evaluate(PLATE, ((const fem_part *)user)->term.arity, *batch);
    return 0;
}

static int evaluate_damping(void *user, const solver_batch *batch) {
    evaluate(DAMPING, ((const fem_part *)user)->term.arity, *batch);
    return 0;
}

static int evaluate_hinge(void *user, const solver_batch *batch) {
    (void)user;
    evaluate(HINGE, HINGE_VERTICES, *batch);
    return 0;
}

static int measure_plate(void *user, const solver_batch *batch) {
    for (int lane = 0; lane < SOLVER_LANES; lane += LANE_COUNT) {
        element e = {.rows = PLATE_ROWS, .arity = ((const fem_part *)user)->term.arity};
        facet f;
        lanes y[PLATE_ROWS][3];
        load_element(batch->parameters, lane, &e);
        find_facet(batch->x, lane, &f);
        sum_rows(&e, batch->x, lane, y);
        EACH(k, PLATE_ROWS) {
            packed_store(batch->gradient, k, lane, tensor_dot(3, f.n, y[k]) - e.b[k]);
        }
    }
    return 0;
}

const bending_kernels ISA_NAME(bending_table) = {evaluate_plate, evaluate_damping, evaluate_hinge,
                                                 measure_plate};
