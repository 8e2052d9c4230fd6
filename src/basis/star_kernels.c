// Each lane is an element, and each of its corners takes a turn as vertex i.
#include "basis/star.h"
#include "model/vertex_lanes.h"

typedef struct {
    lanes m[3][3];
} mat3_lanes;

// LANE_COUNT elements of a block.
typedef struct {
    int d, arity, count;
    int ahead;             // from its slots to those of the next block
    const double *hessian; // packed
    const int *vertices, *slots;
} element_group;

typedef float half_lanes __attribute__((vector_size(VECTOR_BYTES / 2), aligned(4), may_alias));

KERNEL lanes widen(half_lanes a) {
#if VECTOR_BYTES == 64
    return _mm512_cvtps_pd(a); // which GCC would do in halves
#else
    return __builtin_convertvector(a, lanes);
#endif
}

// Each is nine floats or nine doubles. Eight go as vectors.
KERNEL mat3_lanes gather_matrices(bool in_floats, const void *const from[LANE_COUNT]) {
    lanes entries[8], last = {0};
    half_lanes last_float = {0};
    UNROLLED for (int e = 0; e < LANE_COUNT; e++) {
        const float *floats = from[e];
        const double *doubles = from[e];
        UNROLLED for (int k = 0; k < 8; k += LANE_COUNT) {
            if (in_floats) {
                entries[k + e] = widen(*(const half_lanes *)(floats + k));
            } else {
                entries[k + e] = *(const loose_lanes *)(doubles + k);
            }
        }
        if (in_floats) {
            last_float[e] = floats[8];
        } else {
            last[e] = doubles[8];
        }
    }
    UNROLLED for (int k = 0; k < 8; k += LANE_COUNT) { lanes_transpose(entries + k); }
    mat3_lanes A;
    UNROLLED for (int k = 0; k < 8; k++) { A.m[k / 3][k % 3] = entries[k]; }
    A.m[2][2] = last;
    if (in_floats) {
        A.m[2][2] = widen(last_float);
    }
    return A;
}

// C += A B
KERNEL void add_product(int d, const mat3_lanes *A, const mat3_lanes *B, mat3_lanes *C) {
    UNROLLED for (int k = 0; k < d; k++) {
        UNROLLED for (int n = 0; n < d * d; n++) {
            C->m[n / d][n % d] += A->m[n / d][k] * B->m[k][n % d];
        }
    }
}

KERNEL lanes hessian_entry(element_group g, int row, int column) {
    const int k = MAX(row, column) * g.d * g.arity + MIN(row, column);
    return *(const lanes *)(g.hessian + k * SOLVER_LANES);
}

KERNEL mat3_lanes corner_hessian(element_group g, int a, int c, double scale) {
    mat3_lanes H = {0};
    UNROLLED for (int n = 0; n < g.d * g.d; n++) {
        H.m[n / g.d][n % g.d] = scale * hessian_entry(g, g.d * a + n / g.d, g.d * c + n % g.d);
    }
    return H;
}

KERNEL mat3_lanes gather_near(const star_pass *pass, element_group g, int own, int a) {
    const int *slots = g.slots + (corner_pairs(MAX(own, a)) + MIN(own, a)) * SOLVER_LANES;
    const int *i = g.vertices + own * SOLVER_LANES, *j = g.vertices + a * SOLVER_LANES;
    const void *from[LANE_COUNT];
    UNROLLED for (int e = 0; e < LANE_COUNT; e++) {
        from[e] = &pass->near[star_near_index(slots[e], i[e], j[e])];
        __builtin_prefetch(
            &pass->near[star_near_index(slots[g.ahead + e], own, a)].entries[own < a ? 8 : 0]);
    }
    return gather_matrices(true, from);
}

