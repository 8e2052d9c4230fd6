// What each solve leaves for its adjoint: two vectors, a few bytes a vertex, and the contacts that
// bore load.
#ifndef ADJOINT_TAPE_H
#define ADJOINT_TAPE_H

#include "islands/world.h"

// Each island chooses its own scheme, and islands change, so this is kept by vertex.
typedef struct {
    unsigned char fixed;  // the axes that had no equation
    unsigned char scheme; // a solver_integrator
    bool continues;       // it had a past
} taped_vertex;

typedef struct {
    int count, vertices[SOLVER_CONTACT_ARITY];
    double weights[SOLVER_CONTACT_ARITY];
    vec4 normal;
    vec4 slip; // zero unless it slid with friction
    double load, friction;
    bool constant; // its gap is the same from any start
} taped_contact;

typedef struct {
    arena memory;
    const char *refusal; // why it has no gradient, or NULL
    int vertex_count;
    double h, h_before;
    int part;        // of the host's step, from 0
    double pins_lag; // the share of the way to their targets that pins had left at its end
    bool given_past; // by the host
    bool linked;     // its past is the solve before it on the tape
    bool has_targets, has_curved_contacts;
    double gravity[3];
    double signature; // of the terms

    // These three may be an earlier solve's.
    const double *start, *masses;
    const unsigned char *pins;
    double *end;
    double *acceleration; // the inertial force over the mass
    taped_vertex *vertices;
    taped_contact *contacts;
    int contact_count;
} taped_solve;

// All zero is empty, and off.
typedef struct {
    bool on;
    LIST(taped_solve) solves;
    int steps; // the host's calls among those
    taped_solve pending;
    // The parts of the step that was reversed last, which lie just past the list's end. While there
    // are any, the next solve starts afresh.
    int reversed;
} tape;

void tape_clear(context *ctx, tape *t);
// Before a solve from x, and after it has succeeded and reached x. Both do nothing while it is off.
// `part` counts the solves that the host's call has closed before.
bool tape_open(world *w, tape *t, double h, const double *x, int part);
void tape_close(world *w, tape *t, const double *x, solver_status status);
// Between those two, for a solve that has no gradient.
static inline void tape_refuse(tape *t, const char *cause) { t->pending.refusal = cause; }
// Drops the parts of a step that has failed after all.
void tape_take_back(context *ctx, tape *t, int parts);
// Makes the latest step the `reversed` one.
void tape_pop(context *ctx, tape *t);

// Once it has had a solve.
static inline const taped_solve *tape_end(const tape *t) { return t->solves.at + t->solves.count; }

static inline int tape_latest_parts(const tape *t) { return tape_end(t)[-1].part + 1; }

static inline integrator_rule taped_rule(const taped_solve *solve, int vertex) {
    const taped_vertex own = solve->vertices[vertex];
    return (integrator_rule){own.scheme, solve->h, own.continues ? solve->h_before : 0};
}

#endif
