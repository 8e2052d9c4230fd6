// What the loop over coordinates reads of the basis, from either of its forms. All of it is in the
// basis's frame: U_i[j] stands for R_j U_i[j], and vertex i's own axes are turned by R_i.
#ifndef BASIS_SUBSPACE_H
#define BASIS_SUBSPACE_H

#include "model/hessian.h"

struct basis;

typedef struct {
    mat3 H; // H_ii
    mat3 B; // H_iC U_i
    mat3 K; // U_i' H_CC U_i
} local_blocks;

typedef struct {
    arena memory;
    local_blocks *blocks;
    mat3 *condensed; // G_ii^-1, which is H_ii - K_i at the basis pose
    mat3 *near;      // U_i[j], for each edge from i to j
    vec4 *columns;   // explicit: U_i's column for each axis, vertex after vertex
    vec4 *scratch;   // explicit: one vector for each worker
    mat3 *K_outside; // implicit: the part of K_i from beyond the elements round i
} subspace;

typedef struct {
    // Sets `condensed` and `near`, right after the factor was computed.
    bool (*build)(struct basis *b);
    // Sets each K at x, where the model's Hessian has just been assembled.
    bool (*stiffness)(struct basis *b, const vec4 *x);
    // p_i = U_i' q
    bool (*project)(struct basis *b, const vec4 *q, vec4 *p);
} subspace_form;

extern const subspace_form subspace_explicit, subspace_implicit;

// Refuses an explicit basis that would not fit.
bool subspace_check_size(const struct basis *b);
bool subspace_build(struct basis *b);
bool subspace_refresh_blocks(struct basis *b, const vec4 *x);
bool subspace_project(struct basis *b, const vec4 *q, vec4 *p);

#endif
