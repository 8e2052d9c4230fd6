// An approximate inverse of the Hessian. Each back-end is one of these, and is all that the driver
// knows of it. It alone decides when it is stale, and what to do then.
#ifndef METHODS_INVERSE_H
#define METHODS_INVERSE_H

#include "model/energy.h"

typedef struct inverse inverse;

// The pointers are borrowed.
typedef struct {
    model *m;
    const solver_options *options;
    solver_stats *stats; // of the solve under way
    double basis_noise;
    bool one_of_many; // so it takes memory only when it must
    // Optional. Offered each rebuild that deformation since `pose` calls for, and sets `done` if it
    // has found something better to do.
    bool (*substitute)(void *data, const vec4 *pose, bool *done);
    void *substitute_data;
} inverse_setup;

// NULL when out of memory.
inverse *inverse_create(const inverse_setup *setup);
void inverse_destroy(inverse *inv); // takes NULL
// Whether an inverse that was made for the first options serves for the second.
bool inverse_survives(const solver_options *before, const solver_options *after);
// Whether it is the default, which is one factor under L-BFGS and so needs no exact Hessian.
bool inverse_only_steers(const solver_options *o);

typedef struct {
    bool quasi_newton; // L-BFGS may build on it
    bool remembers;    // its directions depend on the iterations before
    bool smooths;      // it moves each vertex a little, so kinks and walls do not trouble it
    bool global;       // it moves a body as a whole, so a step can turn one
    bool faithful;     // its direction is near Newton's at every vertex
} inverse_traits;

inverse_traits inverse_traits_of(const inverse *inv);

// Where the iteration stands.
typedef struct {
    const iterate *it;
    int age;         // iterations since the solve began or the inverse changed
    double step;     // the share of the latest direction that was taken
    double progress; // the residual over its bound
} inverse_moment;

typedef enum {
    INVERSE_HOST_ASKS, // for a new one, here
    INVERSE_SOLVE_BEGINS,
    INVERSE_ITERATION_BEGINS,
    INVERSE_MEASURE_CHANGED, // `progress` has jumped, because a stricter test has taken over
    INVERSE_NEEDS_PRECISION, // its small errors would strain a stiff body that turns
    INVERSE_SPRINGS_CHANGED, // the contacts have gone over to them, or back to loads
    INVERSE_DIRECTION_FAILED,
    INVERSE_SOLVE_ENDS
} inverse_reason;

// Sets `changed` if past iterations no longer describe it, so that another try may go better.
bool inverse_refresh(inverse *inv, inverse_reason reason, const inverse_moment *now, bool *changed);
// z approximates H^-1 q. `z` may be `q`.
bool inverse_apply(inverse *inv, const inverse_moment *now, const vec4 *q, vec4 *z);
// Of a rebuild, in iterations, where something may be done in its place. Otherwise zero.
double inverse_rebuild_cost(const inverse *inv);

// Of computing its factor, in nanoseconds on one core, as counted from its size.
double inverse_factor_cost(const inverse *inv);
// The same, over the cost of a solve with it.
double inverse_factor_in_solves(const inverse *inv);

// ---- For a faithful one, which is a symmetric matrix, once it has been applied ----

// Changes whenever the matrix does.
unsigned inverse_version(const inverse *inv);
bool inverse_is_repaired(const inverse *inv); // because the Hessian was indefinite
bool inverse_is_exact(const inverse *inv);    // to the round-off of doubles
// Its blocks among a few vertices, laid out as by factor_condense.
bool inverse_condense(inverse *inv, const inverse_moment *now, int known, int count,
                      const int *vertices, double *G, size_t stride);

// ---- Questions that need a factor, which every back-end builds if it must ----

typedef enum {
    INVERSE_IF_HELD, // one that is at hand, or none
    INVERSE_NEARBY,  // any that is roughly right
    INVERSE_RENEWED, // a new one, if rebuilds are allowed
    INVERSE_HERE,    // of the Hessian at x, which the model then holds unless it was repaired
    INVERSE_ANEW,    // the same, though only the contacts' springs may have changed
    INVERSE_CHECKED  // from near x, and right for every vertex
} inverse_grade;

typedef struct {
    bool available, built_now;
    bool exact, repaired, singular;
    const double *stiffness; // of each vertex, as it was factored
} inverse_factor;

// Whether the factor that was last chosen is of the Hessian at x, which the model still holds.
bool inverse_has_factored(inverse *inv, const vec4 *x);
// How many steps of conjugate gradients on the factor that it holds are a better buy, at the end of
// a solve, than a new one.
double inverse_steps_worth_a_factor(const inverse *inv);
// Chooses the factor that the next function uses.
bool inverse_find_factor(inverse *inv, inverse_grade grade, const vec4 *x, inverse_factor *found);
bool inverse_respond(inverse *inv, const vec4 *q, vec4 *z);

#endif
