// P A = L U, where U has the unit diagonal. Pivots are chosen in panels of one cache line, and most
// of the matrix is updated once for a block of panels.
#include "linalg/dense.h"
#include "linalg/tiles.h"
#include <math.h>

enum {
    PANEL = DENSE_LINE,
    PANEL_VECTORS = PANEL / LANE_COUNT,
    BLOCK = 3 * PANEL, // deeper ones are hardly faster, and hold fewer zero tiles
    MASK_COLUMNS = 64 * TILE_COLUMNS,
    RUN_VECTORS = 8 // enough sums to hide their latency
};

typedef struct {
    int n, padded; // its columns, and the same in whole panels
    double *A;
    size_t stride;
    double *b;
} dense_system;

typedef struct {
    int begin, end;
} span;

KERNEL double *entry(const dense_system *s, int row, int column) {
    return s->A + row * s->stride + column;
}

// A block that is not zero mostly shows it in its first row.
KERNEL bool is_zero(const dense_system *s, span rows, span columns) {
    for (int i = rows.begin; i < rows.end;) {
        lane_mask bits = {0};
        for (const int end = i == rows.begin ? i + 1 : rows.end; i < end; i++) {
            for (int j = columns.begin; j < columns.end; j += LANE_COUNT) {
                bits |= *(const lane_mask *)entry(s, i, j);
            }
        }
        if (lanes_any(bits & INT64_MAX)) {
            return false;
        }
    }
    return true;
}

// ---- Updates ----

// A[rows, columns] -= A[rows, pivots] A[pivots, columns], but for tiles where either is zero.
static void subtract(const dense_system *s, span rows, span pivots, span columns) {
    const tile_product p = {.depth = pivots.end - pivots.begin,
                            .A = entry(s, 0, pivots.begin),
                            .row_step = s->stride,
                            .depth_step = 1,
                            .B = entry(s, pivots.begin, 0),
                            .C = s->A,
                            .stride = s->stride};
    for (; p.depth > 0 && columns.begin < columns.end; columns.begin += MASK_COLUMNS) {
        uint64_t live = 0; // a bit for each tile of columns
        for (int t = 0, j = columns.begin; t < 64 && j < columns.end; t++, j += TILE_COLUMNS) {
            const span tile = {j, MIN(j + TILE_COLUMNS, columns.end)};
            live |= (uint64_t)!is_zero(s, pivots, tile) << t;
        }
        for (int i = rows.begin; live && i < rows.end; i += TILE_ROWS) {
            const span tile = {i, MIN(i + TILE_ROWS, rows.end)};
            for (uint64_t left = is_zero(s, tile, pivots) ? 0 : live; left; left &= left - 1) {
                const int j = columns.begin + __builtin_ctzll(left) * TILE_COLUMNS;
                tiles_subtract(p, tile.begin, tile.end, j, columns.end);
            }
        }
    }
}

// Turns a panel's rows into those of U, to the right of it.
static void divide_by_triangle(const dense_system *s, int first, const double *reciprocals) {
    double L[PANEL][PANEL];
    for (int i = 0; i < PANEL; i++) {
        memcpy(L[i], entry(s, first + i, first), sizeof L[i]);
    }
    double *rows = entry(s, first, 0);
    const size_t stride = s->stride;
    for (int j = first + PANEL; j < s->padded; j += LANE_COUNT) {
        lanes U[PANEL];
        UNROLLED for (int i = 0; i < PANEL; i++) {
            U[i] = *(lanes *)(rows + i * stride + j);
            UNROLLED for (int k = 0; k < i; k++) { U[i] -= L[i][k] * U[k]; }
            U[i] *= reciprocals[i];
        }
        UNROLLED for (int i = 0; i < PANEL; i++) { *(lanes *)(rows + i * stride + j) = U[i]; }
    }
}

// ---- Panels ----

// Earlier blocks' columns are not read again.
KERNEL void swap_rows(const dense_system *s, int i, int k, int first_column) {
    lanes *one = (lanes *)entry(s, i, first_column), *other = (lanes *)entry(s, k, first_column);
    for (int v = (s->padded - first_column) / LANE_COUNT - 1; v >= 0; v--) {
        const lanes held = one[v];
        one[v] = other[v];
        other[v] = held;
    }
    const double load = s->b[i];
    s->b[i] = s->b[k];
    s->b[k] = load;
}

// The row with a column's largest entry so far.
typedef struct {
    int row;
    double size;
} candidate;

KERNEL void consider(candidate *best, int row, double value) {
    if (__builtin_expect(fabs(value) > best->size, 0)) {
        *best = (candidate){row, fabs(value)};
    }
}

// Eliminates column j from the panel and from b, down to `bottom`. Returns the next pivot's row.
KERNEL int eliminate(dense_system s, int first, int j, int bottom, double reciprocal) {
    static const double places[PANEL] = {0, 1, 2, 3, 4, 5, 6, 7};
    lanes *pivot_row = (lanes *)entry(&s, j, first), U[PANEL_VECTORS];
    UNROLLED for (int v = 0; v < PANEL_VECTORS; v++) {
        const lane_mask right = (lane_mask)(((const loose_lanes *)places)[v] > (double)(j - first));
        U[v] = lanes_select(right, pivot_row[v] * reciprocal, (lanes){0});
        pivot_row[v] = lanes_select(right, U[v], pivot_row[v]);
    }
    const double load = s.b[j] * reciprocal;
    s.b[j] = load;
    const int next = MIN(j + 1, first + PANEL - 1);
    const double next_of_U = *entry(&s, j, next);
    candidate best = {j + 1, 0};
    for (int i = j + 1; i < bottom; i++) {
        const double multiple = *entry(&s, i, j);
        consider(&best, i, *entry(&s, i, next) - multiple * next_of_U);
        UNROLLED for (int v = 0; v < PANEL_VECTORS; v++) {
            ((lanes *)entry(&s, i, first))[v] -= multiple * U[v];
        }
        s.b[i] -= multiple * load;
    }
    return best.row;
}

