// The loop of a solve. In each round every island that is still at work proposes a move, the update
// callbacks see all the moves at once, and each island then takes its own. One that has met the
// stopping rule waits, at no cost, until all have.
#include "islands/world.h"

#include "base/tasks.h"

// What a shorter part of a step gains in energy is the integrator's own error.
static const double SHORTEST_DOUBTED = 0.25;

static size_t vector_bytes(const world *w) {
    return sizeof(double) * w->ctx->dimension * w->ctx->vertex_count;
}

// Whether anything reads the input's `x` and `dx` during the solve.
static bool is_observed(const world *w) { return w->shows_moves || w->trace_positions; }

static bool is_real_time(const world *w) {
    return w->settings.options.defer_rebuilds || w->settings.options.rebuild_steps > 1;
}

// ---- Setting the islands up ----

static bool begin_island(world *w, island *isle, void *purpose) {
    if (isle->begun) {
        return true;
    }
    solver_options *o = &isle->settings.options;
    isle->settings = w->settings;
    o->force_tolerance *= sqrt((double)isle->ctx.vertex_count / w->ctx->vertex_count);
    statics_clear(&isle->e, &isle->path);
    // That tolerance is a promise about the positions as the host gets them.
    model_begin(&isle->m, w->h, w->x, o->force_tolerance > 0);
    engine_begin(&isle->e, &w->clock);
    isle->e.s.stats.iterations = w->retired.iterations;
    isle->e.s.may_give_up = w->part.may_give_up;
    isle->e.s.doubts_gains = w->part.may_give_up && w->part.to - w->part.from > SHORTEST_DOUBTED;
    isle->e.s.pins_lag = solve_part_lag(&w->part);
    isle->shows_move = isle->corrected = false;
    bool changed;
    const bool ok = dealing_give(w, isle, &changed);
    // A look at the energy between two steps does not cost them their basis.
    if (*(const solve_purpose *)purpose != PURPOSE_INSPECT || w->h == 0) {
        model_choose_guides(&isle->m, w->h > 0 && inverse_only_steers(o));
    }
    return ok;
}

// Makes the islands and their terms match the input, with the links that there are at x.
static bool arrange(world *w, const double *x, bool only_bridges, bool stay_whole) {
    const unsigned material_seen = w->bodies.material_seen;
    if (!partition_find_bodies(w, stay_whole)) {
        return false;
    }
    only_bridges &= material_seen == w->bodies.material_seen;
    if (!partition_link(w, x, only_bridges)) {
        return false;
    }
    if (!only_bridges && !stay_whole) {
        partition_review(&w->bodies);
    }
    return grouping_update(w) && dealing_update(w);
}

static bool announce(world *w) {
    callback_answer answer;
    if (!w->watched) {
        return true;
    }
    memcpy(w->given.x, w->x, vector_bytes(w));
    return callbacks_run(w, SOLVER_PHASE_BEGIN, INFINITY, &answer);
}

static bool begin(world *w, double h, const double *x, solve_purpose purpose) {
    input *given = &w->given;
    w->h = h;
    w->x = x;
    w->retired = (solver_stats){0};
    if (w->part.spent) {
        stats_add_work(&w->retired, w->part.spent);
    } else {
        w->clock = (solve_clock){.started = context_seconds()};
    }
    w->watched = input_is_watched(given);
    w->needs_caller = input_needs_caller(given);
    w->contacts.present = purpose != PURPOSE_INSPECT;
    w->contacts.changed = true;
    given->contacts.count =
        w->contacts.present && given->contacts_spent ? 0 : given->contacts.count;
    EACH_ISLAND(w, isle) { isle->begun = false; }
    if (!tasks_start(w->ctx, w->settings.options.threads) || !input_begin(given, x)) {
        return false;
    }
    // Parting is a set-up, which a host in real time has only when it asks.
    const bool stay_whole =
        purpose == PURPOSE_INSPECT || (purpose == PURPOSE_SOLVE && is_real_time(w));
    if (w->kept_whole && !stay_whole) {
        w->bodies.material_seen = 0;
        w->kept_whole = false;
    }
    if (!partition_find_bodies(w, stay_whole) || (purpose != PURPOSE_INSPECT && !announce(w))) {
        return false;
    }
    if (!arrange(w, x, false, stay_whole) || !world_each(w, begin_island, &purpose)) {
        return false;
    }
    dealing_give_touched(w);
    w->guards_moves = input_has_changing_elements(given) || dealing_has_bridges(w);
    w->shows_moves = w->watched || w->guards_moves || w->contacts.bridges > 0;
    return true;
}

