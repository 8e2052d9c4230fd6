// Whether each vertex has converged, however light it is beside the rest. A vertex has if its
// unbalanced force is small beside the load and the inertia on it. Failing that, it has if the move
// that remains, as a factor estimates it, is small beside the motion near it.
#ifndef MODEL_BALANCE_H
#define MODEL_BALANCE_H

#include "model/energy.h"

// A force within this many times its estimated round-off may be nothing else.
enum { NEAR_ROUNDOFF = 8 };

typedef struct {
    model *m;
    const iterate *it;
    double tolerance;
    // Each vector may be NULL, where it is not known.
    double *stress;        // scratch, for settling doubts
    const vec4 *remaining; // H^-1 g, once multiplied by `remaining_share`
    double remaining_share;
    // Once iterating gains no more, a vertex whose force is round-off gets a wider bound.
    bool exhausted;
    double jitter;      // the largest recent move that round-off may have caused
    const vec4 *sag;    // H^-1 load, which then counts as motion
    bool wants_verdict; // alone, so that the first vertex over its bound ends the search
    bool driven;        // by loads or moving pins
} balance_question;

// Each is the worst vertex's error over its bound.
typedef struct {
    double error;
    bool improvable; // a vertex that is over its bound has a force well above its round-off
    // A factor that is much too stiff hides a move. So one that has not been checked is believed
    // only where the force is nearly balanced, or small beside the stress that passes through.
    double doubt;       // of the vertices whose force is above its round-off
    double noisy_doubt; // of the others
} balance_answer;

bool balance_judge(const balance_question *question, balance_answer *answer);

// Whether inertia alone meets the loads, as in a body that rests, coasts or falls freely.
bool balance_is_inertial(const model *m, const iterate *it, double tolerance);
// Whether the terms' forces are round-off at every free vertex, and add up to nothing.
bool balance_terms_are_idle(model *m, const iterate *it, double *stress, bool *idle);

// Whether rounding x to the host's doubles keeps the motion, or else the strain. `stress` is
// scratch.
bool balance_fits_host(model *m, const vec4 *x, double *stress, bool *fits);

#endif
