// A vertex's columns go together, so that each row is loaded once for all of them. Vectors are
// counted from the last row, so that the next vertex loads just what this one has stored.
#include "linalg/substitution.h"
#include "simd/lanes.h"

enum { MOST_AXES = 3 };

// z[rows below the columns] -= L z[columns], for d columns from j on.
KERNEL void eliminate(int d, int j, int height, const double *L, double *z) {
    const double *columns = L + (size_t)j * height;
    double solved[MOST_AXES];
    UNROLLED for (int c = 0; c < d; c++) {
        double sum = z[j + c];
        UNROLLED for (int i = 0; i < c; i++) { sum -= columns[i * height + j + c] * solved[i]; }
        z[j + c] = solved[c] = sum * (1 / columns[c * height + j + c]);
    }
    int r = j + d;
    for (; (height - r) % LANE_COUNT != 0; r++) {
        double sum = z[r];
        UNROLLED for (int c = 0; c < d; c++) { sum -= columns[c * height + r] * solved[c]; }
        z[r] = sum;
    }
    for (; r < height; r += LANE_COUNT) {
        lanes sum = *(loose_lanes *)(z + r);
        UNROLLED for (int c = 0; c < d; c++) {
            __builtin_prefetch(columns + (size_t)(c + d) * height + r);
            sum -= *(const loose_lanes *)(columns + c * height + r) * solved[c];
        }
        *(loose_lanes *)(z + r) = sum;
    }
}

// The transpose of that.
KERNEL void substitute(int d, int j, int height, const double *L, double *z) {
    const double *columns = L + (size_t)j * height;
    lanes sums[MOST_AXES] = {0};
    int r = height;
    for (; r - LANE_COUNT >= j + d; r -= LANE_COUNT) {
        UNROLLED for (int c = 0; c < d; c++) {
            const double *entries = columns + c * height + r - LANE_COUNT;
            __builtin_prefetch(entries - (size_t)d * height);
            sums[c] += *(const loose_lanes *)entries * *(loose_lanes *)(z + r - LANE_COUNT);
        }
    }
    double rest[MOST_AXES];
    UNROLLED for (int c = 0; c < d; c++) { rest[c] = z[j + c] - lanes_sum(sums[c]); }
    for (r--; r >= j + d; r--) {
        UNROLLED for (int c = 0; c < d; c++) { rest[c] -= columns[c * height + r] * z[r]; }
    }
    UNROLLED for (int c = d - 1; c >= 0; c--) {
        z[j + c] = rest[c] * (1 / columns[c * height + j + c]);
        UNROLLED for (int i = 0; i < c; i++) { rest[i] -= columns[i * height + j + c] * z[j + c]; }
    }
}

KERNEL void gather(int d, int count, const int *places, const double *y, double *z) {
    for (int r = 0; r < count; r++) {
        memcpy(z + d * r, y + d * places[r], d * sizeof *z);
    }
}

KERNEL void scatter(int d, int count, const int *places, const double *z, double *y) {
    for (int r = 0; r < count; r++) {
        memcpy(y + d * places[r], z + d * r, d * sizeof *y);
    }
}

KERNEL void upward_in(int d, substitution_run run) {
    for (int k = run.first, row = 0; k <= run.last; k++) {
        const supernode *node = &run.s->supernodes[k];
        const int *places = run.places ? run.places + row : node->rows;
        gather(d, node->height, places, run.y, run.work);
        for (int j = 0; j < d * node->width; j += d) {
            eliminate(d, j, d * node->height, run.L, run.work);
        }
        scatter(d, node->height, places, run.work, run.y);
        run.L += substitution_entries(d, node);
        row += node->height;
    }
}

KERNEL void downward_in(int d, substitution_run run) {
    for (int k = run.first; k <= run.last; k++) {
        run.L += substitution_entries(d, &run.s->supernodes[k]);
    }
    for (int k = run.last; k >= run.first; k--) {
        const supernode *node = &run.s->supernodes[k];
        run.L -= substitution_entries(d, node);
        gather(d, node->height, node->rows, run.y, run.work);
        for (int j = d * (node->width - 1); j >= 0; j -= d) {
            substitute(d, j, d * node->height, run.L, run.work);
        }
        scatter(d, node->width, node->rows, run.work, run.y);
    }
}

#define BY_DIMENSION(function, run)                                                                \
    ((run)->s->dimension == 3   ? function(3, *(run))                                              \
     : (run)->s->dimension == 2 ? function(2, *(run))                                              \
                                : function(1, *(run)))

static void upward(const substitution_run *run) { BY_DIMENSION(upward_in, run); }
static void downward(const substitution_run *run) { BY_DIMENSION(downward_in, run); }

const substitution_kernels ISA_NAME(substitution_kernels) = {upward, downward};