bool rounds_begin(world *w, double h, const double *x, solve_purpose purpose) {
    w->part = (solve_part){.to = 1};
    return begin(w, h, x, purpose);
}

bool rounds_begin_part(world *w, double h, const double *x, const solve_part *part) {
    w->part = *part;
    return begin(w, h, x, PURPOSE_SOLVE);
}

// ---- One round ----

typedef struct {
    const solve_plan *plan;
    bool midway;
    callback_answer answer;
    atomic_bool any_active, any_proposed, any_news, any_gave_up;
} round_state;

static void raise_flag(atomic_bool *flag, bool value) {
    if (value && !atomic_load_explicit(flag, memory_order_relaxed)) {
        atomic_store_explicit(flag, true, memory_order_relaxed);
    }
}

// After an island has done something.
static bool publish(const world *w, island *isle, round_state *r, bool moved) {
    engine *e = &isle->e;
    engine_update_stats(e);
    raise_flag(&r->any_active, engine_is_active(e));
    raise_flag(&r->any_proposed, e->s.proposed);
    raise_flag(&r->any_news, e->s.news);
    raise_flag(&r->any_gave_up, e->s.gave_up);
    e->s.news = false;
    if (moved && is_observed(w)) {
        model_export_pose(&isle->m, e->now.x, w->given.x);
    }
    return true;
}

static bool open_island(world *w, island *isle, void *data) {
    round_state *r = data;
    if (isle->begun) {
        return true;
    }
    if (r->midway) {
        model_import_pose(&isle->m, w->given.x, isle->e.now.x);
    }
    isle->begun = true;
    return r->plan->open(w, isle, r->midway, r->plan->data) && publish(w, isle, r, false);
}

static void show_move(const world *w, island *isle) {
    engine *e = &isle->e;
    if (!e->s.proposed && isle->shows_move) {
        memset(e->spare, 0, isle->ctx.vertex_count * sizeof *e->spare);
    }
    if (e->s.proposed || isle->shows_move) {
        model_export(&isle->m, e->s.proposed ? e->direction : e->spare, w->given.dx);
    }
    isle->shows_move = e->s.proposed;
}

static bool propose(world *w, island *isle, void *data) {
    engine *e = &isle->e;
    const bool active = engine_is_active(e);
    if (active && !engine_propose(e)) {
        return false;
    }
    if (w->shows_moves) {
        show_move(w, isle);
    }
    // One that stops goes back to its best iterate.
    return !active || publish(w, isle, data, e->s.stage == STAGE_STOPPED);
}

// An island that is at work takes each change of the terms at once. The others do when they next
// need to.
static bool take(world *w, island *isle, void *data) {
    round_state *r = data;
    engine *e = &isle->e;
    bool changed;
    if (!engine_is_active(e)) {
        return true;
    }
    if (!dealing_give(w, isle, &changed)) {
        return false;
    }
    const bool ok = e->s.proposed ? engine_take(e, r->answer.fraction, changed)
                                  : !changed || engine_evaluate(e, e->now.x);
    return ok && publish(w, isle, r, true);
}

static bool confirm(world *w, island *isle, void *data) {
    round_state *r = data;
    bool changed;
    if (isle->e.s.stage != STAGE_MET) {
        return true;
    }
    return dealing_give(w, isle, &changed) &&
           engine_confirm(&isle->e, r->answer.changed, changed) &&
           publish(w, isle, r, isle->e.s.stage == STAGE_STOPPED);
}

// For an island that has a status, and may have missed a change.
static bool catch_up(world *w, island *isle) {
    bool changed;
    if (!dealing_give(w, isle, &changed)) {
        return false;
    }
    const bool outdated = changed || isle->corrected;
    isle->corrected = false;
    return !outdated || engine_evaluate(&isle->e, isle->e.now.x);
}

static bool review(world *w, island *isle, void *data) {
    round_state *r = data;
    return catch_up(w, isle) && r->plan->review(w, isle, NULL) && publish(w, isle, r, true);
}

static bool close_island(world *w, island *isle, void *data) {
    (void)data;
    const bool ok = catch_up(w, isle) && engine_close(&isle->e);
    engine_update_stats(&isle->e);
    return ok;
}

// ---- The host's part in a round ----

static double worst_progress(const world *w) {
    double worst = 0;
    EACH_ISLAND(w, isle) {
        const bool unknown = isle->e.s.start == START_CONTINUING;
        worst = fmax(worst, unknown ? INFINITY : engine_progress(&isle->e));
    }
    return worst;
}

