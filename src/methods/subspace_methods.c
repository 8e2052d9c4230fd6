// The loop over coordinates. Each vertex i moves at once, knowing from U_i how the rest will
// follow. With K = U_i' H_CC U_i, B = H_iC U_i and p = U_i' g_C:
//
//   jgs2:  dx_i = -(H_ii + K)^-1 (g_i + p)
//   cc:    dx_i = -(H_ii - B K^-1 B')^-1 (g_i - B K^-1 p)
//
// Sources: Trusty, "Coordinate Condensation", arXiv 2510.12053, which also gives this damped form
// of Lan et al., "JGS2", arXiv 2506.06494. With the blocks as they were at the basis pose, cc's
// loop is dx = -R G R' g.
#include "base/tasks.h"
#include "methods/engine.h"

typedef struct {
    const engine *e;
    const vec4 *g, *p;
    vec4 *z;
} coordinate_loop;

static vec4 jgs2_update(int d, unsigned fixed, const local_blocks *blocks, vec4 g, vec4 p,
                        bool *definite) {
    mat3 inverse;
    *definite = mat3_invert(d, fixed, 0, mat3_add(blocks->H, 1, blocks->K), &inverse);
    return mat3_apply(&inverse, g + p);
}

static vec4 cc_update(int d, unsigned fixed, const local_blocks *blocks, vec4 g, vec4 p,
                      bool *definite) {
    // K is singular along whatever moves no free neighbour, and there the update is that of cd.
    const double size = fabs(blocks->H.m[0][0]) + fabs(blocks->H.m[1][1]) + fabs(blocks->H.m[2][2]);
    mat3 K_inverse, schur_inverse;
    mat3_invert(d, fixed, 1e-14 * size, blocks->K, &K_inverse);
    const mat3 BK = mat3_product(blocks->B, K_inverse);
    const mat3 schur = mat3_add(blocks->H, -1, mat3_product(BK, mat3_transposed(blocks->B)));
    *definite = mat3_invert(d, fixed, 0, schur, &schur_inverse);
    return mat3_apply(&schur_inverse, g - mat3_apply(&BK, p));
}

static void update_coordinates(void *data, int part, int begin, int end) {
    (void)part;
    const coordinate_loop *loop = data;
    const basis *b = &loop->e->basis;
    const int d = loop->e->ctx->dimension;
    const bool cc = loop->e->options.method == SOLVER_CC;
    for (int i = begin; i < end; i++) {
        const vec4 g = loop->g[i], p = loop->p[i];
        bool definite;
        loop->z[i] =
            (cc ? cc_update : jgs2_update)(d, b->fixed[i], &b->subspace.blocks[i], g, p, &definite);
        if (!definite) { // the local problem has no minimum, so take the one at the basis pose
            mat3 G;
            mat3_invert(d, b->fixed[i], 0, b->subspace.condensed[i], &G);
            loop->z[i] = mat3_apply(&G, g + p);
        }
        // The jgs2 update is not symmetric, and alone it leads L-BFGS almost across the slope.
        if (!cc && !loop->e->options.no_acceleration) {
            mat3 inverse;
            mat3_invert(d, b->fixed[i], 0, b->subspace.blocks[i].H, &inverse);
            loop->z[i] += 0.5 * mat3_apply(&inverse, g);
        }
    }
}

static bool run_loop(engine *e, const vec4 *q, vec4 *z) {
    basis *b = &e->basis;
    basis_to_frame(b, q, z);
    if (!subspace_project(b, z, b->work[0])) {
        return false;
    }
    tasks_over_vertices(e->ctx, update_coordinates, &(coordinate_loop){e, z, b->work[0], z});
    basis_from_frame(b, z, z);
    return true;
}

static bool solve(engine *e, const vec4 *q, vec4 *z) {
    basis *b = &e->basis;
    const model *m = &e->model;
    // Axes that were released after the basis was built move by their own stiffness.
    const bool repinned = basis_repinned(b);
    for (int v = 0; repinned && v < e->ctx->vertex_count; v++) {
        e->spare[v] =
            m->stiffness[v] > 0 ? vec4_only(q[v], b->fixed[v]) / m->stiffness[v] : (vec4){0};
    }
    if (!(basis_has_closed_form(b) ? basis_respond(b, q, z) : run_loop(e, q, z))) {
        return false;
    }
    for (int v = 0; repinned && v < e->ctx->vertex_count; v++) {
        z[v] = vec4_without(z[v] + e->spare[v], m->fixed[v]);
    }
    return true;
}

static bool begin(engine *e, const vec4 *x) { return policy_begin(&e->policy, &e->basis, x); }

// A new hot spot takes the place of a rebuild.
static bool renew(engine *e, solver_rebuild_cause cause) {
    bool made;
    return hot_spot_review(e, &made) && (made || basis_build(&e->basis, e->now.x, cause));
}

static bool adapt(engine *e, bool *changed) {
    basis *b = &e->basis;
    const solver_options *o = &e->options;
    const bool refresh = e->age == 0 || o->block_refresh == SOLVER_BLOCKS_EACH_ITERATION;
    // The starting guess has most of a step's rotation, so a refit is only for long solves.
    if (refresh || (e->age >= 8 && (e->age & (e->age - 1)) == 0)) {
        basis_follow(b, e->now.x);
    }
    const double progress = engine_progress(e);
    policy_verdict verdict;
    if (!policy_adapt(&e->policy, b, e->now.x, progress, e->step, &verdict) ||
        (verdict.rebuild != SOLVER_REBUILD_NONE && !renew(e, verdict.rebuild))) {
        return false;
    }
    policy_proceed(&e->policy, b, progress, verdict);
    *changed = verdict.changed;
    return !refresh || o->block_refresh == SOLVER_BLOCKS_WITH_BASIS ||
           subspace_refresh_blocks(b, e->now.x);
}

static bool recover(engine *e, bool *changed) {
    return policy_recover(&e->policy, &e->basis, e->now.x, changed);
}

static void end(engine *e) { policy_end(&e->policy, &e->basis, engine_progress(e)); }

const method method_subspace = {begin, adapt, solve, recover, end, .quasi_newton = true};
