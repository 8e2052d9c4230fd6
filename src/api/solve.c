// Solves other than time steps. The islands work on their own copies, and the host's arrays are
// written only once a solve has succeeded.
#include "api/handle.h"

static bool deliver_positions(world *w, island *isle, void *x) {
    (void)w;
    model_export_pose(&isle->m, isle->e.now.x, x);
    return true;
}

static bool solve(solver_handle *s, double h, double *x, const solve_plan *plan,
                  solver_status *status) {
    world *w = &s->w;
    if (!check_vector(&s->ctx, x, "x") || !check_present(&s->ctx, status, "status") ||
        !tape_open(w, &s->record, h, x, 0) || !rounds_begin(w, h, x, PURPOSE_SOLVE) ||
        !rounds_run(w, plan)) {
        return false;
    }
    world_each(w, deliver_positions, x);
    results_keep(s);
    *status = s->stats.status;
    if (h > 0) {
        tape_refuse(&s->record, "it was solver_minimize; use solver_solve_hessian for that");
    }
    tape_close(w, &s->record, x, *status);
    return true;
}

static bool open_predicted(world *w, island *isle, bool midway, const void *predicted) {
    (void)w;
    model_import_pose(&isle->m, predicted, isle->m.predicted);
    isle->m.launched |=
        memcmp(isle->m.predicted, isle->m.start, isle->ctx.vertex_count * sizeof(vec4)) != 0;
    return engine_open(&isle->e, midway ? START_MIDWAY : START_IN_PLACE);
}

static bool review_statics(world *w, island *isle, void *data) {
    (void)w, (void)data;
    return statics_review(&isle->e, &isle->path);
}

solver_error solver_equilibrate(solver_handle *solver, double *x, solver_status *status) {
    const solve_plan plan = {open_predicted, review_statics, x};
    return API_CALL(solver, solve(solver, 0, x, &plan, status));
}

solver_error solver_minimize(solver_handle *solver, double h, const double *predicted, double *x,
                             solver_status *status) {
    const solve_plan plan = {open_predicted, NULL, predicted};
    return API_CALL(solver, check_time_step(&solver->ctx, h, false) &&
                                check_vector(&solver->ctx, predicted, "predicted") &&
                                solve(solver, h, x, &plan, status));
}

static bool prepare_island(world *w, island *isle, void *data) {
    (void)w, (void)data;
    const bool ok = engine_prepare(&isle->e);
    engine_update_stats(&isle->e);
    return ok;
}

static bool prepare(solver_handle *s, double h, const double *x) {
    if (!check_time_step(&s->ctx, h, true) || !check_vector(&s->ctx, x, "x") ||
        !rounds_begin(&s->w, h, x, PURPOSE_PREPARE) || !world_each(&s->w, prepare_island, NULL)) {
        return false;
    }
    s->stats = world_stats(&s->w);
    s->stats.status = SOLVER_UNFINISHED;
    return true;
}

solver_error solver_prepare(solver_handle *solver, double h, const double *x) {
    return API_CALL(solver, prepare(solver, h, x));
}

static bool set_history(solver_handle *s, double h, const double *x, const double *v) {
    if (!check_time_step(&s->ctx, h, false) || !check_vector(&s->ctx, x, "x") ||
        !check_vector(&s->ctx, v, "v") || !rounds_begin(&s->w, h, x, PURPOSE_INSPECT)) {
        return false;
    }
    EACH_ISLAND(&s->w, isle) { integrator_set_history(&isle->m, &isle->time, h, x, v); }
    return true;
}

solver_error solver_set_history(solver_handle *solver, double h, const double *x, const double *v) {
    return API_CALL(solver, set_history(solver, h, x, v));
}
