#include "driver/vibration.h"

#include "driver/krylov.h"
#include "model/pattern.h"

// Shares of the stiffness. The first is far enough above round-off for a free body to factor, and
// the shift only steers, so it costs no accuracy. Past the second, no shift of the mass will help.
static const double LEAST_SHIFT = 1e-11, GREATEST_SHIFT = 1e11;
static const double SHIFT_GROWTH = 30;
// Of the diagonal, for massless vertices that are free to move.
static const double DIAGONAL_SHIFT = 1e-13;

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

bool vibration_open(engine *e, vibration *vib, int most_vectors) {
    context *ctx = e->ctx;
    if (!krylov_assemble(e) ||
        !TAKE(ctx, &vib->memory, vib->block, (size_t)most_vectors * ctx->vertex_count)) {
        return false;
    }
    const size_t length = graph_offset(&e->m->pattern, e->m->pattern.block_count);
    arena aside = {0};
    double *values;
    vib->factor = factor_create(ctx);
    const bool ok =
        vib->factor && TAKE(ctx, &aside, values, length) &&
        factor_shifted(e, vib->factor, memcpy(values, e->m->hessian, length * sizeof *values));
    arena_clear(ctx, &aside);
    return ok;
}

void vibration_close(engine *e, vibration *vib) {
    factor_destroy(vib->factor);
    arena_clear(e->ctx, &vib->memory);
}

bool vibration_respond(engine *e, vibration *vib, int count, double *vectors) {
    const context *outer = e->m->given->ctx;
    const size_t length = (size_t)outer->dimension * outer->vertex_count, n = e->ctx->vertex_count;
    for (int k = 0; k < count; k++) {
        model_import(e->m, vectors + k * length, vib->block + k * n);
    }
    if (!factor_solve_block(vib->factor, count, vib->block)) {
        return false;
    }
    for (int k = 0; k < count; k++) {
        model_export(e->m, vib->block + k * n, vectors + k * length);
    }
    return true;
}

void vibration_multiply(engine *e, const double *vector, double *product) {
    model_import(e->m, vector, e->direction);
    krylov_multiply(e, e->direction, e->straight);
    model_export(e->m, e->straight, product);
}
