// Checks a solid, and sorts its elements into one term for each model.
#include "fem/solid.h"

#include "fem/install.h"
#include "fem/memory.h"
#include "fem/registry.h"

solver_error fem_solid_make_room(condense_fem *fem, int count) {
    if (fem->dimension == 1) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "a solid needs 2 or 3 dimensions: use bars in 1");
    }
    if (count > FEM_MOST_ELEMENTS - fem->solid_count) {
        return fem_fail(fem, SOLVER_TOO_LARGE, "there would be more than %d elements",
                        FEM_MOST_ELEMENTS);
    }
    const int more = count > 0 ? count : 0;
    const bool ok = FEM_RESERVE(fem, fem->material_of, fem->solid_count + more) &&
                    fem_registry_reserve(fem, (fem_growth){.elements = more});
    return ok ? SOLVER_OK : fem_out_of_memory(fem);
}

solver_error fem_solid_check_material(condense_fem *fem, int element, int material, int count) {
    return material >= 0 && material < count
               ? SOLVER_OK
               : fem_fail(fem, SOLVER_BAD_ARGUMENT,
                          "element %d: material %d is out of range: there are %d materials",
                          element, material, count);
}

solver_error fem_solid_check_shape(condense_fem *fem, int element, const int *corners,
                                   const condense_fem_material *material) {
    const fem_shape shape = fem_shape_of(fem, corners);
    if (!isfinite(shape.volume)) {
        return fem_fail(fem, SOLVER_NOT_FINITE,
                        "element %d: a rest position is not finite, or too large", element);
    }
    if (fem_shape_is_flat(&shape, fem->dimension)) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                        "element %d is flat: its %s is %g, and its longest edge %g", element,
                        fem->dimension == 2 ? "area" : "volume", shape.volume, shape.longest_edge);
    }
    return fem_check_mass(fem, "element", element, material->density * shape.volume);
}

// ---- Parts ----

void fem_solid_pack_moduli(int dimension, int model, const condense_fem_material *material,
                           double volume, double *parameters) {
    const fem_moduli own = fem_moduli_of(material, model);
    parameters[fem_shape_size(dimension, model)] = own.mu * volume;
    parameters[fem_shape_size(dimension, model) + 1] = own.lambda * volume;
}

// From its stencils and places.
static void fill_parameters(const condense_fem *fem, fem_part *part) {
    const int d = fem->dimension;
    for (int row = 0; row < part->term.count; row++) {
        const fem_shape shape = fem_shape_of(fem, fem_row_stencil(part, row));
        double *parameters = fem_row_parameters(part, row);
        fem_shape_pack(&shape, d, part->model, parameters);
        if (part->term.parameter_count > fem_shape_size(d, part->model)) {
            fem_solid_pack_moduli(d, part->model, fem_material_of(fem, part->places[row]),
                                  shape.volume, parameters);
        }
    }
}

fem_part *fem_solid_append_part(condense_fem *fem, int model, int count, fem_constants constants) {
    const int d = fem->dimension;
    const fem_solid_kernels *kernels = ISA_SELECT(fem_solid_table, fem->isa);
    const int parameter_count = fem_shape_size(d, model) + (constants.shared_moduli ? 0 : 2);
    fem_part *part =
        fem_append_part(fem, count, d + 1, parameter_count, kernels->evaluate[model][d - 2]);
    if (!part) {
        return NULL;
    }
    if (!FEM_RESERVE(fem, part->places, count) ||
        (fem->solver && !FEM_RESERVE(fem, part->indices, count))) {
        fem_keep_parts(fem, fem->part_count - 1);
        return NULL;
    }
    part->constants = constants;
    part->model = model;
    if (model == FEM_DAMPING) {
        part->term.flags |= SOLVER_TERM_NEEDS_START;
    } else {
        part->measure = kernels->measure[model][d - 2];
    }
    return part;
}

bool fem_solid_make_editable(condense_fem *fem, fem_part *part) {
    const size_t count = part->term.count;
    const int width = fem_shape_size(fem->dimension, part->model) + 2;
    if (!FEM_RESERVE(fem, part->indices, count) ||
        !FEM_RESERVE(fem, part->parameters, count * width)) {
        return false;
    }
    if (part->term.parameter_count < width) {
        part->term.parameter_count = width;
        part->term.parameters = part->parameters;
        // The constants stay, for any solver that has the term as it was.
        part->term.user = &fem->no_constants;
        fill_parameters(fem, part);
    }
    return true;
}

