// Iterates until the stopping rule or a budget gives a status.
#include "driver/contacts.h"
#include "driver/stages.h"
#include "linalg/vector.h"
#include "model/balance.h"
#include "model/hessian.h"

// Iterations in a row that gain nothing: until round-off is excused, and until the solve ends. A
// method that needs many iterations also gains by fits and starts, so it gets a share of those it
// has taken.
enum { IDLE_UNTIL_EXHAUSTED = 2, IDLE_UNTIL_LIMIT = 6 };
static const double PATIENCE = 0.05; // for each of those
static const double GAIN = 0.9;      // of the lowest residual so far, that counts as one
// A static body that has run away has come loose if this share of its load is unbalanced.
static const double RUNAWAY_LOAD = 0.01;

// Energy decides, unless the difference is within its round-off.
static bool is_better(const iterate *a, const iterate *b) {
    const bool clear = fabs(a->energy - b->energy) > fmin(a->energy_roundoff, b->energy_roundoff);
    return clear ? a->energy < b->energy : a->norm <= b->norm;
}

// After an iteration, when `trial` holds the iterate before it.
static void track_best(engine *e) {
    if (is_better(&e->now, e->s.best_saved ? &e->best : &e->trial)) {
        e->s.best_saved = false;
    } else if (!e->s.best_saved) {
        iterate_swap(&e->best, &e->trial);
        e->s.best_saved = true;
    }
}

static void track_plateau(engine *e) {
    plateau *p = &e->s.flat;
    const iterate *it = &e->now;
    const bool judged = e->s.shortfall > 0 && e->s.tried;
    const bool settling =
        it->contact.unsettled > 1 &&
        (e->s.age == 0 || vector_largest(e->ctx, e->direction) > e->m->contacts.least_skin);
    const bool above_roundoff = it->total > it->roundoff || settling || (judged && e->s.improvable);
    const bool gained =
        it->norm < GAIN * p->lowest_norm || (judged && e->s.shortfall < GAIN * p->lowest_shortfall);
    if (above_roundoff) {
        p->lowest_shortfall = INFINITY;
    } else if (gained && judged) {
        p->lowest_shortfall = fmin(p->lowest_shortfall, e->s.shortfall);
    }
    p->idle = above_roundoff || gained ? 0 : p->idle + 1;
    const double step = p->idle > 0 ? e->s.step * vector_largest(e->ctx, e->direction) : 0;
    p->largest_step = p->idle > 0 ? fmax(p->largest_step, step) : 0;
    p->lowest_norm = p->idle == 0 ? fmin(p->lowest_norm, it->norm) : p->lowest_norm;
}

static bool has_idled(const solve_state *s, int least) {
    return s->stuck || s->flat.idle >= least * fmax(1, PATIENCE * s->stats.iterations);
}

// Leaves the stage as it is if the solve is to go on.
static bool decide(engine *e) {
    solve_state *s = &e->s;
    bool met;
    if (!contacts_review(e) || !accuracy_judge(e, has_idled(s, IDLE_UNTIL_EXHAUSTED), &met)) {
        return false;
    }
    if (met) {
        s->stage = STAGE_MET;
        s->stuck = false;
        return true;
    }
    track_plateau(e);
    solver_status status = engine_check_budgets(e);
    if (status != SOLVER_CANCELLED && has_idled(s, IDLE_UNTIL_LIMIT)) {
        status = e->now.total <= NEAR_ROUNDOFF * e->now.roundoff ? SOLVER_PRECISION_LIMIT
                                                                 : SOLVER_STALLED;
    }
    if (status != SOLVER_UNFINISHED) {
        engine_stop(e, status);
    }
    return true;
}

static void note_iteration(engine *e) {
    solve_state *s = &e->s;
    if (s->search.under_way) {
        return;
    }
    s->stuck = !s->search.moved;
    s->news = s->search.moved;
    if (s->search.moved) {
        track_best(e);
    }
}

bool iterate_propose(engine *e) {
    if (!e->s.search.under_way && !decide(e)) {
        return false;
    }
    if (e->s.stage != STAGE_ITERATE) {
        return true;
    }
    const bool ok = search_propose(e);
    note_iteration(e);
    return ok;
}

bool iterate_take(engine *e, double fraction) {
    const bool ok = search_take(e, fraction);
    note_iteration(e);
    return ok;
}

// A body or a part of one that has come loose runs away, until the round-off of its positions
// excuses its load.
static bool check_still_held(engine *e) {
    model *m = e->m;
    const bool balanced = e->now.total <= engine_options(e)->tolerance * e->now.acting &&
                          e->now.roundoff <= e->now.acting;
    if (m->load_total == 0 || balanced) {
        return true;
    }
    const int farthest = engine_find_runaway(e);
    if (farthest >= 0 && e->now.total > RUNAWAY_LOAD * m->load_total) {
        return FAIL(e->ctx, SOLVER_NOT_HELD,
                    "nothing holds vertex %d against its load: it moves off without end",
                    m->host_of[farthest]);
    }
    // Assembling it again would outdate a factor that the check for saddles can use.
    return (inverse_has_factored(e->inverse, e->now.x) || hessian_assemble(m, e->now.x)) &&
           hessian_check_support(m, e->now.x);
}

// Terms can send a solve on without an iteration, and must not do so for ever.
static bool go_on_after_change(engine *e, bool terms_changed) {
    solve_state *s = &e->s;
    if (terms_changed && !engine_evaluate(e, e->now.x)) {
        return false;
    }
    const bool endless = ++s->changes > engine_options(e)->max_iterations;
    const solver_status status = endless ? SOLVER_ITERATION_LIMIT : engine_check_budgets(e);
    if (status != SOLVER_UNFINISHED) {
        engine_stop(e, status);
    } else if (terms_changed) {
        s->stats.status = SOLVER_UNFINISHED;
        s->stage = STAGE_ITERATE;
    }
    return true;
}

bool engine_confirm(engine *e, bool any_change, bool terms_changed) {
    solve_state *s = &e->s;
    if (any_change || terms_changed) {
        return go_on_after_change(e, terms_changed);
    }
    bool saddle = false, fits;
    if (e->m->weight == 0 && !s->confirmed && !(check_still_held(e) && saddle_find(e, &saddle))) {
        return false;
    }
    s->confirmed = true;
    if (saddle) {
        s->stage = STAGE_ESCAPE;
        return true;
    }
    if (!balance_fits_host(e->m, e->now.x, e->stress, &fits)) {
        return false;
    }
    s->stats.status = fits ? SOLVER_CONVERGED : SOLVER_PRECISION_LIMIT;
    return true;
}
