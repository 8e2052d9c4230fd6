// Refits the tree's bounds, and finds what overlaps.
#include "collision/kernels.h"

#include "simd/lanes.h"

#include <float.h>
#if defined(__AVX2__)
#include <immintrin.h>
#endif

typedef int32_t signs __attribute__((vector_size(sizeof(heights)), may_alias));

#if defined(__AVX2__)
KERNEL heights lower(heights a, heights b) { return _mm256_min_ps(a, b); }
KERNEL heights higher(heights a, heights b) { return _mm256_max_ps(a, b); }
KERNEL bool any_negative(signs a) { return _mm256_movemask_ps((heights)a) != 0; }
#else
KERNEL heights pick(signs where, heights yes, heights no) {
    return (heights)((where & (signs)yes) | (~where & (signs)no));
}
KERNEL heights lower(heights a, heights b) { return pick((signs)(a - b) >> 31, a, b); }
KERNEL heights higher(heights a, heights b) { return pick((signs)(a - b) >> 31, b, a); }
KERNEL bool any_negative(signs a) {
    return (a[0] | a[1] | a[2] | a[3] | a[4] | a[5] | a[6] | a[7]) < 0;
}
#endif

KERNEL bool overlap(const bounds *a, const bounds *b) {
    const signs above = (signs)(b->high[0] - a->low[0]) & (signs)(b->high[1] - a->low[1]);
    const signs below = (signs)(a->high[0] - b->low[0]) & (signs)(a->high[1] - b->low[1]);
    return !any_negative(above | below);
}

KERNEL bounds join(const bounds *a, const bounds *b) {
    return (bounds){{lower(a->low[0], b->low[0]), lower(a->low[1], b->low[1])},
                    {higher(a->high[0], b->high[0]), higher(a->high[1], b->high[1])}};
}

// The x, y and z of the directions, in two and three dimensions. None is longer than 1.
static const heights AXES[2][3] = {
    {{1, 0, 0.707F, 0.707F, 0.923F, 0.923F, 0.382F, 0.382F},
     {0, 1, 0.707F, -0.707F, 0.382F, -0.382F, 0.923F, -0.923F},
     {0}},
    {{1, 0, 0, 0.577F, 0.577F, 0.577F, 0.577F, 0.707F},
     {0, 1, 0, 0.577F, 0.577F, -0.577F, -0.577F, 0},
     {0, 0, 1, 0.577F, -0.577F, 0.577F, -0.577F, -0.707F}}};

static void bound_points(const tree_view *t, const vec *from, const vec *to, range slots) {
    const heights *axes = AXES[t->dimension - 2];
    const double scale = 1 / t->size;
    for (int slot = slots.first; slot < slots.end; slot++) {
        const int point = t->points[slot];
        UNROLLED for (int end = 0; end < 2; end++) {
            const vec p = ((end ? to : from)[point] - t->origin) * scale;
            const heights h = (float)p[0] * axes[0] + (float)p[1] * axes[1] + (float)p[2] * axes[2];
            const float pad = (float)(t->pads[point] * scale * (1 + 8 * FLT_EPSILON) +
                                      8 * FLT_EPSILON * vec_largest(p));
            t->of_points[slot].low[end] = h - pad;
            t->of_points[slot].high[end] = h + pad;
        }
    }
}

static void bound_leaves(const tree_view *t, range nodes) {
    const bounds *points = t->of_points;
    for (int k = nodes.first; k < nodes.end; k++) {
        const node *leaf = &t->nodes[k];
        if (leaf->second_child) {
            continue;
        }
        bounds all = points[t->slots[t->faces[leaf->faces.first].at[0]]];
        for (int f = leaf->faces.first; f < leaf->faces.end; f++) {
            const int *corners = t->faces[f].at;
            const bounds two = join(&points[t->slots[corners[0]]], &points[t->slots[corners[1]]]);
            t->of_faces[f] = join(&two, &points[t->slots[corners[2]]]);
            all = join(&all, &t->of_faces[f]);
        }
        for (int e = leaf->edges.first; e < leaf->edges.end; e++) {
            const int *ends = t->edges[e].at;
            t->of_edges[e] = join(&points[t->slots[ends[0]]], &points[t->slots[ends[1]]]);
        }
        t->of_nodes[k] = all;
    }
}

