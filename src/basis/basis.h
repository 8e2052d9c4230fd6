// The perturbation basis U_i = -H_CC^-1 H_Ci, held as a factor of the Hessian at one pose. With G
// that Hessian's inverse, U_i = G_Ci G_ii^-1. Vectors in "the basis's frame" have each vertex's
// rotation since that pose taken out.
#ifndef BASIS_BASIS_H
#define BASIS_BASIS_H

#include "basis/patch.h"
#include "basis/snapshot.h"
#include "basis/subspace.h"
#include "linalg/factor.h"

// What a back-end wants of its basis.
typedef struct {
    const subspace_form *loop; // how the loop over coordinates reads U_i; NULL if it is R G R'
    bool refreshes_blocks;     // the loop's, between builds
    double noise;              // added to every entry of an explicit U_i
    bool packs;                // the factor has 16 bits an entry, where that will do
    bool corotates;
    bool tracks_edits;    // element by element
    bool patches;         // takes low-rank updates
    bool frugal;          // one of many, so it takes memory for those only when it must
    bool expects_changes; // as in factor_request
    int blas_threads;
} basis_plan;

typedef struct basis {
    snapshot held; // what the factor was computed from
    snapshot next; // the same for a rebuild that is under way
    model *m;
    basis_plan plan;
    solver_stats *stats; // of the solve under way
    arena memory;

    factor *factor;
    factor_facts facts;
    bool built, rebuilding;
    bool drift_was_confined; // when it last called for a rebuild
    unsigned builds;         // at a new pose
    unsigned version;        // changes with the factor, its patch and its rotations
    unsigned assembly;       // the model's, that the factor is of
    int repair;      // the rung of the latest repair; 0 where the Hessian was positive definite
    bool singular;   // to working precision
    bool checked;    // by basis_build_checked
    int untested;    // builds since the precision was last tested
    bool too_coarse; // 16 bits have failed since the latest edit

    mat3 *rotations;
    bool rotated; // else they are all the identity
    patch *patch; // NULL until there is one
    subspace subspace;
    vec4 *work[3];
} basis;

void basis_init(basis *b, model *m, const basis_plan *plan, solver_stats *stats);
// Leaves it as basis_init did.
void basis_clear(basis *b);

// ---- Computing it: build.c ----

bool basis_build(basis *b, const vec4 *x, solver_rebuild_cause cause);
// The same, in a precision that serves every vertex, however light.
bool basis_build_checked(basis *b, const vec4 *x);

// A rebuild in instalments. The first may decline, and then `rebuilding` stays false. The second
// does a share of the work, and sets `finished` when the new basis has taken the old one's place.
bool basis_begin_rebuild(basis *b, const vec4 *x);
bool basis_continue_rebuild(basis *b, double share, solver_rebuild_cause cause, bool *finished);

// ---- Computing a part of it again: refactor.c ----

// Takes in what the host has changed, at the pose that the basis has. With `drifted`, the vertices
// that have left that pose also take their place in x. Sets `done` unless that is not possible or
// would save little, and then the caller must rebuild.
bool basis_refactor(basis *b, const vec4 *x, bool drifted, bool *done);

// Factors the model's Hessian, which has just been assembled at x. It is made positive definite
// with as little change as will do.
bool repair_and_factor(basis *b, const vec4 *x, factor_request *request);

// ---- Using it: basis.c ----

// A request for the model's Hessian as it was last assembled, at this pose.
factor_request basis_request(const basis *b, const vec4 *pose);
// After the factor has changed.
void basis_note_factor(basis *b);

// Whether there is a factor, with a row for every vertex.
bool basis_is_whole(const basis *b);
// Whether the fixed axes are other than those it was built with.
bool basis_repinned(const basis *b);
// Whether the masses, the time step, a removed term, springs that have come or gone or a released
// pin have outdated it.
bool basis_outdated(const basis *b);

// Fits each vertex's rotation from the pose to x, if the plan co-rotates.
void basis_follow(basis *b, const vec4 *x);

void basis_to_frame(const basis *b, const vec4 *from, vec4 *to);
void basis_from_frame(const basis *b, const vec4 *from, vec4 *to);

// z = R G R' q, with the low-rank update in G, or else a packed factor's better way to turn. `z`
// may be `q`. An axis that was fixed after the basis was built is not quite zero in it.
bool basis_respond(basis *b, const vec4 *q, vec4 *z);

// The same among a few vertices, laid out as by factor_condense. It leaves the patch out.
bool basis_condense(basis *b, int known, int count, const int *vertices, double *G, size_t stride);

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
