// The safe pose is only a witness that the surfaces can get from the start to the answer without
// crossing, so its path may bend. Where the straight path grazes or dents a surface, the few points
// at fault are pushed aside, and the rest go all the way. That costs the solver nothing, and leaves
// the safe pose so near the solver's that contacts taken from it hardly change again. Only a deep
// hit holds whole bodies back.
#include "collision/advance.h"

#include "collision/geometry.h"
#include "collision/linear.h"
#include "collision/planes.h"
#include "collision/search.h"

#include <string.h>

static const double DENT = 2;        // margins. A deeper one would tilt the normals too far.
static const double LAST_DENT = 0.2; // of a solve that stops, whose body is left with the strain
static const double LAG = 6;         // margins: further than pushes take a point
enum { MOST_LEGS = 3, MOST_SWEEPS = 12 };

typedef struct {
    closest where; // when it happens
    double depth;  // along that normal, at the end of the path
    double speed;  // of approach, for the whole path
} impact;

static impact impact_of(const condense_collision *c, const pair *p, double time) {
    const polygon from = pair_polygon(p, c->safe.at), to = pair_polygon(p, c->trial.at);
    const polygon then = polygon_between(&from, &to, time);
    impact made = {.where = polygon_closest(&then, p->split)};
    const vec normal = made.where.normal;
    const double last = vec_dot(normal, pair_offset(p, made.where.weights, c->trial.at));
    made.depth = made.where.distance - last;
    made.speed = vec_dot(normal, pair_offset(p, made.where.weights, c->safe.at)) - last;
    return made;
}

static bool any_hit(const condense_collision *c) {
    EACH(const candidate, k, c->search.candidates) {
        if (k->hit <= 1) {
            return true;
        }
    }
    return false;
}

static void hold_back(const condense_collision *c, const pair *p, double share) {
    for (int k = 0; k < 4; k += 3) {
        body_at(c, p->points[k])->share = lesser(body_at(c, p->points[k])->share, share);
    }
}

// Each vertex's first hit becomes a contact, though the safe pose does not get that far.
static bool forecast(condense_collision *c) {
    if (!RESIZE(&c->pool, c->numbers, c->points.count)) {
        return false;
    }
    double *first = c->numbers.at;
    for (int p = 0; p < c->points.count; p++) {
        first[p] = p < c->vertex_count ? INFINITY : -1;
    }
    for (int pass = 0; pass < 2; pass++) {
        EACH(const candidate, k, c->search.candidates) {
            bool earliest = false;
            for (int j = 0; k->hit <= 1 && j < 4; j++) {
                earliest |= k->hit <= first[k->pair.points[j]];
            }
            contact made;
            if (!earliest ||
                !linear_find(c, &k->pair, (moment){c->safe.at, c->trial.at, k->hit}, &made)) {
                continue;
            }
            for (int j = 0; j < 4; j++) {
                first[made.pair.points[j]] = lesser(first[made.pair.points[j]], k->hit);
            }
            if (pass == 1 && !APPEND(&c->pool, c->forecasts, made)) {
                return false;
            }
        }
    }
    return true;
}

// Ends the path where its first deep hit has made a dent.
static bool cut_at_deep_hits(condense_collision *c, bool *cut) {
    EACH(body, b, c->geometry.bodies) { b->share = 1; }
    EACH(const candidate, k, c->search.candidates) {
        if (k->hit <= 1) {
            const double depth = impact_of(c, &k->pair, k->hit).depth;
            const double dent = (c->update->phase == SOLVER_PHASE_STOPPED ? LAST_DENT : DENT) *
                                pair_margin(c, &k->pair);
            if (depth > dent) {
                c->course.blocker = k->pair;
                hold_back(c, &k->pair, k->hit + (1 - k->hit) * dent / depth / 2);
                *cut = true;
            }
        }
    }
    return !*cut ||
           (forecast(c) && shares_apply(c) && trace_path(c, c->safe.at, c->trial.at, NULL));
}

