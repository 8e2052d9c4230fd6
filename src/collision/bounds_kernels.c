// Refits the tree's bounds, and finds what overlaps.
#include "collision/heights.h"

#include <float.h>

KERNEL bool overlap(const bounds *a, const bounds *b) {
    const signs above = (signs)(b->high[0] - a->low[0]) & (signs)(b->high[1] - a->low[1]);
    const signs below = (signs)(a->high[0] - b->low[0]) & (signs)(a->high[1] - b->low[1]);
    return negatives(above | below) == 0;
}

KERNEL bounds join(const bounds *a, const bounds *b) {
    return (bounds){{lower(a->low[0], b->low[0]), lower(a->low[1], b->low[1])},
                    {higher(a->high[0], b->high[0]), higher(a->high[1], b->high[1])}};
}

// The x, y and z of the directions, in two and three dimensions. None is longer than 1.
static const heights AXES[2][3] = {{{1, 0, 0.707F, 0.707F, 0.923F, 0.923F, 0.382F, 0.382F},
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

KERNEL bounds bound_edge(const tree_view *t, const int *ends) {
    return join(&t->of_points[t->slots[ends[0]]], &t->of_points[t->slots[ends[1]]]);
}

KERNEL bounds bound_face(const tree_view *t, int f) {
    const bounds two = bound_edge(t, t->faces[f].at);
    return join(&two, &t->of_points[t->slots[t->faces[f].at[2]]]);
}

static void bound_leaves(const tree_view *t, range nodes) {
    for (int k = nodes.first; k < nodes.end; k++) {
        const range faces = t->nodes[k].faces;
        if (t->nodes[k].second_child) {
            continue;
        }
        bounds all = bound_face(t, faces.first);
        for (int f = faces.first + 1; f < faces.end; f++) {
            const bounds own = bound_face(t, f);
            all = join(&all, &own);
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

static size_t find_nodes(const tree_view *t, couple roots, int faces, couple *found, size_t count,
                         size_t room) {
    couple stack[256]; // two balanced trees of at most 32 levels, and 2 entries a level
    stack[0] = roots;
    int depth = overlap(&t->of_nodes[roots.at[0]], &t->of_nodes[roots.at[1]]);
    while (depth > 0) {
        const couple both = stack[--depth];
        const node *a = &t->nodes[both.at[0]], *b = &t->nodes[both.at[1]];
        const int a_faces = a->faces.end - a->faces.first, b_faces = b->faces.end - b->faces.first;
        if (a_faces <= faces && b_faces <= faces) {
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
            const bool second = b_faces > a_faces;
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

// Sets of a leaf's parts are masks, since a branch on each part would be a guess.
KERNEL uint32_t reaching(const bounds *all, int count, const bounds *other) {
    const bounds own = *other;
    uint32_t mask = 0;
    for (int k = count - 1; k >= 0; k--) {
        mask = 2 * mask + overlap(&all[k], &own);
    }
    return mask;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the name is declared here
#define EACH_BIT(k, mask)                                                                          \
    for (uint32_t k##_left = (mask), k; k##_left && (k = __builtin_ctz(k##_left), true);           \
         k##_left &= k##_left - 1)
// NOLINTEND(bugprone-macro-parentheses)

KERNEL int match_points(const tree_view *t, int of_points, int of_faces, pair *found) {
    const range own = t->nodes[of_points].points, other = t->nodes[of_faces].faces;
    const uint32_t points =
        reaching(t->of_points + own.first, own.end - own.first, &t->of_nodes[of_faces]);
    if (!points) {
        return 0;
    }
    bounds extents[LEAF_FACES];
    for (int f = other.first; f < other.end; f++) {
        extents[f - other.first] = bound_face(t, f);
    }
    const uint32_t faces = reaching(extents, other.end - other.first, &t->of_nodes[of_points]);
    int count = 0;
    EACH_BIT(i, points) {
        const int p = t->points[own.first + i];
        const int *corners = t->corners + other.first;
        const uint32_t skipped = matching(corners, p, p) | matching(corners + t->stride, p, p) |
                                 matching(corners + 2 * t->stride, p, p);
        EACH_BIT(j, faces & ~skipped) {
            if (overlap(&t->of_points[own.first + i], &extents[j])) {
                const int *c = t->faces[other.first + j].at;
                found[count++] = (pair){{p, c[0], c[1], c[2]}, 1};
            }
        }
    }
    return count;
}

KERNEL uint32_t edges_reaching(const tree_view *t, int leaf, int other, bounds *extents) {
    const range edges = t->nodes[leaf].edges;
    for (int e = edges.first; e < edges.end; e++) {
        extents[e - edges.first] = bound_edge(t, t->edges[e].at);
    }
    return reaching(extents, edges.end - edges.first, &t->of_nodes[other]);
}

KERNEL int match_edges(const tree_view *t, int a, int b, pair *found) {
    const range own = t->nodes[a].edges, other = t->nodes[b].edges;
    bounds extents[2][LEAF_PARTS];
    const uint32_t first = edges_reaching(t, a, b, extents[0]);
    const uint32_t second = first ? edges_reaching(t, b, a, extents[1]) : 0;
    int count = 0;
    EACH_BIT(i, second ? first : 0) {
        const bounds extent = extents[0][i];
        const int p = t->edges[own.first + i].at[0], q = t->edges[own.first + i].at[1];
        uint32_t skipped = a == b ? (2U << i) - 1 : 0;
        UNROLLED for (int k = 0; k < LEAF_PARTS; k += 8) {
            const int *ends = t->corners + 3 * t->stride + other.first + k;
            skipped |= (matching(ends, p, q) | matching(ends + t->stride, p, q)) << k;
        }
        EACH_BIT(j, second & ~skipped) {
            if (overlap(&extent, &extents[1][j])) {
                const int *ends = t->edges[other.first + j].at;
                found[count++] = (pair){{p, q, ends[0], ends[1]}, 2};
            }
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

const bounds_kernels ISA_NAME(collision_bounds_kernels) = {
    bound_points, bound_leaves, bound_branches, find_nodes, match_leaves};
