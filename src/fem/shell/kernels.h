// The sheets' callbacks, and the parameters that they read. `user` points to the term's part.
#ifndef FEM_SHELL_KERNELS_H
#define FEM_SHELL_KERNELS_H

#include "fem/kernels.h"

// ---- The membrane: a triangle ----

typedef enum {
    MEMBRANE_NEO_HOOKEAN,
    MEMBRANE_COROTATED,
    MEMBRANE_STVK,
    MEMBRANE_RUBBER,
    MEMBRANE_LAWS
} membrane_law;

// The axes at rest are the warp and the weft. Moduli are multiplied by the volume.
enum {
    MEMBRANE_SHAPE,                   // the gradients of the second and third corners' functions
    MEMBRANE_MU = MEMBRANE_SHAPE + 4, // Lame's constants for plane stress
    MEMBRANE_LAMBDA,
    MEMBRANE_THREADS,                      // what the warp and the weft add
    MEMBRANE_LIMIT = MEMBRANE_THREADS + 2, // of Green's strain; infinite for none
    MEMBRANE_DAMPING,
    MEMBRANE_C01, // of a rubber, whose c10 follows from mu
    MEMBRANE_C20,
    MEMBRANE_C30,
    MEMBRANE_PARAMETERS,
    // A guide also has a tension times the time step. It stands for the bending, in steps that are
    // shorter than the second.
    MEMBRANE_TENSION = MEMBRANE_PARAMETERS,
    MEMBRANE_HINGED_FROM,
    MEMBRANE_GUIDE_PARAMETERS
};

// For a gradient, `measure` writes the volume times S_11, S_22 and S_12; the area over that at
// rest; and what the two axes have become.
enum { MEMBRANE_READING_STRESS, MEMBRANE_READING_AREA = 3, MEMBRANE_READING_AXES };

typedef struct {
    fem_kernel *evaluate, *guide, *measure;
} membrane_kernels;
ISA_DECLARE(membrane_kernels, membrane_table);

// ---- Bending: a triangle, and then vertices round it ----

// An element has rows, each with a weight a_j for every vertex, and a rest value b. With n the
// triangle's normal, a row's energy is |sum of a_j x_j - b n|^2 / 2. The weights sum to zero, so
// the parameters are the material's damping and then each row, with b in place of its first weight.
enum { BENDING_DAMPING, BENDING_FIRST_ROW };
// A hinge guides, with one row and four vertices.
enum { PLATE_ROWS = 3, PLATE_MOST_VERTICES = 12, HINGE_ROWS = 1, HINGE_VERTICES = 4 };

// For a gradient, `measure` writes each row of a plate along the normal.
typedef struct {
    fem_kernel *plate, *damping, *hinge, *measure;
} bending_kernels;
ISA_DECLARE(bending_kernels, bending_table);

#endif
