#include "basis/basis.h"

#include "base/tasks.h"
#include "linalg/vector.h"

enum { BUILDS_BETWEEN_TESTS = 8 };

void basis_init(basis *b, model *m, const solver_options *options, solver_stats *stats) {
    *b = (basis){.m = m, .options = options, .stats = stats};
}

void basis_clear(basis *b) {
    context *ctx = b->m->ctx;
    factor_destroy(b->factor);
    arena_clear(ctx, &b->subspace.memory);
    arena_clear(ctx, &b->patch.memory);
    arena_clear(ctx, &b->memory);
    basis_init(b, b->m, b->options, b->stats);
}

static bool allocate(basis *b) {
    context *ctx = b->m->ctx;
    if (b->memory.newest) {
        return true;
    }
    TAKE(ctx, &b->memory, b->pose, ctx->vertex_count);
    TAKE(ctx, &b->memory, b->fixed, ctx->vertex_count);
    TAKE(ctx, &b->memory, b->rotations, ctx->vertex_count);
    for (int k = 0; k < 3; k++) {
        TAKE(ctx, &b->memory, b->work[k], ctx->vertex_count);
    }
    b->factor = factor_create(ctx);
    if (!b->factor || b->memory.failed || !patch_allocate(b)) {
        basis_clear(b);
        return false;
    }
    return true;
}

bool basis_has_closed_form(const basis *b) {
    const solver_options *o = b->options;
    return o->method == SOLVER_NEWTON || o->method == SOLVER_CD ||
           (o->method == SOLVER_CC && o->basis_form == SOLVER_BASIS_IMPLICIT &&
            o->block_refresh == SOLVER_BLOCKS_WITH_BASIS);
}

// Tries the packed factor on the smooth load that it finds hardest. If it were exact, z = G q would
// leave no residual r; the ratio r' G r / q' G q is its squared error in energy.
static bool test_precision(basis *b, bool *good, bool *good_everywhere) {
    const model *m = b->m;
    context *ctx = m->ctx;
    vec4 *q = b->work[0], *z = b->work[1], *r = b->work[2];
    for (int v = 0; v < ctx->vertex_count; v++) {
        q[v] = vec4_without(m->stiffness[v] * vec4_load(ctx->dimension, (double[]){1, 0.8, 0.6}),
                            m->fixed[v]);
    }
    if (!factor_solve(b->factor, q, z)) {
        return false;
    }
    const double size = vector_dot(ctx, q, z);
    graph_multiply(ctx, &m->pattern, m->hessian, m->fixed, z, r);
    vector_add(ctx, r, -1, q, r);
    if (!factor_solve(b->factor, r, q)) {
        return false;
    }
    const double error = vector_dot(ctx, r, q);
    *good = error <= size;
    *good_everywhere = true;
    for (int v = 0; v < ctx->vertex_count; v++) {
        *good_everywhere &= vec4_dot(q[v], q[v]) <= 0.8 * vec4_dot(z[v], z[v]);
    }
    return true;
}

// Whether inertia is lost in the round-off of the stiffness, where a small pivot shows that nothing
// else holds the body.
static bool has_lost_inertia(const basis *b) {
    const model *m = b->m;
    bool lost = false;
    for (int v = 0; b->checked && v < m->ctx->vertex_count; v++) {
        lost |= m->mass[v] > 0 && m->weight * m->mass[v] < 1e-14 * m->stiffness[v];
    }
    return lost && factor_least_pivot(b->factor) < 1e-5;
}

