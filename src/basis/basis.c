#include "basis/basis.h"

#include "base/tasks.h"
#include "linalg/vector.h"
#include "model/pattern.h"

// A time step that only jitters, changing the inertia by under this share, costs no more iterations
// than deformation does.
static const double STEP_JITTER = 0.2;

void basis_init(basis *b, model *m, const basis_plan *plan, solver_stats *stats) {
    *b = (basis){.m = m, .plan = *plan, .stats = stats};
}

void basis_clear(basis *b) {
    context *ctx = b->m->ctx;
    const basis_plan plan = b->plan;
    const unsigned version = b->version;
    factor_destroy(b->factor);
    patch_destroy(ctx, b->patch);
    snapshot_clear(ctx, &b->held);
    snapshot_clear(ctx, &b->next);
    buffer_clear(ctx, &b->subspace.memory);
    arena_clear(ctx, &b->memory);
    basis_init(b, b->m, &plan, b->stats);
    b->version = version + 1;
}

factor_request basis_request(const basis *b, const vec4 *pose) {
    const model *m = b->m;
    return (factor_request){.pattern = &m->pattern,
                            .pattern_version = m->pattern_version,
                            .material = pattern_for_ordering(m),
                            .values = m->hessian,
                            .fixed = m->fixed,
                            .pose = pose,
                            .form = b->plan.packs && !b->too_coarse && !m->contacts.tethered
                                        ? FACTOR_PACKED
                                        : FACTOR_DOUBLES,
                            .stays_inside = b->plan.loop != NULL,
                            .expects_changes = b->plan.expects_changes,
                            .blas_threads = MAX(b->plan.blas_threads, 1)};
}

void basis_note_factor(basis *b) {
    b->facts = factor_describe(b->factor);
    b->version++;
    b->rotated = false;
    b->rebuilding = false;
    patch_forget(b->patch);
}

bool basis_is_whole(const basis *b) {
    return b->built && b->held.vertex_count == b->m->ctx->vertex_count;
}

bool basis_repinned(const basis *b) {
    return memcmp(b->held.fixed, b->m->fixed, b->m->ctx->vertex_count) != 0;
}

bool basis_outdated(const basis *b) {
    const model *m = b->m;
    const snapshot *held = &b->held;
    bool outdated = held->lost_term || held->guides != m->guides ||
                    held->mass_version != m->mass_version ||
                    (held->springs ? m->contacts.spring == 0 : contacts_have_springs(m)) ||
                    fabs(m->weight - held->weight) > STEP_JITTER * held->weight;
    for (int v = 0, end = basis_repinned(b) ? m->ctx->vertex_count : 0; v < end; v++) {
        outdated |= (held->fixed[v] & ~m->fixed[v]) != 0;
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
    b->rotated = b->m->ctx->dimension > 1 && b->plan.corotates;
    if (b->rotated) {
        b->version++;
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
    if (b->rotated && b->facts.turns && patch_is_empty(b->patch)) {
        return factor_solve_turned(b->factor, q, z);
    }
    basis_to_frame(b, q, z);
    if (!factor_solve(b->factor, z, z)) {
        return false;
    }
    patch_apply(b->m->ctx, b->patch, z);
    basis_from_frame(b, z, z);
    return true;
}

static void turn_blocks(const basis *b, int known, int count, const int *vertices, double *G,
                        size_t stride) {
    for (size_t a = known; a < (size_t)count; a++) {
        for (size_t c = 0; c <= a; c++) {
            mat3 block;
            for (size_t k = 0; k < 9; k++) {
                block.m[k / 3][k % 3] = G[(3 * a + k / 3) * stride + 3 * c + k % 3];
            }
            block = mat3_product(mat3_product(b->rotations[vertices[a]], block),
                                 mat3_transposed(b->rotations[vertices[c]]));
            for (size_t k = 0; k < 9; k++) {
                G[(3 * a + k / 3) * stride + 3 * c + k % 3] = block.m[k / 3][k % 3];
                G[(3 * c + k % 3) * stride + 3 * a + k / 3] = block.m[k / 3][k % 3];
            }
        }
    }
}

bool basis_condense(basis *b, int known, int count, const int *vertices, double *G, size_t stride) {
    const bool turned = b->rotated && b->facts.turns;
    if (!factor_condense(b->factor, turned, known, count, vertices, G, stride)) {
        return false;
    }
    if (b->rotated && !turned) {
        turn_blocks(b, known, count, vertices, G, stride);
    }
    return true;
}
