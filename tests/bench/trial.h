// One run of one solver on one case, in a process of its own.
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "cases.h"
#include "peers.h"

typedef struct {
    double seconds;
    int iterations, factorizations;
    bool converged; // by the solver's word, and by the recomputed residual
    bool in_parts;  // so that its residual cannot be recomputed from whole steps' poses
} trial_step;

typedef enum { TRIAL_FAILED, TRIAL_STOPPED, TRIAL_DONE } trial_outcome;

struct _p_KSP; // NOLINT(bugprone-reserved-identifier): PETSc's name

typedef struct {
    const bench_case *c;
    peer solver;
    int steps;
    double budget; // no step starts after this many seconds of steps
    double cap;    // and here the run is stopped
    // Optional, to put the library's factor or PETSc's linear solver on several ranks.
    void (*install)(solver_handle *solver);
    void (*share_out)(struct _p_KSP *ksp);
} trial_request;

typedef struct {
    trial_outcome outcome;
    double setup_seconds;
    double worst_residual; // over the tolerance; NAN where none was recomputed
    double displacement;   // the largest, at the end
    double peak_bytes, factor_entries;
    int count;
    trial_step steps[BENCH_MAX_STEPS];
} trial;

void trial_run(const trial_request *request, trial *result);
// In this process, which a failure or the cap ends.
void trial_run_here(const trial_request *request, trial *result);

typedef struct {
    double seconds;
    int iterations, factorizations, converged, in_parts;
} trial_totals;

// Of the first `count` steps.
trial_totals trial_total(const trial *t, int count);

static inline double trial_mean(const trial *t) {
    return trial_total(t, t->count).seconds / t->count;
}

static inline bool trial_succeeded(const trial *t) {
    return t->outcome == TRIAL_DONE && trial_total(t, t->count).converged == t->count;
}

#endif
