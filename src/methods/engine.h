// One driver for every back-end. A back-end only proposes directions.
#ifndef METHODS_ENGINE_H
#define METHODS_ENGINE_H

#include "basis/policy.h"
#include "methods/descent.h"
#include "methods/hot_spot.h"
#include "methods/lbfgs.h"

typedef struct engine engine;

typedef enum {
    START_IN_PLACE,
    START_AT_GUESS,
    START_CONTINUING // at the guess, from the latest solve's answer
} start_kind;

typedef struct {
    // Gets ready for a solve that starts at x.
    bool (*begin)(engine *e, const vec4 *x);
    // Optional, before each iteration. Sets `changed` if past iterations no longer describe it.
    bool (*adapt)(engine *e, bool *changed);
    // z approximates H^-1 q at the current iterate. `z` may be `q`.
    bool (*solve)(engine *e, const vec4 *q, vec4 *z);
    // Optional, after a direction has failed. Sets `changed` if another try may go better.
    bool (*recover)(engine *e, bool *changed);
    // Optional, after a solve.
    void (*end)(engine *e);
    bool quasi_newton; // L-BFGS may build on `solve`
} method;

extern const method method_newton, method_jacobi, method_gauss_seidel, method_subspace;

struct engine {
    context *ctx;
    arena memory;
    model model;
    solver_options options; // with the defaults filled in
    solver_trace *trace;
    void *trace_user;
    bool trace_positions;
    bool accepts_saddles; // for experiments

    const method *method;
    basis basis;
    basis spare_basis; // a factor at the answer, where `basis` must stay as it is
    solver_options spare_options;
    solver_stats spare_stats;
    policy policy;
    lbfgs history;
    descent descent;
    hot_spot *hot; // or NULL

    // The solve under way.
    solver_stats stats;
    double started, offset;
    iterate now, trial, best;
    bool best_saved; // else `now` is the best
    bool tried;      // an iteration, in this solve
    bool cancelled, pins_moved;
    bool idle;        // `now` was judged, and no force acts but round-off
    bool just_built;  // engine_fresh_basis, while `now` was judged
    double shortfall; // the worst vertex's error over its bound, if `now` was judged and failed
    double *stress;   // scratch
    vec4 *direction;  // also the first move: the starting guess less the start
    vec4 *targets;    // on fixed axes
    vec4 *spare;
    double guess_norm; // the residual at the latest guess, if that was taken
    int age;           // iterations since the solve began or the back-end changed
    int leap_from;     // factorisations when a term last changed or a leap failed
    int failed_leaps;
    double step;           // the share of the latest direction that was taken
    unsigned held_version; // of the terms, when statics last found every body held
    unsigned char *held_axes;
};

bool engine_init(context *ctx, engine *e);
void engine_release(engine *e);
// `options` has its defaults filled in.
void engine_configure(engine *e, const solver_options *options);

// Starts a solve from the host's x, as model_begin does. The caller then fills in the model's
// `predicted`, and for a guess the `direction`. The answer is in `now`.
bool engine_begin(engine *e, double h, const double *x);
bool engine_minimize(engine *e);
bool engine_equilibrate(engine *e);
bool engine_prepare(engine *e);

// ---- Shared by the driver's files ----

static inline bool engine_uses_lbfgs(const engine *e) {
    return e->method->quasi_newton && !e->options.no_acceleration;
}

// The residual over its bound.
double engine_progress(const engine *e);
double accuracy_relative_residual(const engine *e);
// Sets `met` if `now` meets the stopping rule. `exhausted` says that iterating gains no more.
bool accuracy_judge(engine *e, bool exhausted, bool *met);
// The basis that may be built now, to answer a question about the Hessian.
basis *engine_fresh_basis(engine *e);
// Shows `now` to the trace callback.
void engine_report(engine *e);
// The status that a budget or the trace callback ends the solve with, if any.
solver_status engine_check_budgets(const engine *e);
void engine_update_stats(engine *e);
// Calls the terms' update callbacks at `now`, and evaluates it again if they changed.
bool engine_update_terms(engine *e, solver_phase phase, update_result *result);
// Makes the trial the current iterate.
void engine_accept(engine *e);
bool engine_begin_method(engine *e, const vec4 *x);
// Calls SOLVER_PHASE_BEGIN and gets the back-end ready. `now` becomes the start, which is evaluated
// unless the solve is continuing.
bool engine_open(engine *e, start_kind start);
// Iterates until the solve has a status.
bool engine_iterate(engine *e);
// Goes on from `now`, after the model's inertia or prediction has changed.
bool engine_resume(engine *e);
bool engine_close(engine *e);

// One iteration. Sets `moved` unless no direction lowers the energy.
bool search_advance(engine *e, bool *moved);
// Tries up to `limit` of the direction. Leaves the accepted point in `trial`, and its share in
// `step`, or zero there.
bool line_search(engine *e, double limit);
// In a solve that creeps, takes several whole Newton steps, and keeps them if they have `landed` at
// a lower energy.
bool leap_if_due(engine *e, bool *landed);
// Makes sure that the model knows its stiffness, and so its round-off.
bool search_know_roundoff(engine *e);

// Moves to the starting guess, if there is one, and brings the pins to their targets. Sets the
// status if a budget runs out first.
bool start_move(engine *e, start_kind start);

// If `now` is a saddle, moves downhill from it and sets `moved`.
bool saddle_escape(engine *e, bool *moved);

#endif
