// Turns a time step into a minimisation, and its answer into positions and velocities.
//
// With no force on it, a vertex would end at `predicted` with the velocity `coast`. In every scheme
// the solve is a backward Euler step of h_effective, and v_new = coast + (x_new - predicted) / lag.
// Backward Euler has coast = v, predicted = x + h v and lag = h_effective = h. BDF2, with
// r = h / h_before and b = r^2 / (1 + 2 r), has lag = h_effective = h (1 + r) / (1 + 2 r),
// coast = v + b (v - v_before) and predicted = x + b (x - x_before) + h_effective coast. Newmark's
// scheme is in newmark.h.
//
// Across an impact, the last two extrapolate the jump in velocity, and throw the body off faster
// than it came. So a step that is not smooth and gains energy is finished as a backward Euler step.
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
    int smooth_steps;  // in a row, whose acceleration was foreseen
    int ringing_steps; // that are still to feel the latest contact
    int known_count;   // the vertices that it has all this for

    // The step under way.
    vec4 *v_start;
    vec4 *lead;  // predicted less the start
    vec4 *coast; // not set for backward Euler
    solver_integrator scheme;
    double h, h_effective, lag;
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

// ---- A step's flight as a linear map, for its adjoint ----

typedef struct {
    solver_integrator scheme;
    double h, h_before; // which is zero where there is no past
} integrator_rule;

enum { BLEND_V, BLEND_V_BEFORE, BLEND_MOVE };

typedef struct {
    double h_effective, lag;
    vec4 lead, coast; // the multiples of a free axis's v, v_before and move, by those three indices
} integrator_blend;

// The past is `steady` if the axis was then fixed, or took a backward Euler step.
integrator_blend integrator_blend_of(integrator_rule rule, bool steady);

#endif
