// When the basis is kept, updated or rebuilt. Decisions rest on counted work, never on the clock,
// so that runs repeat exactly.
#ifndef BASIS_POLICY_H
#define BASIS_POLICY_H

#include "basis/basis.h"

enum { POLICY_WINDOW = 4 };

typedef struct {
    unsigned builds; // the basis that the figures below are about
    // Across solves. Work is in iterations, and progress in powers of ten of the residual.
    int solves;
    double work, digits;
    double best_pace; // the least work a digit that a solve has needed lately
    bool due;
    // Within a solve, since its start or the latest change of basis.
    int iterations;
    double spent; // iterations, where one whose step was cut short counts for more
    double
        log_residuals[POLICY_WINDOW + 1]; // the lowest so far, after each of the latest iterations
    double solve_work, solve_digits;
    bool surveyed_all;
} policy;

// Makes the basis fit for a solve that starts at x.
bool policy_begin(policy *p, basis *b, const vec4 *x);

typedef struct {
    bool changed;                 // past iterations no longer describe the basis
    solver_rebuild_cause rebuild; // unless this is none, the caller rebuilds or does as well
} policy_verdict;

// Before each iteration, these two come in turn. `progress` is the residual over its bound, and
// `step` the share of the latest direction that was taken.
bool policy_adapt(policy *p, basis *b, const vec4 *x, double progress, double step,
                  policy_verdict *verdict);
void policy_proceed(policy *p, basis *b, double progress, policy_verdict verdict);

// After a direction has failed. Sets `changed` if there was anything left to try.
bool policy_recover(policy *p, basis *b, const vec4 *x, bool *changed);
void policy_end(policy *p, basis *b, double progress);

bool policy_may_rebuild(const basis *b);
// In iterations.
double policy_rebuild_cost(const basis *b);

#endif
