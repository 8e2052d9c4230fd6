// What adding solids and editing them share.
#ifndef FEM_SOLID_H
#define FEM_SOLID_H

#include "fem/material.h"
#include "fem/part.h"
#include "fem/shape.h"

// Makes room for that many more elements, in all but the parts.
solver_error fem_solid_make_room(condense_fem *fem, int count);
solver_error fem_solid_check_material(condense_fem *fem, int element, int material, int count);
// For corners that are in range.
solver_error fem_solid_check_shape(condense_fem *fem, int element, const int *corners,
                                   const condense_fem_material *material);

// Appends a part with `count` rows to fill, or returns NULL for lack of memory.
fem_part *fem_solid_append_part(condense_fem *fem, int model, int count, fem_constants constants);
// Gives each row its own moduli, so that it can change alone, and an index.
bool fem_solid_make_editable(condense_fem *fem, fem_part *part);
// Writes the parameters that follow the shape.
void fem_solid_pack_moduli(int dimension, int model, const condense_fem_material *material,
                           double volume, double *parameters);

#endif