static void bound_branches(const tree_view *t, int node_count) {
    for (int k = node_count - 1; k >= 0; k--) {
        if (t->nodes[k].second_child) {
            t->of_nodes[k] = join(&t->of_nodes[k + 1], &t->of_nodes[t->nodes[k].second_child]);
        }
    }
}

static size_t find_leaves(const tree_view *t, couple roots, couple *found, size_t count,
                          size_t room) {
    couple stack[256]; // two balanced trees of at most 32 levels, and 2 entries a level
    stack[0] = roots;
    int depth = overlap(&t->of_nodes[roots.at[0]], &t->of_nodes[roots.at[1]]);
    while (depth > 0) {
        const couple both = stack[--depth];
        const node *a = &t->nodes[both.at[0]], *b = &t->nodes[both.at[1]];
        if (!a->second_child && !b->second_child) {
            if (count < room) {
                found[count] = both;
            }
            count++;
        } else if (a == b) {
            const int left = both.at[0] + 1, right = a->second_child;
            stack[depth++] = (couple){{right, right}};
            stack[depth] = (couple){{left, right}};
            depth += overlap(&t->of_nodes[left], &t->of_nodes[right]);
            stack[depth++] = (couple){{left, left}};
        } else {
            const bool second = !a->second_child ||
                                (b->second_child &&
                                 b->faces.end - b->faces.first > a->faces.end - a->faces.first);
            const int opened = both.at[second], other = both.at[!second];
            const int children[2] = {t->nodes[opened].second_child, opened + 1};
            UNROLLED for (int k = 0; k < 2; k++) {
                stack[depth] = (couple){{children[k], other}};
                depth += overlap(&t->of_nodes[children[k]], &t->of_nodes[other]);
            }
        }
    }
    return count;
}

typedef struct {
    int count, at[LEAF_PARTS];
} shortlist;

// The loops below write every item and count only the wanted ones, since a branch would be a guess.
KERNEL void reaching(const bounds *all, range items, const bounds *other, shortlist *list) {
    int count = 0;
    for (int k = items.first; k < items.end; k++) {
        list->at[count] = k;
        count += overlap(&all[k], other);
    }
    list->count = count;
}

KERNEL int match_points(const tree_view *t, int of_points, int of_faces, pair *found) {
    shortlist points, faces;
    reaching(t->of_points, t->nodes[of_points].points, &t->of_nodes[of_faces], &points);
    if (points.count == 0) {
        return 0;
    }
    reaching(t->of_faces, t->nodes[of_faces].faces, &t->of_nodes[of_points], &faces);
    int count = 0;
    for (int i = 0; i < points.count; i++) {
        const bounds own = t->of_points[points.at[i]];
        const int p = t->points[points.at[i]];
        for (int j = 0; j < faces.count; j++) {
            const int *c = t->faces[faces.at[j]].at;
            found[count] = (pair){{p, c[0], c[1], c[2]}, 1};
            count +=
                overlap(&own, &t->of_faces[faces.at[j]]) & (p != c[0]) & (p != c[1]) & (p != c[2]);
        }
    }
    return count;
}

KERNEL int match_edges(const tree_view *t, int a, int b, pair *found) {
    shortlist first, second;
    reaching(t->of_edges, t->nodes[a].edges, &t->of_nodes[b], &first);
    reaching(t->of_edges, t->nodes[b].edges, &t->of_nodes[a], &second);
    int count = 0;
    for (int i = 0; i < first.count; i++) {
        const bounds own = t->of_edges[first.at[i]];
        const int p = t->edges[first.at[i]].at[0], q = t->edges[first.at[i]].at[1];
        for (int j = a == b ? i + 1 : 0; j < second.count; j++) {
            const int r = t->edges[second.at[j]].at[0], s = t->edges[second.at[j]].at[1];
            found[count] = (pair){{p, q, r, s}, 2};
            count += overlap(&own, &t->of_edges[second.at[j]]) & (p != r) & (p != s) & (q != r) &
                     (q != s);
        }
    }
    return count;
}

static int match_leaves(const tree_view *t, couple leaves, pair *found) {
    const int a = leaves.at[0], b = leaves.at[1];
    int count = match_points(t, a, b, found);
    if (a != b) {
        count += match_points(t, b, a, found + count);
    }
    return count + match_edges(t, a, b, found + count);
}

const bounds_kernels ISA_NAME(collision_bounds_kernels) = {bound_points, bound_leaves,
                                                           bound_branches, find_leaves, match_leaves};
