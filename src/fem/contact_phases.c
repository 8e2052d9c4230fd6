// An obstacle's `update` callback: when to run a round of its multipliers, and when to stop.
#include "fem/contact.h"

#include <float.h>
#include <stdio.h>

// The skin is a share of the springs' compression, so it is small beside the body's deformation in
// any units and for any material. Friction's tolerances are shares of the most that it could be.
typedef struct {
    double skin, limit_error, slack;
    int friction_rounds;
} tolerances;
static const tolerances DYNAMIC = {0.05, 0.02, 0.1, 60}, STATIC = {1e-3, 1e-3, 5e-3, 300};
static const double MOST_HOVER = 4; // skins

// Shares of the extent of the mesh.
static const double MOST_SKIN = 1e-4;
static const double TOUCHING = 1e-7; // a start this deep is round-off, also of single precision
static const double MARGIN = 0.02; // listing these with the arrivals saves changing the list often
static const double RUNAWAY = 1e3; // no equilibrium lies this far along an obstacle

enum { MOST_EARLY_ROUNDS = 20 };

static tolerances tolerances_of(const fem_obstacle *o) {
    return o->time_step > 0 ? DYNAMIC : STATIC;
}

static double skin_for(const fem_obstacle *o, const fem_survey *s) {
    const double most = o->fem->extent > 0 ? MOST_SKIN * o->fem->extent : INFINITY;
    return fmax(o->progress.least_skin, fmin(most, tolerances_of(o).skin * s->compression));
}

// Coulomb's law need not have a solution that rounds can find. At last the limits are frozen, so
// that the gaps at least can settle.
static bool is_frozen(const fem_obstacle *o) {
    return o->friction > 0 && o->progress.rounds >= tolerances_of(o).friction_rounds;
}

static bool gaps_are_settled(const fem_obstacle *o, const fem_survey *s) {
    return s->penetration <= 0 && s->hover <= MOST_HOVER * skin_for(o, s);
}

static bool is_settled(const fem_obstacle *o, const fem_survey *s) {
    const double most_friction = o->friction * s->load;
    return gaps_are_settled(o, s) &&
           s->limit_error <= tolerances_of(o).limit_error * most_friction &&
           s->slack <= tolerances_of(o).slack * most_friction;
}

static void run_round(fem_obstacle *o, fem_pose pose, const fem_survey *s) {
    fem_progress *p = &o->progress;
    fem_contacts_run_round(o, pose, p->abandoned ? 1 : is_frozen(o) ? 0 : p->relaxation);
    o->skin = skin_for(o, s);
    p->rounds++;
    p->moves_since_round = 0;
}

// A sphere has no margin: a near miss would get a tangent plane that it may have to pass.
static double margin_of(const fem_obstacle *o) {
    return o->skin + (o->shape == CONDENSE_FEM_PLANE ? MARGIN * o->fem->extent : 0);
}

static bool list_arrivals(fem_obstacle *o, fem_pose pose) {
    const bool any = fem_contacts_extend(o, pose, o->skin);
    if (any) {
        fem_contacts_extend(o, pose, margin_of(o));
    }
    return any;
}

// The distance below which positions near the obstacle are noise.
static double roundoff_of(const fem_obstacle *o) {
    double size = o->fem->extent + vector_length(o->point) + o->radius;
    for (int k = 0; k < o->count; k++) {
        size = fmax(size, vector_length(o->contacts[k].seen));
    }
    return 1e-13 * size + DBL_MIN;
}

static solver_error begin(fem_obstacle *o, solver_update *update) {
    fem_contacts_restart(o, update->x, update->time_step);
    o->progress = (fem_progress){.relaxation = 1, .least_skin = roundoff_of(o)};
    const int kept = o->count;
    if (kept == 0) {
        o->boost = 1;
        o->skin = o->progress.least_skin;
    }
    fem_contacts_extend(o, (fem_pose){update->x, NULL}, margin_of(o));
    for (int k = 0; k < o->count; k++) {
        fem_contact *c = &o->contacts[k];
        const double gap = fem_obstacle_gap(o, c->seen);
        if (gap < -TOUCHING * o->fem->extent - o->progress.least_skin) {
            return fem_fail(o->fem, SOLVER_INFEASIBLE, "vertex %d starts inside obstacle %d, by %g",
                            c->vertex, o->index, -gap);
        }
        // In statics, friction may be all that holds the body, before any load is known.
        if (k >= kept && o->time_step == 0 && gap <= o->skin && o->friction > 0) {
            c->limit = DBL_MAX;
        }
    }
    fem_contacts_publish(o, update);
    return SOLVER_OK;
}

