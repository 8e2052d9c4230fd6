// Moves numbers between vertices and a block's lanes.
#include "model/eigen_lanes.h"
#include "model/sweep.h"
#include "model/vertex_lanes.h"

// Instantiates a function for each dimension, so that its loops unroll.
#define BY_DIMENSION(block, function, ...)                                                         \
    ((block)->dimension == 3   ? function(3, block, __VA_ARGS__)                                   \
     : (block)->dimension == 2 ? function(2, block, __VA_ARGS__)                                   \
                               : function(1, block, __VA_ARGS__))

KERNEL void gather_in(int d, const element_block *block, const vec4 *x, double *to) {
    const int arity = block->t->host.arity, *vertices = block->vertices;
    if (block->shape.step == 1) {
        for (int lane = 0, count = block->batch.count; lane < count; lane++) {
            for (int a = 0; a < arity; a++, to += d) {
                memcpy(to, &x[vertices[a * SOLVER_LANES + lane]], d * sizeof *to);
            }
        }
        return;
    }
    for (int a = 0; a < arity; a++, to += d * SOLVER_LANES) {
        UNROLLED for (int lane = 0; lane < SOLVER_LANES; lane += LANE_COUNT) {
            lanes axes[3] = {0};
            gather_group(x, vertices + a * SOLVER_LANES + lane, axes);
            UNROLLED for (int k = 0; k < d; k++) {
                *(lanes *)(to + k * SOLVER_LANES + lane) = axes[k];
            }
        }
    }
}

static void gather(const element_block *block, const vec4 *x, double *to) {
    // The next blocks' parameters follow these, and seldom stay in the cache between sweeps.
    const int width = block->t->host.parameter_count * SOLVER_LANES;
    for (int k = 0; k < width; k += 8) {
        __builtin_prefetch(block->batch.parameters + 2 * width + k);
    }
    BY_DIMENSION(block, gather_in, x, to);
}

KERNEL double scatter_in(int d, const element_block *block, vec4 *g) {
    const int arity = block->t->host.arity, count = block->batch.count, *vertices = block->vertices;
    const int step = block->shape.step;
    const double *from = block->batch.gradient, *energy = block->batch.energy;
    for (int lane = 0; step == 1 && lane < count; lane++) {
        for (int a = 0; a < arity; a++, from += d) {
            vec4 corner;
            memcpy(&corner, from, sizeof corner);
            g[vertices[a * SOLVER_LANES + lane]] += vec4_only(corner, all_axes(d));
        }
    }
    for (int a = 0; step > 1 && a < arity; a++, from += d * step, vertices += SOLVER_LANES) {
        int lane = 0;
        for (; lane + LANE_COUNT <= count; lane += LANE_COUNT) {
            lanes axes[3] = {0};
            UNROLLED for (int k = 0; k < d; k++) {
                axes[k] = *(const lanes *)(from + k * SOLVER_LANES + lane);
            }
            scatter_group(axes, vertices + lane, g);
        }
        for (; lane < count; lane++) {
            const double *own = from + lane;
            g[vertices[lane]] +=
                (vec4){own[0], d > 1 ? own[step] : 0, d > 2 ? own[2 * step] : 0, 0};
        }
    }
    lanes sums = {0};
    int lane = 0;
    for (; lane + LANE_COUNT <= count; lane += LANE_COUNT) {
        sums += *(const lanes *)(energy + lane);
    }
    double sum = lanes_sum(sums);
    for (; lane < count; lane++) {
        sum += energy[lane];
    }
    return sum;
}

static double scatter(const element_block *block, vec4 *g) {
    return BY_DIMENSION(block, scatter_in, g);
}

// One pair of corners, for a run of elements. The matrix holds (v, u) for u <= v, and the batch its
// entries with column <= row.
typedef struct {
    const double *from;
    const int *slot, *first, *second;
    int row, step; // strides in the batch
    bool diagonal;
} corner_pair;

KERNEL void add_pair(int d, corner_pair p, int lane, int lane_step, double *values) {
    const double *from = p.from + lane * lane_step;
    double *restrict to = values + (size_t)p.slot[lane] * d * d;
    const ptrdiff_t down = p.first[lane] >= p.second[lane] ? p.row : p.step;
    const ptrdiff_t across = p.row + p.step - down, upper_down = p.diagonal ? across : down;
    const ptrdiff_t upper_across = p.row + p.step - upper_down;
    UNROLLED for (int k = 0; k < d * d; k++) {
        const int i = k / d, j = k % d;
        to[k] += j <= i ? from[i * down + j * across] : from[i * upper_down + j * upper_across];
    }
}

