// Gradients of a loss through time steps and static solves: see docs/python.md.
//
// Record some solves, and then reverse them, the latest first. The conventions are those of
// solver.h.
#ifndef CONDENSE_GRADIENT_H
#define CONDENSE_GRADIENT_H

#include <condense/solver.h>

#ifdef __cplusplus
extern "C" {
#endif

// Forgets any record. If `on` is nonzero, each solve from now on adds to a new one.
CONDENSE_API solver_error solver_record(solver_handle *solver, int on);
// The solves that are on the record and have not been reversed. A step in parts counts as one.
CONDENSE_API int solver_recorded(const solver_handle *solver);

// How a contact's numbers follow the positions, which whoever gives it has to say.
typedef enum {
    // Only the gap does. It is linear in the start, by the normal and the weights, as for a plane.
    SOLVER_CONTACT_FLAT,
    SOLVER_CONTACT_CONSTANT, // none does
    SOLVER_CONTACT_CURVED    // any other way. One with `split` counts as this
} solver_contact_form;

// Each array is the loss's gradient with respect to the thing that it is named after.
typedef struct {
    size_t size;
    // Vectors. They come for the end of the solve, and leave for its start. A static solve leaves
    // `v` alone, and takes NULL for it.
    double *x, *v;

    // The solve's share is added to each of these that is not NULL.
    double *forces;   // a vector
    double *targets;  // a vector, on the axes that were pinned to targets
    double *masses;   // one for each vertex
    double *gravity;  // `dimension` numbers
    double *friction; // one number, for raising every coefficient that is not zero alike

    // Of the linear solve's residual, relative. Default 1e-8, or up to 1e-5 where doubles cannot
    // give that.
    double tolerance;
    // Nonzero to go on where a curved contact bore load. It then counts as flat, so the gradient is
    // an estimate.
    size_t approximate;
} solver_adjoint;

// Takes the latest solve off the record, and carries the gradient back through it. Terms must be as
// they were in that solve, the data behind `user` too. Masses, loads and pins need not be. `status`
// is the linear solve's, and the options' budgets hold for that.
CONDENSE_API solver_error solver_reverse(solver_handle *solver, const solver_adjoint *adjoint,
                                         solver_status *status);

// ---- For the solve that was reversed last ----

// Adds its share of the gradient for `count` of a term's parameters, from the `first` on.
// `gradient` has `count` numbers for each element.
CONDENSE_API solver_error solver_reverse_parameters(solver_handle *solver, int id, int first,
                                                    int count, double *gradient);

// For each element of any term, what the loss would gain, to first order, if that element were
// added to the solve. The term need not be the solver's. So the difference between two versions of
// a term gives the gradient for whatever sets them apart, such as data behind `user`.
CONDENSE_API solver_error solver_reverse_elements(solver_handle *solver,
                                                  const solver_term *host_term, double *gains);

#ifdef __cplusplus
}
#endif

#endif
