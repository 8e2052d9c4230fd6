// Affine maps of small patches, and how far their neighbours stray from them.
#include "collision/heights.h"

// The square of the least factor by which a map changes a length is at least 1 - this.
KERNEL double distortion(const vec columns[3]) {
    double sum = 0;
    UNROLLED for (int k = 0; k < 9; k++) {
        const double entry = vec_dot(columns[k / 3], columns[k % 3]) - (k % 4 == 0);
        sum += entry * entry;
    }
    return sqrt(sum);
}

// The squares of how far the points of `other` are from where the owner's maps take them: the
// larger at the path's two ends, with two points to a lane.
KERNEL heights strays(const patch *owner, const patch *other) {
    const vec rest = other->origins[2] - owner->origins[2];
    heights most = {0};
    UNROLLED for (int end = 0; end < 2; end++) {
        const vec *columns = owner->maps[end];
        const vec shift = other->origins[end] - owner->origins[end] - rest[0] * columns[0] -
                          rest[1] * columns[1] - rest[2] * columns[2];
        UNROLLED for (int half = 0; half < 2; half++) {
            heights squares = {0};
            UNROLLED for (int i = 0; i < 3; i++) {
                heights miss = other->x[end][i][half] + (float)shift[i];
                UNROLLED for (int j = 0; j < 3; j++) {
                    miss -= owner->short_maps[end][j][i] * other->x[2][j][half];
                }
                squares += miss * miss;
            }
            most = higher(most, squares);
        }
    }
    return most;
}

static void fit(patch *p, const vec *from, const vec *to, double size) {
    const double scale = 1 / size;
    double change = 0;
    p->stray = INFINITY;
    if (p->count == 0) {
        return;
    }
    UNROLLED for (int end = 0; end < 2; end++) {
        const vec *x = end ? to : from, origin = x[p->points[0]];
        p->origins[end] = origin * scale;
        for (int k = 1; k < p->count; k++) {
            const vec offset = (x[p->points[k]] - origin) * scale;
            UNROLLED for (int i = 0; i < 3; i++) { ((float *)p->x[end][i])[k] = (float)offset[i]; }
        }
        const vec u = (x[p->points[1]] - origin) * scale, v = (x[p->points[2]] - origin) * scale;
        const vec normal = vec_unit(vec_cross(u, v));
        UNROLLED for (int i = 0; i < 3; i++) {
            const vec column = u * p->duals[0][i] + v * p->duals[1][i] + normal * p->duals[2][i];
            p->maps[end][i] = column;
            UNROLLED for (int j = 0; j < 3; j++) { p->short_maps[end][i][j] = (float)column[j]; }
        }
    }
    UNROLLED for (int i = 0; i < 3; i++) { change += vec_square(p->maps[1][i] - p->maps[0][i]); }
    // |(1 - t) a + t b|^2 = (1 - t) |a|^2 + t |b|^2 - t (1 - t) |a - b|^2
    const double most = 1 - LEAST_STRETCH * LEAST_STRETCH - change / 4;
    if (distortion(p->maps[0]) < most && distortion(p->maps[1]) < most) {
        const heights squares = strays(p, p);
        double largest = 0;
        UNROLLED for (int k = 0; k < DIRECTIONS; k++) { largest = greater(largest, squares[k]); }
        p->stray = (float)sqrt(largest);
    }
}

static bool are_clear(const patch *patches, int a, int b) {
    const int later = a > b ? a : b;
    const patch *owner = &patches[a + b - later];
    const uint32_t found = matching(owner->partners, later, later) |
                           matching(owner->partners + DIRECTIONS, later, later) << DIRECTIONS;
    const float room = found ? owner->room[__builtin_ctz(found)] - owner->stray : 0;
    if (a == b || !(room > 0)) {
        return owner->stray < room;
    }
    return negatives(~(signs)(strays(owner, &patches[later]) - room * room)) == 0;
}

const patch_kernels ISA_NAME(collision_patch_kernels) = {fit, are_clear};
