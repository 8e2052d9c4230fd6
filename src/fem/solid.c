#include "fem/solid.h"

#include "fem/geometry.h"
#include "fem/memory.h"
#include "fem/registry.h"
#include <limits.h>

// So that an int can number their links in the registry, if they are tets.
enum { FEM_MOST_ELEMENTS = 400000000 };

solver_error fem_solid_make_room(condense_fem *fem, int count) {
    if (fem->dimension == 1) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "a solid needs 2 or 3 dimensions: use bars in 1");
    }
    if (count > FEM_MOST_ELEMENTS - fem->solid_count) {
        return fem_fail(fem, SOLVER_TOO_LARGE, "there would be more than %d elements",
                        FEM_MOST_ELEMENTS);
    }
    const int more = count > 0 ? count : 0;
    if (!FEM_RESERVE(fem, fem->material_of, fem->solid_count + more) ||
        (fem->fibres && !FEM_RESERVE(fem, fem->fibres, fem->solid_count + more))) {
        return fem_out_of_memory(fem);
    }
    if (fem->fibres) { // a solid that was refused may have left its own
        memset(fem->fibres + fem->solid_count, 0, more * sizeof *fem->fibres);
    }
    return SOLVER_OK;
}

solver_error fem_solid_make_links(condense_fem *fem, int count, size_t nodes, int materials) {
    if (fem->node_total + nodes + fem->solid_count + count >= INT_MAX) {
        return fem_fail(fem, SOLVER_TOO_LARGE, "the elements would have too many nodes in all");
    }
    const fem_growth more = {.elements = count, .materials = materials, .nodes = nodes};
    return fem_registry_reserve(fem, more) ? SOLVER_OK : fem_out_of_memory(fem);
}

solver_error fem_solid_check_material(condense_fem *fem, int element, int material, int count) {
    return material >= 0 && material < count
               ? SOLVER_OK
               : fem_fail(fem, SOLVER_BAD_ARGUMENT,
                          "element %d: material %d is out of range: there are %d materials",
                          element, material, count);
}

solver_error fem_solid_check_cell(condense_fem *fem, int element, const fem_cell *cell) {
    const condense_fem_material *material = &fem->materials[cell->material];
    if (fem_has_fibres(material) && !fem_is_positive(vector_length(fem_fibre_of(fem, cell)))) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                        "element %d: its fibres need a direction that is finite and not zero",
                        element);
    }
    double volume;
    const solver_error error = fem_check_shape(fem, element, cell->kind, cell->nodes, &volume);
    return error ? error : fem_check_mass(fem, "element", element, fem_mass_of(material) * volume);
}

// ---- Parts ----

fem_part *fem_solid_find_part(const condense_fem *fem, int first, const fem_form *form) {
    for (int p = first; p < fem->part_count; p++) {
        if (fem_part_is_solid(fem->parts[p]) &&
            fem_same_form(&fem->parts[p]->constants.form, form)) {
            return fem->parts[p];
        }
    }
    return NULL;
}

static fem_cell_kernels kernels_for(const condense_fem *fem, const fem_form *form) {
    if (form->scheme == FEM_SIMPLEX) {
        const fem_simplex_kernels *table = ISA_SELECT(fem_simplex_table, fem->isa);
        return (fem_cell_kernels){table->evaluate[form->model][fem->dimension - 2],
                                  table->measure[form->model][fem->dimension - 2]};
    }
    return form->scheme == FEM_QUADRATURE ? *ISA_SELECT(fem_quadrature_table, fem->isa)
                                          : *ISA_SELECT(fem_mean_gradient_table, fem->isa);
}

fem_part *fem_solid_part_for(condense_fem *fem, int first, const fem_form *form) {
    fem_part *part = fem_solid_find_part(fem, first, form);
    if (part) {
        return part;
    }
    const fem_constants constants = {.form = *form,
                                     .dimension = fem->dimension,
                                     .rule = &fem->rules[form->kind][form->fine],
                                     .levels = &fem->activations};
    const fem_cell_kernels kernels = kernels_for(fem, form);
    part = fem_append_part(fem, 0, constants.rule->node_count, fem_parameter_count(&constants),
                           kernels.evaluate);
    if (!part || !FEM_RESERVE(fem, part->places, 0) ||
        (fem->solver && !FEM_RESERVE(fem, part->indices, 0))) {
        return NULL;
    }
    part->constants = constants;
    part->stores_energy = form->model != FEM_DAMPING;
    part->measure = part->stores_energy ? kernels.measure : NULL;
    part->term.flags |= part->stores_energy ? 0 : SOLVER_TERM_NEEDS_START;
    return part;
}

solver_error fem_solid_admit(condense_fem *fem, int first, bool ok) {
    for (int p = 0; p < fem->part_count; p++) {
        fem_part *part = fem->parts[p];
        if (ok && part->arrivals > 0) {
            ok = fem_reserve_rows(fem, part, part->term.count + part->arrivals);
        }
        part->arrivals = 0;
    }
    if (!ok) {
        fem_keep_parts(fem, first);
    }
    return ok ? SOLVER_OK : fem_out_of_memory(fem);
}

bool fem_solid_make_editable(condense_fem *fem, fem_part *part) {
    const size_t count = part->term.count;
    fem_constants unshared = part->constants;
    unshared.shared_moduli = false;
    const int width = fem_parameter_count(&unshared);
    if (!FEM_RESERVE(fem, part->indices, count) ||
        !FEM_RESERVE(fem, part->parameters, count * width)) {
        return false;
    }
    if (part->term.parameter_count < width) {
        part->term.parameter_count = width;
        part->term.parameters = part->parameters;
        // The constants stay, for any solver that has the term as it was.
        part->term.user = &fem->no_constants;
        for (int row = 0; row < part->term.count; row++) {
            const fem_cell cell = fem_row_cell(fem, part, row);
            fem_solid_pack(fem, part, &cell, fem_row_parameters(part, row));
        }
    }
    return true;
}

void fem_solid_pack(const condense_fem *fem, const fem_part *part, const fem_cell *cell,
                    double *parameters) {
    fem_constants constants = part->constants;
    constants.shared_moduli = ((const fem_constants *)part->term.user)->shared_moduli;
    fem_pack(fem, &constants, cell, parameters);
}
