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

// Shares of the extent of the body.
static const double MOST_SKIN = 1e-4;
static const double TOUCHING = 1e-7; // a start this deep is round-off, also of single precision
static const double MARGIN = 0.02; // listing these with the arrivals saves changing the list often
static const double RUNAWAY = 1e3; // no equilibrium lies this far along an obstacle

enum { MOST_EARLY_ROUNDS = 20 };

static tolerances tolerances_of(const fem_site *site) {
    return site->obstacle->time_step > 0 ? DYNAMIC : STATIC;
}

static double skin_for(const fem_site *site, const fem_survey *s) {
    const double most = site->extent > 0 ? MOST_SKIN * site->extent : INFINITY;
    return fmax(site->progress.least_skin, fmin(most, tolerances_of(site).skin * s->compression));
}

// Coulomb's law need not have a solution that rounds can find. At last the limits are frozen, so
// that the gaps at least can settle.
static bool is_frozen(const fem_site *site) {
    return site->obstacle->friction > 0 &&
           site->progress.rounds >= tolerances_of(site).friction_rounds;
}

static bool gaps_are_settled(const fem_site *site, const fem_survey *s) {
    return s->penetration <= 0 && s->hover <= MOST_HOVER * skin_for(site, s);
}

static bool is_settled(const fem_site *site, const fem_survey *s) {
    const double most_friction = site->obstacle->friction * s->load;
    return gaps_are_settled(site, s) &&
           s->limit_error <= tolerances_of(site).limit_error * most_friction &&
           s->slack <= tolerances_of(site).slack * most_friction;
}

static void run_round(fem_site *site, fem_pose pose, const fem_survey *s) {
    fem_progress *p = &site->progress;
    fem_contacts_run_round(site, pose, p->abandoned ? 1 : is_frozen(site) ? 0 : p->relaxation);
    site->skin = skin_for(site, s);
    p->rounds++;
    p->moves_since_round = 0;
}

// A sphere has no margin: a near miss would get a tangent plane that it may have to pass.
static double margin_of(const fem_site *site) {
    return site->skin + (site->obstacle->shape == CONDENSE_FEM_PLANE ? MARGIN * site->extent : 0);
}

static bool list_arrivals(fem_site *site, fem_pose pose) {
    const bool any = fem_contacts_extend(site, pose, site->skin);
    if (any) {
        fem_contacts_extend(site, pose, margin_of(site));
    }
    return any;
}

// The distance below which positions near the obstacle are noise.
static double roundoff_of(const fem_site *site) {
    double size = site->extent + vector_length(site->obstacle->point) + site->obstacle->radius;
    for (int k = 0; k < site->count; k++) {
        size = fmax(size, vector_length(site->contacts[k].seen));
    }
    return 1e-13 * size + DBL_MIN;
}

static solver_error begin(fem_site *site, solver_update *update) {
    site->progress = (fem_progress){.relaxation = 1, .least_skin = roundoff_of(site)};
    const int kept = site->count;
    if (kept == 0) {
        site->boost = 1;
        site->skin = site->progress.least_skin;
    }
    fem_contacts_extend(site, (fem_pose){update->x, NULL}, margin_of(site));
    for (int k = 0; k < site->count; k++) {
        fem_contact *c = &site->contacts[k];
        const double gap = fem_obstacle_gap(site->obstacle, c->seen);
        if (gap < -TOUCHING * site->extent - site->progress.least_skin) {
            return fem_fail(site->obstacle->fem, SOLVER_INFEASIBLE,
                            "vertex %d starts inside obstacle %d, by %g", c->vertex,
                            site->obstacle->index, -gap);
        }
        // In statics, friction may be all that holds the body, before any load is known.
        if (k >= kept && site->obstacle->time_step == 0 && gap <= site->skin &&
            site->obstacle->friction > 0) {
            c->limit = DBL_MAX;
        }
    }
    update->changed = 1;
    return SOLVER_OK;
}

static bool is_moving(const fem_site *site, const double *dx) {
    bool moving = false;
    for (int k = 0; k < site->vertex_count && !moving; k++) {
        moving =
            vector_length(vector_load(dx, site->obstacle->fem->dimension, site->vertices[k])) > 0;
    }
    return moving;
}

// Waiting for convergence before each round would waste digits on a problem that is about to
// change. So a round runs as soon as the solver's moves matter much less to the forces than the
// round does.
static void move(fem_site *site, solver_update *update) {
    const fem_pose pose = {update->x, update->dx};
    if (!is_moving(site, update->dx)) {
        return;
    }
    if (site->progress.abandoned) {
        update->fraction = 0;
    } else if (list_arrivals(site, pose)) {
        update->changed = 1;
    } else if (++site->progress.moves_since_round > 2 &&
               site->progress.rounds < MOST_EARLY_ROUNDS) {
        const fem_survey s = fem_contacts_survey(site, pose);
        if (!is_settled(site, &s) && s.motion < 0.3 * s.pending) {
            run_round(site, pose, &s);
            update->changed = 1;
        }
    }
}

