// When the basis is kept, updated or rebuilt. Decisions rest on counted work, never on the clock,
// so that runs repeat exactly. Work is counted in iterations, and progress in "digits": powers of
// ten of the residual.
#ifndef BASIS_POLICY_H
#define BASIS_POLICY_H

#include "basis/basis.h"

enum { POLICY_WINDOW = 4 }; // iterations, over which the contraction is measured

// What has been counted since the basis was built.
typedef struct {
    unsigned builds; // the basis that this is about
    int solves;
    double work, digits;
    bool due; // for a rebuild
    // Within a solve.
    double solve_work, solve_digits;
    bool scanned_all;
    // Since the solve began, or the basis changed.
    int iterations;
    double spent; // where a step that was cut short counts for more
    double
        log_residuals[POLICY_WINDOW + 1]; // the lowest so far, after each of the latest iterations
} policy_counts;

typedef struct {
    basis *b;
    const solver_options *options;
    // Optional. Offered each rebuild that deformation calls for, and may do something else instead.
    bool (*substitute)(void *data, const vec4 *pose, bool *done);
    void *substitute_data;

    policy_counts counts;
    double least_work_per_digit;                        // that a solve has needed lately
    bool found_indefinite, took_edits, refactored_part; // in this solve
    bool must_rebuild_at_once;                          // a rebuild in instalments has failed
} policy;

// Makes the basis fit for a solve that starts at x.
bool policy_begin(policy *p, const vec4 *x);
// Before each iteration. `progress` is the residual over its bound, and `step` the share of the
// latest direction that was taken. Sets `changed` if past iterations no longer describe the basis.
bool policy_adapt(policy *p, const vec4 *x, double progress, double step, bool *changed);
// From here on, `progress` is a measure that earlier ones cannot be compared with.
void policy_restart_measure(policy *p);
// Goes over to doubles, if it may. Sets `changed` if it has.
bool policy_widen(policy *p, const vec4 *x, bool *changed);
// The contacts have gone over to springs, or back.
bool policy_take_springs(policy *p, const vec4 *x, bool *changed);
// After a direction has failed. Sets `changed` if there was anything left to try.
bool policy_recover(policy *p, const vec4 *x, bool *changed);
// After a solve that has ended at x.
bool policy_end(policy *p, const vec4 *x, double progress);

bool policy_may_rebuild(const policy *p);
// In iterations.
double policy_rebuild_cost(const policy *p);

#endif
