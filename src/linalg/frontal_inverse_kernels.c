// Lanes outside a front's finished rows take part in the vector arithmetic, but no real entry is
// ever computed from them.
#include "linalg/frontal_inverse.h"
#include "linalg/granule.h"

// A tile's sums fill most of the registers.
enum { MOST_VECTORS = VECTOR_BYTES == 64 ? 2 : 1 };

// Y has a block for each kept granule, of PANEL_WIDTH columns.
static void unpack(const panel_step *step) {
    const panel *own = step->numbers;
    const float *header = step->p->headers + own->header;
    const words *in = (const words *)(step->p->granules + own->granules);
    floats *out = (floats *)step->Y;
    for (int k = 0; k < own->kept * GRANULE_VECTORS; k++) {
        floats *column =
            out + k / GRANULE_VECTORS * GRANULE_VECTORS * PANEL_WIDTH + k % GRANULE_VECTORS;
        UNROLLED for (int j = 0; j < PANEL_WIDTH; j++) {
            column[j * GRANULE_VECTORS] = (floats){0};
            if (j < own->width) {
                const floats entry = j % 2 ? second_of(in[j / 2]) : first_of(in[j / 2]);
                column[j * GRANULE_VECTORS] = header[j] * entry;
            }
        }
        in += (own->width + 1) / 2;
    }
}

KERNEL int first_column(const panel_step *step) { return step->numbers->first + step->shift; }

// -Z Y, for `count` vectors of rows from `row` on, which is a constant.
KERNEL void multiply_tile(int count, const panel_step *step, int row,
                          floats sum[MOST_VECTORS][PANEL_WIDTH]) {
    const panel *own = step->numbers;
    const granule_number *numbers = granule_numbers(step->p->headers + own->header, own->width);
    const float *Z[MOST_VECTORS];
    UNROLLED for (int v = 0; v < count; v++) {
        Z[v] = step->Z + square_place(step->own, row + v * FLOAT_COUNT, 0);
        UNROLLED for (int j = 0; j < PANEL_WIDTH; j++) { sum[v][j] = (floats){0}; }
    }
    for (int g = 0; g < own->kept; g++) {
        const int top = GRANULE * numbers[g] + step->shift;
        const int end = MIN(top + GRANULE, step->own->size);
        const float *Y = step->Y + g * GRANULE * PANEL_WIDTH;
        for (int k = MAX(top, first_column(step) + own->width); k < end; k++) {
            UNROLLED for (int j = 0; j < PANEL_WIDTH; j++) {
                UNROLLED for (int v = 0; v < count; v++) {
                    sum[v][j] -= *(const floats *)(Z[v] + k * GRANULE) * Y[j * GRANULE + k - top];
                }
            }
        }
    }
}

// Writes a vector of Z21's rows, and the same columns of Z12.
KERNEL void store_rows(const panel_step *step, int row, const floats sum[PANEL_WIDTH]) {
    const int first = first_column(step), width = step->numbers->width;
    const int begin = MAX(first + width - row, 0), end = MIN(step->own->size - row, FLOAT_COUNT);
    for (int j = 0; j < width; j++) {
        *(floats *)(step->Z + square_place(step->own, row, first + j)) = sum[j];
        float *across = step->Z + square_place(step->own, first + j, row);
        for (int lane = begin; lane < end; lane++) {
            across[lane * GRANULE] = ((const float *)&sum[j])[lane];
        }
    }
}

KERNEL void multiply_rows(int count, const panel_step *step, int row) {
    floats sum[MOST_VECTORS][PANEL_WIDTH], kept[MOST_VECTORS][PANEL_WIDTH];
    multiply_tile(count, step, row, sum);
    UNROLLED for (int v = 0; v < count; v++) {
        UNROLLED for (int j = 0; j < PANEL_WIDTH; j++) { kept[v][j] = sum[v][j]; }
    }
    for (int v = 0; v < count; v++) {
        store_rows(step, row + v * FLOAT_COUNT, kept[v]);
    }
}

static void multiply(const panel_step *step, int begin, int end) {
    const unsigned mode = floats_flush_subnormals();
    int row = begin * GRANULE;
    for (; row + MOST_VECTORS * FLOAT_COUNT <= end * GRANULE; row += MOST_VECTORS * FLOAT_COUNT) {
        multiply_rows(MOST_VECTORS, step, row);
    }
    if (row < end * GRANULE) {
        multiply_rows(1, step, row);
    }
    floats_restore_mode(mode);
}

static void finish(const panel_step *step) {
    const int first = first_column(step), width = step->numbers->width;
    const float *inverse = step->p->inverses + step->numbers->inverse;
    const unsigned mode = floats_flush_subnormals();
    for (int row = first - first % FLOAT_COUNT; row < first + width; row += FLOAT_COUNT) {
        floats sum[MOST_VECTORS][PANEL_WIDTH], kept[PANEL_WIDTH];
        multiply_tile(1, step, row, sum);
        UNROLLED for (int j = 0; j < PANEL_WIDTH; j++) { kept[j] = sum[0][j]; }
        for (int i = MAX(row - first, 0); i < MIN(row + FLOAT_COUNT - first, width); i++) {
            for (int j = 0; j <= i; j++) {
                const float entry = inverse[j * width + i] + kept[j][first + i - row];
                step->Z[square_place(step->own, first + i, first + j)] = entry;
                step->Z[square_place(step->own, first + j, first + i)] = entry;
            }
        }
    }
    floats_restore_mode(mode);
}

// The child's rows go in runs that lie side by side in one granule of the parent.
static void inherit(const front *parent, const float *from, const front *child, float *to,
                    int begin, int end) {
    const int *map = child->parent_rows, count = child->size - child->pivots;
    const int last = MIN(end * GRANULE - child->pivots, count);
    for (int first = MAX(begin * GRANULE - child->pivots, 0), next; first < last; first = next) {
        const int row = child->pivots + first, lane = row % FLOAT_COUNT;
        const int most = MIN(FLOAT_COUNT - lane, GRANULE - map[first] % GRANULE);
        for (next = first + 1;
             next < MIN(last, first + most) && map[next] - map[first] == next - first;) {
            next++;
        }
        const words hit = (words)(floats_lane_numbers() >= lane);
        const float *source = from + square_place(parent, map[first], 0) - lane;
        floats *into = (floats *)(to + square_place(child, row - lane, child->pivots));
        for (int c = 0; c < count; c++, into += GRANULE_VECTORS) {
            *into = floats_select(hit, *(const loose_floats *)(source + map[c] * GRANULE), *into);
        }
    }
}

const frontal_inverse_kernels ISA_NAME(frontal_inverse_kernels) = {unpack, multiply, finish,
                                                                   inherit};
