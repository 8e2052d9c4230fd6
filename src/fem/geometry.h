// The rest shape of a cell of any kind.
#ifndef FEM_GEOMETRY_H
#define FEM_GEOMETRY_H

#include "fem/handle.h"

// The map from the reference cell, at one point.
typedef struct {
    fem_vector tangents[3];  // along the reference axes; in 2D the third is the z axis
    fem_vector gradients[3]; // of the reference coordinates
    double determinant;
} fem_jacobian;

// These two are for a cell of the handle's dimension.
fem_jacobian fem_jacobian_from(const fem_vector tangents[3]);
fem_jacobian fem_jacobian_at(const condense_fem *fem, const fem_rule *rule, int point,
                             const int *nodes);
// Of a function with these slopes along the reference axes.
fem_vector fem_gradient_of(const fem_jacobian *jacobian, const double slopes[3]);

typedef struct {
    int least, most;
} fem_dimensions;

// Refuses a kind that is not one, or has another dimension. Else prepares its rules. `name` and
// `index` are for the message.
solver_error fem_check_kind(condense_fem *fem, const char *name, int index, int kind,
                            fem_dimensions allowed);
// The same for a host's cells, and checks their nodes.
solver_error fem_check_cells(condense_fem *fem, const char *name, long long count,
                             const condense_cells *cells, fem_dimensions allowed);
// Refuses an element that is flat or tangled, and else gives its volume.
solver_error fem_check_shape(condense_fem *fem, int element, condense_cell_kind kind,
                             const int *nodes, double *volume);
// Whether its stiffness does, to pass the patch test.
bool fem_needs_fine_rule(const condense_fem *fem, condense_cell_kind kind, const int *nodes);

// The integral of each node's shape function. The cell may have fewer dimensions than the handle.
void fem_find_shares(const condense_fem *fem, condense_cell_kind kind, const int *nodes,
                     double *shares);
// Positive shares of the volume, for masses.
void fem_find_lumps(const condense_fem *fem, condense_cell_kind kind, const int *nodes,
                    double *lumps);

static inline bool fem_is_linear_simplex(condense_cell_kind kind) {
    return kind == CONDENSE_TET4 || kind == CONDENSE_TRIANGLE3;
}

static inline condense_cell_kind fem_linear_simplex(int dimension) {
    return dimension == 2 ? CONDENSE_TRIANGLE3 : CONDENSE_TET4;
}

#endif
