#include "scalar_term.h"

#include "bench.h"
#include "space/vector.h"

#include <stdlib.h>

typedef struct {
    double shape[3][3]; // the gradients of the shape functions of corners 1 to 3
    double mu, lambda;  // times the volume, with Lame's lambda + mu as lambda
} tet;

enum { PARAMETERS = sizeof(tet) / sizeof(double) };

// Returns the determinant.
static double find_cofactors(double A[3][3], double cofactors[3][3]) {
    for (int i = 0; i < 3; i++) {
        vector_cross(A[(i + 1) % 3], A[(i + 2) % 3], cofactors[i]);
    }
    return vector_dot(A[0], cofactors[0]);
}

// Block (a, b) is mu (s_a . s_b) I + lambda (C s_a)(C s_b)' - pressure [F (s_a x s_b)]x.
static void fill_hessian(const tet *t, double F[3][3], double C[3][3], double pressure, double *H) {
    double s[4][3], pushed[4][3];
    for (int j = 0; j < 3; j++) {
        s[0][j] = -(t->shape[0][j] + t->shape[1][j] + t->shape[2][j]);
        for (int a = 1; a < 4; a++) {
            s[a][j] = t->shape[a - 1][j];
        }
    }
    for (int a = 0; a < 4; a++) {
        for (int i = 0; i < 3; i++) {
            pushed[a][i] = vector_dot(C[i], s[a]);
        }
        for (int b = 0; b <= a; b++) {
            double *block = H + 36 * a + 3 * b, normal[3];
            vector_cross(s[a], s[b], normal);
            for (int i = 0; i < 3; i++) {
                for (int j = 0; j < 3; j++) {
                    block[12 * i + j] = t->lambda * pushed[a][i] * pushed[b][j];
                }
            }
            for (int i = 0; i < 3; i++) {
                const double twist = pressure * vector_dot(F[i], normal);
                block[13 * i] += t->mu * vector_dot(s[a], s[b]);
                block[12 * ((i + 1) % 3) + (i + 2) % 3] += twist;
                block[12 * ((i + 2) % 3) + (i + 1) % 3] -= twist;
            }
        }
    }
}

static int evaluate(void *user, const solver_batch *batch) {
    (void)user;
    for (int e = 0; e < batch->count; e++) {
        const tet *t = (const tet *)batch->parameters + e;
        const double *x = batch->x + 12 * e;
        double F[3][3], C[3][3], stretch = 0, *g = batch->gradient + 12 * e;
        for (int i = 0; i < 3; i++) {
            for (int j = 0; j < 3; j++) {
                F[i][j] = (x[3 + i] - x[i]) * t->shape[0][j] + (x[6 + i] - x[i]) * t->shape[1][j] +
                          (x[9 + i] - x[i]) * t->shape[2][j];
                stretch += F[i][j] * F[i][j];
            }
        }
        const double swell = find_cofactors(F, C) - 1, pressure = t->lambda * swell - t->mu;
        batch->energy[e] = t->mu * ((stretch - 3) / 2 - swell) + t->lambda / 2 * swell * swell;
        for (int i = 0; i < 3; i++) {
            double stress[3];
            for (int j = 0; j < 3; j++) {
                stress[j] = t->mu * F[i][j] + pressure * C[i][j];
            }
            for (int a = 0; a < 3; a++) {
                g[3 * a + 3 + i] = vector_dot(stress, t->shape[a]);
            }
            g[i] = -(g[3 + i] + g[6 + i] + g[9 + i]);
        }
        if (batch->hessian) {
            fill_hessian(t, F, C, pressure, batch->hessian + 144 * e);
        }
    }
    return 0;
}

static tet describe(const double *rest, const int *corners, const condense_fem_material *material) {
    tet t;
    double edges[3][3];
    for (int a = 0; a < 3; a++) {
        vector_add(rest + 3 * corners[a + 1], -1, rest + 3 * corners[0], edges[a]);
    }
    const double determinant = find_cofactors(edges, t.shape);
    for (int k = 0; k < 9; k++) {
        t.shape[k / 3][k % 3] /= determinant;
    }
    t.mu = fabs(determinant) / 6 * material->young / (2 * (1 + material->poisson));
    t.lambda = t.mu / (1 - 2 * material->poisson);
    return t;
}

void scalar_term_install(const scene_simulation *simulation) {
    const scene_description *scene = simulation->scene;
    const condense_mesh *mesh = scene->mesh;
    if (mesh->corners != 4 || scene->material_count != 1 ||
        scene->materials->model != CONDENSE_FEM_STABLE_NEO_HOOKEAN) {
        bench_die("the callback is for tets of one stable neo-Hookean material");
    }
    tet *tets = bench_allocate(mesh->element_count, sizeof *tets);
    for (int e = 0; e < mesh->element_count; e++) {
        tets[e] = describe(mesh->positions, mesh->elements + 4 * e, scene->materials);
    }
    const solver_term term = {.size = sizeof term,
                              .arity = 4,
                              .count = mesh->element_count,
                              .stencils = mesh->elements,
                              .evaluate = evaluate,
                              .flags = SOLVER_TERM_THREAD_SAFE,
                              .parameter_count = PARAMETERS,
                              .parameters = (const double *)tets};
    if (solver_replace_term(simulation->solver, 0, &term) != SOLVER_OK) {
        bench_die("%s", solver_message(simulation->solver));
    }
    free(tets);
}
