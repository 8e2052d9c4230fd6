#include "model/energy.h"

#include "linalg/vector.h"
#include "model/energy_kernels.h"
#include <float.h>

// In last digits: what adding up a vertex's forces loses, and what adding up the energy does.
static const double FORCE_SUM_ERROR = 4, ENERGY_SUM_ERROR = 64;

bool iterate_allocate(context *ctx, arena *memory, iterate *it) {
    TAKE_VERTICES(ctx, memory, it->x);
    TAKE_VERTICES(ctx, memory, it->g);
    TAKE_VERTICES(ctx, memory, it->reaction);
    return !memory->failed;
}

static void scatter_block(void *data, const element_block *block, int range) {
    const evaluation *e = data;
    e->sums[range].stored += e->kernels->scatter(block, e->g);
}

bool energy_evaluate(model *m, const vec4 *x, double alpha, const vec4 *dx, iterate *it) {
    context *ctx = m->ctx;
    partial_sums sums[2 * MAX_PARTS];
    memset(sums, 0, 2 * sizeof *sums * ctx->parts);
    evaluation e = {m, ISA_SELECT(block_kernels, ctx->isa), it->g, x, dx, alpha, 0, it, sums};
    const energy_kernels *passes = ISA_SELECT(energy_kernels, ctx->isa);
    m->evaluations++;
    tasks_over_vertices(ctx, passes->move, &e);
    if (!sweep_run(m, &(sweep){.x = it->x, .visit = scatter_block, .data = &e})) {
        return false;
    }
    const contact_sums pressed = contacts_evaluate(m, it->x, it->g);
    // Rounding a position changes a force by that much times the vertex's stiffness.
    double reach = 0;
    for (int part = 0; part < ctx->parts; part++) {
        reach = fmax(reach, sums[part].reach);
    }
    const double springs = pressed.load > 0 ? 1 + m->contacts.spring : 1;
    const double rounding = 2 * DBL_EPSILON * springs * model_seen_reach(m, reach);
    e.allowance = m->stiffness_total > 0 ? m->roundoff_share * rounding : 0;
    tasks_over_vertices(ctx, passes->finish, &e);

    *it = (iterate){it->x, it->g, it->reaction, .acting = m->load_total, .contact = pressed};
    for (int k = 0; k < 2 * ctx->parts; k++) {
        it->stored += sums[k].stored;
        it->energy += sums[k].energy;
        it->norm += sums[k].square;
        it->total += sums[k].total;
        it->excess += sums[k].excess;
        it->acting += sums[k].acting;
    }
    it->energy += it->stored + pressed.energy;
    it->norm = sqrt(it->norm);
    it->allowance = e.allowance;
    it->roundoff = rounding * m->stiffness_total + FORCE_SUM_ERROR * DBL_EPSILON * it->acting;
    // An element's energy is often a small difference of terms as large as its stiffness times its
    // size squared. Their errors mostly cancel in the sum.
    it->energy_roundoff = FORCE_SUM_ERROR * it->roundoff * m->extent / (ctx->vertex_count + 1) +
                          rounding * (it->acting + it->total + pressed.load) +
                          ENERGY_SUM_ERROR * DBL_EPSILON * fabs(it->energy);
    // A wild trial's forces can overflow while its energy is still finite.
    if (!isfinite(it->energy) || (dx && isinf(it->acting + it->total))) {
        it->energy = INFINITY;
        return true;
    }
    return isfinite(it->acting + it->total) || energy_blame(m, it->x, false);
}

bool energy_evaluate_feasible(model *m, const vec4 *x, iterate *it) {
    return energy_evaluate(m, x, 0, NULL, it) &&
           (isfinite(it->energy) || energy_blame(m, it->x, false));
}

bool energy_add_gradient(model *m, const layout *layouts, const vec4 *x, vec4 *g) {
    partial_sums unused[2 * MAX_PARTS];
    memset(unused, 0, 2 * sizeof *unused * m->ctx->parts);
    evaluation e = {.kernels = ISA_SELECT(block_kernels, m->ctx->isa), .g = g, .sums = unused};
    contacts_evaluate(m, x, g);
    return sweep_run(m, &(sweep){.x = x, .visit = scatter_block, .data = &e, .layouts = layouts});
}

double energy_offset(const model *m) {
    double work = vector_dot(m->ctx, m->load, m->predicted);
    for (int v = 0; m->shifted && v < m->ctx->vertex_count; v++) {
        work += vec4_dot(m->load[v], m->origin);
    }
    return -work;
}

typedef struct {
    const char *fault;
    solver_error error;
    int id, element;
} culprit;

static culprit inspect(const element_block *b, int lane) {
    double gradient = 0, hessian = 0;
    for (int row = 0; row < b->shape.size; row++) {
        gradient += b->batch.gradient[row * b->shape.step + lane * b->shape.lane_step];
        for (int column = 0; b->batch.hessian && column <= row; column++) {
            hessian += block_hessian_entry(b, lane, row, column);
        }
    }
    const double energy = b->batch.energy[lane];
    return (culprit){energy == INFINITY    ? "energy is infinite, as when an element is inverted"
                     : !isfinite(energy)   ? "energy is not a finite number"
                     : !isfinite(gradient) ? "gradient is not finite"
                     : !isfinite(hessian)  ? "Hessian is not finite"
                                           : NULL,
                     energy == INFINITY ? SOLVER_INFEASIBLE : SOLVER_NOT_FINITE, b->t->id,
                     b->batch.elements[lane]};
}

static void keep_first(culprit *first, culprit other) {
    if (other.fault && (!first->fault || other.id < first->id ||
                        (other.id == first->id && other.element < first->element))) {
        *first = other;
    }
}

static void inspect_block(void *data, const element_block *block, int range) {
    for (int lane = 0; lane < block->batch.count; lane++) {
        keep_first((culprit *)data + range, inspect(block, lane));
    }
}

bool energy_blame(model *m, const vec4 *x, bool hessian) {
    culprit found[2 * MAX_PARTS] = {0};
    if (!sweep_run(m,
                   &(sweep){.x = x, .hessian = hessian, .visit = inspect_block, .data = found})) {
        return false;
    }
    for (int range = 1; range < 2 * m->ctx->parts; range++) {
        keep_first(found, found[range]);
    }
    if (!found->fault) {
        return FAIL(m->ctx, SOLVER_NOT_FINITE, "the energy or its derivatives overflow");
    }
    return FAIL(m->ctx, found->error, "term %d, element %d: its %s", found->id, found->element,
                found->fault);
}
