#include "cloth_terms.h"

#include <math.h>
#include <stdlib.h>

static double dot2(const double *a, const double *b) { return a[0] * b[0] + a[1] * b[1]; }

// A triangle laid in the plane, with its corners at (0, 0), (base, 0) and (foot, height).
typedef struct {
    double base, foot, height;
} outline;

static outline lay_flat(const double *rest, int first, int second, int apex) {
    double base_squared = 0, side_squared = 0, product = 0;
    for (int a = 0; a < 3; a++) {
        const double base = rest[3 * second + a] - rest[3 * first + a];
        const double side = rest[3 * apex + a] - rest[3 * first + a];
        base_squared += base * base;
        side_squared += side * side;
        product += base * side;
    }
    const double base = sqrt(base_squared), foot = product / base;
    return (outline){base, foot, sqrt(side_squared - foot * foot)};
}

// ---- Stretch: a St Venant-Kirchhoff membrane ----

// A triangle's parameters: Lame's constants times its area, then for each corner the gradient b_i
// of its shape function.
enum { MU, LAMBDA, SHAPE, STRETCH_PARAMETERS = SHAPE + 6 };

// With F = sum x_i b_i^T and G = (F^T F - I) / 2, the energy is mu |G|^2 + lambda / 2 tr(G)^2.
static void stretch_triangle(const double *p, const double *x, double *energy, double *gradient,
                             double *hessian) {
    const double mu = p[MU], lambda = p[LAMBDA], *b = p + SHAPE;
    double F[3][2], G[2][2], S[2][2], Sb[3][2], Fb[3][3];
    for (int a = 0; a < 3; a++) {
        for (int k = 0; k < 2; k++) {
            F[a][k] = (x[3 + a] - x[a]) * b[2 + k] + (x[6 + a] - x[a]) * b[4 + k];
        }
    }
    for (int k = 0; k < 2; k++) {
        for (int l = 0; l < 2; l++) {
            G[k][l] = (F[0][k] * F[0][l] + F[1][k] * F[1][l] + F[2][k] * F[2][l] - (k == l)) / 2;
        }
    }
    for (int k = 0; k < 2; k++) {
        for (int l = 0; l < 2; l++) {
            S[k][l] = 2 * mu * G[k][l] + (k == l) * lambda * (G[0][0] + G[1][1]);
        }
    }
    *energy = (dot2(S[0], G[0]) + dot2(S[1], G[1])) / 2;
    for (int i = 0; i < 3; i++) {
        Sb[i][0] = dot2(S[0], b + 2 * i);
        Sb[i][1] = dot2(S[1], b + 2 * i);
        for (int a = 0; a < 3; a++) {
            gradient[3 * i + a] = dot2(F[a], Sb[i]);
            Fb[i][a] = dot2(F[a], b + 2 * i);
        }
    }
    for (int row = 0; hessian && row < 9; row++) {
        for (int column = 0; column <= row; column++) {
            const int i = row / 3, a = row % 3, j = column / 3, c = column % 3;
            hessian[9 * row + column] =
                (a == c) * dot2(b + 2 * i, Sb[j]) + lambda * Fb[i][a] * Fb[j][c] +
                mu * (dot2(b + 2 * i, b + 2 * j) * dot2(F[a], F[c]) + Fb[j][a] * Fb[i][c]);
        }
    }
}

static int stretch(void *user, const solver_batch *batch) {
    (void)user;
    for (int e = 0; e < batch->count; e++) {
        stretch_triangle(batch->parameters + STRETCH_PARAMETERS * e, batch->x + 9 * e,
                         batch->energy + e, batch->gradient + 9 * e,
                         batch->hessian ? batch->hessian + 81 * e : NULL);
    }
    return 0;
}

static void set_stretch_parameters(const cloth_fabric *fabric, outline shape, double *p) {
    const double area = shape.base * shape.height / 2, nu = fabric->poisson;
    p[MU] = area * fabric->stretch_stiffness / (2 * (1 + nu));
    p[LAMBDA] = area * fabric->stretch_stiffness * nu / (1 - nu * nu); // plane stress
    double *b = p + SHAPE;
    b[2] = 1 / shape.base;
    b[3] = -shape.foot / (shape.base * shape.height);
    b[4] = 0;
    b[5] = 1 / shape.height;
    b[0] = -b[2] - b[4];
    b[1] = -b[3] - b[5];
}

static solver_error add_triangles(solver_handle *solver, const cloth_fabric *fabric,
                                  int vertex_count, const double *rest, int count,
                                  const int *triangles) {
    double *masses = calloc(vertex_count, sizeof *masses);
    double *parameters = calloc(count, STRETCH_PARAMETERS * sizeof *parameters);
    solver_error error = masses && parameters ? SOLVER_OK : SOLVER_NO_MEMORY;
    for (int t = 0; !error && t < count; t++) {
        const int *corners = triangles + 3 * t;
        const outline shape = lay_flat(rest, corners[0], corners[1], corners[2]);
        set_stretch_parameters(fabric, shape, parameters + STRETCH_PARAMETERS * t);
        for (int i = 0; i < 3; i++) {
            masses[corners[i]] += fabric->density * shape.base * shape.height / 6;
        }
    }
    const solver_term term = {.size = sizeof term,
                              .arity = 3,
                              .count = count,
                              .stencils = triangles,
                              .evaluate = stretch,
                              .flags = SOLVER_TERM_THREAD_SAFE,
                              .parameter_count = STRETCH_PARAMETERS,
                              .parameters = parameters};
    error = error ? error : solver_set_masses(solver, masses);
    error = error ? error : solver_add_term(solver, &term, NULL);
    free(masses);
    free(parameters);
    return error;
}

