// One iteration: a direction from the inverse, and a search along it.
#include "driver/contacts.h"
#include "driver/line_search.h"
#include "driver/stages.h"
#include "driver/turn.h"
#include "linalg/vector.h"

// Terms that keep changing get a move all the same, after this many directions.
enum { MOST_REDIRECTIONS = 6 };
// A change of the terms that alters the residual by less than this share leaves the direction good.
static const double SAME_PROBLEM = 1e-6;
// A corrected region need not be balanced better than an iteration balances the rest, which is to
// about the first share of the residual, nor to less than the second share of the bound.
static const double CORRECTED_SHARE = 0.1, CORRECTED_BOUND = 0.5;
// A step turns where a straight one would have this much stretch. After one with the second figure,
// past steps and the basis's rotations no longer fit the body.
static const double TURNING_STRETCH = 0.01, OUTDATING_STRETCH = 1;
// The same holds in statics, once the moves add up to this share of the extent.
static const double OUTDATING_TRAVEL = 0.005;
// A stiff piece's stretch counts this many times over. It takes several iterations to settle, since
// the soft part moves it again at each.
static const double PIECE_HARM = 100;
// 16 bits leave a strain of about a ten-thousandth of the angle. Past this stretch over the angle,
// its stress would outweigh the body's inertia.
static const double STRAINING_TURN = 1e4;
// A direction is no turn if it also flexes the body by over the first share of its angle. Past the
// second, the strain of 16 bits does not matter.
static const double TURNING_FLEXING = 0.1, RIGID_FLEXING = 0.01;
// In radians. A linear fit says nothing of a larger turn.
static const double LARGEST_TURN = 1.5;
// A turn is halved down to this share, and then the step goes straight.
static const double LEAST_TURN_SHARE = 0.1;

// The direction that every vertex takes by its own stiffness alone is always downhill.
static bool find_steepest_direction(engine *e) {
    const model *m = e->m;
    if (!engine_know_roundoff(e)) {
        return false;
    }
    for (int v = 0; v < e->ctx->vertex_count; v++) {
        e->direction[v] = m->stiffness[v] > 0 ? -e->now.g[v] / m->stiffness[v] : (vec4){0};
    }
    return true;
}

static void forget_past(engine *e) {
    e->history.count = 0;
    e->s.age = 0;
}

static bool find_direction(engine *e) {
    for (bool found = false; !found;) {
        if (!contacts_direct(e, &found)) {
            return false;
        }
        if (!found) {
            forget_past(e);
        }
    }
    return true;
}

static bool begin_iteration(engine *e) {
    bool changed;
    e->s.tried = true;
    e->s.contraction = 0;
    e->s.search = (search_state){.under_way = true, .first_norm = e->now.norm};
    if (contacts_are_joint(e)) {
        return true;
    }
    if (!engine_refresh(e, INVERSE_ITERATION_BEGINS, &changed)) {
        return false;
    }
    // A body that contact keeps stable has a repaired factor, whose error only the history knows.
    const bool pressed = e->now.contact.load > 0 && e->m->contacts.spring == 0;
    const int kept =
        pressed && e->s.age > 0 && inverse_is_repaired(e->inverse) ? e->history.count : 0;
    if (changed || e->s.age == 0) {
        forget_past(e);
        e->history.count = kept;
    }
    return true;
}

static bool flexes_less(const turning_body *body, double share) {
    return sqrt(body->flexing) < share * vec4_length(body->spin);
}

static void consider_turning(engine *e) {
    search_state *search = &e->s.search;
    search->turn_share = search->stretch = 0;
    search->strains = false;
    if (!e->s.may_turn || search->steepest || !(search->slope < 0)) {
        return;
    }
    double largest = 0;
    turn_fit(e, e->direction);
    EACH_TURNING_BODY(e, body) {
        const double angle = vec4_length(body->spin);
        const double stretch = turn_stretch(body, angle) * (e->m->piece_count > 0 ? PIECE_HARM : 1);
        if (stretch > TURNING_STRETCH && flexes_less(body, TURNING_FLEXING)) {
            largest = fmax(largest, angle);
            search->stretch = fmax(search->stretch, stretch);
            search->strains |= turn_stretch(body, angle) > STRAINING_TURN * angle &&
                               flexes_less(body, RIGID_FLEXING);
        } else {
            body->spin = (vec4){0};
        }
    }
    if (largest > 0) {
        search->turn_share = fmin(1, LARGEST_TURN / largest);
        vector_copy(e->ctx, e->direction, e->straight);
    }
}

static bool renew_direction(engine *e) {
    search_state *search = &e->s.search;
    search->allowance = 0;
    if (!(search->steepest ? find_steepest_direction(e) : find_direction(e))) {
        return false;
    }
    const double enough = e->now.norm * fmax(CORRECTED_SHARE, CORRECTED_BOUND / engine_progress(e));
    if (e->correct && !search->retried && !contacts_are_joint(e) &&
        !e->correct(e->corrector_data, enough)) {
        return false;
    }
    search->slope = vector_dot(e->ctx, e->now.g, e->direction) - search->allowance;
    consider_turning(e);
    return true;
}

