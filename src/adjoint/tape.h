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
    taped_solve pending;
    bool reversing;       // so the next solve starts afresh
    taped_solve reversed; // the latest
} tape;

void tape_clear(context *ctx, tape *t);
// Before a solve from x, and after it has succeeded and reached x. Both do nothing while it is off.
bool tape_open(world *w, tape *t, double h, const double *x);
void tape_close(world *w, tape *t, const double *x, const solver_stats *stats);
// Between those two, for a solve that has no gradient.
static inline void tape_refuse(tape *t, const char *cause) { t->pending.refusal = cause; }
// Makes the latest solve the `reversed` one.
void tape_pop(context *ctx, tape *t);

static inline integrator_rule taped_rule(const taped_solve *solve, int vertex) {
    const taped_vertex own = solve->vertices[vertex];
    return (integrator_rule){own.scheme, solve->h, own.continues ? solve->h_before : 0};
}

#endif