// Waiting for convergence before each round would waste digits on a problem that is about to
// change. So a round runs as soon as the solver's moves matter much less to the forces than the
// round does.
static void move(fem_obstacle *o, solver_update *update) {
    const fem_pose pose = {update->x, update->dx};
    if (o->progress.abandoned) {
        update->fraction = 0;
    } else if (list_arrivals(o, pose)) {
        fem_contacts_publish(o, update);
    } else if (++o->progress.moves_since_round > 2 && o->progress.rounds < MOST_EARLY_ROUNDS) {
        const fem_survey s = fem_contacts_survey(o, pose);
        if (!is_settled(o, &s) && s.motion < 0.3 * s.pending) {
            run_round(o, pose, &s);
            fem_contacts_publish(o, update);
        }
    }
}

// Stiffens the springs where the body is stiffer than it was thought to be, as a host's own terms
// can make it, and calms friction limits that swing.
static void adapt(fem_obstacle *o, const fem_survey *s) {
    fem_progress *p = &o->progress;
    const double skin = skin_for(o, s), miss = fmax(s->penetration, s->hover - MOST_HOVER * skin);
    const bool friction_calm = s->limit_error < 0.1 * s->pending || is_frozen(o);
    p->slow_rounds = friction_calm && miss > skin && miss > 0.7 * p->miss ? p->slow_rounds + 1 : 0;
    // A body that buckles against soft springs can snap between two shapes, round after round.
    const bool cycling = p->rounds > tolerances_of(o).friction_rounds && p->rounds % 8 == 0;
    if ((p->slow_rounds >= 3 || cycling) && o->boost < 1e12) {
        o->boost *= 4;
        p->slow_rounds = 1;
    }
    if (p->limit_error > 0 && s->limit_error > p->limit_error && p->rounds > 3) {
        p->relaxation = fmax(0.1, p->relaxation / 2);
    }
    p->miss = miss;
    p->limit_error = s->limit_error;
}

static void converge(fem_obstacle *o, solver_update *update) {
    const fem_pose pose = {update->x, NULL};
    const bool arrived = list_arrivals(o, pose);
    const fem_survey s = fem_contacts_survey(o, pose);
    // The latest round changed the forces by less than the solver's tolerance.
    const bool unnoticed = o->progress.rounds > 0 && !s.moved;
    const bool as_close_as_asked = unnoticed && s.penetration <= 0;
    const bool limits_followed = !is_frozen(o) || o->progress.abandoned;
    if (!arrived && (is_settled(o, &s) || (as_close_as_asked && limits_followed))) {
        fem_contacts_note_end(o, update->x);
        return;
    }
    if (!arrived && is_frozen(o) && (as_close_as_asked || gaps_are_settled(o, &s))) {
        // One more round, with the true limits, puts their error into the solver's residual.
        o->progress.abandoned = true;
    } else if (unnoticed) {
        o->progress.least_skin = 4 * o->skin;
    } else {
        adapt(o, &s);
    }
    run_round(o, pose, &s);
    fem_contacts_publish(o, update);
}

// Statics answers a stall by going back to try smaller increments, which get rounds of their own.
static void notice_retry(fem_obstacle *o, const double *x) {
    if (o->progress.abandoned && fem_contacts_survey(o, (fem_pose){x, NULL}).moved) {
        o->progress = (fem_progress){.relaxation = 1, .least_skin = o->progress.least_skin};
    }
}

// A load that friction cannot hold has no equilibrium, and would use up every iteration.
static solver_error refuse_runaway(fem_obstacle *o, const double *x) {
    const int d = o->fem->dimension;
    for (int k = 0; k < o->count && o->time_step == 0 && o->fem->extent > 0; k++) {
        const int vertex = o->contacts[k].vertex;
        if (vector_distance(vector_load(x, d, vertex), vector_load(o->start, d, vertex)) >
            RUNAWAY * o->fem->extent) {
            return fem_fail(o->fem, SOLVER_NOT_HELD,
                            "obstacle %d does not hold the body with vertex %d: it slides or "
                            "lifts away under its load",
                            o->index, vertex);
        }
    }
    return SOLVER_OK;
}

static solver_error run_phase(fem_obstacle *o, solver_update *update) {
    notice_retry(o, update->x);
    switch (update->phase) {
    case SOLVER_PHASE_BEGIN:
        return begin(o, update);
    case SOLVER_PHASE_MOVE:
        move(o, update);
        return refuse_runaway(o, update->x);
    case SOLVER_PHASE_CONVERGED:
        converge(o, update);
        break;
    case SOLVER_PHASE_STOPPED:
        list_arrivals(o, (fem_pose){update->x, NULL});
        fem_contacts_push_out(o, update->x, update->correction);
        break;
    }
    return SOLVER_OK;
}

int fem_obstacle_update(void *user, solver_update *update) {
    fem_obstacle *o = ((fem_part *)user)->obstacle;
    const solver_error error = run_phase(o, update);
    if (error) {
        update->failure->error = error;
        snprintf(update->failure->message, sizeof update->failure->message, "%s", o->fem->message);
    }
    return error;
}
