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

// A look is due once the residual has fallen to this share of its peak since the last, or after so
// many moves.
static const double LOOK_PROGRESS = 0.4;
static const double LAST_LOOK = 10; // nearer to convergence than this, it can wait for that
enum { LOOK_MOVES = 10 };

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

static bool look(condense_collision *c, bool *changed) {
    course *so_far = &c->course;
    advance_result result;
    if (!advance(c, &result) || !headway_judge(c, result)) {
        return false;
    }
    so_far->moves = 0;
    so_far->peak = c->update->progress;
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

// Where no pair bears load, one look at the end is likely to be all that the solve needs.
static bool is_look_due(const condense_collision *c) {
    const double progress = c->update->progress;
    bool loaded = c->course.distance < INFINITY;
    for (int k = 0; !loaded && k < c->contacts.count; k++) {
        loaded = contact_is_loaded(&c->contacts.at[k]);
    }
    return c->course.moves >= (loaded ? LOOK_MOVES : 5 * LOOK_MOVES) ||
           (loaded && progress < LOOK_PROGRESS * c->course.peak && progress > LAST_LOOK);
}

static bool is_wild(const condense_collision *c) {
    double largest = 0;
    for (int k = 0; k < c->vertex_count * c->dimension; k++) {
        largest = greater(largest, fabs(c->update->dx[k]));
    }
    return largest > c->geometry.size;
}

static bool move(condense_collision *c, bool *changed) {
    c->course.moves++;
    c->course.peak = greater(c->course.peak, c->update->progress);
    const bool due = c->geometry.has_pairs && is_look_due(c);
    // The solver itself answers a move that is not finite.
    if ((!due && c->planes.count == 0) || !load_target(c, c->update->dx)) {
        return true;
    }
    if (!planes_admit(c, changed)) {
        return false;
    }
    if (!due || *changed) {
        return true;
    }
    c->course.stalls += c->course.moves >= LOOK_MOVES && c->course.stalls < MOST_STALLS;
    // A solver that makes no headway takes only a part of its moves, and so may any of a wild one.
    if (c->course.moves >= LOOK_MOVES || is_wild(c)) {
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
    const solver_error error =
        outcome(c, run_phase(c, update, &changed) && (!changed || exchange_publish(c, update)));
    c->update = NULL;
    if (error) {
        c->course.finished = c->resumes = false;
        update->failure->error = error;
        (void)snprintf(update->failure->message, sizeof update->failure->message, "%s", c->message);
    }
    return error;
}
