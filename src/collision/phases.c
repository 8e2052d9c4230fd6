// The solver's iterates may cross freely. Now and then a *look* moves the safe pose towards them, and
// takes the contacts from there. The solve ends when the safe pose is the solver's and the contacts
// are true of it, or else at the safe pose.
#include "collision/phases.h"

#include "collision/advance.h"
#include "collision/contacts.h"
#include "collision/geometry.h"
#include "collision/linear.h" // DEBUG
#include "collision/planes.h"
#include "collision/start.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A look is due once the residual has fallen to this share of its peak since the last, or after so
// many moves.
static const double LOOK_PROGRESS = 0.4;
static const double LAST_LOOK = 10; // nearer to convergence than this, it can wait for that
enum { LOOK_MOVES = 10 };
// A look is futile unless it leaves the safe pose within this share of its least distance so far.
static const double HEADWAY = 0.9;
enum { MOST_HELD_LOOKS = 30, MOST_JAMMED_LOOKS = 3, MOST_CONVERGED_LOOKS = 200 };

static const char FORCED[] = "pins or obstacles force surfaces to cross";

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

static bool refuse(condense_collision *c, const char *cause) {
    const pair *p = &c->course.blocker;
    const closest where = pair_closest(p, c->safe.at);
    char names[2][32];
    int heaviest[2] = {0, p->split};
    for (int k = 0; k < 4; k++) {
        int *best = &heaviest[k >= p->split];
        *best = fabs(where.weights[k]) > fabs(where.weights[*best]) ? k : *best;
    }
    const bool swap = p->points[0] >= c->vertex_count;
    for (int side = 0; side < 2; side++) {
        const int v = p->points[heaviest[side ^ swap]], obstacle = c->points.at[v].obstacle;
        (void)snprintf(names[side], sizeof names[side], "%s %d", obstacle < 0 ? "vertex" : "obstacle",
                       obstacle < 0 ? v : obstacle);
    }
    const vec place = pair_point(p, where.weights, c->safe.at, swap);
    char height[32] = "";
    if (c->dimension == 3) {
        (void)snprintf(height, sizeof height, ", %g", place[2]);
    }
    return fail(c, SOLVER_INFEASIBLE,
                "%s: that at %s and that at %s, near (%g, %g%s)", cause,
                names[0], names[1], place[0], place[1], height);
}

// Whether the host moves anything in this solve.
static bool is_driven(const condense_collision *c) {
    bool driven = false;
    EACH(const barrier, o, c->obstacles) {
        for (int i = 0; i < 3; i++) {
            driven |= !vec_equal(o->began.rows[i], o->goal.rows[i]) ||
                      o->began.translation[i] != o->goal.translation[i];
        }
    }
    for (int p = 0; !driven && p < c->points.count; p++) {
        const vec move = c->target.at[p] - c->start.at[p];
        driven = vec_largest(vec_without(move, ~held_axes(c, p))) > c->roundoff;
    }
    return driven;
}

// Fails if the safe pose is not going to get there.
static bool judge_headway(condense_collision *c, advance_result result) {
    course *so_far = &c->course;
    const bool converged = c->update->phase == SOLVER_PHASE_CONVERGED;
    so_far->converged_looks += converged;
    so_far->jammed_looks = result.jammed ? so_far->jammed_looks + converged : 0;
    so_far->futile_looks++;
    so_far->held_looks = result.held_back ? so_far->held_looks + 1 : 0;
    if (result.distance < HEADWAY * so_far->distance) {
        so_far->distance = result.distance > 0 ? result.distance : INFINITY;
        so_far->futile_looks = so_far->held_looks = 0;
    }
    if (so_far->jammed_looks > MOST_JAMMED_LOOKS ||
        (so_far->held_looks > MOST_HELD_LOOKS && is_driven(c))) {
        return refuse(c, FORCED);
    }
    return so_far->converged_looks <= MOST_CONVERGED_LOOKS || result.distance == 0 ||
           refuse(c, "no contact forces were found that keep surfaces from crossing");
}

static bool look(condense_collision *c, bool *changed) {
    course *so_far = &c->course;
    advance_result result;
    if (!advance(c, &result) || !judge_headway(c, result)) {
        return false;
    }
    so_far->moves = 0;
    so_far->peak = c->update->progress;
    const double distance = result.distance; // DEBUG
    double v0 = 0, v1 = 0; // DEBUG
    EACH(const contact, k, c->contacts) { v0 = greater(v0, k->aim - linear_distance(k, c->target.at)); } // DEBUG
    bool ok = contacts_review(c, false, changed);
    EACH(const contact, k, c->contacts) { v1 = greater(v1, k->aim - linear_distance(k, c->target.at)); } // DEBUG
    EACH(body, b, c->geometry.bodies) { b->polishes += b->troubled && !b->lags && b->obstacle < 0; }
#if 1 // DEBUG
    if (getenv("LOOKS")) {
        int loaded = 0, troubled = 0, lags = 0;
        EACH(const contact, k, c->contacts) { loaded += vec_largest(k->force) > 0; }
        EACH(const body, b, c->geometry.bodies) { troubled += b->troubled; lags += b->lags; }
        fprintf(stderr, "  look %s progress %.3g distance %.3g leaves %d cand %d contacts %d loaded %d troubled %d lags %d changed %d futile %d viol %.2g %.2g blocker %d %d %d %d /%d\n", c->update->dx ? "move" : "CONV", c->update->progress, distance, c->search.twigs.count, c->search.candidates.count, c->contacts.count, loaded, troubled, lags, *changed, so_far->futile_looks, v0, v1, so_far->blocker.points[0], so_far->blocker.points[1], so_far->blocker.points[2], so_far->blocker.points[3], so_far->blocker.split);
    }
#endif
    return ok;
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
        loaded = vec_largest(c->contacts.at[k].force) > 0;
    }
    return c->course.moves >= (loaded ? K("LM", LOOK_MOVES) : 5 * LOOK_MOVES) ||
           (loaded && progress < K("LP", LOOK_PROGRESS) * c->course.peak && progress > K("LE", LAST_LOOK));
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
    // A solver that makes no headway takes only a part of its moves, and so may any of a wild one.
    if (c->course.moves >= K("LM", LOOK_MOVES) || is_wild(c)) {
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
        EACH(body, b, c->geometry.bodies) {
            *changed |= b->troubled;
        }
    }
    if (!*changed) {
        finish(c);
    }
    return true;
}

static bool stop(condense_collision *c, solver_update *update, bool *changed) {
    advance_result result = {0};
    load_target(c, NULL);
    if (!RESIZE(&c->pool, c->retreat, (size_t)c->vertex_count * c->dimension) ||
        !planes_admit(c, changed)) {
        return false;
    }
    lift_target(c);
    if (c->geometry.has_pairs && !advance(c, &result)) {
        return false;
    }
    // The solver may well give up on a forced crossing before the looks do.
    if (result.held_back && c->course.held_looks > MOST_HELD_LOOKS / 4 && is_driven(c)) {
        return refuse(c, FORCED);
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