static bool compute_factor(basis *b, const vec4 *x, solver_rebuild_cause cause) {
    const solver_options *o = b->options;
    b->too_coarse &= cause != SOLVER_REBUILD_EDIT;
    factor_request request = {
        .form = o->method != SOLVER_NEWTON && basis_has_closed_form(b) &&
                        o->precision == SOLVER_PRECISION_AUTO && !b->too_coarse
                    ? FACTOR_PACKED
                    : FACTOR_DOUBLES,
        .skips_seed = b->is_inner,
        .blas_threads = o->method == SOLVER_NEWTON ? MAX(o->blas_threads, 1) : 1};
    if (!repair_and_factor(b, x, &request)) {
        return false;
    }
    // A matrix that needed a shift is singular, which 16 bits cannot resolve.
    bool good = request.form != FACTOR_PACKED || request.shift == 0;
    const bool routine = cause != SOLVER_REBUILD_FIRST && cause != SOLVER_REBUILD_EDIT;
    b->untested = routine ? (b->untested + 1) % BUILDS_BETWEEN_TESTS : 0;
    bool good_everywhere = true;
    if (good && request.form == FACTOR_PACKED && (b->untested == 0 || b->checked) &&
        !test_precision(b, &good, &good_everywhere)) {
        return false;
    }
    b->too_coarse |= !good || (b->checked && !good_everywhere);
    request.form = FACTOR_DOUBLES;
    const bool ok =
        !(b->too_coarse && factor_describe(b->factor).turns) || repair_and_factor(b, x, &request);
    b->singular = request.shift > 0 || (ok && has_lost_inertia(b));
    return ok;
}

static bool build(basis *b, const vec4 *x, solver_rebuild_cause cause, bool checked) {
    model *m = b->m;
    b->built = false;
    b->checked = checked;
    if (!subspace_check_size(b) || !allocate(b) || !compute_factor(b, x, cause)) {
        return false;
    }
    vector_copy(m->ctx, x, b->pose);
    memcpy(b->fixed, m->fixed, m->ctx->vertex_count);
    b->weight = m->weight;
    b->softenings = m->softenings;
    b->pattern_version = m->pattern_version;
    b->term_version = m->term_version;
    b->rotated = false;
    for (term *t = m->terms; t < m->terms + m->term_count; t++) {
        t->lost_elements = t->edited = t->patched = false;
    }
    patch_forget(&b->patch);
    b->builds++;
    b->stats->rebuild_cause = cause;
    b->built = basis_has_closed_form(b) || subspace_build(b);
    return b->built;
}

bool basis_build(basis *b, const vec4 *x, solver_rebuild_cause cause) {
    return build(b, x, cause, false);
}

bool basis_build_checked(basis *b, const vec4 *x) {
    return build(b, x, SOLVER_REBUILD_STABILITY, true);
}

bool basis_repinned(const basis *b) {
    return memcmp(b->fixed, b->m->fixed, b->m->ctx->vertex_count) != 0;
}

bool basis_outdated(const basis *b) {
    const model *m = b->m;
    // A time step that only jitters costs no more than deformation does.
    bool outdated = b->softenings != m->softenings || fabs(m->weight - b->weight) > 0.2 * b->weight;
    for (int v = 0, end = basis_repinned(b) ? m->ctx->vertex_count : 0; v < end; v++) {
        outdated |= (b->fixed[v] & ~m->fixed[v]) != 0;
    }
    return outdated;
}

static void run_pass(const basis *b, part_job *job, const vec4 *from, vec4 *to) {
    if (b->rotated) {
        tasks_over_vertices(b->m->ctx, job, &(rotation_pass){b, from, to});
    } else if (from != to) {
        vector_copy(b->m->ctx, from, to);
    }
}

void basis_follow(basis *b, const vec4 *x) {
    const solver_basis_policy policy = b->options->basis_policy;
    b->rotated = b->m->ctx->dimension > 1 &&
                 (policy == SOLVER_POLICY_ADAPTIVE || policy == SOLVER_POLICY_COROTATED);
    if (b->rotated) {
        run_pass(b, ISA_SELECT(rotation_kernels, b->m->ctx->isa)->fit, x, NULL);
    }
}

void basis_to_frame(const basis *b, const vec4 *from, vec4 *to) {
    run_pass(b, ISA_SELECT(rotation_kernels, b->m->ctx->isa)->to_frame, from, to);
}

void basis_from_frame(const basis *b, const vec4 *from, vec4 *to) {
    run_pass(b, ISA_SELECT(rotation_kernels, b->m->ctx->isa)->from_frame, from, to);
}

bool basis_respond(basis *b, const vec4 *q, vec4 *z) {
    if (b->rotated && factor_describe(b->factor).turns && b->patch.count == 0) {
        return factor_solve_turned(b->factor, q, z);
    }
    basis_to_frame(b, q, z);
    if (!factor_solve(b->factor, z, z)) {
        return false;
    }
    patch_apply(b, z);
    basis_from_frame(b, z, z);
    return true;
}
