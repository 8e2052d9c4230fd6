// The exact Hessian gives the best steps, so it is changed only if it fails to factor, and then by
// the lowest rung of a ladder that works.
#include "basis/basis.h"

typedef struct {
    double allowed; // elements that are less indefinite than this are left alone
    double share;   // of the others' negative parts that is taken out
    double shift;   // a share of the diagonal, added where the matrix is singular
} rung;

// First the few elements that are far gone, then growing shares of all, then growing shifts.
static const rung LADDER[] = {{0, 0, 0},        {0.05, 1, 0},     {1e-12, 0.2, 0},
                              {1e-12, 0.6, 0},  {1e-12, 1, 0},    {1e-12, 1, 1e-10},
                              {1e-12, 1, 1e-7}, {1e-12, 1, 1e-4}, {1e-12, 1, 1}};
enum { RUNGS = sizeof LADDER / sizeof *LADDER, FIRST_SHIFTED = 5 };
static const double LEAST_DIAGONAL = 1e-6; // of the vertex's stiffness

typedef struct {
    basis *b;
    const vec4 *x;
    size_t length;
    double *negative; // the elements' negative parts, at `applied.allowed`
    bool any;
    rung applied;
} repair;

// Makes the model's Hessian hold this share of the negative parts.
static void set_share(repair *r, double share) {
    double *H = r->b->m->hessian;
    const double change = share - r->applied.share;
    for (size_t k = 0; r->any && change != 0 && k < r->length; k++) {
        H[k] += change * r->negative[k];
    }
    r->applied.share = share;
}

// An axis with no stiffness at all, such as a slack spring's sideways one, gets a little.
static void fill_empty_diagonal(const model *m) {
    const int d = m->ctx->dimension;
    const double mean = m->stiffness_total > 0 ? m->stiffness_total / m->ctx->vertex_count : 1;
    for (int v = 0; v < m->ctx->vertex_count; v++) {
        const double least = LEAST_DIAGONAL * (m->stiffness[v] > 0 ? m->stiffness[v] : mean);
        for (int axis = 0; axis < d; axis++) {
            double *entry = m->hessian + graph_diagonal_entry(&m->pattern, v, axis);
            *entry = fmax(*entry, least);
        }
    }
}

static bool climb(repair *r, factor_request *request) {
    basis *b = r->b;
    model *m = b->m;
    double sum = 0;
    for (size_t k = 0; k < graph_offset(&m->pattern, m->pattern.block_count); k++) {
        sum += m->hessian[k];
    }
    if (!isfinite(sum)) {
        return energy_blame(m, r->x, true);
    }
    // Neighbouring iterates need much the same repair.
    for (int k = MAX(1, MIN(b->repair - 1, FIRST_SHIFTED)); k < RUNGS; k++) {
        if (LADDER[k].allowed != r->applied.allowed) {
            set_share(r, 0);
            memset(r->negative, 0, r->length * sizeof *r->negative);
            r->applied.allowed = LADDER[k].allowed;
            if (!hessian_add_negative_parts(m, r->x, LADDER[k].allowed, r->negative, &r->any)) {
                return false;
            }
        }
        set_share(r, LADDER[k].share);
        request->shift = LADDER[k].shift;
        if (request->shift > 0) {
            fill_empty_diagonal(m);
        } else if (!r->any) {
            continue;
        }
        bool definite;
        b->stats->factorizations++;
        if (!factor_compute(b->factor, request, &definite)) {
            return false;
        }
        if (definite) {
            b->repair = k;
            return true;
        }
    }
    return FAIL(m->ctx, SOLVER_NOT_FINITE, "the Hessian cannot be factored: its entries overflow");
}

bool repair_and_factor(basis *b, const vec4 *x, factor_request *request) {
    model *m = b->m;
    bool definite;
    b->stats->factorizations++;
    if (!factor_compute(b->factor, request, &definite)) {
        return false;
    }
    if (definite) {
        b->repair = 0;
        return true;
    }
    arena scratch = {0};
    repair r = {b, x, hessian_length(m), NULL, false, LADDER[0]};
    const bool ok = TAKE(m->ctx, &scratch, r.negative, r.length) && climb(&r, request);
    arena_clear(m->ctx, &scratch);
    return ok;
}
