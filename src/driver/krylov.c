#include "driver/krylov.h"

#include "linalg/vector.h"
#include "model/hessian.h"

// A run of the recurrence ends after this many steps at least, and after as many as a rebuild
// costs.
enum { LEAST_RUN = 50 };
// A run that has not cut the true residual by this share has gained nothing.
static const double GAIN = 0.5;
static const double FAR_SHORT = 10; // times the bound

krylov krylov_start(engine *e) { return (krylov){.residual = e->trial.g, .p = e->direction}; }

bool krylov_advance(engine *e, krylov *k) {
    context *ctx = e->ctx;
    const model *m = e->m;
    vec4 *z = e->spare, *Hp = e->trial.x;
    const double previous = k->size;
    if (!inverse_respond(e->inverse, k->residual, z)) {
        return false;
    }
    k->size = vector_dot(ctx, k->residual, z);
    k->step = 0;
    if (!(k->size > 0)) {
        return true;
    }
    const bool continues = previous > 0;
    vector_combine(ctx, 1, z, continues, (double[]){continues ? k->size / previous : 0},
                   (const vec4 *[]){k->p}, k->p);
    graph_multiply(ctx, &m->pattern, m->hessian, m->fixed, k->p, Hp);
    k->curvature = vector_dot(ctx, k->p, Hp);
    if (isfinite(k->size / k->curvature)) {
        k->step = k->size / k->curvature;
        vector_add(ctx, k->residual, -k->step, Hp, k->residual);
    }
    return true;
}

bool krylov_assemble(engine *e, const vec4 *pose) {
    return model_settle(e->m) && hessian_assemble(e->m, pose);
}

void krylov_multiply(engine *e, const vec4 *vector, vec4 *product) {
    graph_multiply(e->ctx, &e->m->pattern, e->m->hessian, NULL, vector, product);
}

static double length_of(const engine *e, const vec4 *a) { return sqrt(vector_dot(e->ctx, a, a)); }

// A build may leave a repaired Hessian in the model, or that of another pose.
static bool find_factor(engine *e, const vec4 *pose, inverse_grade grade) {
    inverse_factor found;
    const unsigned assemblies = e->m->assemblies;
    if (!inverse_find_factor(e->inverse, grade, pose, &found)) {
        return false;
    }
    const bool serves = !found.repaired && pose == e->m->start;
    return e->m->assemblies == assemblies || serves || krylov_assemble(e, pose);
}

static double find_true_residual(engine *e, const vec4 *forces, const vec4 *x, vec4 *residual) {
    const model *m = e->m;
    graph_multiply(e->ctx, &m->pattern, m->hessian, m->fixed, x, residual);
    vector_add(e->ctx, forces, -1, residual, residual);
    EACH_PINNED(m, v) { residual[v] = vec4_without(residual[v], m->fixed[v]); }
    return length_of(e, residual);
}

// Drops a guess that is worse than none. Returns the length of the free forces.
static double begin(engine *e, const vec4 *forces, vec4 *x, vec4 *residual) {
    const model *m = e->m;
    vec4 *free = e->spare;
    vector_copy(e->ctx, forces, free);
    EACH_PINNED(m, v) {
        free[v] = vec4_without(free[v], m->fixed[v]);
        x[v] = vec4_without(x[v], m->fixed[v]);
    }
    const double size = length_of(e, free);
    e->s.stats.residual = length_of(e, x) > 0 ? find_true_residual(e, forces, x, residual) : size;
    if (!(e->s.stats.residual < size)) {
        memset(x, 0, e->ctx->vertex_count * sizeof *x);
        vector_copy(e->ctx, free, residual);
        e->s.stats.residual = size;
    }
    return size;
}

// The recurrence's residual drifts from the true one, so each run starts afresh.
static bool run(engine *e, double bound, vec4 *x) {
    const double longest = fmax(LEAST_RUN, inverse_rebuild_cost(e->inverse));
    krylov k = krylov_start(e);
    for (int steps = 0; steps < longest && engine_check_budgets(e) == SOLVER_UNFINISHED; steps++) {
        if (!krylov_advance(e, &k)) {
            return false;
        }
        vector_add(e->ctx, x, k.step, k.p, x);
        e->s.stats.iterations++;
        if (k.step == 0 || length_of(e, k.residual) <= bound) {
            break;
        }
    }
    return true;
}

bool krylov_solve(engine *e, const vec4 *pose, const vec4 *forces, double tolerance, vec4 *x) {
    solver_stats *stats = &e->s.stats;
    vec4 *residual = krylov_start(e).residual;
    const double first = begin(e, forces, x, residual);
    bool renewed = false, gained = true;
    if (!find_factor(e, pose, INVERSE_NEARBY)) {
        return false;
    }
    for (int runs = 0; stats->status == SOLVER_UNFINISHED; runs++) {
        const double before = stats->residual;
        stats->relative_residual = first > 0 ? before / first : 0;
        if (stats->relative_residual <= tolerance) {
            stats->status = SOLVER_CONVERGED;
            break;
        }
        stats->status = renewed && !gained ? SOLVER_PRECISION_LIMIT : engine_check_budgets(e);
        if (stats->status != SOLVER_UNFINISHED) {
            break;
        }
        // One run that fell far short shows that the factor is too old.
        if (runs > 0 && !renewed && (!gained || before > FAR_SHORT * tolerance * first)) {
            renewed = true;
            if (!find_factor(e, pose, INVERSE_CHECKED)) {
                return false;
            }
        }
        if (!run(e, tolerance * first, x)) {
            return false;
        }
        stats->residual = find_true_residual(e, forces, x, residual);
        gained = stats->residual < GAIN * before;
    }
    return true;
}
