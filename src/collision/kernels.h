// What the vector kernels work on.
#ifndef COLLISION_KERNELS_H
#define COLLISION_KERNELS_H

#include "collision/pair.h"
#include "simd/isa.h"

// ---- Bounds ----

enum { DIRECTIONS = 8, LEAF_FACES = 8 };
// A leaf owns at most three points and three edges for each face.
enum { LEAF_PARTS = 3 * LEAF_FACES, MOST_LEAF_MATCHES = LEAF_PARTS * (LEAF_PARTS + 2 * LEAF_FACES) };

typedef float heights __attribute__((vector_size(4 * DIRECTIONS), may_alias));

// The extent along each direction, at both ends of a straight path. Two things that one direction
// parts at both ends are apart all the way. Unlike with swept boxes, motion that they share costs
// nothing.
typedef struct {
    heights low[2], high[2];
} bounds;

typedef struct {
    int at[2];
} couple;

typedef struct {
    int at[3]; // an edge or a lone point repeats its last corner
} face;

typedef struct {
    int first, end;
} range;

// A node's first child comes next after it.
typedef struct {
    int second_child; // 0 in a leaf
    range faces, edges, points; // each edge and point belongs to one leaf
} node;

typedef struct {
    int dimension;
    const node *nodes;
    const face *faces;
    const couple *edges;
    const int *points, *slots; // the points in the leaves' order, and each one's place in that
    const double *pads;        // for each point
    bounds *of_nodes, *of_faces, *of_edges, *of_points;
    vec origin; // heights are measured from here, in units of `size`
    double size;
} tree_view;

typedef struct {
    void (*bound_points)(const tree_view *t, const vec *from, const vec *to, range slots);
    void (*bound_leaves)(const tree_view *t, range nodes);
    void (*bound_branches)(const tree_view *t, int node_count);
    // Counts on from `count` the leaves under a and b that overlap, and lists those that have room.
    size_t (*find_leaves)(const tree_view *t, couple roots, couple *found, size_t count, size_t room);
    // Lists the pairs of two leaves whose bounds overlap and that share no point. Returns how many.
    int (*match_leaves)(const tree_view *t, couple leaves, pair *found);
} bounds_kernels;
ISA_DECLARE(bounds_kernels, collision_bounds_kernels);

// ---- Paths ----

enum { PATH_BATCH = 32 };

typedef struct {
    // For up to PATH_BATCH pairs: a distance that each keeps all the way, and its distance at the end.
    void (*measure)(const pair *pairs, int count, const vec *from, const vec *to, double *kept,
                    double *last);
} path_kernels;
ISA_DECLARE(path_kernels, collision_path_kernels);

#endif
