// A model's share of one of the host's terms, laid out in blocks for evaluation.
#ifndef MODEL_TERM_H
#define MODEL_TERM_H

#include "input/input.h"
#include "linalg/graph.h"

// The parts are the leaves of a binary tree, whose nodes are the ranges 1 to 2 parts - 1, numbered
// as in a heap. An element belongs to the smallest range that holds all its vertices. Ranges of one
// depth share no vertex, so threads add into the same arrays without locks, in an order that never
// varies.
typedef struct {
    int *range_start;   // in blocks
    int *counts;        // of each block; spare lanes repeat its first element
    int *members;       // [block][lane]: the element's index in the model's term
    int *elements;      // [block][lane]: its index in the host's
    int *vertices;      // [block][corner][lane]
    double *parameters; // as each block's batch wants them
} layout;

typedef struct {
    int id;
    solver_term host; // but for its arrays, and with the count of this share
    bool passing;
    bool guides;                                 // it is a guide, and in use
    unsigned wiring_seen, data_seen, edits_seen; // of the host's term

    arena memory;
    int capacity;
    int *elements; // the host's index for each, rising
    int *stencils; // in the model's numbering
    layout blocks;
    int *block_of;          // each element
    int *order;             // scratch, of 2 capacity
    int *slots;             // [block][pair of corners][lane]: blocks of the Hessian
    unsigned slots_version; // of the pattern that they point into; 0 for none
    bool lacks_slots;       // some of its pairs are not in that pattern

    unsigned wiring_version; // changes with its stencils
    unsigned version;        // changes with anything
    unsigned host_edits;     // counts the changes that did not come from its update callback
} term;

// What laying out needs.
typedef struct {
    const context *ctx;
    const term *t;
    const double *parameters; // of the host's term
    int *tally;               // scratch, of vertex_count + 2 parts + 2
} layout_source;

bool layout_allocate(context *ctx, arena *memory, const solver_term *host, int capacity,
                     layout *out);
// Lays out the `count` elements in t->order, which it overwrites.
void layout_fill(const layout_source *source, int count, layout *out);
// Takes one block's parameters and the host's indices afresh.
void layout_refill_block(const layout_source *source, int block, layout *out);
size_t layout_block_capacity(const context *ctx, int capacity);

// A pair that the pattern lacks gets one of 2 parts spare blocks after its last. Sets the term's
// `lacks_slots`.
void term_find_slots(context *ctx, const graph *pattern, term *t);

static inline int layout_block_count(const context *ctx, const layout *l) {
    return l->range_start[2 * ctx->parts];
}

static inline int corner_pairs(int arity) { return arity * (arity + 1) / 2; }

#endif
