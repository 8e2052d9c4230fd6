#include "collision/linear.h"

#include "collision/geometry.h"

// How steeply a neighbour may rise towards the other side. Between a point and an edge or a point,
// any slope tilts the normal by as much, and would snag what slides. Crossing edges and round
// obstacles are in each other's way whatever their neighbours do, and are only thinned out.
static const double STRICT_SLOPE = 2e-3, LOOSE_SLOPE = 0.1, ROUND_SLOPE = 0.3;
// A pair that is nearer than its stand-off may open by this share of its motion in the step. So
// gaps that errors have worn down recover, and the energy that this takes is lost in the motion's
// own.
static const double RECOVERY = 0.01;
// Gaps that are tiny beside the bodies' give are hard for the solver to settle where several
// contacts nearly repeat each other. So the least stand-off grows each time that it stalls.
static const double STALL_WIDENING[MOST_STALLS + 1] = {1, 10, 100};
static const double OUTGROWN = 4; // a contact whose band could be so much wider is renewed
// Edges aim lower, so that where faces lie flat their vertices bear the load.
static const double EDGE_AIM = 0.7;
// The band, as shares of the stand-off and of the sheets' thickness.
static const double BAND = 0.5, SKIN_BAND = 0.1;
// What a contact's normal and weights may be off by.
static const double NORMAL_ERROR = 0.02, WEIGHT_ERROR = 0.05;
static const double RIGID_NORMAL_ERROR = 1e-3; // of an obstacle's face, which one look gets right
// A face's plane stands for it beyond its rim, unless it has turned further than this cosine.
static const double SAME_PLANE = 0.95;

// The solver follows a plane whose tangents have this sine, and whose normal has this squared
// cosine with the contact's. Without friction, that normal may then be off by the third figure.
static const double LEAST_SINE = 0.05, OWN_NORMAL = 0.99, FOLLOWED_NORMAL_ERROR = 0.3;

static const double LARGE_BALL = 10; // margins
// After the second count, a contact that still sinks aims higher by as much, so that it ends.
enum { BOLD_RENEWALS = 4, PATIENT_RENEWALS = 10 };

static vec position_at(moment when, int p) {
    return when.from == when.to ? when.from[p] : vec_between(when.from[p], when.to[p], when.share);
}

static bool has_point(const pair *p, int v) {
    const int *k = p->points;
    return k[0] == v || k[1] == v || k[2] == v || k[3] == v;
}

// Whether no face at the edge ab rises towards `outwards`. With a = b, that is a point.
static bool is_summit(const condense_collision *c, const pair *p, int a, int b, moment when,
                      vec outwards, double slope) {
    const geometry *g = &c->geometry;
    const vec origin = position_at(when, a), edge = position_at(when, b) - origin;
    for (int k = g->fan_starts.at[a]; k < g->fan_starts.at[a + 1]; k++) {
        const int *corners = g->faces.at[g->fans.at[k]].at;
        for (int j = 0; j < 3 && (corners[0] == b || corners[1] == b || corners[2] == b); j++) {
            if (has_point(p, corners[j])) {
                continue;
            }
            const vec side = vec_across(position_at(when, corners[j]) - origin, edge);
            const double rise = vec_dot(outwards, side);
            if (rise > 0 && rise * rise > slope * slope * vec_square(side)) {
                return false;
            }
        }
    }
    return true;
}

static bool face_each_other(const condense_collision *c, const pair *p, moment when, vec normal,
                            double slope) {
    const int *k = p->points;
    slope = pair_radius(c, p) > 0 ? ROUND_SLOPE : slope;
    return ((p->split == 1 && pair_is_flat(c, p)) ||
            is_summit(c, p, k[p->split], k[3], when, normal, slope)) &&
           is_summit(c, p, k[0], k[p->split - 1], when, -normal, slope);
}

// An obstacle's plane is not the solver's to move, and that of nearly parallel edges swings wildly.
static int orientation_of(const condense_collision *c, const contact *k, moment when) {
    const pair *p = &k->pair;
    if (!pair_is_flat(c, p) || p->points[0] >= c->vertex_count || p->points[3] >= c->vertex_count) {
        return 0;
    }
    const pair own = {{0, 1, 2, 3}, p->split};
    vec pose[4], tangents[2];
    for (int j = 0; j < 4; j++) {
        pose[j] = position_at(when, p->points[j]);
    }
    const vec area = pair_area(&own, c->dimension, pose, tangents);
    const double along = vec_dot(area, k->where.normal);
    const double least =
        LEAST_SINE * LEAST_SINE * vec_square(tangents[0]) * vec_square(tangents[1]);
    if (along * along <= greater(OWN_NORMAL * vec_square(area), least)) {
        return 0;
    }
    return along > 0 ? 1 : -1;
}

// To follow a plane costs the solver work at every iteration. Rough solids seldom slide enough to
// repay that, and are followed only once they have shown that they do.
static bool slides_freely(const condense_collision *c, const pair *p) {
    return pair_friction(c, p) == 0 || pair_skin(c, p) > 0;
}

