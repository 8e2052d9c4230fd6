// For the tests and benchmarks that look inside a solver, of a problem with one island.
#ifndef TESTS_CORE_INSIDE_H
#define TESTS_CORE_INSIDE_H

#include "api/handle.h"
#include "methods/backend.h"

// Once the solver has evaluated or solved something.
static inline engine *inside_engine(const solver_handle *solver) {
    return &solver->w.islands.at[0]->e;
}

// Once it has prepared or solved.
static inline basis *inside_basis(const solver_handle *solver) {
    return &inside_engine(solver)->inverse->basis;
}

#endif
