// The solver's iterates may cross freely. Now and then a *look* moves the safe pose towards them,
// and takes the contacts from there. The solve ends when the safe pose is the solver's and the
// contacts are true of it, or else at the safe pose.
#include "collision/phases.h"

#include "collision/advance.h"
#include "collision/contacts.h"
#include "collision/geometry.h"
#include "collision/planes.h"
#include "collision/start.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

// A look is due when the residual has fallen to this share of its latest peak. After so many moves
// in which it has not fallen to this share of its best, the solver has stalled.
static const double PROGRESS = 0.4;
enum { STALL_MOVES = 10 };
// Contacts that are left longer let the solver run away along their planes.
enum { LOOK_MOVES = 2, CALM_LOOK_MOVES = 50 };
enum { CROWD = 50 };              // of loaded pairs, whose moves cost more than a look
static const double SLIGHT = 0.1; // of the margin: a move that can make no contact wrong
static const double LEAST_FRACTION = 0.05;
static const double WILD_GROWTH = 20; // of a move, over that at the look before
static const double LAST_LOOK = 10;   // nearer to convergence than this, a look can wait for that

static bool load_target(condense_collision *c, const double *dx) {
    const solver_update *u = c->update;
    const int d = c->dimension;
    bool finite = true;
    for (int v = 0; v < c->vertex_count; v++) {
        double *target = (double *)&c->target.at[v];
        for (int i = 0; i < d; i++) {
            target[i] = dx ? u->x[v * d + i] + dx[v * d + i] : u->x[v * d + i];
            finite &= fabs(target[i]) <= DBL_MAX;
        }
    }
    return finite;
}

static void lift_target(condense_collision *c) {
    EACH(const plane_contact, k, c->plane_contacts) {
        c->target.at[k->vertex] = planes_lift(c, k->vertex, c->target.at[k->vertex]);
    }
}

// A solver that goes on through surfaces that are pressed together may not find its way back. So
// once the safe pose has caught up, the solver goes no further than it does.
static void keep_abreast(condense_collision *c, advance_result result) {
    course *so_far = &c->course;
    if (!result.held_back || !so_far->abreast || c->update->phase != SOLVER_PHASE_MOVE) {
        so_far->abreast = !result.held_back;
        return;
    }
    EACH(const body, b, c->geometry.bodies) {
        so_far->fraction = lesser(so_far->fraction, greater(b->share, LEAST_FRACTION));
    }
}

static bool look(condense_collision *c, bool *changed) {
    course *so_far = &c->course;
    advance_result result;
    if (!advance(c, &result) || !headway_judge(c, result)) {
        return false;
    }
    so_far->moves = 0;
    keep_abreast(c, result);
    if (!contacts_review(c, false, changed)) {
        return false;
    }
    EACH(body, b, c->geometry.bodies) { b->polishes += b->troubled && !b->lags && b->obstacle < 0; }
    return true;
}

static bool begin(condense_collision *c, bool *changed) {
    *changed = true;
    if (!start_solve(c)) {
        return false;
    }
    // An aim outlasts its step, so that the solver's slack cannot wear a gap down.
    EACH(contact, k, c->contacts) {
        const pair *p = &k->pair;
        k->aim = lesser(lesser(k->aim, pair_closest(p, c->start.at).distance + k->band),
                        pair_radius(c, p) + pair_skin(c, p) + pair_stand_off(c, p));
    }
    c->forecasts.count = 0;
    return planes_begin(c) && (!c->geometry.has_pairs || contacts_review(c, true, changed));
}

typedef enum { LOOK_NOT, LOOK_AHEAD, LOOK_HERE } look_kind;

static int loaded_count(const condense_collision *c) {
    int count = 0;
    EACH(const contact, k, c->contacts) { count += contact_is_loaded(k); }
    return count;
}

static look_kind choose_look(condense_collision *c) {
    course *so_far = &c->course;
    const double progress = c->update->progress;
    so_far->moves++;
    const int loaded = loaded_count(c);
    // Where no pair bears load, one look at the end is likely to be all that the solve needs.
    if (loaded == 0 && so_far->distance == INFINITY) {
        return so_far->moves >= CALM_LOOK_MOVES ? LOOK_HERE : LOOK_NOT;
    }
    const bool gained = progress < PROGRESS * so_far->peak;
    so_far->peak = gained ? progress : greater(so_far->peak, progress);
    so_far->idle_moves++;
    if (progress < PROGRESS * so_far->best) {
        so_far->best = progress;
        so_far->idle_moves = 0;
    }
    const bool stalled = so_far->idle_moves > 0 && so_far->idle_moves % STALL_MOVES == 0;
    so_far->stalls += stalled && so_far->stalls < MOST_STALLS;
    // A solver that has stalled takes only a part of its moves.
    if (stalled) {
        return LOOK_HERE;
    }
    return (gained || so_far->moves >= LOOK_MOVES || loaded > CROWD) && progress > LAST_LOOK
               ? LOOK_AHEAD
               : LOOK_NOT;
}

