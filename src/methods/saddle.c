// A static solve can come to rest on a saddle, such as a column that stays straight past its
// buckling load. The factorisation tells: the Hessian there is not positive definite.
#include "linalg/vector.h"
#include "methods/engine.h"

enum { MAX_ROUNDS = 60 };

// Conjugate gradients from a fixed, irregular load, steered by the repaired factor, soon come upon
// a direction of negative curvature if there is one. Leaves it in `direction`.
static bool find_negative_curvature(engine *e, basis *b, bool *found) {
    context *ctx = e->ctx;
    const model *m = &e->model;
    vec4 *r = b->work[0], *z = b->work[1], *Hp = b->work[2], *p = e->direction;
    uint64_t random = 1;
    for (int k = 0; k < ctx->vertex_count * ctx->dimension; k++) {
        const int v = m->names.own_of[k / ctx->dimension], axis = k % ctx->dimension;
        random = random * 6364136223846793005U + 1442695040888963407U;
        r[v] = axis == 0 ? (vec4){0} : r[v];
        r[v][axis] = m->fixed[v] >> axis & 1
                         ? 0
                         : m->stiffness[v] * (0x1p-53 * (double)(random >> 11) - 0.4);
    }
    double previous = 0, first = 0;
    *found = false;
    for (int round = 0; round < MAX_ROUNDS && !*found; round++) {
        if (!basis_respond(b, r, z)) {
            return false;
        }
        const double size = vector_dot(ctx, r, z);
        first = round == 0 ? size : first;
        if (!(size > (b->repair > 0 ? 1e-20 : 1e-8) * first)) {
            break;
        }
        vector_combine(ctx, 1, z, round > 0, (double[]){round > 0 ? size / previous : 0},
                       (const vec4 *[]){p}, p);
        graph_multiply(ctx, &m->pattern, m->hessian, m->fixed, p, Hp);
        const double curvature = vector_dot(ctx, p, Hp);
        *found = curvature < 0;
        vector_add(ctx, r, -size / curvature, Hp, r);
        previous = size;
    }
    return true;
}

// Goes to the lowest of a series of ever shorter steps, if that is clearly lower than `now`.
static bool descend(engine *e, bool *moved) {
    context *ctx = e->ctx;
    const double sign = vector_dot(ctx, e->now.g, e->direction) > 0 ? -1 : 1;
    vector_rescale(ctx, sign * 0.1 * e->model.extent / vector_largest(ctx, e->direction),
                   e->direction, e->direction);
    update_result result;
    if (!engine_update_terms(e, SOLVER_PHASE_MOVE, &result)) {
        return false;
    }
    const double slope = vector_dot(ctx, e->now.g, e->direction);
    double lowest = e->now.energy, best = 0;
    for (int halvings = 0; halvings < 20; halvings++) {
        const double alpha = ldexp(result.fraction, -halvings);
        if (!energy_evaluate(&e->model, e->now.x, alpha, e->direction, &e->trial)) {
            return false;
        }
        // The fall must come from curvature, not from the slope that the tolerance leaves.
        const double fall = e->now.energy + 2 * alpha * slope - e->trial.energy;
        if (e->trial.energy < lowest && fall > e->now.energy_roundoff) {
            lowest = e->trial.energy;
            best = alpha;
        }
    }
    *moved = best > 0;
    if (*moved) {
        e->age = 0;
        e->best_saved = false;
    }
    return !*moved || energy_evaluate(&e->model, e->now.x, best, e->direction, &e->now);
}

bool saddle_escape(engine *e, bool *moved) {
    *moved = false;
    if (e->accepts_saddles) {
        return true;
    }
    basis *b = engine_fresh_basis(e);
    bool found = false;
    const bool current = e->just_built;
    if ((!current && !basis_build(b, e->now.x, SOLVER_REBUILD_STABILITY)) ||
        (b->repair > 0 && !hessian_assemble(&e->model, e->now.x, false))) {
        return false;
    }
    // Single precision can factor a matrix that is only just indefinite, so it proves nothing.
    if (b->repair == 0 && factor_describe(b->factor).exact) {
        return true;
    }
    return find_negative_curvature(e, b, &found) && (!found || descend(e, moved));
}
