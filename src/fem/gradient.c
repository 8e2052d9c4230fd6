// From the solver's gradients to those for pressures, activations and materials' constants. Each is
// a central difference between two versions of the terms, in which every material is changed at
// once.
#include "fem/constant.h"
#include "fem/geometry.h"
#include "fem/memory.h"
#include "fem/solid.h"
#include <condense/gradient.h>

typedef struct {
    condense_fem *fem;
    solver_handle *solver;
    condense_fem_constant constant;
    int count; // of pressures or materials

    // One version.
    condense_fem changed; // a view of the handle, with other materials
    double *levels;       // pressures or activations
    double *weights;      // of each one's gains

    double *parameters, *gains, *sums;
} variation;

// Forces are linear in pressures and activations, so any step is exact.
static void choose_version(const variation *job, int sign) {
    const condense_fem *fem = job->fem;
    for (int k = 0; k < job->count; k++) {
        if (job->constant <= CONDENSE_FEM_ACTIVATION) {
            job->levels[k] = sign;
            job->weights[k] = sign / 2.0;
            continue;
        }
        job->levels[k] = fem->activations[k];
        job->changed.materials[k] = fem->materials[k];
        job->weights[k] = fem_vary_constant(&job->changed.materials[k], job->constant, sign);
    }
}

// ---- The terms ----

static bool depends(const variation *job, const fem_part *part) {
    const fem_form *form = &part->constants.form;
    if (job->constant == CONDENSE_FEM_PRESSURE) {
        return part->constants.levels == &job->fem->pressures;
    }
    if (!fem_part_is_solid(part) || part->term.count == 0) {
        return false;
    }
    return job->constant == CONDENSE_FEM_ACTIVATION ? form->fibres
           : job->constant == CONDENSE_FEM_DAMPING  ? form->model == FEM_DAMPING
                                                    : true;
}

// Simplices are many and cheap, so they are spared working out their shapes again.
static void repack(const variation *job, const fem_part *part, const fem_constants *constants,
                   int row, double *parameters) {
    const fem_cell cell = fem_row_cell(job->fem, part, row);
    const int model = part->constants.form.model, width = part->term.parameter_count;
    if (constants->form.scheme != FEM_SIMPLEX || width != fem_parameter_count(constants)) {
        fem_pack(&job->changed, constants, &cell, parameters);
        return;
    }
    memcpy(parameters, fem_row_parameters(part, row), width * sizeof *parameters);
    const fem_moduli own = fem_moduli_of(&job->changed.materials[cell.material], model);
    const double volume =
        parameters[width - 2] / fem_moduli_of(&job->fem->materials[cell.material], model).mu;
    parameters[width - 2] = own.mu * volume;
    parameters[width - 1] = own.lambda * volume;
}

// Materials that had the same moduli may part.
static void share_moduli(const variation *job, const fem_part *part, fem_constants *constants) {
    for (int row = 0, last = -1; constants->shared_moduli && row < part->term.count; row++) {
        const int material = job->fem->material_of[part->places[row]];
        if (material != last) {
            const fem_moduli own =
                fem_moduli_of(&job->changed.materials[material], constants->form.model);
            constants->shared_moduli =
                row == 0 || (own.mu == constants->mu && own.lambda == constants->lambda);
            constants->mu = own.mu;
            constants->lambda = own.lambda;
            last = material;
        }
    }
}

