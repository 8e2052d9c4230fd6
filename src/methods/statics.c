// A static solve that stalls is tried again in smaller increments. At the share t of the way, the
// pins have gone that share of their way, and the load is short by (1 - t) times the force that was
// unbalanced at the start.
#include "linalg/vector.h"
#include "methods/engine.h"

static const double least_increment = 1.0 / 16;

typedef struct {
    arena memory;
    vec4 *load, *targets, *unbalanced;
    vec4 *reached; // the latest increment's answer
    vec4 *first;   // the undivided attempt's
} path;

static bool stalled(const engine *e) { return e->stats.status == SOLVER_STALLED; }

static void set_share(engine *e, const path *p, double t) {
    model *m = &e->model;
    for (int v = 0; v < e->ctx->vertex_count; v++) {
        m->load[v] = p->load[v] + (1 - t) * p->unbalanced[v];
        e->targets[v] = p->targets[v] + (1 - t) * (m->start[v] - p->targets[v]);
    }
}

static bool follow(engine *e, path *p, bool *arrived) {
    model *m = &e->model;
    if (!energy_evaluate_feasible(m, m->start, &e->now)) {
        return false;
    }
    vector_copy(e->ctx, e->now.g, p->unbalanced);
    vector_copy(e->ctx, m->start, p->reached);
    double done = 0;
    for (double increment = 0.5; done < 1 && increment >= least_increment;) {
        const double t = fmin(1, done + increment);
        set_share(e, p, t);
        if (!energy_evaluate_feasible(m, p->reached, &e->now) || !start_move(e, START_IN_PLACE) ||
            !engine_iterate(e)) {
            return false;
        }
        if (stalled(e)) {
            increment /= 2;
        } else if (e->stats.status == SOLVER_CONVERGED ||
                   e->stats.status == SOLVER_PRECISION_LIMIT) {
            vector_copy(e->ctx, e->now.x, p->reached);
            done = t;
        } else {
            break;
        }
    }
    *arrived = done == 1;
    return true;
}

static bool subdivide(engine *e) {
    context *ctx = e->ctx;
    path p = {0};
    bool arrived = false;
    TAKE(ctx, &p.memory, p.load, ctx->vertex_count);
    TAKE(ctx, &p.memory, p.targets, ctx->vertex_count);
    TAKE(ctx, &p.memory, p.unbalanced, ctx->vertex_count);
    TAKE(ctx, &p.memory, p.reached, ctx->vertex_count);
    bool ok = TAKE(ctx, &p.memory, p.first, ctx->vertex_count) != NULL;
    if (ok) {
        vector_copy(ctx, e->model.load, p.load);
        vector_copy(ctx, e->targets, p.targets);
        vector_copy(ctx, e->now.x, p.first);
        ok = follow(e, &p, &arrived);
        vector_copy(ctx, p.load, e->model.load);
    }
    if (ok && !arrived) {
        ok = energy_evaluate_feasible(&e->model, p.first, &e->now);
    }
    arena_clear(ctx, &p.memory);
    return ok;
}

bool engine_equilibrate(engine *e) {
    vector_copy(e->ctx, e->model.start, e->model.predicted);
    return engine_open(e, START_IN_PLACE) && start_move(e, START_IN_PLACE) && engine_iterate(e) &&
           (!stalled(e) || e->options.no_subdivision || subdivide(e)) && engine_close(e);
}
