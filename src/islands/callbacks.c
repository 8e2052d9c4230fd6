// Calls the terms' update callbacks, and takes in their answers.
#include "islands/world.h"

#include "base/tasks.h"
#include <stdio.h>

// The correction is in the input's `dx`.
static bool correct_island(world *w, island *isle, void *data) {
    const input_term *t = data;
    engine *e = &isle->e;
    const model *m = &isle->m;
    bool any = false;
    model_import(m, w->given.dx, e->spare);
    for (int v = 0; v < isle->ctx.vertex_count; v++) {
        const vec4 correction = vec4_without(e->spare[v], m->fixed[v]);
        if (!isfinite(vec4_length(e->spare[v]))) {
            return FAIL(&isle->ctx, SOLVER_NOT_FINITE,
                        "term %d: its correction of vertex %d is not finite", t->id, m->host_of[v]);
        }
        e->now.x[v] += correction;
        any |= vec4_length(correction) > 0;
    }
    if (any) {
        model_export_pose(m, e->now.x, w->given.x);
        isle->corrected = true;
    }
    return true;
}

typedef struct {
    int id;
    const double *pose;
} retreat;

// Vertices that stay keep the digits that the host's doubles lack.
static bool retreat_island(world *w, island *isle, void *data) {
    const retreat *back = data;
    const model *m = &isle->m;
    const size_t d = w->ctx->dimension;
    for (int v = 0; v < isle->ctx.vertex_count; v++) {
        const size_t first = d * m->host_of[v];
        const vec4 to = vec4_load((int)d, back->pose + first);
        if (!isfinite(vec4_length(to))) {
            return FAIL(&isle->ctx, SOLVER_NOT_FINITE,
                        "term %d: its retreat for vertex %d is not finite", back->id,
                        m->host_of[v]);
        }
        if (vec4_length(to - vec4_load((int)d, w->given.x + first)) > 0) {
            isle->e.now.x[v] = to - m->origin;
            vec4_store((int)d, to, w->given.x + first);
            isle->corrected = true;
        }
    }
    return true;
}

static void run_on_threads(void *ctx, int chunks, solver_job *job, void *data) {
    tasks_run(ctx, chunks, job, data);
}

static bool call_term(world *w, input_term *t, solver_update update, callback_answer *answer) {
    context *ctx = w->ctx;
    const bool correcting = update.correction != NULL;
    if (correcting) {
        memset(update.correction, 0, sizeof(double) * ctx->dimension * ctx->vertex_count);
    }
    solver_failure failure;
    context_await_failure(&failure);
    update.failure = &failure;
    update.contacts = t->contacts.at;
    update.contact_count = t->contacts.count;
    const int code = t->host.update(t->host.user, &update);
    if (code != 0) {
        char cause[50];
        snprintf(cause, sizeof cause, "its update callback returned %d", code);
        return call_record_failure(ctx, t->id, &failure, cause);
    }
    if (!(update.fraction >= 0)) {
        return FAIL(ctx, SOLVER_CALLBACK_FAILED,
                    "term %d: its update callback gave the fraction %g", t->id, update.fraction);
    }
    answer->fraction = fmin(answer->fraction, update.fraction);
    answer->subdivide |= update.subdivide && w->part.may_give_up;
    answer->changed |= update.changed != 0;
    w->contacts.changed |= update.changed && (update.contact_count > 0 || t->contacts.count > 0);
    if (update.changed && !input_update_term(&w->given, t, &update)) {
        return false;
    }
    if (update.phase == SOLVER_PHASE_BEGIN && !update.changed) {
        t->contacts.count = 0;
    }
    if (correcting && update.retreat &&
        !world_each(w, retreat_island, &(retreat){t->id, update.retreat})) {
        return false;
    }
    return !correcting || world_each(w, correct_island, t);
}

static const unsigned char *mark_stopped_bodies(const world *w) {
    const partition *p = &w->bodies;
    memset(p->stopped.at, 0, p->body_count);
    EACH_ISLAND(w, isle) {
        for (int v = 0; isle->e.s.stage == STAGE_STOPPED && v < isle->ctx.vertex_count; v++) {
            p->stopped.at[p->body_of.at[isle->m.host_of[v]]] = true;
        }
    }
    return p->stopped.at;
}

bool callbacks_run(world *w, solver_phase phase, double progress, callback_answer *answer) {
    input *given = &w->given;
    const solver_host threads = {.size = sizeof threads,
                                 .user = w->ctx,
                                 .parallel_for = run_on_threads,
                                 .workers = w->ctx->workers};
    const solver_update update = {
        .size = sizeof update,
        .phase = phase,
        .x = given->x,
        .dx = phase == SOLVER_PHASE_MOVE ? given->dx : NULL,
        .correction = phase == SOLVER_PHASE_STOPPED ? given->dx : NULL,
        .time_step = w->h,
        .progress = progress,
        .fraction = 1,
        .pins = given->pins,
        .bodies = w->bodies.body_of.at,
        .body_count = w->bodies.body_count,
        .stopped = phase == SOLVER_PHASE_CONVERGED ? mark_stopped_bodies(w) : NULL,
        .start = w->x,
        .threads = &threads,
        .dimension = w->ctx->dimension,
        .vertex_count = w->ctx->vertex_count,
        .span = {w->part.from, w->part.to},
        .may_subdivide =
            w->part.may_give_up && (phase == SOLVER_PHASE_MOVE || phase == SOLVER_PHASE_CONVERGED),
        .same_step = w->part.spent != NULL};
    if (phase != SOLVER_PHASE_BEGIN) {
        dealing_report_contacts(w, phase != SOLVER_PHASE_MOVE);
    }
    *answer = (callback_answer){.fraction = 1};
    EACH_INPUT_TERM(given, t) {
        if (t->host.update && !call_term(w, t, update, answer)) {
            return false;
        }
    }
    return true;
}
