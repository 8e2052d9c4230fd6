// What adding solids and editing them share.
#ifndef FEM_SOLID_H
#define FEM_SOLID_H

#include "fem/form.h"
#include "fem/part.h"

// Makes room for that many more elements, in all but the parts and the registry.
solver_error fem_solid_make_room(condense_fem *fem, int count);
// The same in the registry, once it is known how many nodes they have.
solver_error fem_solid_make_links(condense_fem *fem, int count, size_t nodes, int materials);
solver_error fem_solid_check_material(condense_fem *fem, int element, int material, int count);
// Checks its shape, mass and fibres. Messages call it `element`.
solver_error fem_solid_check_cell(condense_fem *fem, int element, const fem_cell *cell);

// The first part of this form from `first` on, or NULL.
fem_part *fem_solid_find_part(const condense_fem *fem, int first, const fem_form *form);
// The same, but appends an empty part if there is none. NULL for lack of memory, which
// fem_solid_admit must then be told.
fem_part *fem_solid_part_for(condense_fem *fem, int first, const fem_form *form);
// Makes room for every part's arrivals, and clears them. If that fails, or `ok` is false, it takes
// out the parts from `first` on.
solver_error fem_solid_admit(condense_fem *fem, int first, bool ok);
// Gives each row its own moduli, so that it can change alone, and an index.
bool fem_solid_make_editable(condense_fem *fem, fem_part *part);
// Writes the parameters of a row of this part.
void fem_solid_pack(const condense_fem *fem, const fem_part *part, const fem_cell *cell,
                    double *parameters);

static inline fem_cell fem_row_cell(const condense_fem *fem, const fem_part *part, int row) {
    const int element = part->places[row];
    return (fem_cell){element, part->constants.form.kind, fem_row_stencil(part, row),
                      fem->material_of[element]};
}

#endif
