// The first stretch of approach.c, for a vector of pairs at once. It settles nearly all of them.
#include "collision/kernels.h"

#include "simd/lanes.h"

#include <float.h>

typedef struct {
    lanes x, y, z;
} triple;

KERNEL lanes dot(triple a, triple b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
KERNEL triple minus(triple a, triple b) { return (triple){a.x - b.x, a.y - b.y, a.z - b.z}; }
KERNEL triple scaled(triple a, lanes s) { return (triple){a.x * s, a.y * s, a.z * s}; }
KERNEL lanes least_of(lanes a, lanes b) { return lanes_select((lane_mask)(a < b), a, b); }

KERNEL triple cross(triple a, triple b) {
    return (triple){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

KERNEL triple choose(lane_mask where, triple yes, triple no) {
    return (triple){lanes_select(where, yes.x, no.x), lanes_select(where, yes.y, no.y),
                    lanes_select(where, yes.z, no.z)};
}

typedef struct {
    triple nearest, flat; // towards the polygon's nearest point, and square to its plane
    lanes distance;
    lane_mask inside;
} directions;

KERNEL directions directions_of(const triple q[4]) {
    const triple n = cross(minus(q[1], q[0]), minus(q[3], q[0]));
    lane_mask inside = (lane_mask)(dot(n, n) > 0);
    lanes least = lanes_of(INFINITY);
    triple nearest = q[0];
    UNROLLED for (int k = 0; k < 4; k++) {
        const triple back = minus(q[k], q[(k + 1) % 4]);
        const lanes square = dot(back, back) + DBL_MIN;
        const lanes share = least_of(lanes_max(dot(q[k], back), lanes_of(0)), square) / square;
        const triple point = minus(q[k], scaled(back, share));
        nearest = choose((lane_mask)(dot(point, point) < least), point, nearest);
        least = least_of(dot(point, point), least);
        inside &= (lane_mask)(dot(cross(back, q[k]), n) >= 0);
    }
    const lanes sign = lanes_select((lane_mask)(dot(n, q[0]) < 0), lanes_of(-1), lanes_of(1));
    const triple flat = scaled(n, sign / lanes_sqrt(dot(n, n) + DBL_MIN));
    const lanes distance = lanes_sqrt(least + DBL_MIN);
    return (directions){choose(inside, flat, scaled(nearest, 1 / distance)), flat,
                        lanes_select(inside, dot(flat, q[0]), distance), inside};
}

// The best of three planes: with the normal m, with n, and with one that goes from m to n.
KERNEL lanes kept_distance(triple m, triple n, const triple from[4], const triple to[4]) {
    lanes by_m = lanes_of(INFINITY), by_n = by_m, turning = by_m;
    UNROLLED for (int k = 0; k < 4; k++) {
        const lanes m0 = dot(m, from[k]), m1 = dot(m, to[k]);
        const lanes n0 = dot(n, from[k]), n1 = dot(n, to[k]);
        by_m = least_of(by_m, least_of(m0, m1));
        by_n = least_of(by_n, least_of(n0, n1));
        turning = least_of(turning, least_of(least_of(m0, n1), 0.5 * (m1 + n0)));
    }
    return lanes_max(turning, lanes_max(by_m, by_n));
}

enum { ROW = 2 * sizeof(polygon) / sizeof(double) };

static void measure(const pair *pairs, int count, const vec *from, const vec *to,
                    path_measures *found) {
    _Alignas(VECTOR_BYTES) polygon rows[PATH_BATCH][2];
    for (int k = 0; k < (count + LANE_COUNT - 1) / LANE_COUNT * LANE_COUNT; k++) {
        rows[k][0] = pair_polygon(&pairs[k < count ? k : 0], from);
        rows[k][1] = pair_polygon(&pairs[k < count ? k : 0], to);
    }
    for (int first = 0; first < count; first += LANE_COUNT) {
        lanes columns[ROW];
        UNROLLED for (int part = 0; part < ROW / LANE_COUNT; part++) {
            UNROLLED for (int k = 0; k < LANE_COUNT; k++) {
                columns[part * LANE_COUNT + k] = ((const lanes *)rows[first + k])[part];
            }
            lanes_transpose(columns + part * LANE_COUNT);
        }
        triple q[8];
        UNROLLED for (int k = 0; k < 8; k++) {
            q[k] = (triple){columns[4 * k], columns[4 * k + 1], columns[4 * k + 2]};
        }
        const directions a = directions_of(q), b = directions_of(q + 4);
        *(loose_lanes *)(found->kept + first) = lanes_max(
            kept_distance(a.nearest, b.nearest, q, q + 4), kept_distance(a.flat, b.flat, q, q + 4));
        *(loose_lanes *)(found->last + first) = b.distance;
        *(loose_lanes *)(found->flat + first) = lanes_select(b.inside, lanes_of(1), lanes_of(0));
    }
}

const path_kernels ISA_NAME(collision_path_kernels) = {measure};
