// Calls the terms' update callbacks, and takes in their answers.
#include "model/model.h"

#include <stdio.h>

static bool apply_correction(model *m, const term *t, vec4 *x) {
    const int d = m->ctx->dimension;
    for (int v = 0; v < m->ctx->vertex_count; v++) {
        const int host = m->names.host_of[v];
        const vec4 correction = vec4_load(d, m->host_dx + d * host);
        if (!isfinite(vec4_length(correction))) {
            return FAIL(m->ctx, SOLVER_NOT_FINITE,
                        "term %d: its correction of vertex %d is not finite", t->id, host);
        }
        x[v] += vec4_without(correction, m->fixed[v]);
    }
    model_export_pose(m, x, m->host_x);
    return true;
}

static bool take_elements(model *m, term *t, const solver_update *update) {
    solver_term host = t->host;
    host.count = update->count;
    host.stencils = update->stencils;
    host.parameters = update->parameters;
    if (!term_assign(m->ctx, t, &host)) {
        return false;
    }
    term_lay_out(m->ctx, &m->names, t);
    m->term_version++;
    return true;
}

static bool update_term(model *m, term *t, solver_update update, vec4 *x, update_result *result) {
    const bool correcting = update.correction != NULL;
    if (correcting) {
        memset(update.correction, 0, sizeof(double) * m->ctx->dimension * m->ctx->vertex_count);
    }
    term_await_failure(m->failures);
    const int code = t->host.update(t->host.user, &update);
    if (code != 0) {
        char cause[50];
        snprintf(cause, sizeof cause, "its update callback returned %d", code);
        return term_record_failure(m->ctx, t, m->failures, cause);
    }
    if (!(update.fraction >= 0)) {
        return FAIL(m->ctx, SOLVER_CALLBACK_FAILED,
                    "term %d: its update callback gave the fraction %g", t->id, update.fraction);
    }
    result->fraction = fmin(result->fraction, update.fraction);
    result->changed |= update.changed || correcting;
    return (!update.changed || take_elements(m, t, &update)) &&
           (!correcting || apply_correction(m, t, x));
}

bool model_update(model *m, solver_phase phase, vec4 *x, const vec4 *dx, double progress,
                  update_result *result) {
    const solver_update update = {.size = sizeof update,
                                  .phase = phase,
                                  .x = m->host_x,
                                  .dx = dx ? m->host_dx : NULL,
                                  .correction = phase == SOLVER_PHASE_STOPPED ? m->host_dx : NULL,
                                  .time_step = m->time_step,
                                  .progress = progress,
                                  .fraction = 1,
                                  .failure = m->failures};
    *result = (update_result){.fraction = 1};
    if (m->watched) {
        model_export_pose(m, x, m->host_x);
    }
    if (m->watched && dx) {
        model_export(m, dx, m->host_dx);
    }
    for (term *t = m->terms; t < m->terms + m->term_count; t++) {
        if (t->host.update && !update_term(m, t, update, x, result)) {
            return false;
        }
    }
    return true;
}