static solver_error add_part(variation *job, const fem_part *part) {
    condense_fem *fem = job->fem;
    fem_constants constants = part->constants;
    solver_term term = part->term;
    constants.shared_moduli = ((const fem_constants *)term.user)->shared_moduli;
    constants.levels = &job->levels;
    term.user = &constants;
    share_moduli(job, part, &constants);
    const bool repacks = job->constant > CONDENSE_FEM_ACTIVATION && !constants.shared_moduli;
    const size_t width = repacks ? fem_parameter_count(&constants) : term.parameter_count;
    if (!FEM_RESERVE(fem, job->gains, term.count) ||
        (repacks && !FEM_RESERVE(fem, job->parameters, width * term.count))) {
        return fem_out_of_memory(fem);
    }
    for (int row = 0; repacks && row < term.count; row++) {
        repack(job, part, &constants, row, job->parameters + width * row);
    }
    term.parameter_count = (int)width;
    term.parameters = repacks ? job->parameters : term.parameters;
    const solver_error error = solver_reverse_elements(job->solver, &term, job->gains);
    for (int row = 0; !error && row < term.count; row++) {
        const int k = part->places ? fem->material_of[part->places[row]] : constants.level;
        job->sums[k] += job->weights[k] * job->gains[row];
    }
    return fem_relay(fem, job->solver, error);
}

static solver_error add_versions(variation *job) {
    condense_fem *fem = job->fem;
    job->changed.materials = NULL;
    if (!FEM_RESERVE(fem, job->changed.materials, job->count) ||
        !FEM_RESERVE(fem, job->levels, job->count) || !FEM_RESERVE(fem, job->weights, job->count) ||
        !FEM_RESERVE(fem, job->sums, job->count)) {
        return fem_out_of_memory(fem);
    }
    solver_error error = SOLVER_OK;
    for (int sign = -1; sign <= 1; sign += 2) {
        choose_version(job, sign);
        for (int p = 0; p < fem->part_count && !error; p++) {
            error = depends(job, fem->parts[p]) ? add_part(job, fem->parts[p]) : SOLVER_OK;
        }
    }
    return error;
}

solver_error condense_fem_reverse(condense_fem *fem, solver_handle *solver,
                                  condense_fem_constant constant, double *gradient) {
    solver_error error = fem_check_reversal(fem, solver, constant, gradient);
    if (error) {
        return error;
    }
    variation job = {fem, solver, constant,
                     constant == CONDENSE_FEM_PRESSURE ? fem->pressure_count : fem->material_count,
                     .changed = *fem};
    error = add_versions(&job);
    for (int k = 0; k < job.count && !error; k++) {
        gradient[k] += isnan(job.weights[k]) ? NAN : job.sums[k];
    }
    FEM_RELEASE(fem, job.changed.materials, job.levels, job.weights, job.parameters, job.gains,
                job.sums);
    return error;
}

// ---- Density ----

static double reverse_cell_density(const condense_fem *fem, const fem_cell *cell,
                                   const double *masses, const double *gravity,
                                   const double *forces) {
    const int d = fem->dimension;
    double shares[CELL_MAX_NODES], lumps[CELL_MAX_NODES], sum = 0;
    const bool corrected = gravity && !cell_is_first_order(cell->kind);
    fem_find_lumps(fem, cell->kind, cell->nodes, lumps);
    if (corrected) {
        fem_find_shares(fem, cell->kind, cell->nodes, shares);
    }
    for (int a = 0; a < cell_layout_of(cell->kind)->node_count; a++) {
        const int v = cell->nodes[a];
        sum += lumps[a] * masses[v];
        if (corrected) {
            sum += (shares[a] - lumps[a]) *
                   vector_dot(vector_load(gravity, d, 0), vector_load(forces, d, v));
        }
    }
    return fem_thickness_of(&fem->materials[cell->material]) * sum;
}

solver_error condense_fem_reverse_density(condense_fem *fem, const double *masses,
                                          const double *gravity, const double *forces,
                                          double *gradient) {
    if (!fem || !masses || !gradient || !gravity != !forces) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                        "give masses and gradient, and both gravity and forces or neither");
    }
    for (int p = 0; p < fem->part_count; p++) {
        const fem_part *part = fem->parts[p];
        for (int row = 0; fem_part_is_solid(part) && part->stores_energy && row < part->term.count;
             row++) {
            const fem_cell cell = fem_row_cell(fem, part, row);
            gradient[cell.material] += reverse_cell_density(fem, &cell, masses, gravity, forces);
        }
    }
    return SOLVER_OK;
}
