// What the implementations of an inverse share.
#ifndef METHODS_BACKEND_H
#define METHODS_BACKEND_H

#include "basis/basis.h"
#include "methods/inverse.h"

typedef struct {
    size_t size; // of its struct, which starts with an inverse
    inverse_traits traits;
    // Returns what it wants of its basis.
    basis_plan (*set_up)(inverse *inv);
    bool (*refresh)(inverse *inv, inverse_reason reason, const inverse_moment *now, bool *changed);
    bool (*apply)(inverse *inv, const inverse_moment *now, const vec4 *q, vec4 *z);
    // Whether the basis that it holds meets one of the first three grades.
    bool (*basis_serves)(const inverse *inv, inverse_grade grade);
    // The rest are optional.
    bool (*keeps_basis)(const inverse *inv); // as it is, so questions get a factor of their own
    double (*rebuild_cost)(const inverse *inv);
    void (*release)(inverse *inv);
} backend_table;

struct inverse {
    basis basis;
    const backend_table *kind;
    inverse_setup given;
    arena memory;
    basis *spare;             // for questions; NULL until there is one
    solver_stats spare_stats; // which are not reported
    basis *chosen;            // by inverse_find_factor
};

extern const backend_table backend_newton, backend_jacobi, backend_gauss_seidel, backend_subspace;

// Whether the loop over coordinates collapses to R G R'.
static inline bool options_collapse(const solver_options *o) {
    return o->method == SOLVER_CC && o->basis_form != SOLVER_BASIS_EXPLICIT &&
           o->block_refresh == SOLVER_BLOCKS_WITH_BASIS;
}

static inline bool options_corotate(const solver_options *o) {
    return o->basis_policy == SOLVER_POLICY_ADAPTIVE || o->basis_policy == SOLVER_POLICY_COROTATED;
}

#endif
