// Solves and their results. The engine works on its own copies, and the host's arrays are written
// only once a solve has succeeded.
#include "api/handle.h"

static bool commit(solver_handle *s, double *x, solver_status *status) {
    const engine *e = &s->engine;
    const model *m = &e->model;
    if (x) {
        model_export_pose(m, e->now.x, x);
    }
    s->reaction_count = 0;
    EACH_ANCHOR(m, v) {
        s->reaction_vertices[s->reaction_count] = m->names.host_of[v];
        s->reactions[s->reaction_count++] = e->now.reaction[v];
    }
    s->stats = e->stats;
    s->stats.seconds = context_seconds() - e->started;
    *status = e->stats.status;
    return true;
}

static bool check_solve(context *ctx, const double *x, const solver_status *status) {
    return check_vector(ctx, x, "x") && check_present(ctx, status, "status");
}

solver_error solver_step(solver_handle *solver, double h, double *x, double *v,
                         solver_status *status) {
    return API_CALL(solver, check_time_step(&solver->ctx, h, false) &&
                                check_solve(&solver->ctx, x, status) &&
                                check_vector(&solver->ctx, v, "v") &&
                                integrator_step(&solver->engine, &solver->integrator, h, x, v) &&
                                commit(solver, NULL, status));
}

solver_error solver_equilibrate(solver_handle *solver, double *x, solver_status *status) {
    return API_CALL(solver, check_solve(&solver->ctx, x, status) &&
                                engine_begin(&solver->engine, 0, x) &&
                                engine_equilibrate(&solver->engine) && commit(solver, x, status));
}

static bool begin_predicted(engine *e, double h, bool may_be_static, const double *predicted,
                            const double *x) {
    if (!check_time_step(e->ctx, h, may_be_static) || !check_vector(e->ctx, x, "x") ||
        (h > 0 && !check_vector(e->ctx, predicted, "predicted")) || !engine_begin(e, h, x)) {
        return false;
    }
    model_import_pose(&e->model, h > 0 ? predicted : x, e->model.predicted);
    return true;
}

solver_error solver_minimize(solver_handle *solver, double h, const double *predicted, double *x,
                             solver_status *status) {
    return API_CALL(solver, check_present(&solver->ctx, status, "status") &&
                                begin_predicted(&solver->engine, h, false, predicted, x) &&
                                engine_minimize(&solver->engine) && commit(solver, x, status));
}

solver_error solver_prepare(solver_handle *solver, double h, const double *x) {
    const solver_error error = API_CALL(solver, begin_predicted(&solver->engine, h, true, x, x) &&
                                                    engine_prepare(&solver->engine));
    if (error == SOLVER_OK) {
        solver->stats = solver->engine.stats;
    }
    return error;
}

solver_error solver_set_history(solver_handle *solver, double h, const double *x, const double *v) {
    const solver_error error = API_CALL(solver, check_time_step(&solver->ctx, h, false) &&
                                                    check_vector(&solver->ctx, x, "x") &&
                                                    check_vector(&solver->ctx, v, "v"));
    if (error == SOLVER_OK) {
        integrator_set_history(&solver->engine.model, &solver->integrator, h, x, v);
    }
    return error;
}

static bool evaluate(engine *e, double *energy, double *gradient) {
    model *m = &e->model;
    if (!model_settle(m) || !energy_evaluate_feasible(m, m->start, &e->now)) {
        return false;
    }
    if (energy) {
        *energy = e->now.energy + energy_offset(m);
    }
    for (int v = 0; gradient && v < e->ctx->vertex_count; v++) {
        vec4_store(e->ctx->dimension, e->now.g[v] + iterate_reaction(m, &e->now, v),
                   gradient + e->ctx->dimension * m->names.host_of[v]);
    }
    return true;
}

solver_error solver_evaluate(solver_handle *solver, double h, const double *predicted,
                             const double *x, double *energy, double *gradient) {
    return API_CALL(solver, begin_predicted(&solver->engine, h, true, predicted, x) &&
                                evaluate(&solver->engine, energy, gradient));
}

static bool check_term(engine *e, int id, const double *x, double *gradient_error,
                       double *hessian_error) {
    const term *t = model_find_term(&e->model, id);
    const double h = e->model.time_step > 0 ? e->model.time_step : 1;
    return t && check_present(e->ctx, gradient_error, "gradient_error") &&
           check_present(e->ctx, hessian_error, "hessian_error") &&
           begin_predicted(e, h, true, x, x) &&
           model_check_term(&e->model, t, gradient_error, hessian_error);
}

solver_error solver_check_term(solver_handle *solver, int id, const double *x,
                               double *gradient_error, double *hessian_error) {
    return API_CALL(solver, check_term(&solver->engine, id, x, gradient_error, hessian_error));
}

static bool get_stats(solver_handle *s, solver_stats *stats) {
    if (!check_present(&s->ctx, stats, "stats")) {
        return false;
    }
    const size_t size = stats->size;
    if (size < sizeof size || size > 4096) {
        return FAIL(&s->ctx, SOLVER_BAD_ARGUMENT,
                    "stats: its size is %zu; set it to sizeof the struct", size);
    }
    memset(stats, 0, size);
    memcpy(stats, &s->stats, MIN(size, sizeof *stats));
    stats->size = size;
    return true;
}

solver_error solver_get_stats(solver_handle *solver, solver_stats *stats) {
    return API_CALL(solver, get_stats(solver, stats));
}

static bool get_reactions(solver_handle *s, double *forces) {
    const size_t d = s->ctx.dimension;
    if (!check_present(&s->ctx, forces, "forces")) {
        return false;
    }
    memset(forces, 0, d * s->ctx.vertex_count * sizeof *forces);
    for (int k = 0; k < s->reaction_count; k++) {
        vec4_store((int)d, s->reactions[k], forces + d * s->reaction_vertices[k]);
    }
    return true;
}

solver_error solver_get_reactions(solver_handle *solver, double *forces) {
    return API_CALL(solver, get_reactions(solver, forces));
}
