// Pressure on a face, as the pressure times the volume that the face has swept. With u the move and
// n the normal, as long as the area, that is the integral of u . (mean of n).
//
// The sides of those volumes cancel between neighbours, so on a closed surface the gradient is the
// true load wherever the sweep began, and it begins with the solve. On an open one it begins at
// anchors, where the gradient is the true load in any case. See follower.c.
//
// A line is a face whose second tangent is the z axis.
#include "fem/point.h"

enum { MOST_NODES = 9 }; // of a face

typedef struct {
    lanes origin[MOST_NODES][3]; // of each node's sweep, from the first node's
    lanes move[MOST_NODES][3];
} face;

// Of the whole face, at one point. Its gradient has the same three parts.
typedef struct {
    lanes move[3], turn[2][3]; // u, and its slope along each reference axis
} motion;

static void load_face(const fem_cells *cells, const double *from, face *f) {
    const int d = cells->constants->dimension;
    for (int a = 0; a < cells->constants->rule->node_count; a++) {
        f->origin[a][2] = f->move[a][2] = lanes_of(0);
        EACH(i, d) {
            f->origin[a][i] = point_offset(from, d, a, i);
            f->move[a][i] = packed_load(cells->x, a * d + i, 0) - packed_load(from, a * d + i, 0);
        }
    }
}

KERNEL void interpolate(const fem_rule *rule, int q, const face *f, lanes tangents[2][3],
                        motion *u) {
    *u = (motion){0};
    memset(tangents, 0, 2 * sizeof *tangents);
    tangents[1][2] = lanes_of(rule->dimension == 1);
    for (int a = 0; a < rule->node_count; a++) {
        EACH(i, 3) {
            u->move[i] += rule->values[q][a] * f->move[a][i];
            EACH(k, 2) {
                tangents[k][i] += rule->slopes[q][a][k] * f->origin[a][i];
                u->turn[k][i] += rule->slopes[q][a][k] * f->move[a][i];
            }
        }
    }
}

// The mean of n = (t_0 + s u_0) x (t_1 + s u_1), for s from 0 to 1, and the volume's gradient.
KERNEL void sweep(lanes tangents[2][3], const motion *u, lanes follows, motion *slope) {
    lanes middle[2][3], lever[2][3], twist[3];
    EACH(k, 2) {
        EACH(i, 3) {
            middle[k][i] = tangents[k][i] + 0.5 * follows * u->turn[k][i];
            lever[k][i] = follows * (0.5 * tangents[k][i] + 1.0 / 3 * u->turn[k][i]);
        }
    }
    tensor_cross(middle[0], middle[1], slope->move);
    tensor_cross(u->turn[0], u->turn[1], twist);
    EACH(i, 3) { slope->move[i] += 1.0 / 12 * follows * twist[i]; }
    tensor_cross(lever[1], u->move, slope->turn[0]);
    tensor_cross(u->move, lever[0], slope->turn[1]);
}

// This is the Hessian of a sweep that begins at x. The faces' sum is the same, and it spares each
// of them large terms that cancel, which would mislead the solver's repair of an indefinite sum.
// Block (a, b) takes v to (N_a w_b - N_b w_a) x v / 2, where moving node b by v changes n by w_b x
// v.
static void add_stiffness(const fem_cells *cells, int q, lanes weight, lanes tangents[2][3],
                          const motion *u) {
    const fem_rule *rule = cells->constants->rule;
    const int d = cells->constants->dimension, size = d * rule->node_count;
    lanes w[MOST_NODES][3];
    for (int a = 0; a < rule->node_count; a++) {
        EACH(k, 3) {
            w[a][k] = 0.5 * weight *
                      (rule->slopes[q][a][1] * (tangents[0][k] + u->turn[0][k]) -
                       rule->slopes[q][a][0] * (tangents[1][k] + u->turn[1][k]));
        }
        for (int b = 0; b < a; b++) {
            EACH(k, 3) {
                const int i = (k + 1) % 3, j = (k + 2) % 3;
                if (i < d && j < d) {
                    const lanes entry = rule->values[q][a] * w[b][k] - rule->values[q][b] * w[a][k];
                    *point_entry(cells->hessian, (a * d + i) * size + b * d + j) -= entry;
                    *point_entry(cells->hessian, (a * d + j) * size + b * d + i) += entry;
                }
            }
        }
    }
}

static void run(const fem_cells *cells, bool open) {
    const fem_constants *constants = cells->constants;
    const fem_rule *rule = constants->rule;
    const int d = constants->dimension;
    const lanes pressure =
        (*constants->levels)[constants->level] * packed_load(cells->parameters, FEM_FACE_FACTOR, 0);
    const lanes follows = open ? packed_load(cells->parameters, FEM_FACE_FOLLOWS, 0) : lanes_of(1);
    face f;
    lanes energy = {0}, gradient[MOST_NODES][3] = {0};
    load_face(cells, open ? cells->parameters + FEM_FACE_ANCHORS * SOLVER_LANES : cells->start, &f);
    if (cells->hessian) {
        point_clear_hessian(d * rule->node_count, cells->hessian);
    }
    for (int q = 0; q < rule->point_count; q++) {
        const lanes weight = rule->weights[q] * pressure;
        lanes tangents[2][3];
        motion u, slope;
        interpolate(rule, q, &f, tangents, &u);
        sweep(tangents, &u, follows, &slope);
        energy += weight * tensor_dot(3, u.move, slope.move);
        for (int a = 0; a < rule->node_count; a++) {
            EACH(i, 3) {
                gradient[a][i] += weight * (rule->values[q][a] * slope.move[i] +
                                            rule->slopes[q][a][0] * slope.turn[0][i] +
                                            rule->slopes[q][a][1] * slope.turn[1][i]);
            }
        }
        if (cells->hessian) {
            add_stiffness(cells, q, follows * weight, tangents, &u);
        }
    }
    *point_entry(cells->energy, 0) = energy;
    for (int a = 0; a < rule->node_count; a++) {
        EACH(i, d) { *point_entry(cells->gradient, a * d + i) = gradient[a][i]; }
    }
}

static int run_batch(const fem_constants *constants, const solver_batch *batch, bool open) {
    for (int lane = 0; lane < SOLVER_LANES; lane += LANE_COUNT) {
        const fem_cells cells = point_cells(constants, batch, lane);
        run(&cells, open);
    }
    return 0;
}

static int on_closed_surface(void *user, const solver_batch *batch) {
    return run_batch(user, batch, false);
}

static int on_open_patch(void *user, const solver_batch *batch) {
    return run_batch(user, batch, true);
}

const fem_pressure_kernels ISA_NAME(fem_pressure_table) = {on_closed_surface, on_open_patch};
