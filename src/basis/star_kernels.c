// Each lane is an element, and each of its corners takes a turn as vertex i. The loops over corners
// are left rolled, since the code would otherwise outgrow its cache.
#include "basis/star.h"
#include "linalg/quads.h"

// An element feels a translation if that meets over this share of its Hessian's trace.
static const double FELT_SHARE = 1e-13;

typedef struct {
    floats m[3][3];
} mat3_floats;

// FLOAT_COUNT elements of a block.
typedef struct {
    int d, arity, count;
    bool grounded;   // some of them feel a translation
    floats *hessian; // [corner][corner][axis][axis]
    const int *vertices, *slots;
} element_group;

typedef float half_floats __attribute__((vector_size(VECTOR_BYTES / 2), may_alias));
typedef int32_t loose_words __attribute__((vector_size(VECTOR_BYTES), aligned(4), may_alias));

KERNEL floats *corner_hessian(element_group g, int a, int c) {
    return g.hessian + (a * g.arity + c) * g.d * g.d;
}

KERNEL lanes load_entry(const element_block *block, int row, int column, int first) {
    if (block->shape.step > 1) {
        return *(const lanes *)(block->batch.hessian +
                                (row * block->shape.size + column) * SOLVER_LANES + first);
    }
    lanes entry = {0};
    for (int e = 0; e < LANE_COUNT; e++) {
        entry[e] = block_hessian_entry(block, first + e, row, column);
    }
    return entry;
}

// Fills one half of the group's lanes. Returns those that feel a translation.
KERNEL lane_mask narrow_hessians(element_group g, const element_block *block, int first, int half,
                                 double scale) {
    static const double oblique[3] = {1, 0.8, 0.6};
    const int d = g.d;
    lanes half_felt = {0}, trace = {0};
    for (int a = 0; a < g.arity; a++) {
        for (int c = 0; c <= a; c++) {
            half_floats *to = (half_floats *)corner_hessian(g, a, c) + half;
            half_floats *mirror = (half_floats *)corner_hessian(g, c, a) + half;
            lanes felt[3] = {0};
            UNROLLED for (int n = 0; n < d * d; n++) {
                const int i = n / d, j = n % d;
                if (c < a || j <= i) {
                    const lanes entry =
                        load_entry(block, d * a + i, d * c + j, first + half * LANE_COUNT);
                    to[2 * n] = mirror[2 * (j * d + i)] =
                        __builtin_convertvector(scale * entry, half_floats);
                    felt[i] += (i == j && c == a ? 0.5 : 1) * oblique[i] * oblique[j] * entry;
                    trace += i == j && c == a ? lanes_abs(entry) : -lanes_of(0);
                }
            }
            half_felt += felt[0] + felt[1] + felt[2];
        }
    }
    return (lane_mask)(lanes_abs(half_felt) > FELT_SHARE * trace);
}

__attribute__((noinline)) static void gather_matrices(const near_block *all, const int *indices,
                                                      mat3_floats *A) {
    const float *from[FLOAT_COUNT];
    floats entries[12];
    UNROLLED for (int e = 0; e < FLOAT_COUNT; e++) { from[e] = all[indices[e]].entries; }
    quads_gather(from, 0, entries);
    quads_gather(from, 4, entries + 4);
    quads_gather(from, 5, entries + 8);
    UNROLLED for (int k = 0; k < 9; k++) { A->m[k / 3][k % 3] = entries[k < 8 ? k : 11]; }
}

KERNEL void gather_near(const star_pass *pass, element_group g, int own, int a, mat3_floats *U) {
    const int pair = corner_pairs(MAX(own, a)) + MIN(own, a);
    const words i = *(const loose_words *)(g.vertices + own * SOLVER_LANES);
    const words j = *(const loose_words *)(g.vertices + a * SOLVER_LANES);
    const words indices =
        STAR_NEAR_INDEX(*(const loose_words *)(g.slots + pair * SOLVER_LANES), i, j);
    gather_matrices(pass->near, (const int *)&indices, U);
}

// C += A B, where A's rows are `width` apart.
KERNEL void add_product(int d, const floats *A, int width, const mat3_floats *B, mat3_floats *C) {
    UNROLLED for (int k = 0; k < d; k++) {
        UNROLLED for (int n = 0; n < d * d; n++) {
            C->m[n / d][n % d] += A[n / d * width + k] * B->m[k][n % d];
        }
    }
}

KERNEL mat3_floats scaled(float scale, const mat3_floats *A) {
    mat3_floats B;
    UNROLLED for (int n = 0; n < 9; n++) { B.m[n / 3][n % 3] = scale * A->m[n / 3][n % 3]; }
    return B;
}

KERNEL mat3_floats no_matrix(void) {
    mat3_floats A;
    UNROLLED for (int n = 0; n < 9; n++) { A.m[n / 3][n % 3] = (floats){0}; }
    return A;
}

