#include "basis/basis.h"
#include "simd/rotation.h"

// Sets A[.][.][lane] to the sum over v's edges of (edge now) (edge at the pose)', weighted so that
// a long spring counts for no more than a short edge.
KERNEL void add_edges(const basis *b, const vec4 *x, int v, int lane, lanes A[3][3]) {
    const graph *g = &b->m->pattern;
    const vec4 *pose = b->pose;
    vec4 columns[3] = {0};
    for (int edge = g->start[v]; edge < g->start[v + 1]; edge++) {
        const vec4 before = pose[g->neighbour[edge]] - pose[v];
        const vec4 now = (x[g->neighbour[edge]] - x[v]) * (1 / (vec4_dot(before, before) + 1e-200));
        UNROLLED for (int j = 0; j < 3; j++) { columns[j] += now * before[j]; }
    }
    // A pinned axis must stay pinned, so the rotation may not mix it with a free one.
    const unsigned fixed = b->fixed[v] | b->m->fixed[v];
    UNROLLED for (int k = 0; k < 9; k++) {
        const int i = k / 3, j = k % 3;
        A[i][j][lane] = (fixed >> i ^ fixed >> j) & 1 ? 0 : columns[j][i];
    }
}

static void fit(void *data, int part, int begin, int end) {
    (void)part;
    const rotation_pass *pass = data;
    const basis *b = pass->b;
    for (int first = begin; first < end; first += LANE_COUNT) {
        const int count = MIN(LANE_COUNT, end - first);
        lanes A[3][3] = {0}, R[3][3];
        for (int lane = 0; lane < count; lane++) {
            add_edges(b, pass->from, first + lane, lane, A);
        }
        rotation_nearest(b->m->ctx->dimension, A, b->factor.is_packed ? 1e-2 : 1e-6, R);
        for (int lane = 0; lane < count; lane++) {
            UNROLLED for (int k = 0; k < 9; k++) {
                b->rotations[first + lane].m[k / 3][k % 3] = R[k / 3][k % 3][lane];
            }
            if (b->factor.is_packed && b->factor.s.size > 0) {
                turning_set(&b->factor.narrow.turned, first + lane, &b->rotations[first + lane]);
            }
        }
    }
}

typedef double loose_vec4 __attribute__((vector_size(32), aligned(8), may_alias));

static void to_frame(void *data, int part, int begin, int end) {
    (void)part;
    const rotation_pass pass = *(const rotation_pass *)data;
    const mat3 *rotations = pass.b->rotations;
    for (int v = begin; v < end; v++) {
        vec4 sum = {0};
        UNROLLED for (int i = 0; i < 3; i++) {
            sum += *(const loose_vec4 *)rotations[v].m[i] * pass.from[v][i];
        }
        pass.to[v] = vec4_without(sum, 0);
    }
}

static void from_frame(void *data, int part, int begin, int end) {
    (void)part;
    const rotation_pass pass = *(const rotation_pass *)data;
    const mat3 *rotations = pass.b->rotations;
    for (int v = begin; v < end; v++) {
        pass.to[v] = mat3_apply(&rotations[v], pass.from[v]);
    }
}

const rotation_kernels ISA_NAME(rotation_kernels) = {fit, to_frame, from_frame};
