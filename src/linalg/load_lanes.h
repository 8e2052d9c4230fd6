// Arithmetic on the rows of loads.h, in the precision of tiles.h. It takes whole vectors.
#ifndef LINALG_LOAD_LANES_H
#define LINALG_LOAD_LANES_H

#include "linalg/loads.h"
#include "linalg/tiles.h"

enum {
    LOAD_COUNT = LOAD_ROW_BYTES / sizeof(real),
    CACHED_DEPTH = 64 // rows of two bundles that the nearest cache holds
};

// NOLINTBEGIN(bugprone-macro-parentheses): it declares v
#define FOR_LOAD_VECTORS(v, loads)                                                                 \
    for (int v = (loads).begin / REAL_COUNT; (v)*REAL_COUNT < (loads).end; (v)++)
// NOLINTEND(bugprone-macro-parentheses)

KERNEL reals *load_lanes(load_row *row) { return (reals *)row; }

KERNEL void load_scale(load_span loads, load_row *to, real scale, load_row *from) {
    FOR_LOAD_VECTORS(v, loads) { load_lanes(to)[v] = scale * load_lanes(from)[v]; }
}

KERNEL void load_add(load_span loads, load_row *to, real weight, load_row *from) {
    FOR_LOAD_VECTORS(v, loads) { load_lanes(to)[v] += weight * load_lanes(from)[v]; }
}

// C -= A B, where A is `rows` by `depth` and its columns are `step` numbers apart.
KERNEL void loads_subtract(load_span loads, int rows, int depth, const real *A, size_t step,
                           const load_row *B, load_row *C) {
    const tile_product p = {depth, A, 1, step, (const real *)B, (real *)C, LOAD_COUNT};
    for (int j = loads.begin / REAL_COUNT * REAL_COUNT; j < loads.end; j += TILE_COLUMNS) {
        tiles_subtract(p, 0, rows, j, loads.end);
    }
}

// A load_product.
static inline void loads_multiply(load_span of_A, load_span of_B, int depth, const load_row *A,
                                  const load_row *B, load_row *C) {
    for (int k = 0; k < depth; k += CACHED_DEPTH) {
        loads_subtract(of_B, of_A.end - of_A.begin, MIN(CACHED_DEPTH, depth - k),
                       (const real *)(A + k) + of_A.begin, LOAD_COUNT, B + k, C + of_A.begin);
    }
}

#endif
