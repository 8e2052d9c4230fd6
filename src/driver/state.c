// Small readings and changes of a solve's state, which every stage uses.
#include "driver/engine.h"

#include "model/hessian.h"

static const double RUNAWAY = 1e3; // extents

static double relative_residual(const engine *e) {
    const iterate *it = &e->now;
    const double summed = it->excess > 0 ? it->excess / fmax(it->acting, it->total) : 0;
    return e->s.idle ? 0 : fmax(summed, e->s.shortfall * engine_options(e)->tolerance);
}

double engine_imbalance(const engine *e) {
    const solver_options *o = engine_options(e);
    return o->force_tolerance > 0 ? e->now.norm / o->force_tolerance
                                  : relative_residual(e) / o->tolerance;
}

double engine_progress(const engine *e) {
    return fmax(engine_imbalance(e), e->now.contact.unsettled);
}

void engine_update_stats(engine *e) {
    solver_stats *stats = &e->s.stats;
    stats->evaluations = e->m->evaluations;
    stats->energy = e->now.energy - e->now.contact.energy + e->s.offset;
    stats->residual = e->now.norm;
    stats->relative_residual =
        fmax(relative_residual(e), e->now.contact.unsettled * engine_options(e)->tolerance);
}

solver_status engine_check_budgets(const engine *e) {
    const solver_options *o = engine_options(e);
    if (e->s.clock->cancelled) {
        return SOLVER_CANCELLED;
    }
    if (e->s.stats.iterations >= o->max_iterations) {
        return SOLVER_ITERATION_LIMIT;
    }
    const bool late =
        o->max_seconds > 0 && context_seconds() - e->s.clock->started >= o->max_seconds;
    return late ? SOLVER_TIME_LIMIT : SOLVER_UNFINISHED;
}

void engine_stop(engine *e, solver_status status) {
    e->s.stage = STAGE_STOPPED;
    e->s.stats.status = status;
    e->s.gave_up |= status == SOLVER_STALLED && e->s.may_give_up && e->now.contact.load > 0;
    if (e->s.best_saved) {
        iterate_swap(&e->now, &e->best);
        e->s.best_saved = false;
    }
}

int engine_find_runaway(const engine *e) {
    const model *m = e->m;
    double most = RUNAWAY * m->extent;
    int farthest = -1;
    for (int v = 0; v < e->ctx->vertex_count; v++) {
        const double distance = vec4_length(e->now.x[v] - m->start[v]);
        farthest = distance > most ? v : farthest;
        most = fmax(most, distance);
    }
    return farthest;
}

static void forget_judgement(solve_state *s) {
    s->shortfall = s->contraction = 0;
    s->idle = s->confirmed = false;
}

void engine_accept(engine *e) {
    iterate_swap(&e->now, &e->trial);
    forget_judgement(&e->s);
}

bool engine_weigh_contacts(engine *e, const vec4 *x) {
    model *m = e->m;
    if (!m->contacts.unweighed) {
        return true;
    }
    if (m->stiffness_total == 0 && !hessian_assemble(m, x)) {
        return false;
    }
    contacts_weigh(m);
    e->s.course.changes++;
    // New contacts call for a move of their own.
    e->s.course.least_size = e->s.rounds.least_pending = 0;
    return true;
}

bool engine_evaluate(engine *e, const vec4 *x) {
    e->s.best_saved = false;
    forget_judgement(&e->s);
    contacts_find_planes(e->m, x);
    return engine_weigh_contacts(e, x) && energy_evaluate_feasible(e->m, x, &e->now);
}

bool engine_know_roundoff(engine *e) {
    return e->m->stiffness_total > 0 ||
           (hessian_assemble(e->m, e->now.x) && energy_evaluate_feasible(e->m, e->now.x, &e->now));
}

inverse_moment engine_moment(const engine *e) {
    return (inverse_moment){&e->now, e->s.age, e->s.step, engine_progress(e)};
}

bool engine_refresh(engine *e, inverse_reason reason, bool *changed) {
    const inverse_moment now = engine_moment(e);
    bool unused;
    return inverse_refresh(e->inverse, reason, &now, changed ? changed : &unused);
}

bool engine_uses_lbfgs(const engine *e) {
    return inverse_traits_of(e->inverse).quasi_newton && !engine_options(e)->no_acceleration;
}
