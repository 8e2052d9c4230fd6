// The callbacks that are compiled for each instruction set, and the parameters that they read.
#ifndef FEM_KERNELS_H
#define FEM_KERNELS_H

#include "simd/isa.h"
#include <condense/fem.h>
#include <stdbool.h>

// `user` points to fem_constants.
typedef int fem_kernel(void *user, const solver_batch *batch);

// Damping shares the solids' kernels, as one more model.
enum { FEM_DAMPING = CONDENSE_FEM_LINEAR + 1, FEM_MODEL_COUNT };
enum { FEM_MOST_CORNERS = 4, FEM_MOST_PARAMETERS = 11 }; // of a solid element

// A solid element's parameters are the inverse of its matrix of rest edges, by rows, and then mu
// and lambda times its volume. Two things shorten that, since reading it bounds the solver's speed:
// - Every model but the linear one is blind to the rest shape's orientation, so the shape is turned
//   until the matrix is upper triangular.
// - Where a term with triangular shapes has one material, the moduli are constants of the term.
typedef struct {
    bool shared_moduli;
    double mu, lambda;
} fem_constants;

static inline bool fem_shape_is_triangular(int model) { return model != CONDENSE_FEM_LINEAR; }

static inline int fem_shape_size(int dimension, int model) {
    return fem_shape_is_triangular(model) ? dimension * (dimension + 1) / 2 : dimension * dimension;
}

// Indexed by model, then by dimension - 2. `measure` writes the von Mises stress to the batch's
// energy and the volume ratio to the first entry of its gradient.
typedef struct {
    fem_kernel *evaluate[FEM_MODEL_COUNT][2];
    fem_kernel *measure[FEM_DAMPING][2];
} fem_solid_kernels;
ISA_DECLARE(fem_solid_kernels, fem_solid_table);

// Indexed by dimension - 1. The parameters are stiffness, length and, for a bar, its direction.
typedef struct {
    fem_kernel *bar[3], *spring[3];
} fem_link_kernels;
ISA_DECLARE(fem_link_kernels, fem_link_table);

#endif
