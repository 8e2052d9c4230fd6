// A solve that starts where the last one ended keeps its safe pose. Any other makes a new one.
#include "collision/start.h"

#include "collision/geometry.h"
#include "collision/planes.h"
#include "collision/search.h"

#include <float.h>
#include <string.h>

// Of a body's diagonal: a start this deep is round-off, also of single precision.
static const double TOUCHING = 1e-7;
// A new safe pose lies so many times that inside each solid, so that what touches is apart in it.
static const double INSET = 4;

static bool make_room(condense_collision *c) {
    const int known = c->start.count, count = c->points.count;
    pool *memory = &c->pool;
    if (!geometry_build(c) || (c->geometry.has_pairs && !patches_build(c)) ||
        !RESIZE(memory, c->safe, count) || !RESIZE(memory, c->target, count) ||
        !RESIZE(memory, c->trial, count) || !RESIZE(memory, c->moved, count) ||
        !RESIZE(memory, c->tangles, count) || !RESIZE(memory, c->origin, count) ||
        !RESIZE(memory, c->start, count)) {
        return false;
    }
    for (int p = known; p < count; p++) {
        c->origin.at[p] = c->safe.at[p] = c->points.at[p].rest;
    }
    c->geometry.built = true;
    c->resumes = false;
    return true;
}

// A step that has failed has not moved it.
static void begin_step(condense_collision *c, barrier *o) {
    o->first = o->jumps ? o->landing : c->course.finished ? o->goal : o->first;
    for (int p = o->points.first; p < o->points.end; p++) {
        if (o->jumps) {
            c->origin.at[p] = placement_apply(&o->first, c->points.at[p].rest);
        } else if (c->course.finished) {
            c->origin.at[p] = c->safe.at[p];
        }
    }
    o->jumps = false;
}

static void place_obstacle(condense_collision *c, barrier *o) {
    const double *span = c->update->span;
    const bool follows = c->course.finished && c->course.span_end == span[0];
    vec centre = o->ends[0];
    for (int p = o->points.first; p < o->points.end; p++) {
        centre = vec_between(centre, c->points.at[p].rest, 1.0 / (p - o->points.first + 1));
    }
    o->began = placement_between(&o->first, &o->last, centre, span[0]);
    o->goal = placement_between(&o->first, &o->last, centre, span[1]);
    for (int p = o->points.first; p < o->points.end; p++) {
        // Or else this part of the step is being tried again.
        if (span[0] == 0 || follows) {
            c->start.at[p] = follows ? c->safe.at[p] : c->origin.at[p];
        }
        c->target.at[p] = placement_apply(&o->goal, c->points.at[p].rest);
    }
}

// A solve that never moved, as when the solver only prepares, has left its safe pose for its start.
static void load_start(condense_collision *c, bool unmoved) {
    double largest = c->geometry.size, jump = 0;
    for (int p = 0; p < c->points.count; p++) {
        const vec before = unmoved ? c->start.at[p] : c->safe.at[p];
        if (p < c->vertex_count) {
            c->start.at[p] = vec_load(c->update->x, c->dimension, p);
        }
        if (c->geometry.body_of.at[p] >= 0) {
            largest = greater(largest, vec_largest(c->start.at[p]));
            jump = greater(jump, vec_largest(c->start.at[p] - before));
        }
    }
    c->roundoff = 4 * DBL_EPSILON * largest;
    c->resumes &= jump <= c->roundoff;
    if (!c->resumes || !unmoved) {
        memcpy(c->safe.at, c->start.at, c->points.count * sizeof(vec));
    }
}

// How deep x is in an obstacle other than a mesh, and the way out.
static double depth_in(const condense_collision *c, const barrier *o, vec x, vec *way) {
    if (o->shape == CONDENSE_COLLISION_PLANE) {
        *way = placement_turn(&o->began, o->normal);
        return -plane_height(o, &o->began, x);
    }
    const vec *corners = c->start.at + o->points.first;
    if (o->radius > 0) {
        const vec points[3] = {x, corners[0], c->start.at[o->points.end - 1]};
        const closest where = pair_closest(&(pair){{0, 1, 2, 2}, 1}, points);
        *way = where.distance > 0 ? where.normal : (vec){1, 1, c->dimension - 2, 0};
        return o->radius - where.distance;
    }
    double depth = INFINITY;
    for (int i = 0; i < c->dimension; i++) {
        const vec axis = vec_unit(corners[1 << i] - corners[0]);
        const double inside =
            lesser(vec_dot(axis, x - corners[0]), vec_dot(axis, corners[1 << i] - x));
        *way = inside < depth ? axis : *way;
        depth = lesser(depth, inside);
    }
    return depth;
}

