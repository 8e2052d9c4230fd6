// The point of a pair's polygon that is nearest the origin.
#include "collision/pair.h"

// The squared sine below which a cross product is round-off.
static const double PARALLEL = 1e-24;

// The point is corners[0] + s (corners[1] - corners[0]) + t (corners[3] - corners[0]).
static closest weigh(vec normal, double distance, int split, double s, double t) {
    return split == 1 ? (closest){normal, distance, {1, s - (1 - t), -s, -t}}
                      : (closest){normal, distance, {1 - s, s, t - 1, -t}};
}

static closest closest_on_rim(const polygon *q, int split) {
    static const double S[2][5] = {{0, 1, 0, 0, 0}, {0, 1, 1, 0, 0}}, T[5] = {0, 0, 1, 1, 0};
    double least = INFINITY, share = 0;
    vec nearest = q->corners[0], along = {0};
    int side = 0;
    for (int k = 0; k < 4; k++) {
        const vec edge = q->corners[(k + 1) % 4] - q->corners[k];
        const double reach = -vec_dot(q->corners[k], edge), square = vec_square(edge);
        const double s = reach <= 0 ? 0 : reach >= square ? 1 : reach / square;
        const vec point = q->corners[k] + s * edge;
        if (vec_square(point) < least) {
            least = vec_square(point);
            nearest = point;
            along = edge;
            share = s;
            side = k;
        }
    }
    // However near the point is, its direction has to be square to the edge.
    if (share > 0 && share < 1) {
        nearest = vec_across(nearest, along);
    }
    const double *s = S[split - 1] + side, *t = T + side;
    return weigh(vec_unit(nearest), vec_length(nearest), split, s[0] + share * (s[1] - s[0]),
                 t[0] + share * (t[1] - t[0]));
}

closest polygon_closest(const polygon *q, int split) {
    const vec origin = q->corners[0], u = q->corners[1] - origin, v = q->corners[3] - origin;
    const vec n = vec_cross(u, v);
    const double area = vec_square(n);
    if (area > PARALLEL * vec_square(u) * vec_square(v)) {
        const double s = vec_dot(vec_cross(v, origin), n), t = vec_dot(vec_cross(origin, u), n);
        if (s > 0 && t > 0 && (split == 1 ? s + t : greater(s, t)) < area) {
            const vec normal = vec_unit(vec_across(n, u));
            const double height = vec_dot(normal, origin + s / area * u + t / area * v);
            return weigh(height < 0 ? -normal : normal, fabs(height), split, s / area, t / area);
        }
    }
    return closest_on_rim(q, split);
}

typedef struct {
    int count, points[3];
    double weights[3];
} side;

static side gather(const pair *p, const closest *where, int first, int end) {
    side s = {0};
    for (int k = first; k < end; k++) {
        if (where->weights[k] == 0) {
            continue;
        }
        int slot = 0;
        while (slot < s.count && s.points[slot] < p->points[k]) {
            slot++;
        }
        if (slot == s.count || s.points[slot] != p->points[k]) {
            for (int j = s.count++; j > slot; j--) {
                s.points[j] = s.points[j - 1];
                s.weights[j] = s.weights[j - 1];
            }
            s.points[slot] = p->points[k];
            s.weights[slot] = 0;
        }
        s.weights[slot] += fabs(where->weights[k]);
    }
    return s;
}

pair pair_features(const pair *p, closest *where) {
    const side a = gather(p, where, 0, p->split), b = gather(p, where, p->split, 4);
    const bool swap = a.count == b.count ? a.points[0] > b.points[0] : a.count > b.count;
    const side *first = swap ? &b : &a, *second = swap ? &a : &b;
    pair features = {.split = first->count};
    where->normal = swap ? -where->normal : where->normal;
    for (int k = 0; k < 4; k++) {
        const int j = k - first->count;
        features.points[k] = j < 0               ? first->points[k]
                             : j < second->count ? second->points[j]
                                                 : features.points[k > 0 ? k - 1 : 0];
        where->weights[k] = j < 0 ? first->weights[k] : j < second->count ? -second->weights[j] : 0;
    }
    return features;
}
