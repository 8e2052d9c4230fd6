// Natural frequencies. Each island has its own factor, but one search serves all, since only the
// lowest of all their modes are wanted.
#include "islands/world.h"

#include "driver/vibration.h"
#include "linalg/eigen.h"

static const double TURN = 6.283185307179586; // in radians

typedef struct {
    world *w;
    const solver_modes *wanted;
    arena memory;
    vibration *shares; // each island's
    size_t length;
    double *masses, *stiffness; // of each axis, and zero on those that are fixed
    // The operation in hand.
    int count;
    const double *from;
    double *to;
} modal_problem;

static bool open_share(world *w, island *isle, void *data) {
    const modal_problem *p = data;
    const model *m = &isle->m;
    const size_t d = w->ctx->dimension;
    if (!vibration_open(&isle->e, &p->shares[isle->index], p->count)) {
        return false;
    }
    for (int v = 0; v < isle->ctx.vertex_count; v++) {
        for (size_t axis = 0; axis < d; axis++) {
            const bool moves = !(m->fixed[v] >> axis & 1);
            p->masses[d * m->host_of[v] + axis] = moves ? m->mass[v] : 0;
            p->stiffness[d * m->host_of[v] + axis] = moves ? m->stiffness[v] : 0;
        }
    }
    return true;
}

static bool multiply_share(world *w, island *isle, void *data) {
    (void)w;
    const modal_problem *p = data;
    vibration_multiply(&isle->e, p->from, p->to);
    return true;
}

static bool multiply_stiffness(void *user, const double *vector, double *product) {
    modal_problem *p = user;
    p->from = vector;
    p->to = product;
    return world_each(p->w, multiply_share, p);
}

static bool respond_share(world *w, island *isle, void *data) {
    (void)w;
    const modal_problem *p = data;
    return vibration_respond(&isle->e, &p->shares[isle->index], p->count, p->to);
}

static bool respond(void *user, int count, double *vectors) {
    modal_problem *p = user;
    p->count = count;
    p->to = vectors;
    return world_each(p->w, respond_share, p);
}

static bool multiply_mass(void *user, const double *vector, double *product) {
    const modal_problem *p = user;
    context *ctx = p->w->ctx;
    if (!p->wanted->multiply_mass) {
        for (size_t k = 0; k < p->length; k++) {
            product[k] = p->masses[k] * vector[k];
        }
        return true;
    }
    const int code = p->wanted->multiply_mass(p->wanted->user, vector, product);
    if (code != 0) {
        return FAIL(ctx, SOLVER_CALLBACK_FAILED, "multiply_mass returned %d", code);
    }
    for (size_t k = 0; k < p->length; k++) {
        if (!isfinite(product[k])) {
            return FAIL(ctx, SOLVER_NOT_FINITE, "multiply_mass: vertex %zu has the value %g",
                        k / ctx->dimension, product[k]);
        }
    }
    return true;
}

static solver_status check_budgets(void *user, int iterations) {
    engine *e = &((modal_problem *)user)->w->islands.at[0]->e;
    e->s.stats.iterations = iterations;
    return engine_check_budgets(e);
}

// The largest entry of a shape is made positive.
static void deliver(const modal_problem *p, const eigen_answer *found) {
    for (size_t mode = 0; mode < p->wanted->count; mode++) {
        const double value = found->values[mode], *shape = found->vectors + mode * p->length;
        p->wanted->frequencies[mode] = copysign(sqrt(fabs(value)), value) / TURN;
        double largest = 0;
        for (size_t k = 0; k < p->length; k++) {
            largest = fabs(shape[k]) > fabs(largest) ? shape[k] : largest;
        }
        for (size_t k = 0; p->wanted->shapes && k < p->length; k++) {
            p->wanted->shapes[mode * p->length + k] = largest < 0 ? 0 - shape[k] : shape[k];
        }
    }
}

static bool find(modal_problem *p, solver_stats *stats) {
    context *ctx = p->w->ctx;
    const size_t count = p->wanted->count;
    p->count = eigen_block_size((int)(count <= p->length ? count : 0));
    TAKE(ctx, &p->memory, p->shares, p->w->islands.count);
    TAKE(ctx, &p->memory, p->masses, p->length);
    TAKE(ctx, &p->memory, p->stiffness, p->length);
    if (p->memory.failed || !world_each(p->w, open_share, p)) {
        return false;
    }
    int available = 0;
    for (size_t k = 0; k < p->length; k++) {
        available += p->masses[k] > 0;
    }
    if (count == 0 || count > (size_t)available) {
        return FAIL(ctx, SOLVER_BAD_ARGUMENT,
                    "the count of modes is %zu, but must be from 1 to %d, the number of free axes "
                    "that have mass",
                    count, available);
    }
    const eigen_problem problem = {p->length,          (int)count,    available, p->stiffness, p,
                                   multiply_stiffness, multiply_mass, respond,   check_budgets};
    eigen_answer found;
    if (!eigen_solve(ctx, &p->memory, &problem, &found)) {
        return false;
    }
    deliver(p, &found);
    *stats = world_stats(p->w);
    stats->status = found.status;
    stats->iterations = found.iterations;
    return true;
}

bool modes_find(world *w, const solver_modes *wanted, solver_stats *stats) {
    modal_problem p = {w, wanted, .length = (size_t)w->ctx->dimension * w->ctx->vertex_count};
    const bool ok = find(&p, stats);
    for (int k = 0; p.shares && k < w->islands.count; k++) {
        vibration_close(&w->islands.at[k]->e, &p.shares[k]);
    }
    arena_clear(w->ctx, &p.memory);
    return ok;
}
