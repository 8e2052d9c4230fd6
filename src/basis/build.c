// Builds the basis at a new pose, in 16 bits where that serves and in doubles where it does not.
#include "basis/basis.h"

#include "linalg/vector.h"

// Deformation seldom changes what precision is needed, so most rebuilds skip the test.
enum { BUILDS_BETWEEN_TESTS = 8 };
// Squared. It must be well under 1, which a factor that is far too stiff only approaches.
static const double MOST_ERROR = 0.5;
// In a checked factor, one step of refinement leaves at most this share of any vertex's move,
// squared.
static const double MOST_LOCAL_ERROR = 0.8;
// Under this share of a vertex's stiffness, its inertia is lost in the factor's round-off. That
// matters only where nothing else holds the body, which a pivot under the second figure shows.
static const double LOST_INERTIA = 1e-14, LOOSE_PIVOT = 1e-5;

static bool allocate(basis *b) {
    context *ctx = b->m->ctx;
    if (b->factor) {
        return true;
    }
    if (b->plan.corotates) {
        TAKE_VERTICES(ctx, &b->memory, b->rotations);
    }
    for (int k = 0; k < 3; k++) {
        TAKE_VERTICES(ctx, &b->memory, b->work[k]);
    }
    bool ok = !b->memory.failed && snapshot_allocate(ctx, &b->held);
    if (ok && b->plan.patches && !b->plan.frugal) {
        b->patch = patch_create(ctx);
        ok = b->patch != NULL;
    }
    b->factor = ok ? factor_create(ctx) : NULL;
    if (!b->factor) {
        basis_clear(b);
    }
    return b->factor != NULL;
}

// Tries the packed factor on the smooth load that it finds hardest. If it were exact, z = G q would
// leave no residual r; the ratio r' G r / q' G q is its squared error in energy.
static bool test_precision(basis *b, bool *good) {
    const model *m = b->m;
    context *ctx = m->ctx;
    vec4 *q = b->work[0], *z = b->work[1], *r = b->work[2];
    const vec4 oblique = vec4_load(ctx->dimension, (double[]){1, 0.8, 0.6});
    for (int v = 0; v < ctx->vertex_count; v++) {
        q[v] = vec4_without(m->stiffness[v] * oblique, m->fixed[v]);
    }
    if (!factor_solve(b->factor, q, z)) {
        return false;
    }
    const double size = vector_dot(ctx, q, z);
    graph_multiply(ctx, &m->pattern, m->hessian, m->fixed, z, r);
    vector_add(ctx, r, -1, q, r);
    vec4 *correction = q;
    if (!factor_solve(b->factor, r, correction)) {
        return false;
    }
    *good = vector_dot(ctx, r, correction) <= MOST_ERROR * size;
    for (int v = 0; b->checked && v < ctx->vertex_count; v++) {
        *good &= vec4_dot(correction[v], correction[v]) <= MOST_LOCAL_ERROR * vec4_dot(z[v], z[v]);
    }
    return true;
}

static bool has_lost_inertia(const basis *b) {
    const model *m = b->m;
    bool lost = false;
    for (int v = 0; m->weight > 0 && v < m->ctx->vertex_count; v++) {
        lost |= m->mass[v] > 0 && m->weight * m->mass[v] < LOST_INERTIA * m->stiffness[v];
    }
    return lost && factor_least_pivot(b->factor) < LOOSE_PIVOT;
}

static bool assemble_and_factor(basis *b, factor_request *request) {
    if (!snapshot_assemble(b->m, &b->held, b->plan.tracks_edits)) {
        return false;
    }
    *request = basis_request(b, b->held.pose);
    return repair_and_factor(b, b->held.pose, request);
}

static bool compute_factor(basis *b, solver_rebuild_cause cause) {
    const bool routine = cause != SOLVER_REBUILD_FIRST && cause != SOLVER_REBUILD_EDIT;
    factor_request request;
    b->too_coarse &= cause != SOLVER_REBUILD_EDIT;
    b->untested = routine ? (b->untested + 1) % BUILDS_BETWEEN_TESTS : 0;
    if (!assemble_and_factor(b, &request)) {
        return false;
    }
    if (request.form == FACTOR_PACKED) {
        // A matrix that needed a shift is singular, which 16 bits cannot resolve.
        bool good = request.shift == 0;
        if (good && (b->untested == 0 || b->checked) && !test_precision(b, &good)) {
            return false;
        }
        while (!good && request.shift == 0 && factor_sharpen(b->factor)) {
            if (!assemble_and_factor(b, &request) || !test_precision(b, &good)) {
                return false;
            }
            good &= request.shift == 0;
        }
        b->too_coarse = !good;
        if (b->too_coarse && !assemble_and_factor(b, &request)) {
            return false;
        }
    }
    b->singular = request.shift > 0 || has_lost_inertia(b);
    return true;
}

static void set_pose(const model *m, snapshot *s, const vec4 *x) {
    vector_copy(m->ctx, x, s->pose);
    vector_copy(m->ctx, m->start, s->start);
}

static bool build(basis *b, const vec4 *x, solver_rebuild_cause cause, bool checked) {
    b->built = false;
    if (!subspace_check_size(b) || !allocate(b)) {
        return false;
    }
    b->checked = checked;
    set_pose(b->m, &b->held, x);
    if (!compute_factor(b, cause)) {
        return false;
    }
    snapshot_take(b->m, &b->held);
    basis_note_factor(b);
    b->builds++;
    b->assembly = b->m->assemblies;
    b->stats->rebuild_cause = cause;
    b->built = !b->plan.loop || b->plan.loop->build(b);
    return b->built;
}

bool basis_build(basis *b, const vec4 *x, solver_rebuild_cause cause) {
    return build(b, x, cause, false);
}

bool basis_build_checked(basis *b, const vec4 *x) {
    return build(b, x, SOLVER_REBUILD_STABILITY, true);
}

bool basis_begin_rebuild(basis *b, const vec4 *x) {
    model *m = b->m;
    if (b->facts.exact || b->plan.loop) {
        return true;
    }
    if (!snapshot_allocate(m->ctx, &b->next)) {
        return false;
    }
    set_pose(m, &b->next, x);
    if (!snapshot_assemble(m, &b->next, b->plan.tracks_edits)) {
        return false;
    }
    snapshot_take(m, &b->next);
    const factor_request request = basis_request(b, b->next.pose);
    return factor_begin(b->factor, &request, &b->rebuilding);
}

bool basis_continue_rebuild(basis *b, double share, solver_rebuild_cause cause, bool *finished) {
    factor_progress progress = FACTOR_INDEFINITE;
    const bool ok = factor_continue(b->factor, share, &progress);
    b->rebuilding = ok && progress == FACTOR_UNDER_WAY;
    *finished = ok && progress == FACTOR_REPLACED;
    if (*finished) {
        const snapshot old = b->held;
        b->held = b->next;
        b->next = old;
        b->repair = 0;
        b->checked = false;
        b->builds++;
        b->stats->factorizations++;
        b->stats->rebuild_cause = cause;
        basis_note_factor(b);
    }
    return ok;
}