// The same for a vector of packed elements in three dimensions: eight entries go as vectors.
KERNEL void add_pairs(corner_pair p, int lane, double *values) {
    typedef int ints __attribute__((vector_size(VECTOR_BYTES / 2), may_alias));
    const lane_mask upright = __builtin_convertvector(
        *(const ints *)(p.first + lane) >= *(const ints *)(p.second + lane), lane_mask);
    lanes entries[9];
    UNROLLED for (int k = 0; k < 9; k++) {
        const lanes own = *(const lanes *)(p.from + k / 3 * p.row + k % 3 * p.step + lane);
        const lanes mirrored = *(const lanes *)(p.from + k % 3 * p.row + k / 3 * p.step + lane);
        entries[k] = !p.diagonal      ? lanes_select(upright, own, mirrored)
                     : k % 3 <= k / 3 ? own
                                      : mirrored;
    }
    UNROLLED for (int k = 0; k < 8; k += LANE_COUNT) { lanes_transpose(entries + k); }
    UNROLLED for (int e = 0; e < LANE_COUNT; e++) {
        double *to = values + (size_t)p.slot[lane + e] * 9;
        UNROLLED for (int k = 0; k < 8; k += LANE_COUNT) {
            *(loose_lanes *)(to + k) += entries[k + e];
        }
        to[8] += p.from[2 * (p.row + p.step) + lane + e];
    }
}

KERNEL void assemble_in(int d, const element_block *block, int step, double *values) {
    const int arity = block->t->host.arity, count = block->batch.count,
              row = block->shape.size * step;
    const int lane_step = block->shape.hessian_lane_step;
    const int *slot = block->t->slots + (size_t)block->index * corner_pairs(arity) * SOLVER_LANES;
    for (int a = 0; a < arity; a++) {
        for (int b = 0; b <= a; b++, slot += SOLVER_LANES) {
            const corner_pair p = {block->batch.hessian + d * (a * row + b * step),
                                   slot,
                                   block->vertices + a * SOLVER_LANES,
                                   block->vertices + b * SOLVER_LANES,
                                   row,
                                   step,
                                   a == b};
            int lane = 0;
            for (; d == 3 && step > 1 && lane + LANE_COUNT <= count; lane += LANE_COUNT) {
                add_pairs(p, lane, values);
            }
            for (; lane < count; lane++) {
                add_pair(d, p, lane, lane_step, values);
            }
        }
    }
}

static void assemble(const element_block *block, double *values) {
    BY_DIMENSION(block, assemble_in, block->shape.step, values);
}

KERNEL void add_diagonal_in(int d, const element_block *block, mat3 *diagonal) {
    const batch_shape shape = block->shape;
    const int row = shape.size * shape.step, count = block->batch.count;
    for (int a = 0; a < block->t->host.arity; a++) {
        const double *from = block->batch.hessian + d * a * (row + shape.step);
        for (int lane = 0; lane < count; lane++, from += shape.hessian_lane_step) {
            mat3 *restrict to = &diagonal[block->vertices[a * SOLVER_LANES + lane]];
            UNROLLED for (int k = 0; k < d * d; k++) {
                const int i = k / d, j = k % d;
                to->m[i][j] += from[MAX(i, j) * row + MIN(i, j) * shape.step];
            }
        }
    }
}

static void add_diagonal(const element_block *block, mat3 *diagonal) {
    BY_DIMENSION(block, add_diagonal_in, diagonal);
}

static bool negative_part(const element_block *block, double allowed, element_block *out) {
    const int n = block->shape.size;
    double *result = block->spare;
    lanes *A = (lanes *)(result + n * n * SOLVER_LANES), *V = A + n * n;
    bool any = false;
    for (int first = 0; first < block->batch.count; first += LANE_COUNT) {
        for (int row = 0; row < n; row++) {
            for (int column = 0; column <= row; column++) {
                lanes entry = {0};
                UNROLLED for (int k = 0; k < LANE_COUNT; k++) {
                    entry[k] = block_hessian_entry(block, first + k, row, column);
                }
                A[row * n + column] = A[column * n + row] = entry;
            }
        }
        any |= eigen_negative_part(n, allowed, A, V, (lanes *)(result + first),
                                   SOLVER_LANES / LANE_COUNT);
    }
    *out = *block;
    out->batch.hessian = result;
    out->shape.step = SOLVER_LANES;
    out->shape.hessian_lane_step = 1;
    return any;
}

const block_kernels ISA_NAME(block_kernels) = {gather, scatter, assemble, add_diagonal,
                                               negative_part};