// ---- A new solid, whose elements and materials wait behind the handle's ----

static bool takes_part(const condense_fem *fem, int element, int model) {
    return fem_model_for(fem_material_of(fem, element), fem_role_of(model)) == model;
}

// Counts the elements of a model, and finds whether they can share their moduli.
static int survey(const condense_fem *fem, int solid_count, int model, fem_constants *constants) {
    const bool may_share = fem_shape_is_triangular(model) && !fem->solver;
    int count = 0;
    for (int e = fem->solid_count; e < fem->solid_count + solid_count; e++) {
        if (!takes_part(fem, e, model)) {
            continue;
        }
        const fem_moduli own = fem_moduli_of(fem_material_of(fem, e), model);
        if (count++ == 0) {
            *constants = (fem_constants){may_share, own.mu, own.lambda};
        }
        constants->shared_moduli &= own.mu == constants->mu && own.lambda == constants->lambda;
    }
    return count;
}

static bool append_model(condense_fem *fem, const condense_fem_solid *solid, int model) {
    const size_t arity = fem->dimension + 1;
    fem_constants constants = {0};
    const int count = survey(fem, solid->count, model, &constants);
    if (count == 0) {
        return true;
    }
    fem_part *part = fem_solid_append_part(fem, model, count, constants);
    if (!part) {
        return false;
    }
    for (int e = 0, row = 0; e < solid->count; e++) {
        if (takes_part(fem, fem->solid_count + e, model)) {
            memcpy(fem_row_stencil(part, row), solid->elements + e * arity, arity * sizeof(int));
            part->places[row++] = fem->solid_count + e;
        }
    }
    fill_parameters(fem, part);
    return true;
}

static solver_error stage_element(condense_fem *fem, const condense_fem_solid *solid, int e) {
    const int index = solid->material_of ? solid->material_of[e] : 0;
    const solver_error error = fem_solid_check_material(fem, e, index, solid->material_count);
    if (error) {
        return error;
    }
    fem->material_of[fem->solid_count + e] = fem->material_count + index;
    return fem_solid_check_shape(fem, e, solid->elements + (size_t)e * (fem->dimension + 1),
                                 fem_material_of(fem, fem->solid_count + e));
}

static solver_error stage_solid(condense_fem *fem, const condense_fem_solid *solid) {
    solver_error error = fem_solid_make_room(fem, solid->count);
    error = error ? error : fem_stage_materials(fem, solid->material_count, solid->materials, 0);
    error = error ? error
                  : fem_check_stencils(fem, "element", solid->count, fem->dimension + 1,
                                       solid->elements);
    for (int e = 0; e < solid->count && !error; e++) {
        error = stage_element(fem, solid, e);
    }
    return error;
}

static solver_error append_models(condense_fem *fem, const condense_fem_solid *solid) {
    const int parts_before = fem->part_count;
    bool ok = fem_registry_reserve(fem, (fem_growth){.materials = solid->material_count});
    for (int model = 0; model < FEM_MODEL_COUNT && ok; model++) {
        ok = append_model(fem, solid, model);
    }
    if (!ok) {
        fem_keep_parts(fem, parts_before);
        return fem_out_of_memory(fem);
    }
    return fem_offer_parts(fem, parts_before);
}

static void lump_at_corners(condense_fem *fem, const condense_fem_solid *solid) {
    const int d = fem->dimension;
    for (int e = 0; e < solid->count; e++) {
        const int *corners = solid->elements + (size_t)e * (d + 1);
        const fem_shape shape = fem_shape_of(fem, corners);
        for (int a = 0; a <= d; a++) {
            fem_material_lump(fem, fem->solid_count + e, corners[a], shape.volume);
        }
    }
}

solver_error condense_fem_add_solid(condense_fem *fem, const condense_fem_solid *solid) {
    condense_fem_solid own;
    solver_error error = fem_read_struct(fem, "solid", solid, &own, sizeof own);
    if (error) {
        return error;
    }
    if (own.material_count < 0) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "material_count is %d", own.material_count);
    }
    own.material_count = own.material_count > 0 ? own.material_count : 1;
    const int parts_before = fem->part_count;
    error = stage_solid(fem, &own);
    error = error ? error : append_models(fem, &own);
    if (error) {
        return error;
    }
    lump_at_corners(fem, &own);
    fem->solid_count += own.count;
    fem->material_count += own.material_count;
    if (fem->registry) {
        fem_registry_enter_parts(fem, parts_before);
    }
    return fem_send_masses(fem);
}
