// Turns a time step into a minimisation, and its answer into positions and velocities.
//
// Both schemes have the form x_new = x_base + h_e v_new, with predicted = x_base + h_e v_base.
// Backward Euler has x_base = x, v_base = v and h_e = h. BDF2, with r = h / h_before, has
// x_base = x + b (x - x_before), v_base likewise, b = r^2 / (1 + 2 r) and h_e = h (1 + r) / (1 + 2
// r).
//
// Across an impact, BDF2 extrapolates the jump in velocity, and throws the body off faster than it
// came. So a step that is not smooth and gains energy is finished as a backward Euler step.
#ifndef METHODS_INTEGRATOR_H
#define METHODS_INTEGRATOR_H

#include "methods/engine.h"
#include "methods/forecast.h"

typedef struct {
    vec4 *x, *v;     // the latest step's result, as the host got it
    vec4 *remainder; // what rounding took from that x
    // The move that led to that result, and the velocity before it. They took a time h_before,
    // which is zero if there are none. If the host has given them, `move` is the position before.
    vec4 *move, *v_before;
    double h_before;
    bool given;
    forecast accelerations;
    int smooth_steps; // in a row, whose acceleration was foreseen
    // The step under way.
    vec4 *v_start;
    vec4 *lead; // predicted less the start
} integrator;

bool integrator_init(context *ctx, arena *memory, integrator *in);
void integrator_set_history(model *m, integrator *in, double h, const double *x, const double *v);
// Changes nothing of the history's or the host's unless it succeeds.
bool integrator_step(engine *e, integrator *in, double h, double *x, double *v);

#endif