// Stiffens the springs where the body is stiffer than it was thought to be, as a host's own terms
// can make it, and calms friction limits that swing.
static void adapt(fem_site *site, const fem_survey *s) {
    fem_progress *p = &site->progress;
    const double skin = skin_for(site, s),
                 miss = fmax(s->penetration, s->hover - MOST_HOVER * skin);
    const bool friction_calm = s->limit_error < 0.1 * s->pending || is_frozen(site);
    p->slow_rounds = friction_calm && miss > skin && miss > 0.7 * p->miss ? p->slow_rounds + 1 : 0;
    // A body that buckles against soft springs can snap between two shapes, round after round.
    const bool cycling = p->rounds > tolerances_of(site).friction_rounds && p->rounds % 8 == 0;
    if ((p->slow_rounds >= 3 || cycling) && site->boost < 1e12) {
        site->boost *= 4;
        p->slow_rounds = 1;
    }
    if (p->limit_error > 0 && s->limit_error > p->limit_error && p->rounds > 3) {
        p->relaxation = fmax(0.1, p->relaxation / 2);
    }
    p->miss = miss;
    p->limit_error = s->limit_error;
}

static void converge(fem_site *site, solver_update *update) {
    const fem_pose pose = {update->x, NULL};
    const bool arrived = list_arrivals(site, pose);
    const fem_survey s = fem_contacts_survey(site, pose);
    // The latest round changed the forces by less than the solver's tolerance.
    const bool unnoticed = site->progress.rounds > 0 && !s.moved;
    const bool as_close_as_asked = unnoticed && s.penetration <= 0;
    const bool limits_followed = !is_frozen(site) || site->progress.abandoned;
    if (!arrived && (is_settled(site, &s) || (as_close_as_asked && limits_followed))) {
        fem_contacts_note_end(site, update->x);
        return;
    }
    if (!arrived && is_frozen(site) && (as_close_as_asked || gaps_are_settled(site, &s))) {
        // One more round, with the true limits, puts their error into the solver's residual.
        site->progress.abandoned = true;
    } else if (unnoticed) {
        site->progress.least_skin = 4 * site->skin;
    } else {
        adapt(site, &s);
    }
    run_round(site, pose, &s);
    update->changed = 1;
}

// Statics answers a stall by going back to try smaller increments, which get rounds of their own.
static void notice_retry(fem_site *site, const double *x) {
    if (site->progress.abandoned && fem_contacts_survey(site, (fem_pose){x, NULL}).moved) {
        site->progress = (fem_progress){.relaxation = 1, .least_skin = site->progress.least_skin};
    }
}

// A load that friction cannot hold has no equilibrium, and would use up every iteration.
static solver_error refuse_runaway(fem_site *site, const double *x) {
    const int d = site->obstacle->fem->dimension;
    for (int k = 0; k < site->count && site->obstacle->time_step == 0 && site->extent > 0; k++) {
        const int vertex = site->contacts[k].vertex;
        if (vector_distance(vector_load(x, d, vertex),
                            vector_load(site->obstacle->start, d, vertex)) >
            RUNAWAY * site->extent) {
            return fem_fail(site->obstacle->fem, SOLVER_NOT_HELD,
                            "obstacle %d does not hold the body with vertex %d: it slides or "
                            "lifts away under its load",
                            site->obstacle->index, vertex);
        }
    }
    return SOLVER_OK;
}

static solver_error run_phase(fem_site *site, solver_update *update) {
    notice_retry(site, update->x);
    switch (update->phase) {
    case SOLVER_PHASE_BEGIN:
        return begin(site, update);
    case SOLVER_PHASE_MOVE:
        move(site, update);
        return refuse_runaway(site, update->x);
    case SOLVER_PHASE_CONVERGED:
        converge(site, update);
        break;
    case SOLVER_PHASE_STOPPED:
        list_arrivals(site, (fem_pose){update->x, NULL});
        fem_contacts_push_out(site, update->x, update->correction);
        break;
    }
    return SOLVER_OK;
}

static solver_error restart(fem_obstacle *obstacle, const solver_update *update) {
    const condense_fem *fem = obstacle->fem;
    const solver_error error = fem_obstacle_find_sites(obstacle, update);
    if (error) {
        return error;
    }
    obstacle->time_step = update->time_step;
    for (int k = 0; k < obstacle->site_count; k++) {
        fem_contacts_restart(&obstacle->sites[k], update->x);
    }
    memcpy(obstacle->start, update->x, (size_t)fem->vertex_count * fem->dimension * sizeof(double));
    return SOLVER_OK;
}

int fem_obstacle_update(void *user, solver_update *update) {
    fem_obstacle *obstacle = ((fem_part *)user)->obstacle;
    obstacle->pins = update->pins;
    solver_error error =
        update->phase == SOLVER_PHASE_BEGIN ? restart(obstacle, update) : SOLVER_OK;
    for (int k = 0; k < obstacle->site_count && !error; k++) {
        const bool waits = update->stopped && update->stopped[k];
        error = waits ? SOLVER_OK : run_phase(&obstacle->sites[k], update);
    }
    if (error) {
        update->failure->error = error;
        snprintf(update->failure->message, sizeof update->failure->message, "%.200s",
                 obstacle->fem->message);
    } else if (update->changed) {
        fem_contacts_publish(obstacle, update);
    }
    return error;
}
