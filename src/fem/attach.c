// Readies a handle for live edits.
#include "fem/install.h"
#include "fem/registry.h"
#include "fem/solid.h"

static bool make_editable(condense_fem *fem) {
    bool ok = fem->registry || fem_registry_create(fem);
    for (int p = 0; p < fem->part_count && ok; p++) {
        ok = !fem_part_is_solid(fem->parts[p]) || fem_solid_make_editable(fem, fem->parts[p]);
    }
    return ok;
}

solver_error condense_fem_attach(condense_fem *fem, solver_handle *solver, int *ids) {
    if (!fem || !solver) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "solver is NULL");
    }
    const solver_error error =
        make_editable(fem) ? fem_adopt_solver(fem, solver) : fem_out_of_memory(fem);
    for (int p = 0; !error && ids && p < fem->part_count; p++) {
        ids[p] = fem->parts[p]->id;
    }
    return error;
}
