// What the vector kernels work on.
#ifndef COLLISION_KERNELS_H
#define COLLISION_KERNELS_H

#include "collision/pair.h"
#include "simd/isa.h"

// ---- Bounds ----

enum { DIRECTIONS = 8, LEAF_FACES = 8 };
// A twig is a node whose leaves one thread takes at a time.
enum { TWIG_LEAVES = 8, MOST_TWIG_MATCHES = TWIG_LEAVES * TWIG_LEAVES };
// A leaf owns at most three points and three edges for each face.
enum {
    LEAF_PARTS = 3 * LEAF_FACES,
    MOST_LEAF_MATCHES = LEAF_PARTS * (LEAF_PARTS + 2 * LEAF_FACES)
};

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
    int patch;                  // of a leaf
    int second_child;           // 0 in a leaf
    range faces, edges, points; // each edge and point belongs to one leaf
} node;

typedef struct {
    int dimension;
    const node *nodes;
    const face *faces;
    const couple *edges;
    const int *points, *slots; // the points in the leaves' order, and each one's place in that
    // Five rows, `stride` apart and padded by LEAF_PARTS: each corner of the faces, and each end of
    // the edges.
    const int *corners;
    size_t stride;
    const double *pads; // for each point
    bounds *of_nodes, *of_points;
    vec origin; // heights are measured from here, in units of `size`
    double size;
} tree_view;

typedef struct {
    void (*bound_points)(const tree_view *t, const vec *from, const vec *to, range slots);
    void (*bound_leaves)(const tree_view *t, range nodes);
    void (*bound_branches)(const tree_view *t, int node_count);
    // Finds the nodes under two roots that overlap, and have at most `faces` each. Counts on from
    // `count`, and lists those that there is room for.
    size_t (*find_nodes)(const tree_view *t, couple roots, int faces, couple *found, size_t count,
                         size_t room);
    // Lists the pairs of two leaves whose bounds overlap and that share no point. Returns how many.
    int (*match_leaves)(const tree_view *t, couple leaves, pair *found);
} bounds_kernels;
ISA_DECLARE(bounds_kernels, collision_bounds_kernels);

// ---- Patches ----

// Most leaves that overlap are neighbours on a surface, whose pairs are well apart at rest. They
// still are if the two have moved by nearly one affine map, which shortens nothing to under
// LEAST_STRETCH. That is much quicker to see than that each pair is.
enum { PATCH_POINTS = 16, PATCH_PARTNERS = 16 };
static const double LEAST_STRETCH = 0.85;

// Lengths are in units of the tree's `size`, and points are measured from the first.
typedef struct {
    heights x[3][3][PATCH_POINTS / DIRECTIONS]; // each axis at the path's two ends, and at rest
    vec origins[3];
    vec maps[2][3]; // from rest to each end, by columns
    float short_maps[2][3][3];
    float stray; // of its own points from them; infinite if they may shorten something too much

    int count;                // of its points; 0 for a leaf that has no use as a patch
    int points[PATCH_POINTS]; // the first three span it
    vec duals[3];             // to two sides of that triangle at rest, and to its normal
    // Leaves that come no earlier, or -1, and how far the two may stray from the map together.
    int partners[PATCH_PARTNERS];
    float room[PATCH_PARTNERS];
} patch;

typedef struct {
    void (*fit)(patch *p, const vec *from, const vec *to, double size);
    // Whether no pair of two leaves can be near. `patches` has them in the leaves' order.
    bool (*are_clear)(const patch *patches, int a, int b);
} patch_kernels;
ISA_DECLARE(patch_kernels, collision_patch_kernels);

// ---- Paths ----

enum { PATH_BATCH = 32 };

typedef struct {
    double kept[PATH_BATCH]; // a distance that each pair keeps all the way
    double last[PATH_BATCH]; // its distance at the end
    double flat[PATH_BATCH]; // 1 if its nearest point is then inside its polygon, else 0
} path_measures;

typedef struct {
    void (*measure)(const pair *pairs, int count, const vec *from, const vec *to,
                    path_measures *found);
} path_kernels;
ISA_DECLARE(path_kernels, collision_path_kernels);

#endif
