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
#include "basis/policy.h"
#include "methods/backend.h"

// K is taken as singular along an axis whose pivot is under this share of H_ii.
static const double LEAST_PIVOT = 1e-14;
// The jgs2 update is not symmetric, and alone it leads L-BFGS almost across the slope. So it gets
// this share of cd's too.
static const double DESCENT_SHARE = 0.5;
// The starting guess has most of a step's rotation, so rotations are fitted again only in a long
// solve: at this age, and each time that it has doubled. Contacts make that dearer, so they skip
// one. A sheet, which is what has guides, is stiff only in its own plane, and is fitted every time.
enum { FIRST_REFIT = 8 };
// While a static solve strides on, its residual is the false stress of straight steps, which a new
// basis would only take in. So the basis is not judged, unless less than this share of a direction
// could be taken, or the strides have cost this many rebuilds.
static const double LEAST_STRIDE = 0.04, MOST_STRIDING = 2;

typedef struct {
    inverse base;
    policy policy;
    int strides;     // in this solve, on this basis
    unsigned builds; // of that basis
} subspace_method;

typedef struct {
    const inverse *inv;
    const vec4 *g, *p;
    vec4 *z;
} coordinate_loop;

static vec4 jgs2_update(int d, unsigned fixed, const local_blocks *blocks, vec4 g, vec4 p,
                        bool *definite) {
    mat3 inverted;
    *definite = mat3_invert(d, fixed, 0, mat3_add(blocks->H, 1, blocks->K), &inverted);
    return mat3_apply(&inverted, g + p);
}

static vec4 cc_update(int d, unsigned fixed, const local_blocks *blocks, vec4 g, vec4 p,
                      bool *definite) {
    // K is singular along whatever moves no free neighbour, and there the update is that of cd.
    const double size = fabs(blocks->H.m[0][0]) + fabs(blocks->H.m[1][1]) + fabs(blocks->H.m[2][2]);
    mat3 K_inverse, schur_inverse;
    mat3_invert(d, fixed, LEAST_PIVOT * size, blocks->K, &K_inverse);
    const mat3 BK = mat3_product(blocks->B, K_inverse);
    const mat3 schur = mat3_add(blocks->H, -1, mat3_product(BK, mat3_transposed(blocks->B)));
    *definite = mat3_invert(d, fixed, 0, schur, &schur_inverse);
    return mat3_apply(&schur_inverse, g - mat3_apply(&BK, p));
}

static void update_coordinates(void *data, int part, int begin, int end) {
    (void)part;
    const coordinate_loop *loop = data;
    const basis *b = &loop->inv->basis;
    const solver_options *o = loop->inv->given.options;
    const int d = b->m->ctx->dimension;
    const bool cc = o->method == SOLVER_CC;
    for (int i = begin; i < end; i++) {
        const vec4 g = loop->g[i], p = loop->p[i];
        bool definite;
        loop->z[i] = (cc ? cc_update : jgs2_update)(d, b->held.fixed[i], &b->subspace.blocks[i], g,
                                                    p, &definite);
        if (!definite) { // the local problem has no minimum, so take the one at the basis pose
            mat3 G;
            mat3_invert(d, b->held.fixed[i], 0, b->subspace.condensed[i], &G);
            loop->z[i] = mat3_apply(&G, g + p);
        }
        if (!cc && !o->no_acceleration) {
            mat3 inverted;
            mat3_invert(d, b->held.fixed[i], 0, b->subspace.blocks[i].H, &inverted);
            loop->z[i] += DESCENT_SHARE * mat3_apply(&inverted, g);
        }
    }
}

static bool run_loop(inverse *inv, const vec4 *q, vec4 *z) {
    basis *b = &inv->basis;
    basis_to_frame(b, q, z);
    if (!b->plan.loop->project(b, z, b->work[0])) {
        return false;
    }
    tasks_over_vertices(b->m->ctx, update_coordinates, &(coordinate_loop){inv, z, b->work[0], z});
    basis_from_frame(b, z, z);
    return true;
}

static bool apply(inverse *inv, const inverse_moment *now, const vec4 *q, vec4 *z) {
    (void)now;
    basis *b = &inv->basis;
    const model *m = b->m;
    // Axes that were released after the basis was built move by their own stiffness.
    const bool repinned = basis_repinned(b);
    vec4 *released = b->work[1];
    for (int v = 0; repinned && v < m->ctx->vertex_count; v++) {
        released[v] =
            m->stiffness[v] > 0 ? vec4_only(q[v], b->held.fixed[v]) / m->stiffness[v] : (vec4){0};
    }
    if (!(b->plan.loop ? run_loop(inv, q, z) : basis_respond(b, q, z))) {
        return false;
    }
    for (int v = 0; repinned && v < m->ctx->vertex_count; v++) {
        z[v] = vec4_without(z[v] + released[v], m->fixed[v]);
    }
    return true;
}

