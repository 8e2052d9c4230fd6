// The perturbation basis U_i = -H_CC^-1 H_Ci, held as a factor of the Hessian at one pose. With G
// that Hessian's inverse, U_i = G_Ci G_ii^-1. Vectors in "the basis's frame" have each vertex's
// rotation since that pose taken out.
#ifndef BASIS_BASIS_H
#define BASIS_BASIS_H

#include "basis/patch.h"
#include "basis/subspace.h"
#include "linalg/factor.h"
#include "model/hessian.h"

typedef struct basis {
    model *m;
    const solver_options *options;
    solver_stats *stats; // of the solve under way
    arena memory;
    bool is_inner; // of a hot spot in another problem

    factor *factor;
    bool built;
    unsigned builds;
    int repair;      // the rung of the latest repair; 0 where the Hessian was positive definite
    bool singular;   // to working precision
    bool checked;    // by basis_build_checked
    int untested;    // builds since the precision was last tested
    bool too_coarse; // 16 bits have failed since the latest edit

    // What it was built from.
    vec4 *pose;
    unsigned char *fixed;
    double weight;
    unsigned softenings, pattern_version, term_version;

    mat3 *rotations;
    bool rotated; // else they are all the identity
    patch patch;
    subspace subspace;
    vec4 *work[3];
} basis;

void basis_init(basis *b, model *m, const solver_options *options, solver_stats *stats);
// Leaves it as basis_init did.
void basis_clear(basis *b);

bool basis_build(basis *b, const vec4 *x, solver_rebuild_cause cause);

// The same, in a precision that serves every vertex, however light.
bool basis_build_checked(basis *b, const vec4 *x);

// Whether the fixed axes are other than those it was built with.
bool basis_repinned(const basis *b);
// Whether the masses, the time step, a removed term or a released pin have outdated it.
bool basis_outdated(const basis *b);

// Fits each vertex's rotation from the pose to x, if the policy co-rotates.
void basis_follow(basis *b, const vec4 *x);

void basis_to_frame(const basis *b, const vec4 *from, vec4 *to);
void basis_from_frame(const basis *b, const vec4 *from, vec4 *to);

// z = R G R' q, with the low-rank update in G, or else a packed factor's better way to turn. `z`
// may be `q`. An axis that was fixed after the basis was built is not quite zero in it.
bool basis_respond(basis *b, const vec4 *q, vec4 *z);

// Whether cc's loop over coordinates is just basis_respond.
bool basis_has_closed_form(const basis *b);

// Factors the Hessian at x, made positive definite with as little change as will do.
bool repair_and_factor(basis *b, const vec4 *x, factor_request *request);

typedef struct {
    const basis *b;
    const vec4 *from;
    vec4 *to;
} rotation_pass;

// Each is a part_job on a rotation_pass.
typedef struct {
    void (*fit)(void *pass, int part, int begin, int end);
    void (*to_frame)(void *pass, int part, int begin, int end);
    void (*from_frame)(void *pass, int part, int begin, int end);
} rotation_kernels;

ISA_DECLARE(rotation_kernels, rotation_kernels);

static inline mat3 basis_rotation(const basis *b, int v) {
    return b->rotated ? b->rotations[v] : mat3_diagonal(1);
}

#endif
