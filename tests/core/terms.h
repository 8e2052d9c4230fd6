// Terms as a host writes them, in the default layout. Their arrays last until the test ends.
#ifndef TESTS_CORE_TERMS_H
#define TESTS_CORE_TERMS_H

#include "core/problem.h"

// What the host may change behind the solver's back.
typedef struct {
    int d, arity;
    double stiffness;
    double rotation[9]; // row after row
    double height;
} term_data;

static inline term_data *data_of(const problem *p, int index) { return p->terms[index].user; }

// stiffness / 2 |sum of c_a (x_a - rest_a)|^2, with c = 1, -1, 1, ... An arity of 1 anchors a
// vertex, and one of 2 ties a pair.
solver_term ties(const problem *p, int arity, int count, const int *stencils, double stiffness);

// A linear bar on each edge of each element, quadratic about the rest pose turned by `rotation`.
solver_term truss(const problem *p, double stiffness);

// stiffness / 2 depth^2 for each vertex that is below `height` on the last axis.
solver_term penalty_floor(const problem *p, double height, double stiffness);

// A turn about an oblique axis, or within the plane. In one dimension it is the identity.
void rotation_by(int d, double angle, double rotation[9]);
// Turns each vertex's part of a vector, and then adds `shift` to every number.
void move_rigidly(const problem *p, const double rotation[9], double shift, double *vector);

// What a trace callback has seen. It cancels once `cancel_at` iterations are done, unless that is
// negative.
typedef struct {
    problem *p;
    int cancel_at, calls;
    double *x; // the latest
    double first_energy, energy, lowest_energy, worst_rise;
} witness;

witness *witness_attach(problem *p, int cancel_at);

// An update callback that changes nothing.
int watch_idly(void *user, solver_update *update);

#endif
