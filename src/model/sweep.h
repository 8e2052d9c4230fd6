// Evaluates terms block by block, and shows each block's results to a visitor.
#ifndef MODEL_SWEEP_H
#define MODEL_SWEEP_H

#include "model/model.h"

typedef struct {
    const term *t;
    int index;           // in its layout
    const int *members;  // each lane's index in the model's term
    const int *vertices; // [corner][lane]
    int dimension;
    batch_shape shape;
    solver_batch batch;
    double *spare; // 2 size^2 + size entries for each lane
} element_block;

// A visitor may write to whatever belongs to the block's vertices, its elements or its range.
typedef void block_visitor(void *data, const element_block *block, int range);

typedef struct {
    const vec4 *x;
    const vec4 *start; // in place of the model's; or NULL
    bool hessian;
    block_visitor *visit;
    void *data;
    const layout *layouts; // one for each term, in place of their own; or NULL
    // Either may be NULL, for all. The second sees a block before it is evaluated.
    bool (*takes_term)(void *data, const term *t);
    bool (*takes_block)(void *data, const element_block *block);
    bool serial; // on one thread, so that the visitor may write anywhere
} sweep;

bool sweep_run(model *m, const sweep *s);

static inline double block_hessian_entry(const element_block *b, int lane, int row, int column) {
    return batch_hessian_entry(&b->batch, b->shape, lane, row, column);
}

// Sets each lane's sum of the magnitudes on its Hessian's diagonal.
void block_traces(const element_block *block, double traces[SOLVER_LANES]);

// The block of one element's Hessian for two of its corners.
mat3 block_corner_hessian(const element_block *b, int lane, int row_corner, int column_corner);

typedef struct {
    void (*gather)(const element_block *block, const vec4 *x, double *to);
    // Adds the gradients to g, and returns the sum of the energies.
    double (*scatter)(const element_block *block, vec4 *g);
    // Adds the Hessians to a matrix of the model's pattern.
    void (*assemble)(const element_block *block, double *values);
    // Adds their diagonal blocks to each vertex's.
    void (*add_diagonal)(const element_block *block, mat3 *diagonal);
    // Describes in `out` what must be added to each Hessian to leave no negative eigenvalue. That
    // is zero for an element whose eigenvalues all exceed -`allowed` times their mean. Returns
    // false if it is zero for all.
    bool (*negative_part)(const element_block *block, double allowed, element_block *out);
} block_kernels;

ISA_DECLARE(block_kernels, block_kernels);

#endif