// The solver is not likely to take it.
static bool is_wild(condense_collision *c) {
    double largest = 0;
    for (int k = 0; k < c->vertex_count * c->dimension; k++) {
        largest = greater(largest, fabs(c->update->dx[k]));
    }
    const bool wild = largest > c->geometry.size || largest > WILD_GROWTH * c->course.last_move;
    c->course.last_move = largest;
    return wild;
}

static bool is_slight(const condense_collision *c) {
    EACH(const int, p, c->geometry.points) {
        if (vec_largest(c->target.at[*p] - c->safe.at[*p]) > SLIGHT * c->geometry.margins.at[*p]) {
            return false;
        }
    }
    return true;
}

static bool move(condense_collision *c, bool *changed) {
    const look_kind kind = c->geometry.has_pairs ? choose_look(c) : LOOK_NOT;
    const bool due = kind != LOOK_NOT;
    // The solver itself answers a move that is not finite.
    if ((!due && c->planes.count == 0) || !load_target(c, c->update->dx)) {
        return true;
    }
    if (!planes_admit(c, changed)) {
        return false;
    }
    if (!due || *changed || (kind == LOOK_AHEAD && is_slight(c))) {
        return true;
    }
    if (kind == LOOK_HERE || is_wild(c)) {
        load_target(c, NULL);
    }
    lift_target(c);
    return look(c, changed);
}

static void finish(condense_collision *c) {
    if (!c->geometry.has_pairs) {
        memcpy(c->safe.at, c->target.at, c->points.count * sizeof(vec));
    }
    exchange_total_forces(c);
    c->course.finished = true;
}

static bool converge(condense_collision *c, bool *changed) {
    load_target(c, NULL);
    if (!planes_admit(c, changed)) {
        return false;
    }
    if (!*changed && c->geometry.has_pairs) {
        if (!look(c, changed)) {
            return false;
        }
        EACH(body, b, c->geometry.bodies) { *changed |= b->troubled; }
    }
    if (!*changed) {
        finish(c);
    }
    return true;
}

static bool stop(condense_collision *c, solver_update *update, bool *changed) {
    advance_result result;
    load_target(c, NULL);
    if (!RESIZE(&c->pool, c->retreat, (size_t)c->vertex_count * c->dimension) ||
        !planes_admit(c, changed)) {
        return false;
    }
    lift_target(c);
    if (c->geometry.has_pairs && !(advance(c, &result) && headway_judge(c, result))) {
        return false;
    }
    finish(c);
    for (int v = 0; v < c->vertex_count; v++) {
        vec_store(c->safe.at[v], c->dimension, c->retreat.at + (size_t)v * c->dimension);
        if (!vec_equal(c->safe.at[v], vec_load(update->x, c->dimension, v))) {
            update->retreat = c->retreat.at;
        }
    }
    return true;
}

static bool run_phase(condense_collision *c, solver_update *update, bool *changed) {
    if (update->dimension != (size_t)c->dimension ||
        update->vertex_count != (size_t)c->vertex_count) {
        return fail(
            c, SOLVER_BAD_ARGUMENT,
            "the collisions are for %d vertices in %d dimensions, and the solver has %zu in %zu",
            c->vertex_count, c->dimension, update->vertex_count, update->dimension);
    }
    exchange_read_forces(c);
    if (update->phase != SOLVER_PHASE_BEGIN) {
        c->course.under_way = true;
        c->course.finished = false;
    }
    switch (update->phase) {
    case SOLVER_PHASE_BEGIN:
        return begin(c, changed);
    case SOLVER_PHASE_MOVE:
        return move(c, changed);
    case SOLVER_PHASE_CONVERGED:
        return converge(c, changed);
    case SOLVER_PHASE_STOPPED:
        return stop(c, update, changed);
    }
    return true;
}

int phases_update(void *user, solver_update *update) {
    condense_collision *c = user;
    bool changed = false;
    c->update = update;
    c->course.fraction = 1;
    const solver_error error =
        outcome(c, run_phase(c, update, &changed) && (!changed || exchange_publish(c, update)));
    c->update = NULL;
    update->fraction = update->phase == SOLVER_PHASE_MOVE ? c->course.fraction : 1;
    update->subdivide = c->course.lost;
    if (error) {
        c->course.finished = c->resumes = false;
        update->failure->error = error;
        (void)snprintf(update->failure->message, sizeof update->failure->message, "%s", c->message);
    }
    return error;
}