// ---- Bending: a hinge is an edge's two ends, then the two corners that face it ----

// The energy is |sum w_i x_i|^2 / 2. The sum is zero while the hinge is flat, and grows with its
// angle.
static int bend(void *user, const solver_batch *batch) {
    (void)user;
    for (int e = 0; e < batch->count; e++) {
        const double *w = batch->parameters + 4 * e;
        for (int a = 0; a < 3; a++) {
            const double *x = batch->x + 12 * e + a;
            const double fold = w[1] * (x[3] - x[0]) + w[2] * (x[6] - x[0]) + w[3] * (x[9] - x[0]);
            batch->energy[e] += fold * fold / 2;
            for (int i = 0; i < 4; i++) {
                batch->gradient[12 * e + 3 * i + a] = w[i] * fold;
                for (int j = 0; batch->hessian && j <= i; j++) {
                    batch->hessian[144 * e + 12 * (3 * i + a) + 3 * j + a] = w[i] * w[j];
                }
            }
        }
    }
    return 0;
}

// Makes the energy stiffness / 2 * (angle * edge length)^2 / (both triangles' area).
static void set_hinge_weights(double stiffness, const double *rest, const int *hinge, double *w) {
    const outline wings[2] = {lay_flat(rest, hinge[0], hinge[1], hinge[2]),
                              lay_flat(rest, hinge[0], hinge[1], hinge[3])};
    const double length = wings[0].base;
    const double scale = sqrt(2 * stiffness * length / (wings[0].height + wings[1].height));
    w[0] = w[1] = 0;
    for (int side = 0; side < 2; side++) {
        w[2 + side] = scale / wings[side].height;
        w[0] -= w[2 + side] * (1 - wings[side].foot / length);
        w[1] -= w[2 + side] * wings[side].foot / length;
    }
}

typedef struct {
    int low, high, facing;
} edge;

static int compare_edges(const void *first, const void *second) {
    const edge *a = first, *b = second;
    return a->low != b->low ? a->low - b->low : a->high - b->high;
}

// Sorting brings the two sides of each inner edge together.
static int find_hinges(int triangle_count, const int *triangles, edge *edges, int *hinges) {
    for (int k = 0; k < 3 * triangle_count; k++) {
        const int *corners = triangles + k - k % 3;
        const int from = corners[(k + 1) % 3], to = corners[(k + 2) % 3];
        edges[k] = (edge){from < to ? from : to, from < to ? to : from, triangles[k]};
    }
    qsort(edges, 3 * triangle_count, sizeof *edges, compare_edges);
    int count = 0;
    for (const edge *side = edges + 1; side < edges + 3 * triangle_count; side++) {
        if (compare_edges(side - 1, side) == 0) {
            int *hinge = hinges + 4 * count++;
            hinge[0] = side->low;
            hinge[1] = side->high;
            hinge[2] = side[-1].facing;
            hinge[3] = side->facing;
        }
    }
    return count;
}

static solver_error add_hinges(solver_handle *solver, double stiffness, const double *rest,
                               int triangle_count, const int *triangles) {
    edge *edges = calloc(3 * triangle_count, sizeof *edges);
    int *hinges = calloc(3 * triangle_count, 4 * sizeof *hinges);
    double *weights = calloc(3 * triangle_count, 4 * sizeof *weights);
    solver_error error = SOLVER_NO_MEMORY;
    if (edges && hinges && weights) {
        const solver_term term = {.size = sizeof term,
                                  .arity = 4,
                                  .count = find_hinges(triangle_count, triangles, edges, hinges),
                                  .stencils = hinges,
                                  .evaluate = bend,
                                  .flags = SOLVER_TERM_THREAD_SAFE,
                                  .parameter_count = 4,
                                  .parameters = weights};
        for (int k = 0; k < term.count; k++) {
            set_hinge_weights(stiffness, rest, hinges + 4 * k, weights + 4 * k);
        }
        error = solver_add_term(solver, &term, NULL);
    }
    free(edges);
    free(hinges);
    free(weights);
    return error;
}

solver_error cloth_install(solver_handle *solver, const cloth_fabric *fabric, int vertex_count,
                           const double *rest, int triangle_count, const int *triangles) {
    const solver_error error =
        add_triangles(solver, fabric, vertex_count, rest, triangle_count, triangles);
    return error ? error
                 : add_hinges(solver, fabric->bending_stiffness, rest, triangle_count, triangles);
}
