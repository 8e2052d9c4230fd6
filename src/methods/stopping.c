// The loop that runs until the stopping rule or a budget gives a status.
#include "linalg/vector.h"
#include "methods/engine.h"
#include "model/balance.h"

// Iterations in a row that gain nothing: until round-off is excused, and until the solve ends.
enum { IDLE_UNTIL_EXHAUSTED = 2, IDLE_UNTIL_LIMIT = 6 };

void engine_update_stats(engine *e) {
    e->stats.evaluations = e->model.evaluations;
    e->stats.energy = e->now.energy + e->offset;
    e->stats.residual = e->now.norm;
    e->stats.relative_residual = accuracy_relative_residual(e);
    e->stats.seconds = context_seconds() - e->started;
}

void engine_report(engine *e) {
    engine_update_stats(e);
    if (e->trace_positions) {
        model_export_pose(&e->model, e->now.x, e->model.host_x);
    }
    if (e->trace) {
        e->cancelled |=
            e->trace(e->trace_user, &e->stats, e->trace_positions ? e->model.host_x : NULL) != 0;
    }
}

solver_status engine_check_budgets(const engine *e) {
    const solver_options *o = &e->options;
    if (e->cancelled) {
        return SOLVER_CANCELLED;
    }
    if (e->stats.iterations >= o->max_iterations) {
        return SOLVER_ITERATION_LIMIT;
    }
    const bool late = o->max_seconds > 0 && context_seconds() - e->started >= o->max_seconds;
    return late ? SOLVER_TIME_LIMIT : SOLVER_UNFINISHED;
}

// Energy decides, unless the difference is within its round-off.
static bool is_better(const iterate *a, const iterate *b) {
    return fabs(a->energy - b->energy) > fmin(a->energy_roundoff, b->energy_roundoff)
               ? a->energy < b->energy
               : a->norm <= b->norm;
}

// After an iteration, when `trial` holds the iterate before it.
static void track_best(engine *e) {
    if (is_better(&e->now, e->best_saved ? &e->best : &e->trial)) {
        e->best_saved = false;
    } else if (!e->best_saved) {
        iterate_swap(&e->best, &e->trial);
        e->best_saved = true;
    }
}

// Counts the iterations in which a residual that is down at its round-off has stopped falling.
typedef struct {
    double lowest_norm, lowest_shortfall;
    int idle;
} plateau;

static void track_plateau(plateau *p, const engine *e) {
    const iterate *it = &e->now;
    const bool judged = e->shortfall > 0 && e->tried;
    const bool above_roundoff = it->total > it->roundoff;
    const bool gained =
        it->norm < 0.9 * p->lowest_norm || (judged && e->shortfall < 0.9 * p->lowest_shortfall);
    if (above_roundoff) {
        p->lowest_shortfall = INFINITY;
    } else if (gained && judged) {
        p->lowest_shortfall = fmin(p->lowest_shortfall, e->shortfall);
    }
    p->idle = above_roundoff || gained ? 0 : p->idle + 1;
    p->lowest_norm = p->idle == 0 ? fmin(p->lowest_norm, it->norm) : p->lowest_norm;
}

// A body or a part of one that has come loose runs away, until the round-off of its positions
// excuses its load.
static bool still_held(engine *e) {
    const model *m = &e->model;
    if (m->load_total == 0 || e->now.total <= e->options.tolerance * e->now.acting) {
        return true;
    }
    int farthest = 0;
    vector_add(e->ctx, e->now.x, -1, m->start, e->spare);
    for (int v = 0; v < e->ctx->vertex_count; v++) {
        farthest = vec4_length(e->spare[v]) > vec4_length(e->spare[farthest]) ? v : farthest;
    }
    if (vec4_length(e->spare[farthest]) > 1e3 * m->extent && e->now.total > 0.01 * m->load_total) {
        return FAIL(e->ctx, SOLVER_NOT_HELD,
                    "nothing holds vertex %d against its load: it moves off without end",
                    m->names.host_of[farthest]);
    }
    return hessian_check_held(&e->model, e->now.x);
}

// An iterate that meets the tolerance is the answer unless a term now changes or, in statics, it is
// a saddle.
static bool confirm_answer(engine *e, bool *confirmed) {
    update_result result;
    bool moved = false;
    if (!engine_update_terms(e, SOLVER_PHASE_CONVERGED, &result) ||
        (!result.changed && e->model.weight == 0 && !(still_held(e) && saddle_escape(e, &moved)))) {
        return false;
    }
    *confirmed = !result.changed && !moved;
    return true;
}

static bool status_of_answer(engine *e, solver_status *status) {
    bool fits;
    if (!balance_fits_host(&e->model, e->now.x, e->stress, &fits)) {
        return false;
    }
    *status = fits ? SOLVER_CONVERGED : SOLVER_PRECISION_LIMIT;
    return true;
}

bool engine_iterate(engine *e) {
    solver_status *status = &e->stats.status;
    plateau flat = {INFINITY, INFINITY, 0};
    bool stuck = false;
    e->shortfall = 0;
    e->best_saved = false;
    if (*status == SOLVER_UNFINISHED) {
        engine_report(e);
    }
    // Terms can send a solve on without an iteration, and must not do so for ever.
    for (int changes = 0; *status == SOLVER_UNFINISHED;) {
        bool met, confirmed = false, moved;
        if (!accuracy_judge(e, stuck || flat.idle >= IDLE_UNTIL_EXHAUSTED, &met) ||
            (met && !confirm_answer(e, &confirmed))) {
            return false;
        }
        if (confirmed) {
            return status_of_answer(e, status);
        }
        track_plateau(&flat, e);
        if (!met && !e->cancelled && (stuck || flat.idle >= IDLE_UNTIL_LIMIT)) {
            *status = e->now.total <= 8 * e->now.roundoff ? SOLVER_PRECISION_LIMIT : SOLVER_STALLED;
        } else if (met && ++changes > e->options.max_iterations) {
            *status = SOLVER_ITERATION_LIMIT;
        } else {
            *status = engine_check_budgets(e);
        }
        if (*status != SOLVER_UNFINISHED || (met && engine_progress(e) <= 1)) {
            continue;
        }
        if (!search_advance(e, &moved)) {
            return false;
        }
        stuck = !moved;
        if (moved) {
            track_best(e);
            engine_report(e);
        }
    }
    if (e->best_saved) {
        iterate_swap(&e->now, &e->best);
        e->best_saved = false;
    }
    return true;
}
