// What the elements round a vertex (its star) add to its local blocks, in single precision.
//
// The blocks themselves would lose the small difference that matters, so these are sums over the
// whole move W, which is R_i at vertex i and R_j U_i[j] at each other corner. That is nearly a
// translation, which is taken out beforehand from an element that does not feel one.
#ifndef BASIS_STAR_H
#define BASIS_STAR_H

#include "model/sweep.h"

// The symmetric ones are lower triangles, row after row.
typedef union {
    struct {
        float H[6];      // H_ii
        float energy[6]; // W' H W, which is H_ii + B_i + B_i' + K_i in the basis's frame
        float force[9];  // row i of H W, which is R_i (H_ii + B_i)
    };
    _Alignas(32) float all[24];
} star_sums;

typedef struct {
    float entries[9];
} near_block;

typedef struct {
    const context *ctx;
    const near_block *near;      // at STAR_NEAR_INDEX
    const near_block *rotations; // of each vertex
    double scale;                // of the sums, which keeps them within a float's range
    star_sums *sums;             // of each vertex
} star_pass;

// Where U_i[j] is, given the Hessian's block for that pair. They may be vectors.
#define STAR_NEAR_INDEX(block, i, j) (2 * (block) + (((i) < (j)) & 1))

typedef struct {
    block_visitor *add; // on a star_pass
} star_kernels;

ISA_DECLARE(star_kernels, star_kernels);

#endif
