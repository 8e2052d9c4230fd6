// What the elements round a vertex (its star) add to its local blocks.
#ifndef BASIS_STAR_H
#define BASIS_STAR_H

#include "model/sweep.h"

// With V_j = R_j U_i[j] at each other corner, and vertex i's own axes not yet turned. The symmetric
// ones are lower triangles, row after row.
typedef union {
    struct {
        double H[6]; // sum of H_ii
        double K[6]; // sum of V_j' H_jk V_k
        double B[9]; // sum of H_ij V_j
    };
    _Alignas(64) double all[24];
} star_sums;

// Single precision will do, since the stars are only compared with what they were.
typedef struct {
    float entries[9];
} near_block;

typedef struct {
    const context *ctx;
    const near_block *near; // at star_near_index
    const mat3 *rotations;  // or NULL
    star_sums *sums;        // of each vertex
} star_pass;

// Where U_i[j] is, given the Hessian's block for that pair.
static inline size_t star_near_index(int block, int i, int j) {
    return 2 * (size_t)block + (i < j);
}

typedef struct {
    block_visitor *add; // on a star_pass
} star_kernels;

ISA_DECLARE(star_kernels, star_kernels);

#endif