bool linear_find(const condense_collision *c, const pair *p, moment when, contact *made) {
    polygon q = pair_polygon(p, when.from);
    if (when.from != when.to) {
        const polygon last = pair_polygon(p, when.to);
        q = polygon_between(&q, &last, when.share);
    }
    *made = (contact){.where = polygon_closest(&q, p->split)};
    made->pair = pair_features(p, &made->where);
    made->follows = slides_freely(c, &made->pair) ? orientation_of(c, made, when) : 0;
    return face_each_other(c, &made->pair, when, made->where.normal,
                           pair_is_flat(c, &made->pair) ? LOOSE_SLOPE : STRICT_SLOPE);
}

// A sheet that is thicker than its edges are long must not push against its own neighbours.
static double thickness_between(const condense_collision *c, const pair *p) {
    const double skin = pair_skin(c, p);
    if (skin == 0 || body_at(c, p->points[0]) != body_at(c, p->points[3])) {
        return skin;
    }
    vec rest[4];
    for (int k = 0; k < 4; k++) {
        rest[k] = c->points.at[p->points[k]].rest;
    }
    return lesser(skin, pair_closest(&(pair){{0, 1, 2, 3}, p->split}, rest).distance / 2);
}

// Of any part of one side against any of the other, in the step so far.
static double motion_of(const condense_collision *c, const pair *p) {
    const polygon before = pair_polygon(p, c->start.at), now = pair_polygon(p, c->safe.at);
    double square = 0;
    for (int k = 0; k < 4; k++) {
        square = greater(square, vec_square(now.corners[k] - before.corners[k]));
    }
    return sqrt(square);
}

// Aiming above the distance at the start of the step would add energy.
void linear_aim(const condense_collision *c, contact *k) {
    const pair *p = &k->pair;
    const double radius = pair_radius(c, p), skin = thickness_between(c, p);
    const double most = greater(pair_least_stand_off(c, p), pair_stand_off(c, p));
    const double least =
        lesser(most, STALL_WIDENING[c->course.stalls] * pair_least_stand_off(c, p));
    const vec at_start = pair_offset(p, k->where.weights, c->start.at);
    const double motion = motion_of(c, p);
    double start = radius + skin > 0 ? pair_closest(p, c->start.at).distance
                                     : vec_dot(k->where.normal, at_start);
    const bool overlaps = radius > 0 && start < radius - most;
    // The solver may leave a loaded contact a hair above its aim, which must not add up.
    if (contact_is_loaded(k)) {
        start = lesser(start, k->aim);
    }
    // Statics has no energy to keep, and may press far less than the stand-off.
    if (c->update->time_step == 0) {
        start = lesser(start, radius + skin + least);
    }
    start = greater(start, overlaps ? least : radius + least);
    const double share = p->split == 2 && radius == 0 ? EDGE_AIM : 1;
    const double own = (start + RECOVERY * motion) * (skin > 0 ? 1 : share);
    k->aim = greater(k->aim, lesser(radius + share * (skin + most), own));
    const double gap = overlaps ? k->aim : k->aim - radius;
    k->band = lesser(BAND * gap, BAND * most + SKIN_BAND * skin);
}

double linear_reach(const condense_collision *c, const pair *p) {
    return pair_radius(c, p) + pair_skin(c, p) + pair_stand_off(c, p) + pair_margin(c, p);
}

// The normal for features that have slid past each other, or zero if there is none.
static vec normal_beyond(const condense_collision *c, const contact *old, moment when) {
    const vec before = old->where.normal;
    if (pair_is_flat(c, &old->pair)) {
        const polygon q = pair_polygon(&old->pair, when.from);
        const vec other = c->dimension == 2 ? (vec){0, 0, 1, 0} : q.corners[3] - q.corners[0];
        const vec normal = vec_unit(vec_cross(q.corners[1] - q.corners[0], other));
        const double cosine = vec_dot(normal, before);
        if (fabs(cosine) > SAME_PLANE) {
            return cosine < 0 ? -normal : normal;
        }
    }
    const bool stays = is_stuck(c) || face_each_other(c, &old->pair, when, before, LOOSE_SLOPE);
    return stays ? before : (vec){0};
}

static double error_of(const condense_collision *c, const contact *old, const contact *now) {
    const double excess = now->where.distance - linear_distance(c, old, c->safe.at);
    // The solver's slack takes a quarter of the band.
    double error = excess < 0 ? -excess / (0.75 * old->band) : excess / now->band;
    const pair *p = &old->pair;
    const bool rigid = p->split == 1 && p->points[1] >= c->vertex_count && pair_is_flat(c, p);
    const bool exact = old->follows && pair_friction(c, p) == 0;
    const double turn = rigid ? RIGID_NORMAL_ERROR : exact ? FOLLOWED_NORMAL_ERROR : NORMAL_ERROR;
    error = greater(error, vec_length(now->where.normal - old->where.normal) / turn);
    for (int k = 0; !exact && k < 4; k++) {
        error = greater(error, fabs(now->where.weights[k] - old->where.weights[k]) / WEIGHT_ERROR);
    }
    return now->band > OUTGROWN * old->band || (old->follows && !now->follows) ? INFINITY : error;
}

