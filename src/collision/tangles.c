// Surfaces that start crossed have to be free to part. The points of each crossing, and of whatever
// it cuts off from a body, share a label, and pairs with that label on both sides are ignored.
#include "collision/start.h"

#include "collision/geometry.h"
#include "collision/search.h"
#include "sets/disjoint.h"

#include <string.h>

// While crossings are sought, `marks` holds these for each point, and `sets` joins them.
enum { CLEAR, CROSSED, REPORTED };

// A face that is pinned on or in an obstacle is meant to be there, and is not reported.
static bool any_pinned(const condense_collision *c, const int *points, int count) {
    bool pinned = false;
    for (int k = 0; k < count; k++) {
        pinned |= points[k] < c->vertex_count && held_axes(c, points[k]);
    }
    return pinned;
}

static bool note(condense_collision *c, const int *a, int a_count, const int *b, vec position) {
    const int all[5] = {a[0], a[a_count - 1], b[0], b[1], b[2]};
    for (int k = 0; k < 5; k++) {
        set_join(c->sets.at, all[0], all[k]);
        c->marks.at[all[k]] = CROSSED;
    }
    if (any_pinned(c, all, 5) && (a[0] >= c->vertex_count || b[0] >= c->vertex_count)) {
        return true;
    }
    condense_collision_crossing made = {
        .size = sizeof made, .vertices = {a[0] < b[0] ? a[0] : b[0], a[0] < b[0] ? b[0] : a[0]}};
    vec_store(position, 3, made.position);
    return APPEND(&c->pool, c->crossings, made);
}

// Cases on the border are those of pairs that touch.
static bool cross_face(condense_collision *c, const node *leaf, const int *f) {
    const geometry *g = &c->geometry;
    const vec *x = c->safe.at;
    const vec u = x[f[1]] - x[f[0]], v = c->dimension == 2 ? (vec){0, 0, 1, 0} : x[f[2]] - x[f[0]];
    const vec normal = vec_cross(u, v);
    const range edges = c->dimension == 2 ? leaf->faces : leaf->edges;
    for (int e = edges.first; e < edges.end; e++) {
        const int *edge = c->dimension == 2 ? g->faces.at[e].at : g->edges.at[e].at;
        const double first = vec_dot(normal, x[edge[0]] - x[f[0]]);
        const double last = vec_dot(normal, x[edge[1]] - x[f[0]]);
        bool misses = (first > 0) == (last > 0);
        for (int k = 0; k < 3; k++) {
            misses |= (f[k] == edge[0]) | (f[k] == edge[1]);
        }
        if (misses) {
            continue;
        }
        const vec position = vec_between(x[edge[0]], x[edge[1]], first / (first - last));
        const double s = vec_dot(vec_cross(position - x[f[0]], v), normal);
        const double t = vec_dot(vec_cross(u, position - x[f[0]]), normal);
        if (s >= 0 && t >= 0 && s + t <= vec_square(normal) && !note(c, edge, 2, f, position)) {
            return false;
        }
    }
    return true;
}

static bool cross_leaves(condense_collision *c, const node *of_edges, const node *of_faces) {
    for (int f = of_faces->faces.first; f < of_faces->faces.end; f++) {
        if (!cross_face(c, of_edges, c->geometry.faces.at[f].at)) {
            return false;
        }
    }
    return true;
}

static bool was_tangled(const condense_collision *c, const node *leaf) {
    bool any = false;
    for (int k = 3 * leaf->faces.first; k < 3 * leaf->faces.end; k++) {
        any |= c->tangles.at[c->geometry.faces.at[k / 3].at[k % 3]] >= 0;
    }
    return any;
}

static bool find_piercings(condense_collision *c, bool everywhere) {
    const geometry *g = &c->geometry;
    if (!RESIZE(&c->pool, c->table, g->nodes.count)) {
        return false;
    }
    int *suspect = c->table.at;
    for (int k = g->nodes.count - 1; k >= 0; k--) {
        const int second = g->nodes.at[k].second_child;
        suspect[k] = everywhere ||
                     (second ? suspect[k + 1] || suspect[second] : was_tangled(c, &g->nodes.at[k]));
    }
    EACH(const couple, twigs, c->search.twigs) {
        couple leaves[MOST_TWIG_MATCHES];
        const int count =
            suspect[twigs->at[0]] && suspect[twigs->at[1]] ? search_leaves(c, *twigs, leaves) : 0;
        for (int k = 0; k < count; k++) {
            const node *a = &g->nodes.at[leaves[k].at[0]], *b = &g->nodes.at[leaves[k].at[1]];
            if (suspect[leaves[k].at[0]] && suspect[leaves[k].at[1]] &&
                !(cross_leaves(c, a, b) && (a == b || cross_leaves(c, b, a)))) {
                return false;
            }
        }
    }
    return true;
}

