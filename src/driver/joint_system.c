// The linear system of one iteration, by conjugate directions on the factor. The factor may be
// repaired, guided or rounded, and cannot hold friction's dependence on the load, which is not
// symmetric.
#include "driver/joint.h"

#include "linalg/vector.h"

// A direction with less than this share of the factor's curvature is the last.
static const double LEAST_CURVATURE = 0.1;
static const double RESIDUAL_SHARE = 0.1; // that a direction may leave
static const double NUDGE = 1e-8;         // of the positions, for a difference of gradients

static void free_only(const model *m, vec4 *vector) {
    EACH_PINNED(m, v) { vector[v] = vec4_without(vector[v], m->fixed[v]); }
}

// With the multipliers as loads, and no springs.
static bool evaluate_loaded(engine *e, double alpha, const vec4 *p, iterate *it) {
    e->m->contacts.probing = true;
    const bool ok = energy_evaluate(e->m, e->now.x, alpha, p, it);
    e->m->contacts.probing = false;
    return ok;
}

static bool multiply_by_difference(engine *e, const vec4 *p, vec4 *product) {
    const model *m = e->m;
    const double reach = model_seen_reach(m, fmax(m->extent, vector_largest(e->ctx, e->now.x)));
    const double nudge = reach > 0 ? NUDGE * reach / vector_largest(e->ctx, p) : NUDGE;
    if (!evaluate_loaded(e, nudge, p, &e->trial)) {
        return false;
    }
    vector_combine(e->ctx, 1 / nudge, e->trial.g, 1, (double[]){-1}, (const vec4 *[]){e->best.g},
                   product);
    EACH_CONTACT(m, c) {
        if (c->spring.along == 0) {
            continue;
        }
        contact_scatter(c, &c->plane, joint_relief(c, contact_gather(c, &c->plane, p)), product);
        for (const int *v = c->vertices; v < c->vertices + c->count; v++) {
            product[*v] += c->spring.brace * p[*v];
        }
    }
    return true;
}

static void multiply_by_matrix(const engine *e, const vec4 *p, vec4 *product) {
    const model *m = e->m;
    graph_multiply(e->ctx, &m->pattern, m->hessian, m->fixed, p, product);
    EACH_CONTACT(m, c) {
        if (vec4_dot(c->spring.drag, c->spring.drag) > 0) {
            const double opens = vec4_dot(contact_gather(c, &c->plane, p), c->normal);
            contact_scatter(c, &c->plane, c->spring.along * opens * c->spring.drag, product);
        }
    }
}

static bool multiply(engine *e, const vec4 *p, vec4 *product) {
    if (!inverse_is_repaired(e->inverse) && e->m->guides == 0) {
        multiply_by_matrix(e, p, product);
    } else if (!multiply_by_difference(e, p, product)) {
        return false;
    }
    free_only(e->m, product);
    return true;
}

static bool find_residual(engine *e, vec4 *residual) {
    if (!evaluate_loaded(e, 0, NULL, &e->best)) {
        return false;
    }
    vector_rescale(e->ctx, -1, e->best.g, residual);
    EACH_CONTACT(e->m, c) {
        if (c->spring.along > 0 || contact_load(c) > 0) {
            contact_scatter(c, &c->plane, c->tried - c->multiplier, residual);
        }
    }
    free_only(e->m, residual);
    return true;
}

// Makes the direction k conjugate to those before it, and returns its curvature.
static double conjugate(engine *e, int k, const double *curvatures) {
    vec4 **p = e->history.s, **product = e->history.y;
    for (int j = 0; j < k; j++) {
        const double share = vector_dot(e->ctx, p[j], product[k]) / curvatures[j];
        vector_add(e->ctx, product[k], -share, product[j], product[k]);
        vector_add(e->ctx, p[k], -share, p[j], p[k]);
    }
    return vector_dot(e->ctx, p[k], product[k]);
}

// Where the true Hessian is indefinite, or the direction k shows that it nearly is, only the
// factor's own step may be long.
static double longest_share(const engine *e, int k, bool flat) {
    const bool repaired = inverse_is_repaired(e->inverse);
    if (!repaired && !flat) {
        return INFINITY;
    }
    const double size = vector_largest(e->ctx, e->history.s[k]);
    const double near = repaired ? fmax(k == 0, joint_short_move(e->m) / size) : INFINITY;
    return !flat ? near : fmin(near, k == 0 ? 1 : vector_largest(e->ctx, e->direction) / size);
}

bool joint_solve(engine *e, double enough, joint_solution *solution) {
    context *ctx = e->ctx;
    vec4 *residual = e->spare, **p = e->history.s, **product = e->history.y;
    double curvatures[LBFGS_PAIRS];
    if (!find_residual(e, residual)) {
        return false;
    }
    memset(e->direction, 0, ctx->vertex_count * sizeof *e->direction);
    const double first = sqrt(vector_dot(ctx, residual, residual));
    const double goal = RESIDUAL_SHARE * fmin(first, enough);
    double left = first;
    *solution = (joint_solution){0};
    bool last = false;
    for (int k = 0; k < LBFGS_PAIRS && !last && left > goal; k++) {
        if (!inverse_respond(e->inverse, residual, p[k]) || !multiply(e, p[k], product[k])) {
            return false;
        }
        const double least = LEAST_CURVATURE * vector_dot(ctx, residual, p[k]);
        curvatures[k] = conjugate(e, k, curvatures);
        const double pull = vector_dot(ctx, residual, p[k]);
        double share = pull / fmax(curvatures[k], least);
        last = !(curvatures[k] >= least);
        const double most = longest_share(e, k, last);
        if (fabs(share) > most) {
            share = copysign(most, share);
            last = true;
        }
        solution->work += share * pull;
        vector_add(ctx, e->direction, share, p[k], e->direction);
        vector_add(ctx, residual, -share, product[k], residual);
        left = sqrt(vector_dot(ctx, residual, residual));
    }
    solution->left = first > 0 ? left / first : 0;
    return true;
}