KERNEL void scatter_sums(const star_pass *pass, element_group g, int own, const mat3_lanes *B,
                         const mat3_lanes *half_K) {
    lanes sums[24] = {0};
    UNROLLED for (int n = 0; n < g.d * g.d; n++) {
        const int i = n / g.d, j = n % g.d;
        if (j <= i) {
            sums[corner_pairs(i) + j] = hessian_entry(g, g.d * own + i, g.d * own + j);
            sums[6 + corner_pairs(i) + j] = half_K->m[i][j] + half_K->m[j][i];
        }
        sums[12 + 3 * i + j] = B->m[i][j];
    }
    UNROLLED for (int k = 0; k < 24; k += LANE_COUNT) { lanes_transpose(sums + k); }
    UNROLLED for (int e = 0; e < LANE_COUNT; e++) {
        if (e < g.count) {
            double *to = pass->sums[g.vertices[own * SOLVER_LANES + e]].all;
            UNROLLED for (int k = 0; k < 24; k += LANE_COUNT) { *(lanes *)(to + k) += sums[k + e]; }
        }
    }
}

KERNEL void add_corner(const star_pass *pass, element_group g, int own, const mat3_lanes *R,
                       mat3_lanes *V) {
    mat3_lanes B = {0}, half_K = {0};
    for (int a = 0; a < g.arity; a++) {
        if (a != own) {
            const mat3_lanes U = gather_near(pass, g, own, a), H = corner_hessian(g, own, a, 1);
            V[a] = (mat3_lanes){0};
            add_product(g.d, &R[a], &U, &V[a]);
            add_product(g.d, &H, &V[a], &B);
        }
    }
    // K is the sum of this half and its transpose.
    for (int a = 0; a < g.arity; a++) {
        if (a != own) {
            mat3_lanes force = {0}, transposed;
            for (int c = 0; c <= a; c++) {
                if (c != own) {
                    const mat3_lanes H = corner_hessian(g, a, c, c == a ? 0.5 : 1);
                    add_product(g.d, &H, &V[c], &force);
                }
            }
            UNROLLED for (int n = 0; n < 9; n++) {
                transposed.m[n / 3][n % 3] = V[a].m[n % 3][n / 3];
            }
            add_product(g.d, &transposed, &force, &half_K);
        }
    }
    scatter_sums(pass, g, own, &B, &half_K);
}

KERNEL void add_elements(int d, int arity, const star_pass *pass, const element_block *block,
                         const double *hessian) {
    static const mat3 identity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    const int *slots = block->t->slots + (size_t)block->index * corner_pairs(arity) * SOLVER_LANES;
    const int ahead = block->index + 1 < layout_block_count(pass->ctx, &block->t->blocks)
                          ? corner_pairs(arity) * SOLVER_LANES
                          : 0;
    mat3_lanes R[SOLVER_MAX_ARITY], V[SOLVER_MAX_ARITY];
    for (int first = 0; first < block->batch.count; first += LANE_COUNT) {
        const element_group g = {d,
                                 arity,
                                 block->batch.count - first,
                                 ahead,
                                 hessian + first,
                                 block->vertices + first,
                                 slots + first};
        for (int a = 0; a < arity; a++) {
            const void *from[LANE_COUNT];
            UNROLLED for (int e = 0; e < LANE_COUNT; e++) {
                from[e] = pass->rotations ? &pass->rotations[g.vertices[a * SOLVER_LANES + e]]
                                          : &identity;
            }
            R[a] = gather_matrices(false, from);
        }
        for (int own = 0; own < arity; own++) {
            add_corner(pass, g, own, R, V);
        }
    }
}

// A plain term's Hessians are copied into lanes.
static const double *packed_hessian(const element_block *block) {
    const int n = block->shape.size;
    if (block->shape.step > 1) {
        return block->batch.hessian;
    }
    for (int row = 0; row < n; row++) {
        for (int column = 0; column <= row; column++) {
            for (int lane = 0; lane < SOLVER_LANES; lane++) {
                block->spare[(row * n + column) * SOLVER_LANES + lane] =
                    block_hessian_entry(block, lane, row, column);
            }
        }
    }
    return block->spare;
}

static void add(void *data, const element_block *block, int range) {
    (void)range;
    const star_pass pass = *(const star_pass *)data;
    const int d = block->dimension, arity = block->t->host.arity;
    const double *hessian = packed_hessian(block);
    if (d == 3 && arity == 4) {
        add_elements(3, 4, &pass, block, hessian);
    } else if (d == 3) {
        add_elements(3, arity, &pass, block, hessian);
    } else if (d == 2) {
        add_elements(2, arity, &pass, block, hessian);
    } else {
        add_elements(1, arity, &pass, block, hessian);
    }
}

const star_kernels ISA_NAME(star_kernels) = {add};
