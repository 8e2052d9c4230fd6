// Where the iterations start: at the guess, with the pins on their targets and the body carried
// along.
#include "linalg/vector.h"
#include "methods/engine.h"

enum { MAX_STAGES = 200, RELAXATIONS = 4, MAX_HALVINGS = 30 };

// What vertex v has left to go to its target.
static vec4 gap_of(const engine *e, int v) {
    return vec4_only(e->targets[v] - e->now.x[v], e->model.fixed[v]);
}

static double largest_gap(const engine *e) {
    double largest = 0;
    EACH_ANCHOR(&e->model, v) { largest = fmax(largest, vec4_length(gap_of(e, v))); }
    return largest;
}

static void aim_at_targets(engine *e) {
    EACH_ANCHOR(&e->model, v) {
        e->direction[v] = vec4_without(e->direction[v], e->model.fixed[v]) + gap_of(e, v);
    }
}

// Tries now + alpha direction. A whole move that is meant to `arrive` puts the pins exactly on
// target.
static bool try_move(engine *e, double alpha, bool arrive) {
    if (alpha < 1 || !arrive) {
        return energy_evaluate(&e->model, e->now.x, alpha, e->direction, &e->trial);
    }
    vec4 *x = e->trial.x;
    vector_add(e->ctx, e->now.x, 1, e->direction, x);
    EACH_ANCHOR(&e->model, v) {
        x[v] = vec4_without(x[v], e->model.fixed[v]) + vec4_only(e->targets[v], e->model.fixed[v]);
    }
    return energy_evaluate(&e->model, x, 0, NULL, &e->trial);
}

// Takes as much of the direction as the terms allow and as keeps the energy finite, or lowers it.
// Sets `step` to that share.
static bool move(engine *e, bool arrive, bool downhill, int halvings) {
    update_result result;
    if (!engine_update_terms(e, SOLVER_PHASE_MOVE, &result)) {
        return false;
    }
    e->step = result.fraction;
    for (int k = 0; k <= halvings && e->step > 0; k++, e->step /= 2) {
        if (!try_move(e, e->step, arrive)) {
            return false;
        }
        if (downhill ? e->trial.energy < e->now.energy : isfinite(e->trial.energy)) {
            engine_accept(e);
            return true;
        }
    }
    e->step = 0;
    return true;
}

// The guess extrapolates the pins too. Where that nearly meets their targets, they simply go there.
static bool move_to_guess(engine *e, start_kind start) {
    const double gap = largest_gap(e);
    double miss = 0;
    EACH_ANCHOR(&e->model, v) {
        miss =
            fmax(miss, vec4_length(vec4_only(e->direction[v], e->model.fixed[v]) - gap_of(e, v)));
    }
    const bool arrive = gap == 0 || miss <= 0.05 * gap;
    if (arrive) {
        aim_at_targets(e);
    }
    if (arrive && !hot_spot_settle(e, 0.3 * e->guess_norm)) {
        return false;
    }
    // A guess that is about as good as the last one needs no comparison with the start.
    if (start == START_CONTINUING && !try_move(e, 1, arrive && gap > 0)) {
        return false;
    }
    if (start == START_CONTINUING && isfinite(e->trial.energy) &&
        e->trial.norm < 4 * e->guess_norm) {
        engine_accept(e);
        e->step = 1;
    } else if ((start == START_CONTINUING &&
                !energy_evaluate_feasible(&e->model, e->now.x, &e->now)) ||
               !move(e, arrive && gap > 0, gap == 0, 0)) {
        return false;
    }
    e->guess_norm = e->step == 1 ? e->now.norm : 0;
    return true;
}

// Every back-end needs a factor for this. One from the start of the solve serves the first stage.
static bool ready_to_respond(engine *e, int stage) {
    basis *b = &e->basis;
    bool usable = b->built && stage == 0;
    if (e->method == &method_subspace) {
        usable |= !policy_may_rebuild(b);
    } else {
        usable = usable && e->method == &method_newton && !basis_outdated(b) && !basis_repinned(b);
    }
    if (usable) {
        basis_follow(b, e->now.x);
    }
    return usable || basis_build(b, e->now.x, SOLVER_REBUILD_SLOW);
}

// The linear response to the pins' gap: H_ff dx = -H_fp gap. The product is a difference of
// gradients.
static bool find_response(engine *e, int stage) {
    const model *m = &e->model;
    vec4 *response = e->spare;
    const double reach = model_seen_reach(m, fmax(m->extent, vector_largest(e->ctx, e->now.x)));
    const double nudge = reach > 0 ? fmin(1e-3, 1e-7 * reach / largest_gap(e)) : 1e-3;
    memset(e->direction, 0, e->ctx->vertex_count * sizeof *e->direction);
    aim_at_targets(e);
    if (!ready_to_respond(e, stage) ||
        !energy_evaluate(&e->model, e->now.x, nudge, e->direction, &e->trial)) {
        return false;
    }
    if (isinf(e->trial.energy)) {
        return true;
    }
    vector_combine(e->ctx, 1 / nudge, e->now.g, 1, (double[]){-1}, (const vec4 *[]){e->trial.g},
                   response);
    if (!basis_respond(&e->basis, response, response)) {
        return false;
    }
    for (int v = 0; v < e->ctx->vertex_count; v++) {
        e->direction[v] += vec4_without(response[v], m->fixed[v]);
    }
    return true;
}

static bool refuse_pins(engine *e) {
    int farthest = 0;
    const double largest = largest_gap(e);
    EACH_ANCHOR(&e->model, v) { farthest = vec4_length(gap_of(e, v)) == largest ? v : farthest; }
    return FAIL(
        e->ctx, SOLVER_INFEASIBLE,
        "the pins' motion is infeasible: vertex %d stays %g short of its target, and going on "
        "gives an infinite energy or a collision",
        e->model.names.host_of[farthest], largest);
}

static bool within_budgets(engine *e) {
    e->stats.status = engine_check_budgets(e);
    return e->stats.status == SOLVER_UNFINISHED;
}

// A move that was cut short leaves the body near a barrier, so it settles before the next.
static bool relax(engine *e) {
    bool moved = true;
    for (int k = 0; moved && k < RELAXATIONS && within_budgets(e); k++) {
        if (!search_advance(e, &moved)) {
            return false;
        }
        if (moved) {
            engine_report(e);
        }
    }
    return true;
}

bool start_move(engine *e, start_kind start) {
    e->age = 0;
    e->stats.status = SOLVER_UNFINISHED;
    if (start != START_IN_PLACE && !move_to_guess(e, start)) {
        return false;
    }
    // The first stage is part of the start. Each later one counts as an iteration.
    for (int stage = 0; largest_gap(e) > 0 && (stage == 0 || within_budgets(e)); stage++) {
        if (!find_response(e, stage) || !move(e, true, false, MAX_HALVINGS)) {
            return false;
        }
        // A budget may have left the body against a barrier, so the first stage proves nothing.
        if ((e->step == 0 && stage > 0) || stage == MAX_STAGES) {
            return refuse_pins(e);
        }
        if (stage > 0) {
            e->stats.iterations++;
            engine_report(e);
        }
        if (e->step < 1 && !relax(e)) {
            return false;
        }
        e->age = 0;
    }
    return true;
}