static bool check_outside(condense_collision *c, const body *b, int obstacle) {
    const barrier *o = &c->obstacles.at[obstacle];
    const range slots = c->geometry.nodes.at[b->root].points;
    int vertex = c->vertex_count;
    double its_depth = 0;
    for (int k = slots.first; o->shape != CONDENSE_COLLISION_MESH && k < slots.end; k++) {
        const int v = c->geometry.points.at[k];
        vec way = {0};
        const double depth = v < vertex ? depth_in(c, o, c->start.at[v], &way) : 0;
        if (depth > TOUCHING * b->diagonal + 64 * c->roundoff && can_move_along(c, v, way)) {
            vertex = v;
            its_depth = depth;
        }
    }
    return vertex == c->vertex_count ||
           fail(c, SOLVER_INFEASIBLE, "vertex %d starts inside obstacle %d, by %g", vertex,
                obstacle, its_depth);
}

static bool check_obstacles(condense_collision *c) {
    const body *bodies = c->geometry.bodies.at;
    EACH(const int, obstacle, c->planes) {
        EACH(const body, b, c->geometry.bodies) {
            if (b->obstacle < 0 && !check_outside(c, b, *obstacle)) {
                return false;
            }
        }
    }
    for (int k = 0; c->geometry.has_pairs && k < 2 * c->search.neighbours.count; k++) {
        const int *both = c->search.neighbours.at[k / 2].at;
        const int obstacle = bodies[both[k % 2]].obstacle;
        if (obstacle >= 0 && !check_outside(c, &bodies[both[1 - k % 2]], obstacle)) {
            return false;
        }
    }
    return true;
}

// The mean of the faces' inward normals, by their angles, which is behind all of them at any corner
// that is not extreme.
static vec inwards_at(const condense_collision *c, int v) {
    const geometry *g = &c->geometry;
    const vec *x = c->start.at;
    vec sum = {0};
    for (int k = g->fan_starts.at[v]; k < g->fan_starts.at[v + 1]; k++) {
        const int *f = g->faces.at[g->fans.at[k]].at, own = f[0] == v ? 0 : f[1] == v ? 1 : 2;
        const vec a = x[f[(own + 1) % 3]] - x[v], b = x[f[(own + 2) % 3]] - x[v];
        sum += c->dimension == 2
                   ? vec_unit(vec_cross((vec){0, 0, 1, 0}, x[f[1]] - x[f[0]]))
                   : atan2(vec_length(vec_cross(a, b)), vec_dot(a, b)) * vec_unit(vec_cross(b, a));
    }
    return vec_unit(sum);
}

static void inset_solids(condense_collision *c) {
    EACH(const int, v, c->geometry.points) {
        if (*v < c->vertex_count && c->points.at[*v].skin == 0) {
            const body *b = body_at(c, *v);
            const double size = greater(b->diagonal, vec_largest(c->start.at[*v]));
            const double depth = lesser(INSET * TOUCHING * size, b->stand_off);
            c->safe.at[*v] += depth * vec_without(inwards_at(c, *v), held_axes(c, *v));
        }
    }
}

bool start_solve(condense_collision *c) {
    if (!c->geometry.built && !make_room(c)) {
        return false;
    }
    // The forces of a step that has failed are no guess.
    if (c->course.under_way && !c->course.finished && !c->update->same_step) {
        c->contacts.count = c->plane_contacts.count = 0;
    }
    EACH(barrier, o, c->obstacles) {
        if (!c->update->same_step) {
            c->resumes &= !o->jumps;
            begin_step(c, o);
        }
        place_obstacle(c, o);
    }
    const bool unmoved = !c->course.under_way;
    c->course = (course){.span_end = c->update->span[1],
                         .peak = INFINITY,
                         .best = INFINITY,
                         .last_move = INFINITY,
                         .distance = INFINITY};
    load_start(c, unmoved);
    EACH(body, b, c->geometry.bodies) {
        b->polishes = 0;
        b->lags = false;
    }
    const bool restarts = !c->resumes, has_pairs = c->geometry.has_pairs;
    c->resumes = true;
    if (unmoved && !restarts) {
        return true;
    }
    if (has_pairs && restarts) {
        inset_solids(c);
    }
    c->crossings.count = 0;
    if (has_pairs && (restarts || c->tangled)) {
        if (!tangles_find(c, restarts)) {
            return false;
        }
        trace_candidates(c, c->safe.at, c->safe.at, NULL);
    }
    return !restarts || check_obstacles(c);
}
