#include "api/handle.h"

#include <condense/experimental.h>

static bool set_basis_noise(solver_handle *s, double sigma) {
    engine_settings settings = s->w.settings;
    settings.basis_noise = sigma;
    if (!check_numbers(&s->ctx, &sigma, 1, 1, "sigma", "number")) {
        return false;
    }
    world_configure(&s->w, &settings);
    return true;
}

solver_error solver_set_basis_noise(solver_handle *solver, double sigma) {
    return API_CALL(solver, set_basis_noise(solver, sigma));
}

solver_error solver_accept_saddles(solver_handle *solver) {
    if (solver) {
        solver->w.settings.accepts_saddles = true;
    }
    return API_CALL(solver, true);
}