// The least move of the pair's points that leaves it about as open as it was, within its stand-off.
static bool push_apart(condense_collision *c, const pair *p, double time) {
    const impact hit = impact_of(c, p, time);
    const double mobility = pair_mobility(c, p, &hit.where);
    const double depth = greater(hit.depth, 0), before = pair_closest(p, c->safe.at).distance;
    const double gap =
        greater(greater(depth, before - pair_radius(c, p)), 4 * pair_least_stand_off(c, p));
    const double push = depth + lesser(gap, pair_stand_off(c, p));
    if (push > 2 * DENT * pair_margin(c, p) * sqrt(mobility)) {
        return false;
    }
    c->course.blocker = *p;
    for (int k = 0; k < 4; k++) {
        const int v = p->points[k];
        const vec way = vec_without(hit.where.weights[k] * hit.where.normal, held_axes(c, v));
        if (vec_largest(way) > 0) {
            c->trial.at[v] = planes_lift(c, v, c->trial.at[v] + push / mobility * way);
            c->moved.at[v] = true;
        }
    }
    return true;
}

static bool bend_path(condense_collision *c) {
    unsigned char *moved = c->moved.at;
    for (int sweep = 0;; sweep++) {
        bool pushed = false;
        memset(moved, 0, c->points.count);
        EACH(candidate, k, c->search.candidates) {
            double time = sweep < MOST_SWEEPS ? k->hit : INFINITY;
            if (time <= 1 && pair_is_marked(&k->pair, moved)) {
                time = trace_pair(c, &k->pair, c->safe.at, c->trial.at);
            }
            k->blocked |= time <= 1;
            pushed |= time <= 1 && push_apart(c, &k->pair, time);
        }
        if (!pushed) {
            // The pushes may have left the margins.
            return trace_path(c, c->safe.at, c->trial.at, moved);
        }
        trace_candidates(c, c->safe.at, c->trial.at, moved);
    }
}

// Ends the path before the first hit that is left.
static bool stop_before_hits(condense_collision *c, bool *jammed) {
    double earliest = INFINITY;
    EACH(body, b, c->geometry.bodies) { b->share = 1; }
    EACH(candidate, k, c->search.candidates) {
        if (k->hit <= 1) {
            const impact hit = impact_of(c, &k->pair, k->hit);
            const double early = hit.speed > 0 ? pair_stand_off(c, &k->pair) / hit.speed : 1;
            const bool held = pair_mobility(c, &k->pair, &hit.where) <= IMMOBILE;
            const double gap = hit.where.distance - pair_radius(c, &k->pair);
            const bool spent = fabs(gap) <= TINY_GAP * c->roundoff;
            hold_back(c, &k->pair, greater(k->hit - early, spent ? 0 : k->hit / 2));
            if (k->hit < earliest) {
                earliest = k->hit;
                c->course.blocker = k->pair;
                *jammed = held;
            }
        }
    }
    return shares_apply(c);
}

// Returns how far the furthest point is from the target.
static double take_stock(condense_collision *c) {
    double furthest = 0;
    EACH(body, b, c->geometry.bodies) { b->lags = b->troubled = false; }
    EACH(const int, p, c->geometry.points) {
        c->moved.at[*p] = !vec_equal(c->safe.at[*p], c->target.at[*p]);
        if (c->moved.at[*p]) {
            const double distance = vec_largest(c->safe.at[*p] - c->target.at[*p]);
            body *b = body_at(c, *p);
            b->troubled = true;
            b->lags |= b->obstacle < 0 && distance > LAG * c->geometry.margins.at[*p];
            furthest = greater(furthest, distance);
        }
    }
    return furthest;
}

bool advance(condense_collision *c, advance_result *result) {
    const size_t bytes = c->points.count * sizeof(vec);
    *result = (advance_result){.distance = INFINITY};
    c->forecasts.count = 0;
    for (int leg = 0; leg < MOST_LEGS && !result->held_back; leg++) {
        if (!trace_path(c, c->safe.at, c->target.at, leg > 0 ? c->moved.at : NULL)) {
            return false;
        }
        if (!any_hit(c)) {
            memcpy(c->safe.at, c->target.at, bytes);
            EACH(body, b, c->geometry.bodies) { b->lags = b->troubled = false; }
            result->distance = 0;
            break;
        }
        memcpy(c->trial.at, c->target.at, bytes);
        if (!cut_at_deep_hits(c, &result->held_back) || !bend_path(c)) {
            return false;
        }
        const bool blocked = any_hit(c);
        if (blocked && !stop_before_hits(c, &result->jammed)) {
            return false;
        }
        memcpy(c->safe.at, c->trial.at, bytes);
        result->distance = take_stock(c);
        if (blocked) {
            trace_candidates(c, c->safe.at, c->safe.at, NULL);
            result->held_back = true;
        }
    }
    return true;
}
