// What the loop over coordinates reads of the basis, from either of its forms. All of it is in the
// basis's frame: U_i[j] stands for R_j U_i[j], and vertex i's own axes are turned by R_i.
#ifndef BASIS_SUBSPACE_H
#define BASIS_SUBSPACE_H

#include "basis/star.h"
#include "linalg/buffer.h"
#include "model/hessian.h"

struct basis;

typedef struct {
    mat3 H; // H_ii
    mat3 B; // H_iC U_i
    mat3 K; // U_i' H_CC U_i
} local_blocks;

typedef struct {
    buffer memory;
    local_blocks *blocks;
    mat3 *condensed; // G_ii^-1, which is H_ii - K_i at the basis pose
    // Explicit.
    vec4 *columns; // U_i's column for each axis, vertex after vertex
    vec4 *scratch; // one vector for each worker
    // Implicit. All but the first are empty unless the blocks are refreshed.
    double *G;             // where H has blocks
    near_block *near;      // U_i[j], as a star_pass has it
    local_blocks *outside; // the part of each from beyond the elements round i
    near_block *rotations; // the basis's
    star_sums *stars;
    double unit;   // of their stiffness
    mat3 *springs; // the contacts' part of H_ii
} subspace;

typedef struct {
    // Sets `condensed` and `blocks`, right after the factor was computed.
    bool (*build)(struct basis *b);
    // Sets `blocks` at x.
    bool (*refresh)(struct basis *b, const vec4 *x);
    // p_i = U_i' q
    bool (*project)(struct basis *b, const vec4 *q, vec4 *p);
} subspace_form;

extern const subspace_form subspace_explicit, subspace_implicit;

// Refuses an explicit basis that would not fit.
bool subspace_check_size(const struct basis *b);

#endif
