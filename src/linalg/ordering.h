// The elimination order, held as a tree of groups of vertices so that it outlasts changes to the
// graph. A group is eliminated after its descendants, and its vertices in their own order.
//
// Fill is low while every pair joins a group to itself or to an ancestor. A vertex with a pair that
// does not is lifted until it does, into the separator between the two. That adds one row to the
// groups on its way, where leaving it would add the whole of one side's boundary to the other side.
#ifndef LINALG_ORDERING_H
#define LINALG_ORDERING_H

#include "linalg/buffer.h"
#include "linalg/graph.h"

// Descendants come straight before their ancestor.
typedef struct {
    int parent; // or -1
    int first;  // of it and its descendants
} ordering_group;

// All zero is empty.
typedef struct {
    buffer home_memory, group_memory;
    int vertex_count, group_count;
    int *home; // each vertex's group, or -1 while every axis of it has always been fixed
    ordering_group *groups;
    double flops_per_vertex; // of a factorisation, when the order was chosen
} ordering;

// Starts afresh from CHOLMOD's supernodes, for the vertices that are free or have a home.
// Their positions x only guide the cuts of a nested dissection.
bool ordering_choose(context *ctx, const graph *g, const unsigned char *fixed, const vec4 *x,
                     ordering *o);

// Gives each free vertex that lacks a home one among its neighbours'. There must be groups.
bool ordering_admit(context *ctx, const graph *g, const unsigned char *fixed, ordering *o);

// Sets each vertex's group for this graph: its home, or the one that its pairs lift it to.
void ordering_place(const ordering *o, const graph *g, int *place);

void ordering_clear(context *ctx, ordering *o);

#endif
