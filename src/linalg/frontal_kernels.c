// Entries above a front's diagonal or below its last row take part in the vector arithmetic, but no
// real entry is ever computed from them.
#include "base/tasks.h"
#include "linalg/floats.h"
#include "linalg/frontal.h"

enum { STRIP_VECTORS = STRIP / FLOAT_COUNT, TILE_VECTORS = VECTOR_BYTES == 64 ? 3 : 2 };

enum { PIVOT_RUN = 96 }; // of two strips, which fit in the nearest cache

// The matrix has a unit diagonal, so a smaller pivot is round-off.
static const float least_pivot = 2e-7F;

typedef struct {
    float *numbers;
    int top, rows, vectors;
} strip_view;

KERNEL void add_matrix(int d, const frontal *f, int k, const strip_view *to) {
    const symbolic *s = f->s;
    const supernode *node = &s->supernodes[k];
    const int padding = f->fronts[k].padding;
    for (int j = 0; to->top == 0 && j < padding; j++) {
        to->numbers[j * STRIP + j] = 1;
    }
    for (int c = 0; c < node->width && padding + d * c < to->top + to->rows; c++) {
        const int column = node->first + c;
        float *first = to->numbers + (padding + d * c) * STRIP;
        for (int e = s->entry_start[column]; e < s->entry_start[column + 1]; e++) {
            const int row = padding + d * s->entries[e].local_row - to->top;
            if (row >= 0 && row < STRIP) {
                // The matrix is in another order than the factor.
                const symbolic_entry *ahead = &s->entries[MIN(e + 24, s->entry_start[s->size] - 1)];
                __builtin_prefetch(f->job.A->values + (size_t)ahead->block * d * d);
                __builtin_prefetch(f->job.A->values + (size_t)(ahead->block + 1) * d * d - 1);
                UNROLLED for (int n = 0; n < d * d; n++) {
                    first[n / d * STRIP + row + n % d] =
                        (float)scaled_entry(d, f->job.A, column, &s->entries[e], n % d, n / d);
                }
            }
        }
    }
}

// Adds what a child left. Its rows go in runs that each land in one vector of the strip.
static void add_child(const front *child, const float *numbers, const strip_view *to) {
    const int *map = child->parent_rows, count = child->size - child->pivots;
    int begin = 0;
    for (int span = count; span > 0; span /= 2) {
        while (begin + span <= count && map[begin + span - 1] < to->top) {
            begin += span;
        }
    }
    for (int end; begin < count && map[begin] < to->top + STRIP; begin = end) {
        const int row = child->pivots + begin, lane = map[begin] % FLOAT_COUNT;
        const int limit = MIN(count, begin + STRIP - row % STRIP), base = map[begin] - lane;
        const float *from =
            numbers + strip_offset(row / STRIP) + child->pivots * STRIP + row % STRIP;
        floats *into = (floats *)(to->numbers + base - to->top);
#if VECTOR_BYTES == 64
        unsigned lanes_hit = 0;
        for (end = begin; end < limit && map[end] < base + FLOAT_COUNT; end++) {
            lanes_hit |= 1U << (map[end] - base);
        }
        const __mmask16 loaded = (__mmask16)((1U << (end - begin)) - 1);
        for (int c = 0; c < end; c++) {
            into[map[c] * STRIP_VECTORS] += (floats)_mm512_maskz_expand_ps(
                (__mmask16)lanes_hit, _mm512_maskz_loadu_ps(loaded, from + c * STRIP));
        }
#else
        // Without an instruction that spreads lanes, a run must also be unbroken.
        for (end = begin; end < limit && map[end] < base + FLOAT_COUNT &&
                          map[end] - map[begin] == end - begin;) {
            end++;
        }
        const words hit = (words)(floats_lane_numbers() >= lane) &
                          (words)(floats_lane_numbers() < lane + end - begin);
        for (int c = 0; c < end; c++) {
            const floats run = *(const loose_floats *)(from + c * STRIP - lane);
            into[map[c] * STRIP_VECTORS] += (floats)(hit & (words)run);
        }
#endif
    }
}

// C -= A B' over `depth` columns, for `count` vectors of rows and one tile of columns. With the
// tile's `triangle`, C is then divided by it.
KERNEL void update_tile(int count, int depth, const floats *A, const float *B,
                        const float *triangle, floats *C) {
    floats sum[TILE_WIDTH][TILE_VECTORS] = {0};
    for (int k = 0; k < depth; k++, A += STRIP_VECTORS, B += STRIP) {
        UNROLLED for (int j = 0; j < TILE_WIDTH; j++) {
            UNROLLED for (int v = 0; v < count; v++) { sum[j][v] += A[v] * B[j]; }
        }
    }
    UNROLLED for (int j = 0; j < TILE_WIDTH; j++) {
        UNROLLED for (int v = 0; v < count; v++) {
            sum[j][v] = C[j * STRIP_VECTORS + v] - sum[j][v];
        }
    }
    if (triangle) {
        UNROLLED for (int j = 0; j < TILE_WIDTH; j++) {
            const float reciprocal = 1 / triangle[j * STRIP + j];
            UNROLLED for (int v = 0; v < count; v++) {
                UNROLLED for (int i = 0; i < j; i++) {
                    sum[j][v] -= sum[i][v] * triangle[i * STRIP + j];
                }
                sum[j][v] *= reciprocal;
            }
        }
    }
    UNROLLED for (int j = 0; j < TILE_WIDTH; j++) {
        UNROLLED for (int v = 0; v < count; v++) { C[j * STRIP_VECTORS + v] = sum[j][v]; }
    }
}