static bool find_touches(condense_collision *c) {
    const vec *x = c->safe.at;
    c->tangled = false;
    trace_candidates(c, x, x, NULL);
    EACH(const candidate, k, c->search.candidates) {
        const pair *p = &k->pair;
        const int second[3] = {p->points[p->split], p->points[2], p->points[3]};
        if (k->distance > pair_least_stand_off(c, p)) {
            continue;
        }
        const closest where = pair_closest(p, x);
        const vec position = pair_point(p, where.weights, x, false);
        if (where.distance <= c->roundoff && !note(c, p->points, p->split, second, position)) {
            return false;
        }
    }
    return true;
}

// A round obstacle that starts through a face is only reported. It still holds the face, at that
// depth.
static bool report_overlaps(condense_collision *c) {
    if (!RESIZE(&c->pool, c->table, c->obstacles.count + 1)) {
        return false;
    }
    int *reported = memset(c->table.at, 0, c->table.count * sizeof *reported);
    EACH(const candidate, k, c->search.candidates) {
        const pair *p = &k->pair;
        if (!(k->distance < pair_radius(c, p) - pair_stand_off(c, p))) {
            continue;
        }
        const int own = p->points[0] < c->vertex_count ? 0 : 3;
        const int obstacle = c->points.at[p->points[3 - own]].obstacle;
        const closest where = pair_closest(p, c->safe.at);
        condense_collision_crossing made = {.size = sizeof made,
                                            .vertices = {p->points[own], -1 - obstacle}};
        vec_store(pair_point(p, where.weights, c->safe.at, own > 0), 3, made.position);
        if (!any_pinned(c, p->points, 4) && !reported[obstacle]++ &&
            !APPEND(&c->pool, c->crossings, made)) {
            return false;
        }
    }
    return true;
}

static void report_each_once(condense_collision *c) {
    int count = 0;
    EACH(condense_collision_crossing, k, c->crossings) {
        unsigned char *mark = &c->marks.at[set_find(c->sets.at, k->vertices[0])];
        if (*mark != REPORTED) {
            const int obstacle = c->points.at[k->vertices[1]].obstacle;
            k->vertices[1] = obstacle < 0 ? k->vertices[1] : -1 - obstacle;
            c->crossings.at[count++] = *k;
        }
        *mark = REPORTED;
    }
    c->crossings.count = count;
}

// Without the crossings a body falls into pieces, of which all but the largest are inside
// something.
static bool enclose(condense_collision *c) {
    const geometry *g = &c->geometry;
    const int count = c->points.count;
    if (!RESIZE(&c->pool, c->table, 2 * (size_t)count + g->bodies.count)) {
        return false;
    }
    int *pieces = memset(c->table.at, 0, c->table.count * sizeof *pieces);
    int *sizes = pieces + count, *largest = sizes + count;
    unsigned char *marks = c->marks.at;
    set_reset(pieces, count);
    EACH(const face, f, g->faces) {
        for (int k = 0; k < 3; k++) {
            if (!marks[f->at[k]] && !marks[f->at[(k + 1) % 3]]) {
                set_join(pieces, f->at[k], f->at[(k + 1) % 3]);
            }
        }
    }
    EACH(const int, p, g->points) {
        const int size = ++sizes[set_find(pieces, *p)], b = g->body_of.at[*p];
        largest[b] = size > largest[b] ? size : largest[b];
    }
    // Each cut-off piece takes the label of a crossing at its rim.
    EACH(const face, f, g->faces) {
        for (int k = 0; k < 3; k++) {
            const int p = f->at[k], piece = set_find(pieces, p), rim = f->at[(k + 1) % 3];
            if (!marks[p] && marks[rim] && sizes[piece] < largest[g->body_of.at[p]]) {
                c->tangles.at[piece] = c->tangles.at[rim];
            }
        }
    }
    EACH(const int, p, g->points) { c->tangles.at[*p] = c->tangles.at[set_find(pieces, *p)]; }
    return true;
}

bool tangles_find(condense_collision *c, bool everywhere) {
    const int count = c->points.count;
    bool renewed;
    if (!search_cover(c, c->safe.at, c->safe.at, &renewed) || !RESIZE(&c->pool, c->sets, count) ||
        !RESIZE(&c->pool, c->marks, count)) {
        return false;
    }
    set_reset(c->sets.at, count);
    memset(c->marks.at, CLEAR, count);
    if (!find_piercings(c, everywhere) || !find_touches(c)) {
        c->crossings.count = 0;
        return false;
    }
    report_each_once(c);
    for (int p = 0; p < count; p++) {
        c->tangles.at[p] = c->marks.at[p] ? set_find(c->sets.at, p) : -1;
        c->tangled |= c->marks.at[p] != CLEAR;
    }
    return report_overlaps(c) && (!c->tangled || enclose(c));
}