// Below the row that this returns, the panel is zero.
static int panel_bottom(const dense_system *s, span panel) {
    int bottom = s->n;
    for (; bottom > panel.end; bottom -= PANEL) {
        if (!is_zero(s, (span){bottom - PANEL, bottom}, panel)) {
            return bottom;
        }
    }
    return MIN(panel.end, s->n);
}

static bool factor_panel(const dense_system *s, int block_begin, int first, int bottom,
                         double *reciprocals) {
    candidate best = {first, 0};
    for (int i = first; i < bottom; i++) {
        consider(&best, i, *entry(s, i, first));
    }
    for (int j = first, row = best.row; j < MIN(first + PANEL, s->n); j++) {
        const double pivot = *entry(s, row, j);
        if (pivot == 0 || !isfinite(pivot)) {
            return false;
        }
        if (row != j) {
            swap_rows(s, j, row, block_begin);
        }
        reciprocals[j - first] = 1 / pivot;
        row = eliminate(*s, first, j, bottom, reciprocals[j - first]);
    }
    return true;
}

// ---- Solving ----

static bool factor_block(const dense_system *s, span block) {
    const span right = {block.end, s->padded};
    int lowest = block.end;
    for (int first = block.begin; first < block.end; first += PANEL) {
        const span panel = {first, first + PANEL};
        const int bottom = panel_bottom(s, panel);
        double reciprocals[PANEL];
        if (!factor_panel(s, block.begin, first, bottom, reciprocals)) {
            return false;
        }
        if (panel.end < s->n) {
            subtract(s, panel, (span){block.begin, first}, right);
            divide_by_triangle(s, first, reciprocals);
            subtract(s, (span){panel.end, bottom}, panel, (span){panel.end, block.end});
        }
        lowest = MAX(lowest, bottom);
    }
    subtract(s, (span){block.end, lowest}, block, right);
    return true;
}

// b = U^-1 b, a panel at a time. Returns whether it is finite.
static bool substitute(const dense_system *s) {
    const int last = s->padded - PANEL;
    double tail[PANEL] = {0}; // b has no padding
    bool finite = true;
    for (int first = last; first >= 0; first -= PANEL) {
        const int width = MIN(PANEL, s->n - first);
        double *x = s->b + first;
        lanes sums[PANEL] = {0};
        for (int j = s->padded - LANE_COUNT; j >= first + PANEL; j -= LANE_COUNT) {
            const lanes known = *(const loose_lanes *)(j < last ? s->b + j : tail + (j - last));
            UNROLLED for (int i = 0; i < PANEL; i++) {
                sums[i] += *(const lanes *)entry(s, first + i, j) * known;
            }
        }
        for (int i = width - 1; i >= 0; i--) {
            double value = x[i] - lanes_sum(sums[i]);
            for (int k = width - 1; k > i; k--) {
                value -= *entry(s, first + i, first + k) * x[k];
            }
            x[i] = value;
            finite &= isfinite(value) != 0;
        }
        if (first == last) {
            memcpy(tail, x, width * sizeof *x);
        }
    }
    return finite;
}

static bool solve(int n, double *A, size_t stride, double *b) {
    const dense_system s = {n, round_up(n, PANEL), A, stride, b};
    // Stale padding would hide zero tiles.
    for (int i = 0; n < s.padded && i < n; i++) {
        memset(entry(&s, i, n), 0, (s.padded - n) * sizeof *A);
    }
    for (int first = 0; first < n; first += BLOCK) {
        if (!factor_block(&s, (span){first, MIN(first + BLOCK, s.padded)})) {
            return false;
        }
    }
    return substitute(&s);
}

// ---- Sums of rows ----

KERNEL void add_run(int vectors, int count, const int *rows, const double *weights, const double *A,
                    size_t stride, lanes *y) {
    lanes sum[RUN_VECTORS];
    UNROLLED for (int v = 0; v < vectors; v++) { sum[v] = y[v]; }
    for (int k = 0; k < count; k++) {
        const lanes *row = (const lanes *)(A + (rows ? rows[k] : k) * stride);
        UNROLLED for (int v = 0; v < vectors; v++) { sum[v] += weights[k] * row[v]; }
    }
    UNROLLED for (int v = 0; v < vectors; v++) { y[v] = sum[v]; }
}

static void add_rows(int count, const int *rows, const double *weights, const double *A,
                     size_t stride, int columns, double *y) {
    int j = 0;
    UNROLLED for (int halvings = 0; halvings < 4; halvings++) {
        const int vectors = RUN_VECTORS >> halvings;
        for (; j + (vectors - 1) * LANE_COUNT < columns; j += vectors * LANE_COUNT) {
            add_run(vectors, count, rows, weights, A + j, stride, (lanes *)(y + j));
        }
    }
}

const dense_kernels ISA_NAME(dense_kernels) = {solve, add_rows};
