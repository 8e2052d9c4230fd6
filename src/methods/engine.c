// The engine's life, and how a solve opens and closes.
#include "methods/engine.h"

#include "base/tasks.h"
#include "linalg/vector.h"

// A tolerance tighter than this is no longer allowed the forces' whole round-off error.
static const double tightest_excused_tolerance = 1e-10;

bool engine_init(context *ctx, engine *e) {
    *e = (engine){.ctx = ctx};
    const bool ok = model_init(ctx, &e->model);
    basis_init(&e->basis, &e->model, &e->options, &e->stats);
    e->spare_options = (solver_options){.method = SOLVER_CD};
    basis_init(&e->spare_basis, &e->model, &e->spare_options, &e->spare_stats);
    TAKE(ctx, &e->memory, e->stress, ctx->vertex_count);
    TAKE(ctx, &e->memory, e->direction, ctx->vertex_count);
    TAKE(ctx, &e->memory, e->targets, ctx->vertex_count);
    TAKE(ctx, &e->memory, e->spare, ctx->vertex_count);
    TAKE(ctx, &e->memory, e->held_axes, ctx->vertex_count);
    return ok && iterate_allocate(ctx, &e->memory, &e->now) &&
           iterate_allocate(ctx, &e->memory, &e->trial) &&
           iterate_allocate(ctx, &e->memory, &e->best);
}

static void release_method(engine *e) {
    hot_spot_drop(e);
    basis_clear(&e->basis);
    basis_clear(&e->spare_basis);
    descent_clear(e->ctx, &e->descent);
    arena_clear(e->ctx, &e->history.memory);
    e->policy = (policy){0};
}

void engine_release(engine *e) {
    release_method(e);
    model_release(&e->model);
    arena_clear(e->ctx, &e->memory);
}

void engine_configure(engine *e, const solver_options *options) {
    const solver_options *old = &e->options;
    if (options->method != old->method || options->threads != old->threads ||
        options->basis_form != old->basis_form || options->basis_policy != old->basis_policy ||
        options->block_refresh != old->block_refresh || options->precision != old->precision) {
        const double noise = e->basis.subspace.noise;
        release_method(e);
        e->basis.subspace.noise = noise;
    }
    e->options = *options;
    // That tolerance is a promise about the positions as the host gets them.
    e->model.keeps_origin = options->force_tolerance > 0;
    e->model.roundoff_share = fmin(1, options->tolerance / tightest_excused_tolerance);
    e->method = options->method == SOLVER_NEWTON        ? &method_newton
                : options->method != SOLVER_CD          ? &method_subspace
                : options->sweep == SOLVER_SWEEP_JACOBI ? &method_jacobi
                                                        : &method_gauss_seidel;
}

bool engine_begin(engine *e, double h, const double *x) {
    e->started = context_seconds();
    e->tried = e->idle = e->cancelled = false;
    e->shortfall = 0;
    e->leap_from = e->failed_leaps = 0;
    e->stats = (solver_stats){.size = sizeof e->stats};
    if (!tasks_start(e->ctx, e->options.threads)) {
        return false;
    }
    e->stats.threads = e->ctx->workers;
    return model_begin(&e->model, h, x);
}

bool engine_update_terms(engine *e, solver_phase phase, update_result *result) {
    const vec4 *dx = phase == SOLVER_PHASE_MOVE ? e->direction : NULL;
    if (!model_update(&e->model, phase, e->now.x, dx, engine_progress(e), result)) {
        return false;
    }
    e->best_saved &= !result->changed;
    e->idle &= !result->changed;
    e->leap_from = result->changed ? e->stats.factorizations : e->leap_from;
    return !result->changed || energy_evaluate_feasible(&e->model, e->now.x, &e->now);
}

void engine_accept(engine *e) {
    iterate_swap(&e->now, &e->trial);
    e->shortfall = 0;
    e->idle = false;
}

static bool begin_terms(engine *e, start_kind start) {
    model *m = &e->model;
    update_result result;
    vector_copy(e->ctx, m->start, e->now.x);
    return model_update(m, SOLVER_PHASE_BEGIN, m->start, NULL, INFINITY, &result) &&
           model_settle(m) &&
           (start == START_CONTINUING || energy_evaluate_feasible(m, m->start, &e->now));
}

static bool check_held(engine *e) {
    model *m = &e->model;
    if (m->weight > 0 || (e->held_version == m->term_version + 1 &&
                          memcmp(e->held_axes, m->fixed, e->ctx->vertex_count) == 0)) {
        return true;
    }
    if (!hessian_check_held(m, m->start)) {
        return false;
    }
    e->held_version = m->term_version + 1;
    memcpy(e->held_axes, m->fixed, e->ctx->vertex_count);
    return true;
}

bool engine_begin_method(engine *e, const vec4 *x) {
    return (!engine_uses_lbfgs(e) || lbfgs_allocate(e->ctx, &e->history)) && e->method->begin(e, x);
}

static void set_targets(engine *e) {
    const model *m = &e->model;
    const int d = e->ctx->dimension;
    e->pins_moved = false;
    EACH_ANCHOR(m, v) {
        const int host = m->names.host_of[v];
        for (int axis = 0; axis < d; axis++) {
            const bool aimed = m->given.has_targets && m->given.pins[host] >> axis & 1;
            e->targets[v][axis] =
                aimed ? m->given.targets[d * host + axis] - m->origin[axis] : m->start[v][axis];
            e->pins_moved |= e->targets[v][axis] != m->start[v][axis];
        }
    }
}

bool engine_open(engine *e, start_kind start) {
    if (!begin_terms(e, start) || !check_held(e) || !engine_begin_method(e, e->model.start)) {
        return false;
    }
    set_targets(e);
    e->offset = energy_offset(&e->model);
    return true;
}

bool engine_prepare(engine *e) {
    const bool had_basis = e->basis.built;
    vector_copy(e->ctx, e->model.start, e->model.predicted);
    if (!begin_terms(e, START_IN_PLACE) || !check_held(e)) {
        return false;
    }
    e->basis.built = e->basis.too_coarse = false;
    if (!engine_begin_method(e, e->model.start) ||
        (e->method == &method_newton && !basis_build(&e->basis, e->now.x, SOLVER_REBUILD_FIRST))) {
        return false;
    }
    if (had_basis) {
        e->stats.rebuild_cause = SOLVER_REBUILD_SCHEDULE;
    }
    e->offset = energy_offset(&e->model);
    engine_update_stats(e);
    return true;
}

bool engine_close(engine *e) {
    update_result result;
    basis_clear(&e->spare_basis);
    if (e->stats.status != SOLVER_CONVERGED &&
        !engine_update_terms(e, SOLVER_PHASE_STOPPED, &result)) {
        return false;
    }
    e->guess_norm = e->stats.status == SOLVER_CONVERGED ? e->guess_norm : 0;
    if (e->method->end) {
        e->method->end(e);
    }
    engine_update_stats(e);
    return true;
}

bool engine_minimize(engine *e) {
    return engine_open(e, START_IN_PLACE) && start_move(e, START_IN_PLACE) && engine_iterate(e) &&
           engine_close(e);
}

bool engine_resume(engine *e) {
    e->offset = energy_offset(&e->model);
    return energy_evaluate_feasible(&e->model, e->now.x, &e->now) &&
           start_move(e, START_IN_PLACE) && engine_iterate(e);
}
