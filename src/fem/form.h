// Which kernel an element gets, and the parameters that it reads.
#ifndef FEM_FORM_H
#define FEM_FORM_H

#include "fem/material.h"

// A solid element, whose kind and nodes have been checked.
typedef struct {
    int index; // in the handle, which has its fibre; it may be staged
    condense_cell_kind kind;
    const int *nodes;
    int material;
} fem_cell;

// The model is FEM_NO_MODEL if the element has no part in that role.
fem_form fem_form_of(const condense_fem *fem, const fem_cell *cell, fem_role role);

static inline bool fem_same_form(const fem_form *a, const fem_form *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

int fem_parameter_count(const fem_constants *constants);
// Writes that many.
void fem_pack(const condense_fem *fem, const fem_constants *constants, const fem_cell *cell,
              double *parameters);
// Lambda over mu, in a FEM_MEAN_GRADIENT element's hourglass modes.
double fem_hourglass_ratio(const condense_fem_material *material);
// An element's own direction if it has one, or else its material's. It may be zero.
fem_vector fem_fibre_of(const condense_fem *fem, const fem_cell *cell);

#endif
