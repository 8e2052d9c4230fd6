// The energy and its gradient, and the measures of a gradient that the stopping rule reads.
#ifndef MODEL_ENERGY_H
#define MODEL_ENERGY_H

#include "model/contact.h"
#include "model/sweep.h"

typedef struct {
    vec4 *x;
    vec4 *g;        // zero on fixed axes
    vec4 *reaction; // the rest of the gradient, set only at vertices with a fixed axis
    double energy;  // with the loads' work counted from `predicted`; infinite where not feasible
    double stored;  // the terms' share of it
    double norm;    // of g
    // Sums of lengths over the vertices: of g; of what g has beyond its round-off allowance; of the
    // forces that act; and of the round-off error in g.
    double total, excess, acting, roundoff;
    double allowance; // of a vertex, over its stiffness
    double energy_roundoff;
    contact_sums contact;
} iterate;

bool iterate_allocate(context *ctx, arena *memory, iterate *it);

static inline void iterate_swap(iterate *a, iterate *b) {
    const iterate first = *a;
    *a = *b;
    *b = first;
}

// Evaluates at x + alpha dx, which becomes it->x. `dx` may be NULL, and `x` may be it->x.
bool energy_evaluate(model *m, const vec4 *x, double alpha, const vec4 *dx, iterate *it);
// The same at x itself, where an infinite energy is an error.
bool energy_evaluate_feasible(model *m, const vec4 *x, iterate *it);
// Adds to g the gradient of the contacts, and of the elements in `layouts`.
bool energy_add_gradient(model *m, const layout *layouts, const vec4 *x, vec4 *g);
// What E has beyond an iterate's energy.
double energy_offset(const model *m);

// Records which element gives something that is not finite at x, and returns false.
bool energy_blame(model *m, const vec4 *x, bool hessian);

static inline vec4 iterate_reaction(const model *m, const iterate *it, int v) {
    return m->fixed[v] ? it->reaction[v] : (vec4){0};
}

#endif
