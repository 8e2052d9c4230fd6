// The copy of a host's term.
#ifndef INPUT_TERM_H
#define INPUT_TERM_H

#include "input/call.h"
#include "input/contacts.h"

typedef struct {
    int id;
    solver_term host; // whose arrays are the two copies below, gaps included
    arena memory;
    int capacity;
    int *stencils;
    double *parameters;
    term_call call;

    // A passing term's elements come and go, as contacts do. All others make up the material.
    bool passing;
    unsigned wiring_version; // changes with the stencils
    unsigned data_version;   // changes with all the parameters at once, or with the callback
    unsigned host_edits;     // counts the changes that did not come from its update callback
    LIST(int) touched;       // elements that have been edited one by one, until a solve takes them
    contact_list contacts;   // from its update callback
} input_term;

bool input_term_check(context *ctx, int id, const solver_term *host);
// Each checks all that it is given. After a failure `t` is as it was.
bool input_term_assign(context *ctx, input_term *t, const solver_term *host);
bool input_term_edit(context *ctx, input_term *t, const solver_edit *edit);
void input_term_release(context *ctx, input_term *t);

static inline bool input_term_has(const input_term *t, int element) {
    return t->stencils[(size_t)element * t->host.arity] >= 0;
}

// NULL for an element that has been removed.
static inline const int *input_term_stencil(const input_term *t, int element) {
    return input_term_has(t, element) ? t->stencils + (size_t)element * t->host.arity : NULL;
}

// Small enough beside the body to be looked over at every step.
static inline bool term_is_small(const context *ctx, const solver_term *host) {
    return (int64_t)host->count * host->arity <= ctx->vertex_count + SOLVER_LANES;
}

static inline bool term_runs_anywhere(const solver_term *host) {
    return (host->flags & (SOLVER_TERM_THREAD_SAFE | SOLVER_TERM_WHOLE)) == SOLVER_TERM_THREAD_SAFE;
}

#endif
