// The constants of a material, as gradients vary them.
#ifndef FEM_CONSTANT_H
#define FEM_CONSTANT_H

#include "fem/handle.h"

// Moves one a small step up or down, and returns that version's weight in a central difference: 0
// if the model does not read it, and NaN if the material has no term for it.
double fem_vary_constant(condense_fem_material *material, condense_fem_constant constant, int sign);

// Takes a NULL handle, as an error.
solver_error fem_check_reversal(condense_fem *fem, const solver_handle *solver,
                                condense_fem_constant constant, const double *gradient);

#endif
