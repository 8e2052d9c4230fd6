// A host's term, and its elements laid out in blocks for evaluation.
#ifndef MODEL_TERM_H
#define MODEL_TERM_H

#include "base/arena.h"
#include "linalg/graph.h"

// The solver's own order of vertices, in which each part is compact in space.
typedef struct {
    int *host_of, *own_of;
    int *tally; // scratch, of vertex_count + 2 * MAX_PARTS + 2
} numbering;

// `x` is in the host's order.
void numbering_choose(const context *ctx, const double *x, numbering *names);

// The parts are the leaves of a binary tree, whose nodes are the ranges 1 to 2 parts - 1, numbered
// as in a heap. An element belongs to the smallest range that holds all its vertices. Ranges of one
// depth share no vertex, so threads add into the same arrays without locks, in an order that never
// varies.
typedef struct {
    int range_start[2 * MAX_PARTS + 1]; // in blocks
    int *counts;                        // of each block; spare lanes repeat its first element
    int *elements;                      // [block][lane]
    int *vertices;                      // [block][corner][lane], in the solver's numbering
    double *parameters;                 // as each block's batch wants them
} layout;

typedef struct {
    uint64_t key;
    float stiffness;
} remembered_element;

typedef struct {
    int id;
    solver_term host; // whose arrays are the two copies below
    arena memory;
    int capacity;
    int *stencils;
    double *parameters;
    layout blocks;
    int *slots;               // [block][pair of corners][lane]: blocks of the Hessian
    int *order;               // scratch, of 2 capacity
    const int *host_elements; // in an excerpt: the index that the host has for each
    bool laid_out;
    unsigned slots_version; // of the pattern that they point into; 0 for none

    // The trace of each element's Hessian: when the basis was built, and at the latest survey.
    float *built_stiffness, *stiffness;
    remembered_element *remembered; // scratch: a hash table of 2 capacity + 1
    bool lost_elements;             // that were in the basis
    bool edited;                    // by the host, since the latest survey
    bool patched;                   // has elements in the basis's low-rank update
    bool selected;                  // for a sweep over some terms only
} term;

// Checks `host` and makes it `t`, which keeps its id. After a failure `t` is as it was.
bool term_assign(context *ctx, term *t, const solver_term *host);

// Before a callback runs, and after it has returned nonzero. The second returns false.
void term_await_failure(solver_failure *failure);
bool term_record_failure(context *ctx, const term *t, const solver_failure *failure,
                         const char *by_default);

bool layout_allocate(context *ctx, arena *memory, const solver_term *host, int capacity,
                     layout *out);
// Lays out the `count` elements in t->order, which it overwrites.
void layout_fill(const context *ctx, const numbering *names, const term *t, int count, layout *out);
void term_lay_out(const context *ctx, const numbering *names, term *t);
// False if the pattern lacks one of the term's pairs.
bool term_find_slots(context *ctx, const graph *pattern, term *t);

static inline int term_host_element(const term *t, int element) {
    return t->host_elements ? t->host_elements[element] : element;
}

static inline int layout_block_count(const context *ctx, const layout *l) {
    return l->range_start[2 * ctx->parts];
}

static inline int corner_pairs(int arity) { return arity * (arity + 1) / 2; }

#endif