bool linear_is_anchored(const condense_collision *c, const pair *p) {
    return pair_radius(c, p) > LARGE_BALL * pair_margin(c, p);
}

static revision revise_anchored(const condense_collision *c, const contact *old) {
    const pair *p = &old->pair;
    const bool first = p->points[0] >= c->vertex_count; // the obstacle's side
    const range core = first ? (range){0, p->split} : (range){p->split, 4};
    const int other_end = first ? p->split - 1 : p->split + 1;
    const vec points[3] = {pair_point(p, old->where.weights, c->safe.at, first),
                           c->safe.at[p->points[core.first]], c->safe.at[p->points[other_end]]};
    const closest to_core = pair_closest(&(pair){{0, 1, 2, 2}, 1}, points);
    const double sign = first ? -1 : 1;
    revision r = {.now = *old};
    r.now.where.normal = sign * to_core.normal;
    r.now.where.distance = to_core.distance;
    r.now.where.weights[other_end] = sign * (to_core.weights[2] + to_core.weights[3]);
    r.now.where.weights[core.first] = other_end == core.first ? -sign : sign * to_core.weights[1];
    r.now.bias = r.now.renewals = 0;
    linear_aim(c, &r.now);
    r.gone = to_core.distance > linear_reach(c, p) + 3 * pair_margin(c, p) ||
             pair_mobility(c, p, &r.now.where) <= IMMOBILE;
    r.error = error_of(c, old, &r.now);
    return r;
}

// A followed contact's load has been along its plane's normal, which is now its own.
static void follow_on(const condense_collision *c, const contact *old, double overshoot,
                      contact *now) {
    const moment when = {c->safe.at, c->safe.at, 0};
    const bool repays =
        old->follows || old->renewals >= BOLD_RENEWALS || slides_freely(c, &old->pair);
    now->follows =
        repays && overshoot < pair_margin(c, &old->pair) ? orientation_of(c, now, when) : 0;
    if (old->follows) {
        const double load = vec_dot(old->force, old->where.normal);
        const vec friction = old->force - load * old->where.normal;
        now->force = load * now->where.normal + vec_across(friction, now->where.normal);
    }
}

revision linear_revise(const condense_collision *c, const contact *old, double looseness) {
    const pair *p = &old->pair;
    if (linear_is_anchored(c, p)) {
        return revise_anchored(c, old);
    }
    const moment when = {c->safe.at, c->safe.at, 0};
    revision r = {.now = *old};
    closest *where = &r.now.where;
    r.now.bias = r.now.renewals = 0;
    *where = pair_closest(p, c->safe.at);
    for (int k = 3; k > p->split; k--) {
        if (p->points[k] == p->points[k - 1]) {
            where->weights[k - 1] += where->weights[k];
            where->weights[k] = 0;
        }
    }
    bool inside = true;
    for (int k = 0; k < 4; k++) {
        inside &= where->weights[k] != 0 || (k > 0 && p->points[k] == p->points[k - 1]);
    }
    const double distance = where->distance;
    if (!inside ||
        !(pair_is_flat(c, p) || face_each_other(c, p, when, where->normal, STRICT_SLOPE))) {
        where->normal = normal_beyond(c, old, when);
        where->distance = vec_dot(where->normal, pair_offset(p, where->weights, c->safe.at));
    }
    follow_on(c, old, distance - where->distance, &r.now);
    linear_aim(c, &r.now);
    // Past its rim, a plane is kept only while it is buried, as at a crease. There it saves a point
    // from going to and fro between two faces.
    const double overshoot = distance - where->distance;
    const double allowed =
        3 * looseness * (BAND * pair_stand_off(c, p) + SKIN_BAND * pair_skin(c, p));
    r.buried = overshoot > allowed && where->distance > old->aim + old->band;
    r.gone = (overshoot > allowed && !r.buried) || distance > 4 * linear_reach(c, p) ||
             pair_mobility(c, p, where) <= IMMOBILE;
    r.error = error_of(c, old, &r.now);
    return r;
}

// The solver does not know that a normal turns as the features move, so under a heavy load it can
// swing to and fro. Ever smaller shares of each change settle it. The distance stays exact.
void linear_damp(const condense_collision *c, const contact *old, contact *now) {
    now->renewals = old->renewals + contact_is_loaded(old);
    if (now->follows || now->renewals <= BOLD_RENEWALS ||
        vec_dot(old->where.normal, now->where.normal) <= 0) {
        return;
    }
    if (now->renewals > PATIENT_RENEWALS) {
        const double sunk = linear_distance(c, old, c->safe.at) - now->where.distance;
        now->aim = lesser(now->aim + greater(sunk, 0), linear_reach(c, &now->pair));
    }
    const double share = 1.0 / (now->renewals - BOLD_RENEWALS + 1);
    now->where.normal = vec_unit(vec_between(old->where.normal, now->where.normal, share));
    for (int k = 0; k < 4; k++) {
        now->where.weights[k] += (1 - share) * (old->where.weights[k] - now->where.weights[k]);
    }
    now->bias = now->where.distance - linear_distance(c, now, c->safe.at);
}
