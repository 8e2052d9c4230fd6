// Continuous detection by separating planes. For any direction n of length at most 1, the distance
// is at least the least n . corner. So no error in a direction can hide a collision: it only
// shortens the stretch of time that is proved free. No root is sought, and parallel edges are
// nothing special.
#include "collision/pair.h"

#include <float.h>

// A pair that turns by a radian at a gap of 1e-8 of its size takes about so many.
enum { MOST_STRETCHES = 10000 };
static const double SOUND_SHARE = 0.999; // of the distance, that its normal should show

typedef struct {
    double time;
    polygon q;
    closest where;
} instant;

static double least_height(const polygon *q, vec normal) {
    return lesser(lesser(vec_dot(normal, q->corners[0]), vec_dot(normal, q->corners[1])),
                  lesser(vec_dot(normal, q->corners[2]), vec_dot(normal, q->corners[3])));
}

// Where corners line up at a tiny gap, round-off decides which feature is closest. The wrong one's
// normal tilts a little, and that is more than the gap at the far corners. So all are tried.
static void mend_normal(instant *now) {
    const vec *q = now->q.corners;
    double best = least_height(&now->q, now->where.normal);
    for (int k = 0; k < 5 && best < SOUND_SHARE * now->where.distance; k++) {
        const vec edge = q[(k + 1) % 4] - q[k % 4];
        const vec way = k < 4 ? vec_across(q[k], edge) : vec_cross(edge, q[3] - q[0]);
        const vec normal = vec_unit(vec_across(vec_dot(way, q[k % 4]) < 0 ? -way : way, edge));
        if (least_height(&now->q, normal) > best) {
            best = least_height(&now->q, normal);
            now->where.normal = normal;
        }
    }
}

static instant instant_at(const polygon *from, const polygon *to, int split, double time) {
    instant now = {.time = time, .q = polygon_between(from, to, time)};
    now.where = polygon_closest(&now.q, split);
    mend_normal(&now);
    return now;
}

// How long the plane of this instant goes on separating.
static double life_of_plane(const instant *now, const polygon *from, const polygon *to,
                            double least) {
    double life = INFINITY;
    for (int k = 0; k < 4; k++) {
        const double room = vec_dot(now->where.normal, now->q.corners[k]) - least;
        const double speed = vec_dot(now->where.normal, from->corners[k] - to->corners[k]);
        if (!(room > 0)) {
            return 0;
        }
        life = speed > 0 ? lesser(life, room / speed) : life;
    }
    return life;
}

// With a normal that goes straight from one instant's to the other's, each corner's height is
// quadratic in time. This follows a pair that turns.
static bool turning_plane_separates(const instant *a, const instant *b, double least) {
    const vec m = a->where.normal, n = b->where.normal;
    for (int k = 0; k < 4; k++) {
        const vec p = a->q.corners[k], q = b->q.corners[k];
        const double first = vec_dot(m, p) - least, last = vec_dot(n, q) - least;
        const double middle = (vec_dot(m, q) + vec_dot(n, p)) / 2 - least;
        if (!(first > 0 && last > 0 && (middle >= 0 || middle * middle < first * last))) {
            return false;
        }
    }
    return true;
}

double polygon_first_approach(const polygon *from, const polygon *to, int split, double least,
                              double near) {
    double size = 0;
    for (int k = 0; k < 4; k++) {
        size = greater(size, greater(vec_largest(from->corners[k]), vec_largest(to->corners[k])));
    }
    least = greater(least, 16 * DBL_EPSILON * size); // the round-off of a height
    instant now = instant_at(from, to, split, 0);
    double stretch = 1;
    for (int k = 0; k < MOST_STRETCHES && now.where.distance > near; k++) {
        const double life = life_of_plane(&now, from, to, least);
        if (now.time + life > 1) {
            return INFINITY;
        }
        // A longer stretch than that needs proof.
        const bool ventures = stretch > 2 * life;
        const double time = lesser(1, now.time + (ventures ? stretch : life));
        if (!(time > now.time)) {
            break;
        }
        const instant next = instant_at(from, to, split, time);
        if (ventures && !turning_plane_separates(&now, &next, least)) {
            stretch = (time - now.time) / 4;
            continue;
        }
        if (ventures && time == 1) {
            return INFINITY;
        }
        stretch = 2 * (time - now.time);
        now = next;
    }
    return now.time;
}