static basis_plan set_up(inverse *inv) {
    const inverse_setup *given = &inv->given;
    const solver_options *o = given->options;
    const bool is_explicit = o->basis_form == SOLVER_BASIS_EXPLICIT;
    const bool collapses = options_collapse(o);
    const subspace_form *form = is_explicit ? &subspace_explicit : &subspace_implicit;
    ((subspace_method *)inv)->policy =
        (policy){&inv->basis, o, given->substitute, .substitute_data = given->substitute_data};
    return (basis_plan){.loop = collapses ? NULL : form,
                        .refreshes_blocks = o->block_refresh != SOLVER_BLOCKS_WITH_BASIS,
                        .noise = given->basis_noise,
                        .packs = !is_explicit && o->precision == SOLVER_PRECISION_AUTO,
                        .corotates = options_corotate(o),
                        .tracks_edits = true,
                        .patches = collapses && o->basis_policy == SOLVER_POLICY_ADAPTIVE,
                        .expects_changes = collapses && o->rebuild_steps > 1};
}

static bool is_striding(subspace_method *method, const inverse_moment *now) {
    const basis *b = &method->base.basis;
    if (b->m->weight > 0 || now->age > 0 || now->step < LEAST_STRIDE) {
        return false;
    }
    method->strides = method->builds == b->builds ? method->strides + 1 : 1;
    method->builds = b->builds;
    return method->strides <= MOST_STRIDING * policy_rebuild_cost(&method->policy);
}

static bool begin_iteration(inverse *inv, policy *p, const inverse_moment *now, bool *changed) {
    basis *b = &inv->basis;
    const solver_block_refresh blocks = inv->given.options->block_refresh;
    const bool renews_blocks = now->age == 0 || blocks == SOLVER_BLOCKS_EACH_ITERATION;
    const int first = now->it->contact.load > 0 ? 2 * FIRST_REFIT : FIRST_REFIT;
    const bool doubled = now->age >= first && (now->age & (now->age - 1)) == 0;
    if (renews_blocks || doubled || b->m->mostly_guided) {
        basis_follow(b, now->it->x);
    }
    if (is_striding((subspace_method *)inv, now)) {
        policy_restart_measure(p);
    }
    const unsigned builds = b->builds;
    if (!policy_adapt(p, now->it->x, now->progress, now->step, changed)) {
        return false;
    }
    // A basis that was just built has its blocks.
    return !renews_blocks || !b->plan.refreshes_blocks || b->builds != builds ||
           b->plan.loop->refresh(b, now->it->x);
}

static bool refresh(inverse *inv, inverse_reason reason, const inverse_moment *now, bool *changed) {
    policy *p = &((subspace_method *)inv)->policy;
    const vec4 *x = now->it->x;
    switch (reason) {
    case INVERSE_HOST_ASKS:
        inv->basis.too_coarse = false;
        inv->basis.built = false;
        return policy_begin(p, x);
    case INVERSE_SOLVE_BEGINS:
        inv->basis.version++;
        ((subspace_method *)inv)->strides = 0;
        return policy_begin(p, x);
    case INVERSE_ITERATION_BEGINS:
        return begin_iteration(inv, p, now, changed);
    case INVERSE_MEASURE_CHANGED:
        policy_restart_measure(p);
        return true;
    case INVERSE_NEEDS_PRECISION:
        return policy_widen(p, x, changed);
    case INVERSE_SPRINGS_CHANGED:
        return policy_take_springs(p, x, changed);
    case INVERSE_DIRECTION_FAILED:
        return policy_recover(p, x, changed);
    case INVERSE_SOLVE_ENDS:
        return policy_end(p, x, now->progress);
    }
    return true;
}

static bool keeps_basis(const inverse *inv) {
    return !policy_may_rebuild(&((const subspace_method *)inv)->policy);
}

static bool basis_serves(const inverse *inv, inverse_grade grade) {
    if (grade == INVERSE_IF_HELD) {
        return !basis_outdated(&inv->basis); // it would give a released pin no move at all
    }
    return grade == INVERSE_NEARBY || keeps_basis(inv);
}

static double rebuild_cost(const inverse *inv) {
    const solver_options *o = inv->given.options;
    const bool replaceable =
        o->method == SOLVER_CC && o->basis_form != SOLVER_BASIS_EXPLICIT && !keeps_basis(inv);
    return replaceable ? policy_rebuild_cost(&((const subspace_method *)inv)->policy) : 0;
}

const backend_table backend_subspace = {sizeof(subspace_method),
                                        {.quasi_newton = true, .remembers = true, .global = true},
                                        set_up,
                                        refresh,
                                        apply,
                                        basis_serves,
                                        keeps_basis,
                                        .rebuild_cost = rebuild_cost};