static void report(world *w, round_state *r) {
    if (atomic_exchange(&r->any_news, false) && w->trace) {
        solver_stats stats = world_stats(w);
        stats.status = SOLVER_UNFINISHED;
        w->clock.cancelled |=
            w->trace(w->trace_user, &stats, w->trace_positions ? w->given.x : NULL) != 0;
    }
}

// An element between islands is in neither. So if it would act at the end of the move, they merge
// first.
static bool link_at_end_of_move(world *w, double fraction) {
    const size_t length = vector_bytes(w) / sizeof(double);
    double *end = w->given.ahead;
    for (size_t k = 0; k < length; k++) {
        end[k] = w->given.x[k] + fraction * w->given.dx[k];
    }
    return partition_link(w, end, true);
}

// Calls the callbacks, and follows what they change. Sets `regrouped` if new islands have been
// opened.
static bool consult(world *w, round_state *r, solver_phase phase, bool *regrouped) {
    const unsigned grouping = w->grouping_version;
    r->answer = (callback_answer){.fraction = 1};
    *regrouped = false;
    if (!w->shows_moves) {
        return true;
    }
    if (w->watched && !callbacks_run(w, phase, worst_progress(w), &r->answer)) {
        return false;
    }
    raise_flag(&r->any_gave_up, r->answer.subdivide);
    if (r->answer.changed && !arrange(w, w->given.x, true, true)) {
        return false;
    }
    if (dealing_has_bridges(w) || w->contacts.bridges > 0) {
        if (!w->watched) {
            dealing_report_contacts(w, false);
        }
        const bool linked = phase == SOLVER_PHASE_MOVE ? link_at_end_of_move(w, r->answer.fraction)
                                                       : partition_link(w, w->given.x, true);
        if (!linked || (w->bodies.outdates_islands && !(grouping_update(w) && dealing_update(w)))) {
            return false;
        }
    }
    *regrouped = w->grouping_version != grouping;
    r->midway = true;
    return !*regrouped || (world_each(w, begin_island, &(solve_purpose){PURPOSE_SOLVE}) &&
                           world_each(w, open_island, r));
}

static bool run_round(world *w, round_state *r) {
    bool regrouped;
    atomic_store(&r->any_active, false);
    atomic_store(&r->any_proposed, false);
    if (!world_each(w, propose, r)) {
        return false;
    }
    if (atomic_load(&r->any_proposed) &&
        !(consult(w, r, SOLVER_PHASE_MOVE, &regrouped) && world_each(w, take, r))) {
        return false;
    }
    report(w, r);
    return true;
}

static bool any_at_stage(const world *w, solve_stage stage) {
    bool any = false;
    EACH_ISLAND(w, isle) { any |= isle->e.s.stage == stage; }
    return any;
}

// When no island is at work. Sets `settled` if every one has its status.
static bool run_confirmation(world *w, round_state *r, bool *settled) {
    bool regrouped = false;
    r->answer.changed = false;
    if (any_at_stage(w, STAGE_MET)) {
        if (!consult(w, r, SOLVER_PHASE_CONVERGED, &regrouped)) {
            return false;
        }
        // A term may never be content with an island that has stopped. Then only changes to their
        // own elements send the others on.
        r->answer.changed &= !any_at_stage(w, STAGE_STOPPED);
        if (!world_each(w, confirm, r)) {
            return false;
        }
    }
    *settled = !r->answer.changed && !regrouped && !atomic_load(&r->any_active);
    if (*settled && r->plan->review && !world_each(w, review, r)) {
        return false;
    }
    *settled &= !atomic_load(&r->any_active);
    return true;
}

static bool tell_stopped(world *w) {
    callback_answer answer;
    if (!w->watched || world_stats(w).status == SOLVER_CONVERGED) {
        return true;
    }
    return callbacks_run(w, SOLVER_PHASE_STOPPED, worst_progress(w), &answer) && dealing_update(w);
}

bool rounds_run(world *w, const solve_plan *plan) {
    round_state r = {.plan = plan};
    w->gave_up = false;
    if (is_observed(w)) {
        memcpy(w->given.x, w->x, vector_bytes(w));
        memset(w->given.dx, 0, vector_bytes(w));
    }
    if (!world_each(w, open_island, &r)) {
        return false;
    }
    for (bool settled = false; !settled;) {
        if (!(atomic_load(&r.any_active) ? run_round(w, &r) : run_confirmation(w, &r, &settled))) {
            return false;
        }
        if (atomic_load(&r.any_gave_up)) {
            w->gave_up = true;
            return true;
        }
    }
    return tell_stopped(w) && world_each(w, close_island, NULL);
}
