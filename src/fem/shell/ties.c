// Ties: each is a row of bending that has no rest value, over a vertex and its four anchors.
#include "abi/sized.h"
#include "fem/install.h"
#include "fem/shell/kernels.h"
#include "fem/vertices.h"

ABI_ENDS_WITH(condense_fem_ties, stiffnesses);

enum { ARITY = CONDENSE_FEM_TIE_VERTICES, ANCHORS = ARITY - 1 };

// Anchors whose volume is under this share of the product of three edges do not span space.
static const double FLAT = 1e-12;

// The vertex's barycentric coordinates among its anchors. Returns whether it has any.
static bool find_weights(const condense_fem *fem, const int *vertices, double weights[ANCHORS]) {
    fem_vector arms[ARITY];
    for (int a = 0; a < ARITY; a++) {
        arms[a] = vector_minus(vector_load(fem->rest, 3, vertices[a]),
                               vector_load(fem->rest, 3, vertices[1]));
    }
    const fem_vector *edges = arms + 2;
    const double volume = vector_dot(edges[0], vector_cross(edges[1], edges[2]));
    weights[0] = 1;
    for (int k = 0; k < 3; k++) {
        weights[1 + k] =
            vector_dot(arms[0], vector_cross(edges[(k + 1) % 3], edges[(k + 2) % 3])) / volume;
        weights[0] -= weights[1 + k];
    }
    return isfinite(weights[0]) && fabs(volume) > FLAT * vector_length(edges[0]) *
                                                      vector_length(edges[1]) *
                                                      vector_length(edges[2]);
}

static solver_error check_ties(condense_fem *fem, const condense_fem_ties *ties) {
    if (fem->dimension != 3 || (ties->count > 0 && !ties->stiffnesses)) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "ties need 3 dimensions, and their stiffnesses");
    }
    solver_error error =
        fem_check_stencils(fem, "tie", (long long)ties->count, ARITY, ties->vertices);
    for (int e = 0; e < (int)ties->count && !error; e++) {
        if (!fem_is_positive(ties->stiffnesses[e])) {
            error = fem_fail(fem, SOLVER_BAD_ARGUMENT,
                             "tie %d: the stiffness is %g; it must be positive and finite", e,
                             ties->stiffnesses[e]);
        } else if (!find_weights(fem, ties->vertices + ARITY * (size_t)e, (double[ANCHORS]){0})) {
            error = fem_fail(fem, SOLVER_BAD_ARGUMENT, "tie %d: its anchors lie in one plane", e);
        }
    }
    return error;
}

solver_error condense_fem_add_ties(condense_fem *fem, const condense_fem_ties *ties) {
    condense_fem_ties own;
    solver_error error = fem_read_struct(fem, "ties", ties, &own, sizeof own);
    error = error ? error : check_ties(fem, &own);
    if (error) {
        return error;
    }
    fem_part *part =
        fem_append_part(fem, (int)own.count, ARITY, BENDING_FIRST_ROW + PLATE_ROWS * ARITY,
                        ISA_SELECT(bending_table, fem->isa)->plate);
    if (!part) {
        return fem_out_of_memory(fem);
    }
    part->stores_energy = true;
    for (size_t e = 0; e < own.count; e++) {
        double *weights = fem_row_parameters(part, e) + BENDING_FIRST_ROW + 1;
        memcpy(fem_row_stencil(part, e), own.vertices + ARITY * e, sizeof(int[ARITY]));
        find_weights(fem, fem_row_stencil(part, e), weights);
        for (int a = 0; a < ANCHORS; a++) {
            weights[a] *= sqrt(own.stiffnesses[e]);
        }
    }
    error = fem_offer_parts(fem, fem->part_count - 1);
    for (size_t k = 0; !error && k < ARITY * own.count; k++) {
        fem_add_lump(fem, own.vertices[k], (fem_lump){.joined = true});
    }
    return error;
}
