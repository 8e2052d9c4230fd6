#include "basis/basis.h"
#include "model/pieces.h"
#include "model/vertex_lanes.h"
#include "simd/rotation.h"

// A rotation is refined until it changes by less than this. 16 bits have no use for more.
static const double COARSE_FIT = 1e-2, FINE_FIT = 1e-6;

// Sets A to the sum over each vertex's edges of (edge now) (edge at the pose)', weighted so that a
// long spring counts for no more than a short edge.
KERNEL void sum_edges(const basis *b, const vec4 *x, const int vertex[LANE_COUNT], lanes A[3][3]) {
    const graph *g = &b->m->material;
    const int *neighbours[LANE_COUNT], *piece = has_pieces(b->m) ? b->m->piece_of.at : NULL;
    int degree[LANE_COUNT], most = 0;
    UNROLLED for (int lane = 0; lane < LANE_COUNT; lane++) {
        neighbours[lane] = g->neighbour + g->start[vertex[lane]];
        degree[lane] = g->start[vertex[lane] + 1] - g->start[vertex[lane]];
        most = MAX(most, degree[lane]);
    }
    lanes own_now[3], own_before[3];
    gather_group(x, vertex, own_now);
    gather_group(b->held.pose, vertex, own_before);
    for (int k = 0; k < most; k++) {
        int other[LANE_COUNT];
        UNROLLED for (int lane = 0; lane < LANE_COUNT; lane++) {
            other[lane] = *(k < degree[lane] ? &neighbours[lane][k] : &vertex[lane]);
        }
        // A stiff piece's rotation must be exact, right up to its soft neighbours.
        for (int lane = 0; piece && lane < LANE_COUNT; lane++) {
            if (piece[other[lane]] != piece[vertex[lane]] &&
                is_far_softer(b->held.stiffness, other[lane], vertex[lane])) {
                other[lane] = vertex[lane];
            }
        }
        lanes now[3], before[3], square = lanes_of(1e-200);
        gather_group(x, other, now);
        gather_group(b->held.pose, other, before);
        UNROLLED for (int i = 0; i < 3; i++) {
            before[i] -= own_before[i];
            square += before[i] * before[i];
        }
        const lanes weight = 1 / square;
        UNROLLED for (int n = 0; n < 9; n++) {
            A[n / 3][n % 3] += weight * (now[n / 3] - own_now[n / 3]) * before[n % 3];
        }
    }
}

// A pinned axis must stay pinned, so the rotation may not mix it with a free one.
KERNEL void separate_pins(const basis *b, const int vertex[LANE_COUNT], lanes A[3][3]) {
    lane_mask fixed = {0};
    UNROLLED for (int lane = 0; lane < LANE_COUNT; lane++) {
        fixed[lane] = b->held.fixed[vertex[lane]] | b->m->fixed[vertex[lane]];
    }
    UNROLLED for (int n = 0; n < 9; n++) {
        const lane_mask alike = ((fixed >> n / 3 ^ fixed >> n % 3) & 1) - 1;
        A[n / 3][n % 3] = (lanes)(alike & (lane_mask)A[n / 3][n % 3]);
    }
}

static void fit(void *data, int part, int begin, int end) {
    (void)part;
    const rotation_pass *pass = data;
    const basis *b = pass->b;
    for (int first = begin; first < end; first += LANE_COUNT) {
        int vertex[LANE_COUNT];
        lanes A[3][3] = {0}, R[3][3];
        UNROLLED for (int lane = 0; lane < LANE_COUNT; lane++) {
            vertex[lane] = MIN(first + lane, end - 1);
        }
        sum_edges(b, pass->from, vertex, A);
        separate_pins(b, vertex, A);
        rotation_nearest(b->m->ctx->dimension, A, b->facts.exact ? FINE_FIT : COARSE_FIT, R);
        for (int lane = 0; lane < MIN(LANE_COUNT, end - first); lane++) {
            mat3 own;
            UNROLLED for (int k = 0; k < 9; k++) { own.m[k / 3][k % 3] = R[k / 3][k % 3][lane]; }
            b->rotations[first + lane] = own;
        }
        if (b->facts.turns) {
            factor_set_rotations(b->factor, first, MIN(LANE_COUNT, end - first),
                                 b->rotations + first);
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
