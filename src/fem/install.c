#include "fem/install.h"

static void remove_terms(solver_handle *solver, int first_id, int count) {
    for (int k = count - 1; k >= 0; k--) {
        (void)solver_remove_term(solver, first_id + k);
    }
}

// Gives all or none of the terms from `first` on, which get the ids from `first_id` on, in a row.
static solver_error give_terms(const condense_fem *fem, solver_handle *solver, int first,
                               int *first_id) {
    for (int p = first; p < fem->part_count; p++) {
        const solver_error error =
            solver_add_term(solver, &fem->parts[p]->term, p == first ? first_id : NULL);
        if (error) {
            remove_terms(solver, *first_id, p - first);
            return error;
        }
    }
    return SOLVER_OK;
}

// The masses come last, since a solver cannot be asked for those that it had.
static solver_error give_all(const condense_fem *fem, solver_handle *solver, int *first_id) {
    solver_error error = give_terms(fem, solver, 0, first_id);
    if (error) {
        return error;
    }
    error = solver_set_masses(solver, fem->masses);
    if (error) {
        remove_terms(solver, *first_id, fem->part_count);
    }
    return error;
}

solver_error condense_fem_install(const condense_fem *fem, solver_handle *solver) {
    int first_id = 0;
    // With no handle, the solver's message says that the masses are missing.
    return fem ? give_all(fem, solver, &first_id) : solver_set_masses(solver, NULL);
}

// For a part that the solver has just copied whole.
static void note_copy(fem_part *part, int id) {
    part->id = id;
    part->index_count = part->term.count;
    for (int row = 0; part->indices && row < part->term.count; row++) {
        part->indices[row] = row;
    }
}

static void note_copies(condense_fem *fem, int first, int first_id) {
    for (int p = first; p < fem->part_count; p++) {
        note_copy(fem->parts[p], first_id + p - first);
    }
}

solver_error fem_adopt_solver(condense_fem *fem, solver_handle *solver) {
    int first_id = 0;
    const solver_error error = give_all(fem, solver, &first_id);
    if (!error) {
        fem->solver = solver;
        note_copies(fem, 0, first_id);
    }
    return fem_relay(fem, solver, error);
}

solver_error fem_offer_parts(condense_fem *fem, int first) {
    int first_id = 0;
    const solver_error error = fem->solver ? give_terms(fem, fem->solver, first, &first_id) : 0;
    if (error) {
        fem_keep_parts(fem, first);
    } else {
        note_copies(fem, first, first_id);
    }
    return fem_relay(fem, fem->solver, error);
}

void fem_withdraw_parts(condense_fem *fem, int first) {
    if (first < fem->part_count) {
        remove_terms(fem->solver, fem->parts[first]->id, fem->part_count - first);
    }
    fem_keep_parts(fem, first);
}

// The solver needs no memory to replace a term by one that has no more elements.
void fem_resend_part(condense_fem *fem, fem_part *part) {
    if (solver_replace_term(fem->solver, part->id, &part->term) == SOLVER_OK) {
        note_copy(part, part->id);
    }
}

solver_error fem_send_masses(condense_fem *fem) {
    return fem->solver ? fem_relay(fem, fem->solver, solver_set_masses(fem->solver, fem->masses))
                       : SOLVER_OK;
}
