// The callbacks that are compiled for each instruction set, and the parameters that they read.
#ifndef FEM_KERNELS_H
#define FEM_KERNELS_H

#include "fem/rule.h"
#include "simd/isa.h"
#include <condense/fem.h>
#include <stdbool.h>

// `user` points to fem_constants.
typedef int fem_kernel(void *user, const solver_batch *batch);

// Damping shares the solids' kernels, as one more model.
enum { FEM_DAMPING = CONDENSE_FEM_OGDEN + 1, FEM_MODEL_COUNT, FEM_NO_MODEL = FEM_MODEL_COUNT };

static inline bool fem_is_rubber(int model) {
    return model >= CONDENSE_FEM_MOONEY_RIVLIN && model <= CONDENSE_FEM_OGDEN;
}

typedef enum {
    FEM_SIMPLEX,      // a first-order triangle or tet, with the model inlined
    FEM_QUADRATURE,   // any cell: the material at each point of a rule
    FEM_MEAN_GRADIENT // another first-order cell: the material once, and a stiffness for bending
} fem_scheme;

// What the elements of one term have in common. It has no padding, so memcmp compares two.
typedef struct {
    unsigned char model, kind, scheme;
    bool fine;      // takes the finer of its kind's two rules
    bool projected; // most of the bulk modulus acts on a projection of the dilation
    bool plane_stress, fibres;
} fem_form;

// What a kernel knows of its term.
typedef struct {
    bool shared_moduli; // FEM_SIMPLEX alone: every element has these two
    double mu, lambda;
    fem_form form;
    int dimension;
    const fem_rule *rule;
    double *const *levels; // the handle's activations or pressures; NULL to take them as zero
    int level;             // a pressure's index among those
} fem_constants;

// ---- FEM_SIMPLEX ----

// The parameters are the inverse of the matrix of rest edges, by rows, and then mu and lambda times
// the volume. Two things shorten that, since reading it bounds the solver's speed:
// - Every model but the linear one is blind to the rest shape's orientation, so the shape is turned
//   until the matrix is upper triangular.
// - Where a term with triangular shapes has one material, the moduli are constants of the term.
static inline bool fem_shape_is_triangular(int model) { return model != CONDENSE_FEM_LINEAR; }

static inline int fem_shape_size(int dimension, int model) {
    return fem_shape_is_triangular(model) ? dimension * (dimension + 1) / 2 : dimension * dimension;
}

// Indexed by model, then by dimension - 2.
typedef struct {
    fem_kernel *evaluate[FEM_MODEL_COUNT][2];
    fem_kernel *measure[FEM_MODEL_COUNT][2];
} fem_simplex_kernels;
ISA_DECLARE(fem_simplex_kernels, fem_simplex_table);

// ---- The other schemes ----

// The parameters start with the material: these moduli, a rubber's constants, and any fibres. A
// rubber has its bulk modulus for lambda.
enum { FEM_MU, FEM_LAMBDA, FEM_PROJECTED_LAMBDA, FEM_MODULI };
enum { FEM_C10, FEM_C01, FEM_C20, FEM_C30, FEM_POLYNOMIAL_SIZE };
enum { FEM_OGDEN_SIZE = 2 * CONDENSE_FEM_OGDEN_TERMS }; // mu and alpha, term by term
enum { FEM_FIBRE_STIFFNESS = 3, FEM_ACTIVE_STRESS, FEM_FIBRE_MATERIAL, FEM_FIBRE_SIZE };

static inline int fem_fibre_offset(int model) {
    const int rubber = model == CONDENSE_FEM_OGDEN ? FEM_OGDEN_SIZE : FEM_POLYNOMIAL_SIZE;
    return FEM_MODULI + (fem_is_rubber(model) ? rubber : 0);
}

static inline int fem_geometry_offset(const fem_form *form) {
    return fem_fibre_offset(form->model) + (form->fibres ? FEM_FIBRE_SIZE : 0);
}

// FEM_QUADRATURE goes on with each point's volume and the inverse of its Jacobian, by rows.
// FEM_MEAN_GRADIENT goes on with the volume; each node's weight in each column of the mean F, and
// then in each hourglass mode; and the lower triangle of those modes' stiffness over mu, by rows.
enum {
    FEM_MOST_PARAMETERS = FEM_MODULI + FEM_OGDEN_SIZE + FEM_FIBRE_SIZE + 10 * FEM_MOST_POINTS,
    FEM_MOST_HOURGLASSES = 4
};

static inline int fem_hourglass_count(const fem_rule *rule) {
    return rule->node_count - 1 - rule->dimension;
}

// A `measure` kernel writes the energy, and for a gradient these readings, point after point. The
// first six are the stress: xx, yy, zz, xy, yz and xz.
enum { FEM_STRESS_SIZE = 6, FEM_READING_VOLUME_RATIO = 6, FEM_READING_VOLUME, FEM_READINGS };
// FEM_MEAN_GRADIENT has one point. Then come the matrix that turns its rest axes, by rows, and each
// hourglass mode's amplitudes along those axes.
enum { FEM_READING_TURN = FEM_READINGS, FEM_READING_AMPLITUDES = FEM_READING_TURN + 9 };

typedef struct {
    fem_kernel *evaluate, *measure;
} fem_cell_kernels;
ISA_DECLARE(fem_cell_kernels, fem_quadrature_table);
ISA_DECLARE(fem_cell_kernels, fem_mean_gradient_table);

// ---- Loads and links ----

// A face's first parameter multiplies its pressure. One of an open patch goes on with 1 if the load
// follows the face and 0 if it stays as at the anchors, and with each node's anchor.
enum { FEM_FACE_FACTOR, FEM_FACE_FOLLOWS, FEM_FACE_ANCHORS };

typedef struct {
    fem_kernel *closed, *open;
} fem_pressure_kernels;
ISA_DECLARE(fem_pressure_kernels, fem_pressure_table);

// Indexed by dimension - 1. The parameters are stiffness, length and, for a bar, its direction.
typedef struct {
    fem_kernel *bar[3], *spring[3];
} fem_link_kernels;
ISA_DECLARE(fem_link_kernels, fem_link_table);

#endif
