// Finds the bodies, and the lengths that contact is measured by.
#include "collision/geometry.h"

#include "sets/disjoint.h"

#include <string.h>

// A body's largest stand-off, as shares of its longest side and of its mean edge.
static const double STAND_OFF_OF_SIDE = 1e-4, STAND_OFF_OF_EDGE = 1e-2;
// Surfaces that start touching are parted by this share of the side, which no strain notices.
static const double LEAST_STAND_OFF = 1e-7;
// Of the edges at a point. Much more would make the candidates take in its own neighbours.
static const double MARGIN = 0.1;

static bool is_repeat(const face *f, int k) { return k > 0 && f->at[k] == f->at[k - 1]; }

static bool find_fans(condense_collision *c) {
    geometry *g = &c->geometry;
    if (!RESIZE(&c->pool, g->fan_starts, (size_t)c->points.count + 2) ||
        !RESIZE(&c->pool, g->fans, 3 * (size_t)g->faces.count)) {
        return false;
    }
    int *starts = memset(g->fan_starts.at, 0, g->fan_starts.count * sizeof *starts);
    for (int k = 0; k < 3 * g->faces.count; k++) {
        starts[g->faces.at[k / 3].at[k % 3] + 2] += !is_repeat(&g->faces.at[k / 3], k % 3);
    }
    for (int p = 1; p < g->fan_starts.count; p++) {
        starts[p] += starts[p - 1];
    }
    for (int k = 0; k < 3 * g->faces.count; k++) {
        if (!is_repeat(&g->faces.at[k / 3], k % 3)) {
            g->fans.at[starts[g->faces.at[k / 3].at[k % 3] + 1]++] = k / 3;
        }
    }
    return true;
}

static bool find_bodies(condense_collision *c) {
    geometry *g = &c->geometry;
    if (!RESIZE(&c->pool, c->sets, c->points.count) ||
        !RESIZE(&c->pool, g->body_of, c->points.count)) {
        return false;
    }
    set_reset(c->sets.at, c->points.count);
    for (int p = 0; p < c->points.count; p++) {
        g->body_of.at[p] = -1;
    }
    EACH(const face, f, c->faces) {
        const int obstacle = c->points.at[f->at[0]].obstacle;
        for (int k = 0; k < 3; k++) {
            set_join(c->sets.at, f->at[k],
                     obstacle < 0 ? f->at[0] : c->obstacles.at[obstacle].points.first);
        }
    }
    g->bodies.count = 0;
    for (int k = 0; k < 3 * c->faces.count; k++) {
        const int p = c->faces.at[k / 3].at[k % 3], first = set_find(c->sets.at, p);
        if (g->body_of.at[first] < 0) {
            g->body_of.at[first] = g->bodies.count;
            if (!APPEND(&c->pool, g->bodies, (body){.obstacle = c->points.at[p].obstacle})) {
                return false;
            }
        }
        g->body_of.at[p] = g->body_of.at[first];
        body_at(c, p)->collides |= c->points.at[p].collides;
    }
    return true;
}

// The geometric mean, which neither a sliver nor a long edge rules. Zero if no edge has a length.
static double mean_edge_at(const condense_collision *c, int p) {
    const geometry *g = &c->geometry;
    double sum = 0, first = 0;
    int count = 0;
    for (int k = 3 * g->fan_starts.at[p]; k < 3 * g->fan_starts.at[p + 1]; k++) {
        const int other = g->faces.at[g->fans.at[k / 3]].at[k % 3];
        const double length = vec_length(c->points.at[other].rest - c->points.at[p].rest);
        if (length > 0) {
            first = count++ == 0 ? length : first;
            sum += log(length / first);
        }
    }
    return count > 0 ? first * exp(sum / count) : 0;
}

static void measure_body(condense_collision *c, body *b) {
    geometry *g = &c->geometry;
    const range slots = g->nodes.at[b->root].points;
    box extent = box_empty();
    double edges = 0;
    for (int slot = slots.first; slot < slots.end; slot++) {
        const int p = g->points.at[slot];
        const double edge = b->obstacle < 0 ? mean_edge_at(c, p) : 0;
        box_include(&extent, c->points.at[p].rest);
        g->margins.at[p] = MARGIN * edge;
        edges += edge;
    }
    const double side = vec_largest(extent.high - extent.low);
    b->diagonal = vec_length(extent.high - extent.low);
    b->stand_off = b->least_stand_off = INFINITY;
    if (b->obstacle < 0) {
        b->stand_off =
            lesser(STAND_OFF_OF_SIDE * side, STAND_OFF_OF_EDGE * edges / (slots.end - slots.first));
        b->least_stand_off = lesser(LEAST_STAND_OFF * side, b->stand_off);
    }
    for (int slot = slots.first; slot < slots.end; slot++) {
        const int p = g->points.at[slot];
        g->pads.at[p] = g->margins.at[p] + c->points.at[p].radius + c->points.at[p].skin +
                        (b->obstacle < 0 ? b->stand_off : 0);
    }
    g->size = greater(g->size, side);
}

bool geometry_build(condense_collision *c) {
    geometry *g = &c->geometry;
    if (!RESIZE(&c->pool, g->margins, c->points.count) ||
        !RESIZE(&c->pool, g->pads, c->points.count) || !find_bodies(c) || !tree_build(c) ||
        !find_fans(c)) {
        return false;
    }
    bool any_surface = false, any_obstacle = false, any_collides = false;
    g->size = 0;
    EACH(body, b, g->bodies) {
        measure_body(c, b);
        any_surface |= b->obstacle < 0;
        any_obstacle |= b->obstacle >= 0;
        any_collides |= b->collides;
    }
    g->has_pairs = g->size > 0 && (any_collides || (any_surface && any_obstacle));
    c->search.valid = false;
    return true;
}
