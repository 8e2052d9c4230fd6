// A vector of triangles or tets: from a batch to the deformation gradient, and back from a model's
// stress and stiffness to the batch.
//
// g_a is the gradient of the shape function of corner a + 1, so F = sum_a (x_a+1 - x_0) g_a'. The
// first corner's share of any result is minus the sum of the others'.
#ifndef FEM_ELEMENT_H
#define FEM_ELEMENT_H

#include "fem/kernels.h"
#include "fem/tensor.h"

// Which g[a][k] may be other than zero. With the identity, K is the material's own tangent.
typedef enum { ELEMENT_FULL, ELEMENT_TRIANGULAR, ELEMENT_IDENTITY } element_pattern;

typedef struct {
    int d;
    element_pattern pattern;
    lanes g[3][3];
    lanes F[3][3];
    lanes mu, lambda, volume; // the moduli are multiplied by the volume, and so is every result
    lanes pressure;           // adds itself times the dilation's derivatives to P and K
    const double *constants;  // a rubber's, packed, from this vector's first lane
} fem_element;

// What a model makes of an element.
typedef struct {
    lanes energy;
    lanes P[3][3];       // its derivative in F
    lanes normal_stress; // plane strain: P's entry for the third axis
    lanes K[3][3][3][3]; // K[a][b]: its second derivative in corners a + 1 and b + 1, for b <= a
    // The change of volume whose square, times lambda / 2, is in the energy; and its derivative.
    lanes dilation, dilation_slope[3][3];
} fem_response;

// Visits the entries K[a][b][i][j] of the lower triangle.
#define EACH_BLOCK(a, b, d) EACH(a, d) EACH(b, (a) + 1)
#define EACH_ENTRY(i, j, a, b, d) EACH(i, d) EACH(j, (a) == (b) ? (i) + 1 : (d))

KERNEL bool element_has(const fem_element *e, int a, int k) {
    return e->pattern == ELEMENT_FULL || k == a || (e->pattern == ELEMENT_TRIANGULAR && k > a);
}

// What turns a viscosity into a modulus. Statics has no damping.
KERNEL double element_rate(double time_step) { return time_step > 0 ? 1 / time_step : 0; }

// v . g_a
KERNEL lanes element_along(const fem_element *e, const lanes *v, int a) {
    lanes sum = tensor_empty_sum();
    EACH(k, e->d) {
        if (element_has(e, a, k)) {
            sum += v[k] * e->g[a][k];
        }
    }
    return sum;
}

// mapped[a] = A g_a
KERNEL void element_map(const fem_element *e, lanes A[3][3], lanes mapped[3][3]) {
    EACH(a, e->d) {
        EACH(i, e->d) { mapped[a][i] = element_along(e, A[i], a); }
    }
}

KERNEL void element_deform(const fem_element *e, const double *x, int lane, lanes F[3][3]) {
    const int d = e->d;
    EACH(i, d) {
        EACH(k, d) { F[i][k] = tensor_empty_sum(); }
        EACH(a, d) {
            const lanes edge = packed_load(x, (a + 1) * d + i, lane) - packed_load(x, i, lane);
            EACH(k, d) {
                if (element_has(e, a, k)) {
                    F[i][k] += edge * e->g[a][k];
                }
            }
        }
    }
}

KERNEL void element_load(fem_element *e, int d, int model, const fem_constants *constants,
                         const solver_batch *batch, int lane) {
    e->d = d;
    const bool triangular = fem_shape_is_triangular(model);
    e->pattern = triangular ? ELEMENT_TRIANGULAR : ELEMENT_FULL;
    e->pressure = tensor_empty_sum();
    int next = 0;
    EACH(a, d) {
        EACH(k, d) {
            e->g[a][k] =
                element_has(e, a, k) ? packed_load(batch->parameters, next++, lane) : lanes_of(0);
        }
    }
    lanes cofactor[3][3], determinant = lanes_of(1);
    EACH(a, d) { determinant *= e->g[a][a]; }
    determinant = triangular ? determinant : tensor_cofactor(d, e->g, cofactor);
    e->volume = (d == 2 ? 0.5 : 1.0 / 6) / lanes_abs(determinant);
    if (triangular && constants->shared_moduli) {
        e->mu = constants->mu * e->volume;
        e->lambda = constants->lambda * e->volume;
    } else {
        e->mu = packed_load(batch->parameters, next, lane);
        e->lambda = packed_load(batch->parameters, next + 1, lane);
    }
    element_deform(e, batch->x, lane, e->F);
}

KERNEL void element_store_gradient(const fem_element *e, fem_response *r, double *gradient,
                                   int lane) {
    const int d = e->d;
    EACH(i, d) {
        lanes first = tensor_empty_sum();
        EACH(a, d) {
            const lanes entry = element_along(e, r->P[i], a);
            packed_store(gradient, (a + 1) * d + i, lane, entry);
            first -= entry;
        }
        packed_store(gradient, i, lane, first);
    }
}

KERNEL void element_store_hessian(int d, fem_response *r, double *hessian, int lane) {
    const int n = d * (d + 1);
    EACH(i, d) {
        EACH(j, d) {
            lanes first = tensor_empty_sum();
            EACH(a, d) {
                const int row = (a + 1) * d + i;
                lanes with_first = tensor_empty_sum();
                EACH(b, d) {
                    const int column = (b + 1) * d + j;
                    const lanes entry = column <= row ? r->K[a][b][i][j] : r->K[b][a][j][i];
                    if (column <= row) {
                        packed_store(hessian, row * n + column, lane, entry);
                    }
                    with_first -= entry;
                }
                packed_store(hessian, row * n + j, lane, with_first);
                first -= with_first;
            }
            if (j <= i) {
                packed_store(hessian, i * n + j, lane, first);
            }
        }
    }
}

#endif
