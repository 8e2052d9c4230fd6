// Bars and springs.
#include "fem/install.h"
#include "fem/part.h"
#include "fem/vertices.h"

#include <math.h>

// From the first end to the second.
static fem_vector rest_offset(const condense_fem *fem, const int *ends) {
    return vector_minus(vector_load(fem->rest, fem->dimension, ends[1]),
                        vector_load(fem->rest, fem->dimension, ends[0]));
}

static solver_error check_bars(condense_fem *fem, const condense_fem_bars *bars) {
    if (!fem_is_positive(bars->young) || !fem_is_positive(bars->area) ||
        !fem_is_non_negative(bars->density)) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                        "bars need a positive Young's modulus and area, and a density that is not "
                        "negative: these are %g, %g and %g",
                        bars->young, bars->area, bars->density);
    }
    solver_error error = fem_check_stencils(fem, "bar", bars->count, 2, bars->ends);
    for (int e = 0; e < bars->count && !error; e++) {
        const double length = vector_length(rest_offset(fem, bars->ends + 2 * (size_t)e));
        if (!fem_is_positive(length)) {
            error = fem_fail(fem, SOLVER_BAD_ARGUMENT, "bar %d has a rest length of %g", e, length);
        } else {
            error = fem_check_mass(fem, "bar", e, bars->density * bars->area * length);
        }
    }
    return error;
}

// Returns the link's parameters.
static double *set_link(fem_part *part, size_t e, const int *ends, double stiffness,
                        double length) {
    double *parameters = fem_row_parameters(part, e);
    memcpy(fem_row_stencil(part, e), ends, 2 * sizeof *ends);
    parameters[0] = stiffness;
    parameters[1] = length;
    return parameters;
}

// For the newest part, once it is filled.
static solver_error commit_links(condense_fem *fem, fem_part *part, double mass_per_length) {
    part->stores_energy = true;
    const solver_error error = fem_offer_parts(fem, fem->part_count - 1);
    if (error) {
        return error;
    }
    for (int e = 0; e < part->term.count; e++) {
        const double *parameters = fem_row_parameters(part, e);
        const fem_lump half = {mass_per_length * parameters[1] / 2, true};
        for (int a = 0; a < 2; a++) {
            fem_add_lump(fem, fem_row_stencil(part, e)[a], half);
        }
    }
    return fem_send_masses(fem);
}

solver_error condense_fem_add_bars(condense_fem *fem, const condense_fem_bars *bars) {
    condense_fem_bars own;
    solver_error error = fem_read_struct(fem, "bars", bars, &own, sizeof own);
    own.area = own.area == 0 ? 1 : own.area;
    error = error ? error : check_bars(fem, &own);
    if (error) {
        return error;
    }
    const int d = fem->dimension;
    const fem_link_kernels *kernels = ISA_SELECT(fem_link_table, fem->isa);
    fem_part *part = fem_append_part(fem, own.count, 2, 2 + d, kernels->bar[d - 1]);
    if (!part) {
        return fem_out_of_memory(fem);
    }
    for (int e = 0; e < own.count; e++) {
        const int *ends = own.ends + 2 * (size_t)e;
        const fem_vector offset = rest_offset(fem, ends);
        const double length = vector_length(offset);
        double *parameters = set_link(part, e, ends, own.young * own.area / length, length);
        vector_store(vector_unit(offset), d, parameters + 2);
    }
    return commit_links(fem, part, own.density * own.area);
}

static double spring_length(const condense_fem *fem, const condense_fem_springs *springs, int e) {
    return springs->lengths ? springs->lengths[e]
                            : vector_length(rest_offset(fem, springs->ends + 2 * (size_t)e));
}

static solver_error check_springs(condense_fem *fem, const condense_fem_springs *springs) {
    if (springs->count > 0 && !springs->stiffnesses) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "springs: stiffnesses is NULL");
    }
    solver_error error = fem_check_stencils(fem, "spring", springs->count, 2, springs->ends);
    for (int e = 0; e < springs->count && !error; e++) {
        const double stiffness = springs->stiffnesses[e], length = spring_length(fem, springs, e);
        if (!fem_is_non_negative(stiffness) || !fem_is_non_negative(length)) {
            error = fem_fail(fem, SOLVER_BAD_ARGUMENT,
                             "spring %d: the stiffness is %g and the length %g; both must be "
                             "finite and not negative",
                             e, stiffness, length);
        }
    }
    return error;
}

solver_error condense_fem_add_springs(condense_fem *fem, const condense_fem_springs *springs) {
    condense_fem_springs own;
    solver_error error = fem_read_struct(fem, "springs", springs, &own, sizeof own);
    error = error ? error : check_springs(fem, &own);
    if (error) {
        return error;
    }
    const fem_link_kernels *kernels = ISA_SELECT(fem_link_table, fem->isa);
    fem_part *part = fem_append_part(fem, own.count, 2, 2, kernels->spring[fem->dimension - 1]);
    if (!part) {
        return fem_out_of_memory(fem);
    }
    for (int e = 0; e < own.count; e++) {
        set_link(part, e, own.ends + 2 * (size_t)e, own.stiffnesses[e],
                 spring_length(fem, &own, e));
    }
    return commit_links(fem, part, 0);
}
