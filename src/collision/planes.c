#include "collision/planes.h"

#include "collision/geometry.h"

#include <condense/gradient.h>
#include <string.h>

static const double REACH = 3; // margins. Listing these too saves changing the list often.
enum { MOST_LIFTS = 50 };      // between planes that meet at a sharp angle

// A plane at its goal.
typedef struct {
    vec point, normal;
} plane;

static plane plane_of(const barrier *o) {
    return (plane){placement_apply(&o->goal, o->ends[0]), placement_turn(&o->goal, o->normal)};
}

static double height_of(plane p, vec x) { return vec_dot(p.normal, x - p.point); }

// Of a sheet's face, where `height_of` is that of its middle.
static double clearance_of(const condense_collision *c, plane p, const vec *pose, int vertex) {
    return height_of(p, pose[vertex]) - c->points.at[vertex].skin;
}

static bool list_near(condense_collision *c, int obstacle, const vec *pose) {
    const plane p = plane_of(&c->obstacles.at[obstacle]);
    if (!RESIZE(&c->pool, c->marks, (size_t)c->points.count + 1)) {
        return false;
    }
    memset(c->marks.at, 0, c->marks.count);
    EACH(const plane_contact, k, c->plane_contacts) {
        c->marks.at[k->vertex] |= k->obstacle == obstacle;
    }
    EACH(const int, v, c->geometry.points) {
        if (clearance_of(c, p, pose, *v) <= REACH * c->geometry.margins.at[*v] &&
            !c->marks.at[*v] && can_move_along(c, *v, p.normal) &&
            !APPEND(&c->pool, c->plane_contacts, (plane_contact){*v, obstacle, {0}})) {
            return false;
        }
    }
    return true;
}

bool planes_begin(condense_collision *c) {
    int kept = 0;
    EACH(const plane_contact, k, c->plane_contacts) {
        if (vec_largest(k->force) > 0 &&
            can_move_along(c, k->vertex, plane_of(&c->obstacles.at[k->obstacle]).normal)) {
            c->plane_contacts.at[kept++] = *k;
        }
    }
    c->plane_contacts.count = kept;
    EACH(const int, obstacle, c->planes) {
        if (!list_near(c, *obstacle, c->start.at)) {
            return false;
        }
    }
    return true;
}

bool planes_admit(condense_collision *c, bool *changed) {
    const vec *pose = c->target.at;
    EACH(const int, obstacle, c->planes) {
        const plane p = plane_of(&c->obstacles.at[*obstacle]);
        int unlisted = 0;
        EACH(const int, v, c->geometry.points) {
            unlisted += clearance_of(c, p, pose, *v) < 0 && can_move_along(c, *v, p.normal);
        }
        EACH(const plane_contact, k, c->plane_contacts) {
            unlisted -= k->obstacle == *obstacle && clearance_of(c, p, pose, k->vertex) < 0;
        }
        *changed |= unlisted > 0;
        if (unlisted > 0 && !list_near(c, *obstacle, pose)) {
            return false;
        }
    }
    return true;
}

vec planes_lift(const condense_collision *c, int vertex, vec x) {
    bool lifted = true;
    for (int round = 0; lifted && round < MOST_LIFTS; round++) {
        lifted = false;
        EACH(const int, obstacle, c->planes) {
            const plane p = plane_of(&c->obstacles.at[*obstacle]);
            const double height = height_of(p, x);
            if (height < 0 && can_move_along(c, vertex, p.normal)) {
                const vec way = vec_without(p.normal, held_axes(c, vertex));
                x += (c->roundoff - height) / vec_square(way) * way;
                lifted = true;
            }
        }
    }
    return x;
}

// Where a plane turns, its move under a vertex depends on where that starts.
static solver_contact_form form_of(const barrier *o, bool keeps_height) {
    if (placement_turns(&o->began, &o->goal) && (o->friction > 0 || keeps_height)) {
        return SOLVER_CONTACT_CURVED;
    }
    return keeps_height ? SOLVER_CONTACT_CONSTANT : SOLVER_CONTACT_FLAT;
}

solver_contact planes_express(const condense_collision *c, const plane_contact *k) {
    const barrier *o = &c->obstacles.at[k->obstacle];
    const plane p = plane_of(o);
    const vec x = c->start.at[k->vertex];
    const double height = plane_height(o, &o->began, x);
    // A sheet that starts nearer than its thickness allows is not thrown off.
    const double aim = lesser(c->points.at[k->vertex].skin, greater(height, 0));
    // The move of the plane's own point that starts under the vertex.
    const vec own = placement_undo(&o->began, x) - height * o->normal;
    const vec shift = placement_apply(&o->goal, own) - placement_apply(&o->began, own);
    solver_contact made = {.size = sizeof made,
                           .count = 1,
                           .vertices = {k->vertex},
                           .weights = {1},
                           .gap = height_of(p, x) + vec_dot(p.normal, shift) - aim,
                           .friction = o->friction,
                           .form = form_of(o, aim < c->points.at[k->vertex].skin)};
    vec_store(p.normal, 3, made.normal);
    vec_store(shift, 3, made.shift);
    vec_store(k->force, 3, made.force);
    return made;
}