// Sets `renewed` if the direction has to be found again.
static bool check_precision(engine *e, bool *renewed) {
    *renewed = false;
    if (!e->s.search.strains) {
        return true;
    }
    if (!engine_refresh(e, INVERSE_NEEDS_PRECISION, renewed)) {
        return false;
    }
    if (*renewed) {
        forget_past(e);
    }
    return true;
}

// When a direction fails: forget the acceleration, then let the inverse mend itself, and at last
// take the steepest direction.
static bool fall_back(engine *e) {
    search_state *search = &e->s.search;
    const bool accelerates = !engine_options(e)->no_acceleration;
    if (search->reloaded && !engine_evaluate(e, e->now.x)) {
        return false;
    }
    if (search->steepest) {
        search->under_way = false;
        return true;
    }
    bool retry = e->s.age > 0 && accelerates && inverse_traits_of(e->inverse).remembers;
    if (!retry && !search->mended && !engine_refresh(e, INVERSE_DIRECTION_FAILED, &retry)) {
        return false;
    }
    search->mended |= e->s.age == 0 || !accelerates;
    search->steepest = !retry;
    search->retried = true;
    search->redirections = 0;
    forget_past(e);
    return true;
}

bool search_propose(engine *e) {
    search_state *search = &e->s.search;
    if (!search->under_way && !begin_iteration(e)) {
        return false;
    }
    for (bool renews = !search->keeps_direction; renews;) {
        if (!renew_direction(e) || !check_precision(e, &renews)) {
            return false;
        }
    }
    search->keeps_direction = false;
    if (!isfinite(search->slope)) {
        return fall_back(e);
    }
    if (search->turn_share > 0) {
        turn_bend(e, e->straight, search->turn_share, e->direction);
    }
    e->s.proposed = true;
    return true;
}

bool search_redirects(engine *e, double norm_before) {
    search_state *search = &e->s.search;
    if (!search->under_way) {
        return false;
    }
    const bool same_problem =
        fabs(e->now.norm - norm_before) <= SAME_PROBLEM * norm_before && !contacts_block(e);
    // Another direction would cost a factor, so the line search meets the change instead.
    if (!same_problem && !contacts_are_joint(e) && search->redirections++ < MOST_REDIRECTIONS) {
        return true;
    }
    search->slope =
        vector_dot(e->ctx, e->now.g, search->turn_share > 0 ? e->straight : e->direction) -
        search->allowance;
    return false;
}

// A static solve has no guess that holds most of its rotation.
static bool has_gone_far(engine *e) {
    solve_state *s = &e->s;
    if (e->m->weight > 0 || !engine_uses_lbfgs(e) || !inverse_traits_of(e->inverse).corotates) {
        return false;
    }
    s->travelled = (s->age > 1 ? s->travelled : 0) + s->step * vector_largest(e->ctx, e->direction);
    return s->travelled > OUTDATING_TRAVEL * e->m->extent;
}

static void finish_iteration(engine *e) {
    solve_state *s = &e->s;
    const double share = s->search.turn_share, step = s->step;
    engine_accept(e);
    s->search.under_way = false;
    s->search.moved = true;
    s->stats.iterations++;
    s->age++;
    s->step *= share > 0 ? share : 1;
    const double before = s->search.reloaded ? s->search.first_norm : e->trial.norm;
    s->contraction = s->step == 1 && !s->search.steepest ? e->now.norm / before : 0;
    if ((share > 0 && s->step * s->step * s->search.stretch > OUTDATING_STRETCH) ||
        has_gone_far(e)) {
        forget_past(e);
    } else if (engine_uses_lbfgs(e) && !contacts_are_joint(e) &&
               (s->fell_short || engine_progress(e) > 1)) {
        lbfgs_record(e->ctx, &e->history, step, e->direction, e->trial.g, e->now.g);
    }
}

// Points along a chord are stretched, so a shorter turn is a new proposal, which the terms see too.
static void shorten_turn(engine *e) {
    search_state *search = &e->s.search;
    search->keeps_direction = true;
    search->turn_share /= 2;
    if (search->turn_share < LEAST_TURN_SHARE) {
        search->turn_share = 0;
        vector_copy(e->ctx, e->straight, e->direction);
    }
}

bool search_take(engine *e, double fraction) {
    const search_state *search = &e->s.search;
    const bool turns = search->turn_share > 0;
    const double slope = turns ? search->turn_share * search->slope : search->slope;
    if (!line_search(
            e, &(search_request){SEEK_DESCENT, fraction, turns, slope, false, search->allowance})) {
        return false;
    }
    if (e->s.step > 0) {
        finish_iteration(e);
    } else if (turns) {
        shorten_turn(e);
    } else {
        return fall_back(e);
    }
    return true;
}
