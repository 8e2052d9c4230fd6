// Two primitives: where they are closest, and when they meet.
#ifndef COLLISION_PAIR_H
#define COLLISION_PAIR_H

#include "collision/vector.h"

// A point and a triangle if `split` is 1, and two edges if it is 2. A triangle that repeats its
// last corner is an edge or a point, which is all that there is in two dimensions.
typedef struct {
    int points[4];
    int split; // where the second side starts
} pair;

// Whether any of its points is.
static inline bool pair_is_marked(const pair *p, const unsigned char *marks) {
    const int *k = p->points;
    return marks[k[0]] | marks[k[1]] | marks[k[2]] | marks[k[3]];
}

// All the differences between a point of the first side and one of the second. They fill a triangle
// or a parallelogram, which holds the origin if the sides touch.
typedef struct {
    vec corners[4];
} polygon;

static inline polygon pair_polygon(const pair *p, const vec *pose) {
    const int *k = p->points;
    const int other = k[p->split - 1];
    return (polygon){{pose[k[0]] - pose[k[p->split]], pose[other] - pose[k[2]],
                      pose[other] - pose[k[3]], pose[k[0]] - pose[k[3]]}};
}

static inline polygon polygon_between(const polygon *a, const polygon *b, double share) {
    polygon between;
    for (int k = 0; k < 4; k++) {
        between.corners[k] = vec_between(a->corners[k], b->corners[k], share);
    }
    return between;
}

typedef struct {
    vec normal; // towards the first side; may be zero if they touch
    double distance;
    double weights[4]; // of the closest points: positive on the first side, negative on the second
} closest;

closest polygon_closest(const polygon *q, int split);

static inline closest pair_closest(const pair *p, const vec *pose) {
    const polygon q = pair_polygon(p, pose);
    return polygon_closest(&q, p->split);
}

// The first side's weighted point minus the second's.
static inline vec pair_offset(const pair *p, const double weights[4], const vec *pose) {
    const vec origin = pose[p->points[0]];
    return weights[1] * (pose[p->points[1]] - origin) + weights[2] * (pose[p->points[2]] - origin) +
           weights[3] * (pose[p->points[3]] - origin);
}

// Square to a face, or to two edges: the cross product of their two tangents.
static inline vec pair_area(const pair *p, int dimension, const vec *pose, vec tangents[2]) {
    const int *k = p->points;
    tangents[0] = pose[k[3 - p->split]] - pose[k[2 - p->split]];
    tangents[1] = dimension == 2 ? (vec){0, 0, 1, 0} : pose[k[3]] - pose[k[p->split]];
    return vec_cross(tangents[0], tangents[1]);
}

// The weighted point of the first side, or of the second.
static inline vec pair_point(const pair *p, const double weights[4], const vec *pose, bool second) {
    const vec first = vec_between(pose[p->points[p->split - 1]], pose[p->points[0]], weights[0]);
    return second ? first - pair_offset(p, weights, pose) : first;
}

// Drops the points that have no weight and sorts the rest, so that every pair whose closest points
// lie on the same features gives the same result. `where` is changed to match.
pair pair_features(const pair *p, closest *where);

// Continuous detection, as each point goes straight from one pose to another. Returns INFINITY if
// the distance stays over `least` all the way. Otherwise returns a share of the way up to which it
// does. Unless the search is cut short, the distance is then at most `near`, which is over `least`.
double polygon_first_approach(const polygon *from, const polygon *to, int split, double least,
                              double near);

#endif
