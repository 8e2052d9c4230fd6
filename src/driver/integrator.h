// Turns a time step into a minimisation, and its answer into positions and velocities.
//
// Both schemes have the form x_new = x_base + h_e v_new, with predicted = x_base + h_e v_base.
// Backward Euler has x_base = x, v_base = v and h_e = h. BDF2, with r = h / h_before, has
// x_base = x + b (x - x_before), v_base likewise, b = r^2 / (1 + 2 r) and h_e = h (1 + r) / (1 + 2
// r).
//
// Across an impact, BDF2 extrapolates the jump in velocity, and throws the body off faster than it
// came. So a step that is not smooth and gains energy is finished as a backward Euler step.
#ifndef DRIVER_INTEGRATOR_H
#define DRIVER_INTEGRATOR_H

#include "driver/engine.h"
#include "driver/forecast.h"

typedef struct {
    vec4 *x, *v;     // the latest step's result, as the host got it
    vec4 *remainder; // what rounding took from that x
    // The move that led to that result, and the velocity before it. They took a time h_before,
    // which is zero if there are none. If the host has given them, `move` is the position before.
    vec4 *move, *v_before;
    double h_before;
    bool has_remainder; // that is not all zero
    bool given;
    forecast accelerations;
    int smooth_steps; // in a row, whose acceleration was foreseen
    int known_count;  // the vertices that it has all this for

    // The step under way.
    vec4 *v_start;
    vec4 *lead; // predicted less the start
    double h, h_effective, b;
    bool continues;
    int smooth_steps_after;
} integrator;

bool integrator_init(context *ctx, arena *memory, integrator *in);
void integrator_set_history(model *m, integrator *in, double h, const double *x, const double *v);
// Takes one vertex's history from another integrator. Once all have come, call the second.
void integrator_adopt(integrator *in, int v, const integrator *from, int from_v);
void integrator_finish_adoption(context *ctx, integrator *in);

// Opens the engine's solve, for a step of the model's time with the host's velocities. A guess is
// made unless it starts `midway`. `watched` says that the guess has to be shown to the terms
// before it is tried.
bool integrator_open(engine *e, integrator *in, const double *v, bool midway, bool watched);
// Once the engine has a status. It is active again if the step has to be finished another way.
bool integrator_review(engine *e, integrator *in);
// Only this changes the history, and the host's x and v.
void integrator_commit(engine *e, integrator *in, double *x, double *v);

#endif
