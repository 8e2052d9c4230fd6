// How even loads fall on the nodes.
#include "fem/geometry.h"
#include "fem/solid.h"

solver_error condense_fem_shares(condense_fem *fem, int count, const condense_cells *cells,
                                 double *shares) {
    if (!fem || (count > 0 && !shares)) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "shares is NULL");
    }
    const solver_error error =
        fem_check_cells(fem, "cell", count, cells, (fem_dimensions){1, fem->dimension});
    for (int k = 0; k < count && !error; k++) {
        const int start = cells->starts[k];
        fem_find_shares(fem, cells->kinds[k], cells->nodes + start, shares + start);
    }
    return error;
}

static void correct_cell(const condense_fem *fem, const fem_cell *cell, const double *gravity,
                         double *forces) {
    const double mass = fem_mass_of(&fem->materials[cell->material]);
    double shares[CELL_MAX_NODES], lumps[CELL_MAX_NODES];
    fem_find_shares(fem, cell->kind, cell->nodes, shares);
    fem_find_lumps(fem, cell->kind, cell->nodes, lumps);
    for (int a = 0; a < cell_layout_of(cell->kind)->node_count; a++) {
        for (int i = 0; i < fem->dimension; i++) {
            forces[cell->nodes[a] * fem->dimension + i] +=
                mass * (shares[a] - lumps[a]) * gravity[i];
        }
    }
}

solver_error condense_fem_correct_gravity(condense_fem *fem, const double *gravity,
                                          double *forces) {
    if (!fem || !gravity || !forces) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "%s is NULL", gravity ? "forces" : "gravity");
    }
    for (int p = 0; p < fem->part_count; p++) {
        const fem_part *part = fem->parts[p];
        const bool differs = fem_part_is_solid(part) && part->stores_energy &&
                             !cell_is_first_order(part->constants.form.kind);
        for (int row = 0; differs && row < part->term.count; row++) {
            const fem_cell cell = fem_row_cell(fem, part, row);
            correct_cell(fem, &cell, gravity, forces);
        }
    }
    return SOLVER_OK;
}
