// Halves each body's faces at rest, again and again. The trees are only refitted after that.
#include "collision/geometry.h"

static vec centre_of(const condense_collision *c, face f) {
    return c->points.at[f.at[0]].rest + c->points.at[f.at[1]].rest + c->points.at[f.at[2]].rest;
}

// Hoare's selection: no face before `middle` then lies further along the axis than one after it.
static void select_middle(const condense_collision *c, range part, int middle, int axis) {
    face *faces = c->geometry.faces.at;
    for (int low = part.first, high = part.end - 1; low < high;) {
        const double pivot = centre_of(c, faces[middle])[axis];
        int i = low, j = high;
        while (i <= j) {
            while (centre_of(c, faces[i])[axis] < pivot) {
                i++;
            }
            while (centre_of(c, faces[j])[axis] > pivot) {
                j--;
            }
            if (i <= j) {
                const face swapped = faces[i];
                faces[i++] = faces[j];
                faces[j--] = swapped;
            }
        }
        low = j < middle ? i : low;
        high = middle < i ? j : high;
    }
}

static int longest_axis(const condense_collision *c, range part) {
    box extent = box_empty();
    for (int f = part.first; f < part.end; f++) {
        box_include(&extent, centre_of(c, c->geometry.faces.at[f]));
    }
    const vec sides = extent.high - extent.low;
    return sides[0] == vec_largest(sides) ? 0 : sides[1] >= sides[2] ? 1 : 2;
}

// The edges so far are chained by their lower end: `table` holds each point's latest, and `sets`
// each edge's one before.
static void claim_edge(condense_collision *c, int a, int b) {
    geometry *g = &c->geometry;
    const couple edge = {{a < b ? a : b, a < b ? b : a}};
    int e = c->table.at[edge.at[0]];
    while (e >= 0 && g->edges.at[e].at[1] != edge.at[1]) {
        e = c->sets.at[e];
    }
    if (e < 0 && a != b) {
        c->sets.at[g->edges.count] = c->table.at[edge.at[0]];
        c->table.at[edge.at[0]] = g->edges.count;
        g->edges.at[g->edges.count++] = edge;
    }
}

static void claim_parts(condense_collision *c, face f) {
    geometry *g = &c->geometry;
    for (int k = 0; k < 3; k++) {
        if (g->slots.at[f.at[k]] < 0) {
            g->slots.at[f.at[k]] = g->points.count;
            g->points.at[g->points.count++] = f.at[k];
        }
        if (c->dimension == 3) {
            claim_edge(c, f.at[k], f.at[(k + 1) % 3]);
        }
    }
}

static int grow(condense_collision *c, range part) {
    geometry *g = &c->geometry;
    const int index = g->nodes.count++, leaves = (part.end - part.first - 1) / LEAF_FACES + 1;
    node made = {.faces = part, .edges.first = g->edges.count, .points.first = g->points.count};
    if (leaves > 1) {
        const int middle = part.first + leaves / 2 * LEAF_FACES;
        select_middle(c, part, middle, longest_axis(c, part));
        grow(c, (range){part.first, middle});
        made.second_child = grow(c, (range){middle, part.end});
    }
    for (int f = part.first; leaves == 1 && f < part.end; f++) {
        claim_parts(c, g->faces.at[f]);
    }
    made.edges.end = g->edges.count;
    made.points.end = g->points.count;
    g->nodes.at[index] = made;
    return index;
}

// Leaves the end of each body's faces in its `root`.
static void sort_by_body(condense_collision *c) {
    geometry *g = &c->geometry;
    EACH(const face, f, c->faces) { body_at(c, f->at[0])->root++; }
    int first = 0;
    EACH(body, b, g->bodies) {
        first += b->root;
        b->root = first - b->root;
    }
    EACH(const face, f, c->faces) { g->faces.at[body_at(c, f->at[0])->root++] = *f; }
}

static bool lay_out_corners(condense_collision *c) {
    geometry *g = &c->geometry;
    const size_t stride = (size_t)greater(g->faces.count, g->edges.count) + LEAF_PARTS;
    if (!RESIZE(&c->pool, g->corners, 5 * stride)) {
        return false;
    }
    for (int k = 0; k < 3 * g->faces.count; k++) {
        g->corners.at[k % 3 * stride + k / 3] = g->faces.at[k / 3].at[k % 3];
    }
    for (int k = 0; k < 2 * g->edges.count; k++) {
        g->corners.at[(3 + k % 2) * stride + k / 2] = g->edges.at[k / 2].at[k % 2];
    }
    return true;
}

bool tree_build(condense_collision *c) {
    geometry *g = &c->geometry;
    pool *memory = &c->pool;
    const size_t faces = c->faces.count, points = c->points.count;
    if (!RESIZE(memory, g->faces, faces) || !RESERVE(memory, g->edges, 3 * faces) ||
        !RESERVE(memory, g->points, points) || !RESIZE(memory, g->slots, points) ||
        !RESERVE(memory, g->nodes, 2 * (faces / LEAF_FACES + g->bodies.count)) ||
        !RESERVE(memory, c->table, points) || !RESERVE(memory, c->sets, 3 * faces)) {
        return false;
    }
    for (size_t p = 0; p < points; p++) {
        g->slots.at[p] = c->table.at[p] = -1;
    }
    g->nodes.count = g->edges.count = g->points.count = 0;
    sort_by_body(c);
    int first = 0;
    EACH(body, b, g->bodies) {
        const int end = b->root;
        b->root = grow(c, (range){first, end});
        first = end;
    }
    return lay_out_corners(c);
}
