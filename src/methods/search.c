// One iteration: a direction from the back-end, and a line search along it.
#include "linalg/vector.h"
#include "methods/engine.h"

enum { MAX_REDIRECTIONS = 6 };

// The direction that every vertex takes by its own stiffness alone is always downhill.
static bool steepest_direction(engine *e) {
    const model *m = &e->model;
    if (!search_know_roundoff(e)) {
        return false;
    }
    for (int v = 0; v < e->ctx->vertex_count; v++) {
        e->direction[v] = m->stiffness[v] > 0 ? -e->now.g[v] / m->stiffness[v] : (vec4){0};
    }
    return true;
}

static bool method_direction(engine *e) {
    const vec4 *q = e->now.g;
    if (engine_uses_lbfgs(e) && e->history.count > 0) {
        lbfgs_deflate(e->ctx, &e->history, q, e->direction);
        q = e->direction;
    }
    if (!e->method->solve(e, q, e->direction)) {
        return false;
    }
    lbfgs_complete(e->ctx, &e->history, e->direction);
    return true;
}

// Finds a direction that the terms have seen, and the share of it that they allow.
static bool propose(engine *e, bool steepest, double *limit) {
    for (int round = 0;; round++) {
        const iterate before = e->now;
        update_result result;
        if (!(steepest ? steepest_direction(e) : method_direction(e))) {
            return false;
        }
        *limit = 0;
        if (e->model.watched && !isfinite(vector_dot(e->ctx, e->direction, e->direction))) {
            return true;
        }
        if (!engine_update_terms(e, SOLVER_PHASE_MOVE, &result)) {
            return false;
        }
        *limit = result.fraction;
        const bool same_problem = fabs(e->now.norm - before.norm) <= 1e-6 * before.norm;
        if (!result.changed || same_problem || round == MAX_REDIRECTIONS) {
            return true;
        }
    }
}

static void forget_past(engine *e) {
    e->history.count = 0;
    e->age = 0;
}

// A hot spot need not be solved much better than an iteration solves the rest.
static bool settle_hot_spot(engine *e) {
    return hot_spot_settle(e, e->now.norm * fmax(0.1, 0.5 / engine_progress(e)));
}

// When a direction fails: forget the acceleration, then let the back-end mend itself, and at last
// take the steepest direction.
static bool find_step(engine *e) {
    for (bool steepest = false, mended = false, first = true;; first = false) {
        double limit;
        if (!propose(e, steepest, &limit) || (first && !settle_hot_spot(e)) ||
            !line_search(e, limit)) {
            return false;
        }
        if (e->step > 0 || steepest) {
            return true;
        }
        bool retry = e->age > 0 && !e->options.no_acceleration && e->method != &method_newton;
        if (!retry && !mended && e->method->recover && !e->method->recover(e, &retry)) {
            return false;
        }
        mended |= e->age == 0 || e->options.no_acceleration;
        steepest = !retry;
        forget_past(e);
    }
}

bool search_advance(engine *e, bool *moved) {
    bool changed = false;
    e->tried = true;
    if (!leap_if_due(e, moved)) {
        return false;
    }
    if (*moved) {
        e->stats.iterations++;
        return true;
    }
    if (e->method->adapt && !e->method->adapt(e, &changed)) {
        return false;
    }
    if (changed || e->age == 0) {
        forget_past(e);
    }
    if (!find_step(e)) {
        return false;
    }
    *moved = e->step > 0;
    const bool fell_short = e->shortfall > 0;
    if (*moved) {
        engine_accept(e);
        e->stats.iterations++;
        e->age++;
    }
    if (*moved && engine_uses_lbfgs(e) && (fell_short || engine_progress(e) > 1)) {
        lbfgs_record(e->ctx, &e->history, e->step, e->direction, e->trial.g, e->now.g);
    }
    return true;
}
