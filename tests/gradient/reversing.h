// Reverses a core problem's solves.
#ifndef TESTS_GRADIENT_REVERSING_H
#define TESTS_GRADIENT_REVERSING_H

#include "core/problem.h"
#include <condense/gradient.h>

// The loss is a sum of the last x and v, by irregular weights.
static inline double weight_at(int k) { return 0.3 + sin(1.7 * k + 0.1 * k * k); }

static inline double problem_loss(const problem *p) {
    double loss = 0;
    for (int k = 0; k < p->size; k++) {
        loss += weight_at(k) * (p->x[k] + 0.1 * p->v[k]);
    }
    return loss;
}

static inline solver_adjoint problem_adjoint(const problem *p) {
    const solver_adjoint adjoint = {sizeof adjoint, numbers(p->size), numbers(p->size),
                                    .forces = numbers(p->size)};
    for (int k = 0; k < p->size; k++) {
        adjoint.x[k] = weight_at(k);
        adjoint.v[k] = 0.1 * weight_at(k);
    }
    return adjoint;
}

static inline void problem_record(problem *p, solver_options options) {
    problem_open(p, options);
    expect_ok(p, solver_record(p->solver, 1));
}

static inline solver_error problem_try_reverse(const problem *p, const solver_adjoint *adjoint) {
    solver_status status = SOLVER_UNFINISHED;
    const solver_error error = solver_reverse(p->solver, adjoint, &status);
    expect_equal(status, error ? SOLVER_UNFINISHED : SOLVER_CONVERGED);
    return error;
}

static inline solver_adjoint problem_reverse_all(const problem *p) {
    const solver_adjoint adjoint = problem_adjoint(p);
    for (int left = solver_recorded(p->solver); left > 0; left--) {
        expect_ok(p, problem_try_reverse(p, &adjoint));
    }
    return adjoint;
}

// An update callback. It fails in the second half if `user` points to true.
static inline int halve_steps(void *user, solver_update *update) {
    update->subdivide = update->may_subdivide && update->span[1] - update->span[0] == 1;
    return user && *(const bool *)user && update->span[0] > 0;
}

#endif
