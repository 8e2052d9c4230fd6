// Products of small matrices, summed in registers. They are in doubles, unless the file that
// includes this defines TILES_OF_FLOATS first.
#ifndef LINALG_TILES_H
#define LINALG_TILES_H

#include "simd/lanes.h"
#include <stddef.h>

#ifdef TILES_OF_FLOATS
typedef float real;
#else
typedef double real;
#endif
typedef real reals __attribute__((vector_size(VECTOR_BYTES), may_alias));

enum { REAL_COUNT = VECTOR_BYTES / sizeof(real) };

// A tile's sums, a row of B and an entry of A fill the registers.
enum {
    TILE_ROWS = VECTOR_BYTES == 64 ? 8 : 4,
    TILE_VECTORS = 3,
    TILE_COLUMNS = TILE_VECTORS * REAL_COUNT
};

// C -= A B. The rows of B and C are aligned, and `stride` numbers apart.
typedef struct {
    int depth;
    const real *A; // with entry (i, k) at i * row_step + k * depth_step
    size_t row_step, depth_step;
    const real *B;
    real *C;
    size_t stride;
} tile_product;

// `rows` and `vectors` are constants.
KERNEL void tile_subtract(int rows, int vectors, tile_product p, int first_row, int first_column) {
    const real *A = p.A + first_row * p.row_step, *B = p.B + first_column;
    real *C = p.C + first_row * p.stride + first_column;
    reals sum[TILE_ROWS][TILE_VECTORS] = {0};
    for (int k = 0; k < p.depth; k++, A += p.depth_step, B += p.stride) {
        UNROLLED for (int i = 0; i < rows; i++) {
            UNROLLED for (int v = 0; v < vectors; v++) {
                sum[i][v] += A[i * p.row_step] * ((const reals *)B)[v];
            }
        }
    }
    UNROLLED for (int i = 0; i < rows; i++) {
        UNROLLED for (int v = 0; v < vectors; v++) {
            ((reals *)(C + i * p.stride))[v] -= sum[i][v];
        }
    }
}

KERNEL void tile_subtract_rows(int vectors, tile_product p, int row, int end, int first_column) {
    for (; row + TILE_ROWS <= end; row += TILE_ROWS) {
        tile_subtract(TILE_ROWS, vectors, p, row, first_column);
    }
    for (; row + TILE_ROWS / 2 <= end; row += TILE_ROWS / 2) {
        tile_subtract(TILE_ROWS / 2, vectors, p, row, first_column);
    }
    for (; row < end; row++) {
        tile_subtract(1, vectors, p, row, first_column);
    }
}

// On rows [row, end), and one tile of columns, less its vectors from `column_limit` on.
KERNEL void tiles_subtract(tile_product p, int row, int end, int first_column, int column_limit) {
    if (first_column + 2 * REAL_COUNT < column_limit) {
        tile_subtract_rows(3, p, row, end, first_column);
    } else if (first_column + REAL_COUNT < column_limit) {
        tile_subtract_rows(2, p, row, end, first_column);
    } else {
        tile_subtract_rows(1, p, row, end, first_column);
    }
}

#endif
