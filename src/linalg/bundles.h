// Vertices in bundles whose loads go up the elimination tree together, and the paths that they
// take.
#ifndef LINALG_BUNDLES_H
#define LINALG_BUNDLES_H

#include "linalg/loads.h"

typedef struct {
    int vertex, column; // the second is -1 where there is none
    int index;          // in the caller's list
} bundle_member;

// A supernode on a bundle's paths.
typedef struct {
    int supernode;
    int row;         // of its first column, counted from the bundle's first
    load_span loads; // that reach it
} bundle_stop;

// Its members are in the order of their columns, and its stops in that of their supernodes.
typedef struct {
    int first_member, member_count;
    int first_stop, stop_count;
    int first_row, row_count;
} bundle;

// All zero is empty.
typedef struct {
    LIST(bundle) list;
    LIST(bundle_member) members;
    LIST(bundle_stop) stops;
    LIST(load_row) rows;
} bundles;

void bundles_clear(context *ctx, bundles *b);
// Keeps the memory.
void bundles_empty(bundles *b);

// Whether they hold just these vertices.
bool bundles_hold(const bundles *b, int count, const int *vertices);

// Puts those of the vertices that they do not yet hold, of which there must be some, into bundles
// of up to `size`. The rows of the bundles from `first_new` on are left for the caller to fill.
bool bundles_add(context *ctx, bundles *b, const symbolic *s, int size, int count,
                 const int *vertices, int *first_new);

#endif
