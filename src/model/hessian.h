// The Hessian of the energy.
#ifndef MODEL_HESSIAN_H
#define MODEL_HESSIAN_H

#include "model/energy.h"

// Sets the model's `hessian` and `stiffness`.
bool hessian_assemble(model *m, const vec4 *x);

// The same for another `start`. Each block is also shown to `visit`.
typedef struct {
    const vec4 *x, *start;
    block_visitor *visit;
    void *data;
} hessian_request;

bool hessian_assemble_as(model *m, const hessian_request *request);

// Only the diagonal blocks, and the model's `stiffness`.
bool hessian_diagonal(model *m, const vec4 *x, mat3 *blocks);

// Adds to `values` what leaves no element an eigenvalue below -`allowed` times its mean one. Sets
// `any` if that is not nothing.
bool hessian_add_negative_parts(model *m, const vec4 *x, double allowed, double *values, bool *any);

// Of an array like the model's `hessian`, with the spare blocks that idle pairs add zeros to.
static inline size_t hessian_length(const model *m) {
    return graph_offset(&m->pattern, m->pattern.block_count + 2 * m->ctx->parts);
}

// Fails with SOLVER_NOT_HELD if some body can move rigidly at no cost. The model must hold the
// Hessian at x.
bool hessian_check_support(model *m, const vec4 *x);

#endif
