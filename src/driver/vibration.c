#include "driver/vibration.h"

#include "driver/krylov.h"
#include "linalg/eigen.h"
#include "linalg/factor.h"
#include "model/pattern.h"

// Shares of the stiffness. The first is far enough above round-off for a free body to factor, and
// the shift only steers, so it costs no accuracy. Past the second, no shift of the mass will help.
static const double LEAST_SHIFT = 1e-11, GREATEST_SHIFT = 1e11;
static const double SHIFT_GROWTH = 30;
// Of the diagonal, for massless vertices that are free to move.
static const double DIAGONAL_SHIFT = 1e-13;

// ---- The factor ----

// Where there is no stiffness at all, any shift will do.
static void shift_diagonal(const model *m, double share, double *values) {
    const double stiffness = m->stiffness_total > 0 ? m->stiffness_total : 1;
    for (int v = 0; v < m->ctx->vertex_count; v++) {
        // Across a slack string, a massless vertex has nothing on its diagonal.
        const double shift = m->mass[v] > 0 ? share * stiffness * m->mass[v] / m->mass_total
                                            : DIAGONAL_SHIFT * m->stiffness[v];
        for (int axis = 0; axis < m->ctx->dimension; axis++) {
            const size_t entry = graph_diagonal_entry(&m->pattern, v, axis);
            const double own = m->hessian[entry];
            values[entry] =
                own + DIAGONAL_SHIFT * fabs(own) + (own + shift == 0 ? stiffness : shift);
        }
    }
}

static bool factor_shifted(engine *e, factor *f, double *values) {
    const model *m = e->m;
    const factor_request request = {.pattern = &m->pattern,
                                    .pattern_version = m->pattern_version,
                                    .material = pattern_for_ordering(m),
                                    .values = values,
                                    .fixed = m->fixed,
                                    .form = FACTOR_DOUBLES,
                                    .blas_threads = 1};
    bool definite = false;
    for (double share = LEAST_SHIFT; !definite; share *= SHIFT_GROWTH) {
        if (share > GREATEST_SHIFT) {
            return FAIL(e->ctx, SOLVER_NOT_HELD,
                        "the body with vertex %d is unstable in a motion that has no mass, and so "
                        "has no frequency",
                        m->host_of[0]);
        }
        shift_diagonal(m, share, values);
        e->s.stats.factorizations++;
        if (!factor_compute(f, &request, &definite)) {
            return false;
        }
    }
    return true;
}

// ---- The problem as the search sees it, with each vec4 as four numbers ----

typedef struct {
    engine *e;
    const solver_modes *wanted;
    double *scratch;
    arena memory;
    factor *factor;
    vec4 *mass, *stiffness; // of each axis, and zero on those that are fixed
} oscillator;

static bool multiply_stiffness(void *user, const double *vector, double *product) {
    krylov_multiply(((oscillator *)user)->e, (const vec4 *)vector, (vec4 *)product);
    return true;
}

static bool multiply_lumped_mass(void *user, const double *vector, double *product) {
    const oscillator *o = user;
    for (int v = 0; v < o->e->ctx->vertex_count; v++) {
        ((vec4 *)product)[v] = o->mass[v] * ((const vec4 *)vector)[v];
    }
    return true;
}

static bool multiply_hosts_mass(void *user, const double *vector, double *product) {
    const oscillator *o = user;
    const model *m = o->e->m;
    const size_t d = m->ctx->dimension;
    double *from = o->scratch, *to = from + d * m->given->ctx->vertex_count;
    model_export(m, (const vec4 *)vector, from);
    const int code = o->wanted->multiply_mass(o->wanted->user, from, to);
    if (code != 0) {
        return FAIL(m->ctx, SOLVER_CALLBACK_FAILED, "multiply_mass returned %d", code);
    }
    for (int v = 0; v < m->ctx->vertex_count; v++) {
        const vec4 own = vec4_load((int)d, to + d * m->host_of[v]);
        if (!isfinite(own[0] + own[1] + own[2])) {
            return FAIL(m->ctx, SOLVER_NOT_FINITE, "multiply_mass: vertex %d is not finite",
                        m->host_of[v]);
        }
        ((vec4 *)product)[v] = own;
        memset(from + d * m->host_of[v], 0, d * sizeof *from);
    }
    return true;
}

static bool respond(void *user, int count, double *vectors) {
    return factor_solve_block(((oscillator *)user)->factor, count, (vec4 *)vectors);
}

static solver_status check_budgets(void *user, int iterations) {
    engine *e = ((oscillator *)user)->e;
    e->s.stats.iterations = iterations;
    return engine_check_budgets(e);
}

// Returns the number of axes that have mass.
static int list_diagonals(const oscillator *o) {
    const model *m = o->e->m;
    int massive = 0;
    for (int v = 0; v < m->ctx->vertex_count; v++) {
        for (int axis = 0; axis < m->ctx->dimension; axis++) {
            const bool moves = !(m->fixed[v] >> axis & 1);
            o->mass[v][axis] = moves ? m->mass[v] : 0;
            o->stiffness[v][axis] = moves ? m->stiffness[v] : 0;
            massive += o->mass[v][axis] > 0;
        }
    }
    return massive;
}

static bool open_factor(oscillator *o) {
    context *ctx = o->e->ctx;
    const model *m = o->e->m;
    const size_t length = graph_offset(&m->pattern, m->pattern.block_count);
    arena aside = {0};
    double *values;
    o->factor = factor_create(ctx);
    if (!o->factor || !TAKE(ctx, &aside, values, length)) {
        return false;
    }
    memcpy(values, m->hessian, length * sizeof *values);
    const bool ok = factor_shifted(o->e, o->factor, values);
    arena_clear(ctx, &aside);
    return ok;
}

static bool search(oscillator *o, vibrations *found) {
    engine *e = o->e;
    context *ctx = e->ctx;
    const size_t n = ctx->vertex_count;
    TAKE(ctx, &o->memory, o->mass, n);
    TAKE(ctx, &o->memory, o->stiffness, n);
    if (o->memory.failed || !krylov_assemble(e, e->m->start)) {
        return false;
    }
    const int massive = list_diagonals(o);
    found->count = (int)MIN(o->wanted->count, (size_t)massive);
    if (massive == 0) {
        e->s.stats.status = SOLVER_CONVERGED;
        return true;
    }
    TAKE(ctx, &found->memory, found->values, found->count);
    TAKE(ctx, &found->memory, found->shapes, found->count * n);
    const eigen_problem problem = {.length = n * (sizeof(vec4) / sizeof(double)),
                                   .count = found->count,
                                   .available = massive,
                                   .mass = (const double *)o->mass,
                                   .stiffness = (const double *)o->stiffness,
                                   .user = o,
                                   .multiply_stiffness = multiply_stiffness,
                                   .multiply_mass = o->wanted->multiply_mass ? multiply_hosts_mass
                                                                             : multiply_lumped_mass,
                                   .respond = respond,
                                   .check_budgets = check_budgets};
    return !found->memory.failed && open_factor(o) &&
           eigen_solve(ctx, &problem, found->values, (double *)found->shapes, &e->s.stats.status);
}

bool vibrations_find(engine *e, const solver_modes *wanted, double *scratch, vibrations *found) {
    oscillator o = {e, .wanted = wanted};
    o.scratch = scratch;
    const bool ok = search(&o, found);
    factor_destroy(o.factor);
    arena_clear(e->ctx, &o.memory);
    return ok;
}
