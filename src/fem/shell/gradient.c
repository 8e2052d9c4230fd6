// Gradients for a sheet's materials. A plate's weights depend on its neighbours' materials too, so
// each version of the terms is built anew, in a handle of its own, with one material changed.
#include "fem/constant.h"
#include "fem/memory.h"
#include "fem/shell/sheet.h"
#include <condense/gradient.h>

typedef struct {
    condense_fem *fem;
    condense_fem_sheet sheet;
    condense_fem_material *materials; // the sheet's, to be changed
    condense_fem *version;
    double *gains, *sums;
} sheet_variation;

static solver_error build_version(sheet_variation *job) {
    condense_fem *fem = job->fem;
    condense_fem_destroy(job->version);
    if (condense_fem_create_with_host(fem->dimension, fem->vertex_count, fem->rest,
                                      fem->host.allocate ? &fem->host : NULL, &job->version)) {
        return fem_out_of_memory(fem);
    }
    const solver_error error = condense_fem_add_sheet(job->version, &job->sheet);
    return error ? fem_fail(fem, error, "%.300s", job->version->message) : SOLVER_OK;
}

// Reads the materials as adding the sheet does, whose checks the first version then makes.
static solver_error begin(sheet_variation *job, const condense_fem_sheet *given) {
    condense_fem *fem = job->fem;
    solver_error error = fem_read_struct(fem, "sheet", given, &job->sheet, sizeof job->sheet);
    error = error ? error : build_version(job);
    if (error) {
        return error;
    }
    const int count = job->sheet.material_count += job->sheet.material_count == 0;
    if (!FEM_RESERVE(fem, job->materials, count) || !FEM_RESERVE(fem, job->sums, count)) {
        return fem_out_of_memory(fem);
    }
    for (int k = 0; k < count; k++) {
        job->materials[k] = job->version->materials[k];
        job->materials[k].size = sizeof *job->materials;
    }
    job->sheet.materials = job->materials;
    return SOLVER_OK;
}

static solver_error finish(sheet_variation *job, solver_error error, double *gradient) {
    for (int k = 0; !error && k < job->sheet.material_count; k++) {
        gradient[k] += job->sums[k];
    }
    condense_fem_destroy(job->version);
    FEM_RELEASE(job->fem, job->materials, job->gains, job->sums);
    return error;
}

// Curvature is fitted across an edge only between equal stiffnesses, so the weights jump there.
static solver_error check_seams(const sheet_variation *job) {
    sheet_draft s = {job->fem, job->sheet, job->materials, NULL};
    solver_error error = sheet_find_neighbours(&s) ? SOLVER_OK : fem_out_of_memory(job->fem);
    for (int side = 0; !error && side < 3 * s.given.count; side++) {
        const int other = s.across[side] == SHEET_BORDER ? side : s.across[side];
        const int a = sheet_material_index(&s.given, side / 3),
                  b = sheet_material_index(&s.given, other / 3);
        const fem_moduli own = sheet_moduli_of(&s.materials[a]),
                         next = sheet_moduli_of(&s.materials[b]);
        if (a != b && 2 * own.mu + own.lambda == 2 * next.mu + next.lambda) {
            error = fem_fail(job->fem, SOLVER_BAD_ARGUMENT,
                             "the sheet's materials %d and %d meet and are equally stiff, where "
                             "bending has no gradient; make them differ by 0.1%%",
                             a, b);
        }
    }
    FEM_RELEASE(job->fem, s.across);
    return error;
}

static solver_error add_version(sheet_variation *job, solver_handle *solver, double weight,
                                double *sum) {
    solver_error error = build_version(job);
    for (int p = 0; !error && p < job->version->part_count; p++) {
        const solver_term *term = &job->version->parts[p]->term;
        if (!FEM_RESERVE(job->fem, job->gains, term->count)) {
            return fem_out_of_memory(job->fem);
        }
        error = fem_relay(job->fem, solver, solver_reverse_elements(solver, term, job->gains));
        for (int row = 0; !error && row < term->count; row++) {
            *sum += weight * job->gains[row];
        }
    }
    return error;
}

solver_error condense_fem_reverse_sheet(condense_fem *fem, solver_handle *solver,
                                        const condense_fem_sheet *sheet,
                                        condense_fem_constant constant, double *gradient) {
    sheet_variation job = {.fem = fem};
    solver_error error = fem_check_reversal(fem, solver, constant, gradient);
    if (error) {
        return error;
    }
    if (constant <= CONDENSE_FEM_ACTIVATION) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "that is no constant of a sheet's material");
    }
    error = begin(&job, sheet);
    if (!error && !job.sheet.no_bending && constant != CONDENSE_FEM_DAMPING) {
        error = check_seams(&job);
    }
    for (int k = 0; !error && k < 2 * job.sheet.material_count; k++) {
        condense_fem_material *material = &job.materials[k / 2], given = *material;
        const double weight = fem_vary_constant(material, constant, k % 2 ? 1 : -1);
        if (isnormal(weight)) {
            error = add_version(&job, solver, weight, &job.sums[k / 2]);
        } else {
            job.sums[k / 2] = weight;
        }
        *material = given;
    }
    return finish(&job, error, gradient);
}

solver_error condense_fem_reverse_sheet_density(condense_fem *fem, const condense_fem_sheet *sheet,
                                                const double *masses, double *gradient) {
    if (!fem || !masses || !gradient) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "give masses and gradient");
    }
    sheet_variation job = {.fem = fem};
    const solver_error error = begin(&job, sheet);
    for (int corner = 0; !error && corner < 3 * job.sheet.count; corner++) {
        job.sums[sheet_material_index(&job.sheet, corner / 3)] +=
            job.version->sheet_records[corner / 3].volume / 3 * masses[job.sheet.triangles[corner]];
    }
    return finish(&job, error, gradient);
}
