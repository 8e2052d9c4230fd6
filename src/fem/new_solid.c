// Checks a new solid, and sorts its elements into one term for each form. Until that has succeeded,
// its elements and materials wait behind the handle's.
#include "fem/geometry.h"
#include "fem/install.h"
#include "fem/memory.h"
#include "fem/registry.h"
#include "fem/solid.h"

// Without cells, a solid has first-order triangles or tets.
static bool has_cells(const condense_fem_solid *solid) {
    return solid->cells.kinds || solid->cells.starts || solid->cells.nodes;
}

static fem_cell staged_cell(const condense_fem *fem, const condense_fem_solid *solid, int e) {
    const int index = fem->solid_count + e, d = fem->dimension;
    if (has_cells(solid)) {
        return (fem_cell){index, solid->cells.kinds[e], solid->cells.nodes + solid->cells.starts[e],
                          fem->material_of[index]};
    }
    return (fem_cell){index, fem_linear_simplex(d), solid->elements + (size_t)e * (d + 1),
                      fem->material_of[index]};
}

static solver_error check_wiring(condense_fem *fem, const condense_fem_solid *solid) {
    const int d = fem->dimension;
    const fem_dimensions own = {d, d};
    if (!has_cells(solid) || solid->count < 0) {
        const solver_error error =
            fem_check_stencils(fem, "element", solid->count, d + 1, solid->elements);
        return error ? error : fem_check_kind(fem, "element", 0, fem_linear_simplex(d), own);
    }
    if (solid->elements) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "a solid takes `elements` or `cells`, not both");
    }
    return fem_check_cells(fem, "element", solid->count, &solid->cells, own);
}

static solver_error stage_element(condense_fem *fem, const condense_fem_solid *solid, int e) {
    const int index = solid->material_of ? solid->material_of[e] : 0;
    const solver_error error = fem_solid_check_material(fem, e, index, solid->material_count);
    if (error) {
        return error;
    }
    fem->material_of[fem->solid_count + e] = fem->material_count + index;
    if (solid->fibres) {
        fem->fibres[fem->solid_count + e] = vector_load(solid->fibres, fem->dimension, e);
    }
    const fem_cell cell = staged_cell(fem, solid, e);
    return fem_solid_check_cell(fem, e, &cell);
}

static size_t count_nodes(const condense_fem *fem, const condense_fem_solid *solid) {
    return has_cells(solid) && solid->count > 0
               ? (size_t)(solid->cells.starts[solid->count] - solid->cells.starts[0])
               : (size_t)solid->count * (fem->dimension + 1);
}

static solver_error stage_solid(condense_fem *fem, const condense_fem_solid *solid) {
    if (solid->fibres && !FEM_RESERVE(fem, fem->fibres, fem->solid_count)) {
        return fem_out_of_memory(fem);
    }
    solver_error error = fem_solid_make_room(fem, solid->count);
    error = error ? error : fem_stage_materials(fem, solid->material_count, solid->materials, 0);
    error = error ? error : check_wiring(fem, solid);
    for (int e = 0; e < solid->count && !error; e++) {
        error = stage_element(fem, solid, e);
    }
    return error ? error
                 : fem_solid_make_links(fem, solid->count, count_nodes(fem, solid),
                                        solid->material_count);
}

// Counts an element in, and finds whether the part's elements can still share their moduli.
static void announce(const condense_fem *fem, fem_part *part, const fem_cell *cell) {
    fem_constants *constants = &part->constants;
    const int model = constants->form.model;
    const fem_moduli own = fem_moduli_of(&fem->materials[cell->material], model);
    if (part->arrivals++ == 0) {
        constants->shared_moduli =
            constants->form.scheme == FEM_SIMPLEX && fem_shape_is_triangular(model) && !fem->solver;
        constants->mu = own.mu;
        constants->lambda = own.lambda;
    }
    constants->shared_moduli &= own.mu == constants->mu && own.lambda == constants->lambda;
    part->term.parameter_count = fem_parameter_count(constants);
}

static void append_row(const condense_fem *fem, fem_part *part, const fem_cell *cell) {
    const int row = part->term.count++;
    part->places[row] = cell->index;
    memcpy(fem_row_stencil(part, row), cell->nodes, part->term.arity * sizeof(int));
    fem_solid_pack(fem, part, cell, fem_row_parameters(part, row));
}

typedef void element_visitor(const condense_fem *fem, fem_part *part, const fem_cell *cell);

// Visits each element with each of its parts, from `first` on. Those that are missing are appended,
// model by model.
static bool deal(condense_fem *fem, const condense_fem_solid *solid, int first,
                 element_visitor *visit) {
    for (int model = 0; model < FEM_MODEL_COUNT; model++) {
        const fem_role role = fem_role_of(model);
        for (int e = 0; e < solid->count; e++) {
            if (fem_model_for(fem_material_of(fem, fem->solid_count + e), role) != model) {
                continue;
            }
            const fem_cell cell = staged_cell(fem, solid, e);
            const fem_form form = fem_form_of(fem, &cell, role);
            fem_part *part = fem_solid_part_for(fem, first, &form);
            if (!part) {
                return false;
            }
            visit(fem, part, &cell);
        }
    }
    return true;
}

static solver_error append_parts(condense_fem *fem, const condense_fem_solid *solid) {
    const int first = fem->part_count;
    const solver_error error = fem_solid_admit(fem, first, deal(fem, solid, first, announce));
    if (error) {
        return error;
    }
    deal(fem, solid, first, append_row);
    return fem_offer_parts(fem, first);
}

static void lump_at_nodes(condense_fem *fem, const condense_fem_solid *solid) {
    for (int e = 0; e < solid->count; e++) {
        const fem_cell cell = staged_cell(fem, solid, e);
        double lumps[CELL_MAX_NODES];
        fem_find_lumps(fem, cell.kind, cell.nodes, lumps);
        for (int a = 0; a < cell_layout_of(cell.kind)->node_count; a++) {
            fem_material_lump(fem, cell.index, cell.nodes[a], lumps[a]);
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
    error = error ? error : append_parts(fem, &own);
    if (error) {
        return error;
    }
    lump_at_nodes(fem, &own);
    fem->node_total += count_nodes(fem, &own);
    fem->solid_count += own.count;
    fem->material_count += own.material_count;
    if (fem->registry) {
        fem_registry_enter_parts(fem, parts_before);
    }
    return fem_send_masses(fem);
}
