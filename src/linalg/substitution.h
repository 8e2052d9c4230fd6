// A solve with a factor in doubles, on threads. Most supernodes are too short to repay a call of
// BLAS each, and such calls take locks that all threads share.
#ifndef LINALG_SUBSTITUTION_H
#define LINALG_SUBSTITUTION_H

#include "linalg/branches.h"

// What a branch takes from the rows above it goes into a tail of its own, which its parent adds in
// a fixed order. So the threads change no bit. All zero is empty, and a small factor's stays so.
typedef struct {
    buffer memory;
    branches tree;
    int *tail_start;  // of each branch: its place in `y`, which counts vertices
    int *lifts;       // the place that each row of a tail is added to
    int *places;      // of each supernode's rows in turn
    int *row_start;   // of each branch, in `places`
    size_t *L_start;  // of each branch
    double *y, *work; // the second has the tallest column for each worker
} substitution;

bool substitution_lay_out(context *ctx, const symbolic *s, substitution *plan);
void substitution_clear(context *ctx, substitution *plan);

// y = (L L')^-1 y. `L` has each supernode's scalar columns in turn, at their full height, and
// `work` has room for the tallest.
void substitution_solve(context *ctx, const symbolic *s, const substitution *plan, const double *L,
                        double *y, double *work);

// The supernodes from `first` to `last`.
typedef struct {
    const symbolic *s;
    int first, last;
    const double *L;   // from the first's columns on
    const int *places; // in y, for the upward pass; NULL for the rows themselves
    double *y, *work;
} substitution_run;

typedef struct {
    void (*upward)(const substitution_run *run);
    void (*downward)(const substitution_run *run);
} substitution_kernels;

ISA_DECLARE(substitution_kernels, substitution_kernels);

static inline size_t substitution_entries(int d, const supernode *node) {
    return (size_t)d * d * node->width * node->height;
}

#endif