KERNEL void update_tiles(int count, int depth, const floats *A, const float *B,
                         const float *triangle, floats *C) {
    for (; count >= TILE_VECTORS; count -= TILE_VECTORS, A += TILE_VECTORS, C += TILE_VECTORS) {
        update_tile(TILE_VECTORS, depth, A, B, triangle, C);
    }
    if (count == 2) {
        update_tile(2, depth, A, B, triangle, C);
    } else if (count == 1) {
        update_tile(1, depth, A, B, triangle, C);
    }
}

// Factors a tile of columns whose diagonal starts at `row` of this strip.
static bool factor_tile(float *tile, int row, int vectors) {
    bool definite = true;
    for (int j = 0; j < TILE_WIDTH; j++) {
        const float pivot = tile[j * STRIP + row + j];
        definite &= pivot > least_pivot;
        const float reciprocal = 1 / sqrtf(pivot > least_pivot ? pivot : 1);
        floats *column = (floats *)(tile + j * STRIP);
        for (int v = row / FLOAT_COUNT; v < vectors; v++) {
            column[v] *= reciprocal;
        }
        for (int later = j + 1; later < TILE_WIDTH; later++) {
            const float multiple = tile[j * STRIP + row + later];
            for (int v = row / FLOAT_COUNT; v < vectors; v++) {
                ((floats *)(tile + later * STRIP))[v] -= multiple * column[v];
            }
        }
    }
    return definite;
}

// Takes the pivots [begin, end) out of the tile of columns at c.
KERNEL void update_columns(const float *numbers, const strip_view *strip, int c, int begin, int end,
                           bool divides) {
    const int v = MAX(c - strip->top, 0) / FLOAT_COUNT;
    const float *rows = numbers + strip_offset(c / STRIP) + c % STRIP;
    update_tiles(strip->vectors - v, end - begin,
                 (const floats *)(strip->numbers + begin * STRIP) + v, rows + begin * STRIP,
                 divides ? rows + c * STRIP : NULL, (floats *)(strip->numbers + c * STRIP) + v);
}

// A strip's width of columns share their operands, so they go together, by runs of
// pivots that stay in the cache. Returns the first pivot that is left.
static int update_by_runs(const front *own, const float *numbers, const strip_view *strip,
                          int first) {
    const int end = MIN(first + STRIP, strip->top + strip->rows);
    int pivot = own->padding;
    for (; pivot + PIVOT_RUN <= MIN(first, own->pivots); pivot += PIVOT_RUN) {
        const float *next = numbers + strip_offset(first / STRIP) + (pivot + PIVOT_RUN) * STRIP;
        for (int c = first; c < end; c += TILE_WIDTH) {
            for (int k = 0; k < PIVOT_RUN * TILE_WIDTH; k += GRANULE) {
                __builtin_prefetch(next + (c - first) * PIVOT_RUN + k, 0, 2);
            }
            update_columns(numbers, strip, c, pivot, pivot + PIVOT_RUN, false);
        }
    }
    return pivot;
}

static void eliminate(frontal *f, const front *own, const float *numbers, const strip_view *strip,
                      atomic_int *done) {
    atomic_int *finished = done ? &done[strip->top / STRIP] : NULL;
    for (int c = 0, first_pivot = 0; c < strip->top + strip->rows; c += TILE_WIDTH) {
        if (finished && c == own->pivots) {
            atomic_store_explicit(finished, 1, memory_order_release); // all that others read
        }
        if (done && c < strip->top && c % STRIP == 0) {
            tasks_wait_until(&done[c / STRIP], 1);
        }
        if (c % STRIP == 0) {
            first_pivot = update_by_runs(own, numbers, strip, c);
        }
        const bool pivotal = c < own->pivots, diagonal = c >= strip->top;
        update_columns(numbers, strip, c, first_pivot, MIN(c, own->pivots), pivotal && !diagonal);
        if (pivotal && diagonal &&
            !factor_tile(strip->numbers + c * STRIP, c - strip->top, strip->vectors)) {
            atomic_store(&f->indefinite, true);
        }
    }
    if (finished) {
        atomic_store_explicit(finished, 1, memory_order_release);
    }
}

static void factor_strip(frontal *f, int k, int strip, atomic_int *done, int worker) {
    const front *own = &f->fronts[k];
    float *numbers = front_memory(f, k, worker);
    const int rows = MIN(STRIP, own->size - strip * STRIP), d = f->s->dimension;
    const strip_view view = {numbers + strip_offset(strip), strip * STRIP, rows,
                             round_up(rows, FLOAT_COUNT) / FLOAT_COUNT};
    const unsigned mode = floats_flush_subnormals();
    memset(view.numbers, 0, round_up(view.top + rows, TILE_WIDTH) * sizeof(float[STRIP]));
    if (d == 3) {
        add_matrix(3, f, k, &view);
    } else {
        add_matrix(d, f, k, &view);
    }
    for (int child = own->first_child; child >= 0; child = f->fronts[child].next_sibling) {
        add_child(&f->fronts[child], front_memory(f, child, worker), &view);
    }
    eliminate(f, own, numbers, &view, done);
    floats_restore_mode(mode);
}

// Copies whole vectors, so it writes a little past both ends.
static void read_column(const void *source, int column, int row, int height, float *to) {
    const front_columns *from = source;
    const int first = from->padding + row, end = from->padding + height;
    const float *numbers = from->numbers + (from->padding + column) * STRIP;
    for (int r = first - first % FLOAT_COUNT; r < end; r += FLOAT_COUNT) {
        *(loose_floats *)(to + r - first) =
            *(const floats *)(numbers + strip_offset(r / STRIP) + r % STRIP);
    }
}

const frontal_kernels ISA_NAME(frontal_kernels) = {factor_strip, read_column};