KERNEL void scatter_sums(const star_pass *pass, element_group g, int own, const mat3_floats *force,
                         const mat3_floats *half_energy) {
    floats sums[24];
    UNROLLED for (int n = 0; n < 9; n++) {
        const int i = n / 3, j = n % 3;
        if (j <= i) {
            sums[corner_pairs(i) + j] =
                i < g.d ? corner_hessian(g, own, own)[i * g.d + j] : (floats){0};
            sums[6 + corner_pairs(i) + j] = half_energy->m[i][j] + half_energy->m[j][i];
        }
        sums[12 + n] = force->m[i][j];
    }
    sums[21] = sums[22] = sums[23] = (floats){0};
    UNROLLED for (int k = 0; k < 24; k += 4) { quads_transpose(sums + k); }
    for (int e = 0; e < MIN(g.count, FLOAT_COUNT); e++) {
        float *to = pass->sums[g.vertices[own * SOLVER_LANES + e]].all;
        UNROLLED for (int k = 0; k < 24; k += 4) {
            *(quad *)(to + k) += quads_of_lane(sums + k, e);
        }
    }
}

// Without its translation, W is zero at the corner's own vertex.
KERNEL void add_corner(const star_pass *pass, element_group g, int own, const mat3_floats *R,
                       mat3_floats *W) {
    const int d = g.d, still = g.grounded ? -1 : own;
    for (int a = 0; a < g.arity; a++) {
        if (a != own) {
            gather_near(pass, g, own, a, &W[a]);
        }
    }
    mat3_floats force = no_matrix(), half_energy = no_matrix();
    for (int a = 0; a < g.arity; a++) {
        if (a == still) {
            continue;
        }
        mat3_floats move = scaled(a == own ? 1.0F : g.grounded ? 0.0F : -1.0F, &R[own]);
        if (a != own) {
            add_product(d, R[a].m[0], 3, &W[a], &move);
        }
        UNROLLED for (int n = 0; n < 9; n++) { W[a].m[n / 3][n % 3] = move.m[n / 3][n % 3]; }
        add_product(d, corner_hessian(g, own, a), d, &move, &force);
    }
    // The energy is the sum of this half and its transpose.
    for (int a = 0; a < g.arity; a++) {
        if (a == still) {
            continue;
        }
        mat3_floats half_force = no_matrix();
        add_product(d, corner_hessian(g, a, a), d, &W[a], &half_force);
        half_force = scaled(0.5F, &half_force);
        for (int c = 0; c < a; c++) {
            if (c != still) {
                add_product(d, corner_hessian(g, a, c), d, &W[c], &half_force);
            }
        }
        UNROLLED for (int k = 0; k < d; k++) {
            UNROLLED for (int n = 0; n < d * d; n++) {
                half_energy.m[n / d][n % d] += W[a].m[k][n / d] * half_force.m[k][n % d];
            }
        }
    }
    scatter_sums(pass, g, own, &force, &half_energy);
}

// What the next block will need at one of its corners.
KERNEL void prefetch_corner(const star_pass *pass, element_group g, int a) {
    const int *vertices = g.vertices + (g.arity + a) * SOLVER_LANES;
    const int *slots = g.slots + (corner_pairs(g.arity) + corner_pairs(a)) * SOLVER_LANES;
    for (int e = 0; e < FLOAT_COUNT; e++) {
        __builtin_prefetch(&pass->sums[vertices[e]].all[0]);
        __builtin_prefetch(&pass->sums[vertices[e]].all[23]);
        __builtin_prefetch(&pass->rotations[vertices[e]].entries[4]);
        for (int c = 0; c < a; c++) {
            const near_block *both = pass->near + 2 * (size_t)slots[c * SOLVER_LANES + e];
            __builtin_prefetch(&both[0].entries[0]);
            __builtin_prefetch(&both[1].entries[8]);
        }
    }
}

KERNEL void add_elements(int d, const star_pass *pass, const element_block *block) {
    const int arity = block->t->host.arity;
    const int *slots = block->t->slots + (size_t)block->index * corner_pairs(arity) * SOLVER_LANES;
    const bool is_last = block->index + 1 == layout_block_count(pass->ctx, &block->t->blocks);
    mat3_floats R[SOLVER_MAX_ARITY], W[SOLVER_MAX_ARITY];
    for (int first = 0; first < block->batch.count; first += FLOAT_COUNT) {
        element_group g = {.d = d,
                           .arity = arity,
                           .count = block->batch.count - first,
                           .hessian = (floats *)block->spare,
                           .vertices = block->vertices + first,
                           .slots = slots + first};
        for (int half = 0; half < 2; half++) {
            g.grounded |= lanes_any(narrow_hessians(g, block, first, half, pass->scale));
        }
        for (int a = 0; a < arity; a++) {
            gather_matrices(pass->rotations, g.vertices + a * SOLVER_LANES, &R[a]);
        }
        for (int own = 0; own < arity; own++) {
            if (!is_last) {
                prefetch_corner(pass, g, own);
            }
            add_corner(pass, g, own, R, W);
        }
    }
}

static void add(void *data, const element_block *block, int range) {
    (void)range;
    const star_pass pass = *(const star_pass *)data;
    if (block->dimension == 3) {
        add_elements(3, &pass, block);
    } else if (block->dimension == 2) {
        add_elements(2, &pass, block);
    } else {
        add_elements(1, &pass, block);
    }
}

const star_kernels ISA_NAME(star_kernels) = {add};
