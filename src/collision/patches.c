// Sets the patches up: see kernels.h.
#include "collision/search.h"

// Pairs are measured within so many times their pads. The rest are at least that far apart.
static const double WIDENING = 3;
// Of the room, for round-off in single precision.
static const double SAFETY = 0.99;

// Puts the point that is furthest across `direction` from the first in this place.
static void bring_forward(const condense_collision *c, patch *p, int place, vec direction) {
    const vec origin = c->points.at[p->points[0]].rest;
    double most = 0;
    for (int k = place; k < p->count; k++) {
        const int v = p->points[k];
        const double square = vec_square(vec_across(c->points.at[v].rest - origin, direction));
        if (square > most) {
            most = square;
            p->points[k] = p->points[place];
            p->points[place] = v;
        }
    }
}

static void gather_points(const condense_collision *c, const node *leaf, patch *p) {
    for (int k = 3 * leaf->faces.first; k < 3 * leaf->faces.end; k++) {
        const int v = c->geometry.faces.at[k / 3].at[k % 3];
        int slot = 0;
        while (slot < p->count && p->points[slot] != v) {
            slot++;
        }
        if (slot == PATCH_POINTS || v >= c->vertex_count) {
            p->count = 0;
            return;
        }
        p->points[slot] = v;
        p->count += slot == p->count;
    }
}

static void set_up(const condense_collision *c, const node *leaf, patch *p) {
    const double scale = 1 / c->geometry.size;
    const point *points = c->points.at;
    *p = (patch){.count = 0};
    for (int k = 0; k < PATCH_PARTNERS; k++) {
        p->partners[k] = -1;
    }
    gather_points(c, leaf, p);
    if (p->count < 3 || c->dimension == 2) {
        p->count = 0;
        return;
    }
    bring_forward(c, p, 1, (vec){0});
    const vec origin = points[p->points[0]].rest, u = (points[p->points[1]].rest - origin) * scale;
    bring_forward(c, p, 2, u);
    const vec v = (points[p->points[2]].rest - origin) * scale, n = vec_cross(u, v);
    const double area = greater(vec_square(n), 1e-300); // a wild map is only refused
    p->duals[0] = vec_cross(v, n) / area;
    p->duals[1] = vec_cross(n, u) / area;
    p->duals[2] = vec_unit(n);
    p->origins[2] = origin * scale;
    for (int k = 0; k < 3 * p->count; k++) {
        p->x[2][k % 3][k / 3 / DIRECTIONS][k / 3 % DIRECTIONS] =
            (float)((points[p->points[k / 3]].rest - origin)[k % 3] * scale);
    }
}

static double least_pad(const condense_collision *c, const patch *p) {
    double least = INFINITY;
    for (int k = 0; k < p->count; k++) {
        least = lesser(least, c->geometry.pads.at[p->points[k]]);
    }
    return least;
}

static void introduce(const condense_collision *c, couple leaves, const vec *rest) {
    const int first = c->geometry.nodes.at[leaves.at[0]].patch;
    const int second = c->geometry.nodes.at[leaves.at[1]].patch,
              later = (int)greater(first, second);
    patch *a = &c->search.patches.at[first + second - later], *b = &c->search.patches.at[later];
    if (a->count == 0 || b->count == 0 || a->partners[PATCH_PARTNERS - 1] >= 0) {
        return;
    }
    pair pairs[MOST_LEAF_MATCHES + 1];
    const int count = c->bounds_kernels->match_leaves(&c->search.tree, leaves, pairs);
    double room = (LEAST_STRETCH * WIDENING - 1) * (least_pad(c, a) + least_pad(c, b));
    for (int done = 0; done < count && room > 0; done += PATH_BATCH) {
        const int batch = (int)lesser(PATH_BATCH, count - done);
        path_measures measures;
        c->path_kernels->measure(pairs + done, batch, rest, rest, &measures);
        for (int k = 0; k < batch; k++) {
            room = lesser(room, LEAST_STRETCH * measures.kept[k] -
                                    search_reach(&pairs[done + k], c->geometry.pads.at));
        }
    }
    int slot = 0;
    while (a->partners[slot] >= 0) {
        slot++;
    }
    a->partners[slot] = room > 0 ? later : -1;
    a->room[slot] = (float)(SAFETY * room / c->geometry.size);
}

bool patches_build(condense_collision *c) {
    const geometry *g = &c->geometry;
    search *s = &c->search;
    s->patches.count = 0;
    if (!RESERVE(&c->pool, s->patches, (g->nodes.count + g->bodies.count) / 2) ||
        !RESIZE(&c->pool, c->numbers, c->points.count) ||
        !RESIZE(&c->pool, c->vectors, c->points.count)) {
        return false;
    }
    for (int p = 0; p < c->points.count; p++) {
        c->vectors.at[p] = c->points.at[p].rest;
        c->numbers.at[p] = WIDENING * g->pads.at[p];
    }
    if (!search_twigs(c, c->vectors.at, c->vectors.at, c->numbers.at)) {
        return false;
    }
    EACH(node, n, g->nodes) {
        if (!n->second_child) {
            n->patch = s->patches.count++;
            set_up(c, n, &s->patches.at[n->patch]);
        }
    }
    EACH(const couple, twigs, s->twigs) {
        couple leaves[MOST_TWIG_MATCHES];
        const int count = search_leaves(c, *twigs, leaves);
        for (int k = 0; k < count; k++) {
            introduce(c, leaves[k], c->vectors.at);
        }
    }
    return true;
}
