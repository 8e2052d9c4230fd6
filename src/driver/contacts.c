// Which way the contacts are solved, and the rounds of their springs.
#include "driver/contacts.h"

#include "linalg/vector.h"
#include "model/contact.h"
#include <float.h>

// The small problem's work grows as the cube of its rows.
enum { MOST_ROWS = 900 };
// Over a contact's own stiffness. Stiffer springs need fewer rounds, and more work between them.
static const double DYNAMIC_SPRING = 1, STATIC_SPRING = 30, SMOOTHED_SPRING = 1;
// A round runs once the residual is under this share of what it would change.
static const double ROUND_SHARE = 0.3;
// A round gains if it would change less than this share of what any before did.
static const double ROUND_GAIN = 0.7;
enum { MOST_STRICTNESS = 4, IDLE_ROUNDS = 4, MOST_IDLE_ROUNDS = 20 };
static const double GENTLE_SHARE = 0.5, STIFFENING = 4, STIFFEST_SPRING = 1000;
// A solve that has not had to iterate may not carry on a slip of more than this share of the bound.
static const double UNTRIED_SLIP = 1e-3;
// No equilibrium lies this many extents away.
static const double RUNAWAY = 1e3;

// A course is judged after its first few moves. A move shrinks if it falls to this share of
// another, and goes straight on above this cosine. It is wide past this share of the extent.
enum { FREE_MOVES = 4, LONG_COURSE = 40, MOST_DAMPING = 4, MOST_WANDERING = 3 };
static const double SHRINKING = 0.65, STRAIGHT_ON = 0.3, WIDE_MOVE = 0.05;
static const double NARROW_WANDERING = 0.3; // what a move counts for, if it is not wide

static int loaded_rows(const model *m) {
    int rows = 0;
    EACH_CONTACT(m, c) {
        rows += contact_load(c) > 0 ? (c->friction > 0 ? m->ctx->dimension : 1) : 0;
    }
    return rows;
}

static double spring_for(const engine *e) {
    if (!inverse_traits_of(e->inverse).global) {
        return SMOOTHED_SPRING;
    }
    return e->m->weight > 0 ? KNOB("SPRING", DYNAMIC_SPRING) : STATIC_SPRING;
}

// In statics, contact may be all that holds a body or keeps it stable, so the factor must have it.
void contacts_begin(engine *e) {
    contact_set *set = &e->m->contacts;
    const int most_rows = set->spring > 0 ? KNOB("ROWS", MOST_ROWS) / 2 : KNOB("ROWS", MOST_ROWS);
    const bool condenses = e->m->weight > 0 && inverse_traits_of(e->inverse).condenses &&
                           !engine_options(e)->no_line_search && loaded_rows(e->m) <= most_rows;
    set->spring = condenses ? 0 : spring_for(e);
    set->tolerance = engine_options(e)->tolerance;
    set->force_tolerance = engine_options(e)->force_tolerance;
    set->stick_share = UNTRIED_SLIP;
    set->rounds = 0;
}

// Nothing that is minimised describes friction, so whole moves can go round in a circle. Moves that
// do not shrink are then shortened, and in the end the step is given up. L-BFGS guards small moves
// by itself.
static void relax(engine *e) {
    contact_course *course = &e->s.course;
    vec4 *last = e->pressed.last;
    const double size = sqrt(vector_dot(e->ctx, e->direction, e->direction));
    const bool wide = vector_largest(e->ctx, e->direction) > KNOB("WIDE", WIDE_MOVE) * e->m->extent;
    const bool is_new = course->moves == 0 || course->iteration != e->s.stats.iterations;
    course->moves += is_new;
    if (is_new && course->moves > FREE_MOVES) {
        const double cosine = vector_dot(e->ctx, e->direction, last) / (size * course->size);
        const bool unguarded =
            wide || e->history.count == 0 || course->moves > KNOB("LONG", LONG_COURSE);
        const bool circles = unguarded && size > SHRINKING * course->size && cosine < STRAIGHT_ON;
        course->damping =
            circles ? fmin(course->damping + 1, MOST_DAMPING) : fmax(course->damping - 0.5, 0);
        if (course->least_size == 0 || size < SHRINKING * course->least_size) {
            course->least_size = size;
            course->wandering /= 2;
        } else {
            course->wandering += wide ? 1 : unguarded ? NARROW_WANDERING : 0;
        }
    }
    course->iteration = e->s.stats.iterations;
    course->size = size;
    vector_copy(e->ctx, e->direction, last);
    if (course->damping > 0) {
        vector_rescale(e->ctx, exp2(-course->damping), e->direction, e->direction);
    }
    e->s.gave_up |= e->s.may_give_up && course->wandering >= MOST_WANDERING;
}

bool contacts_direct(engine *e, bool *found) {
    model *m = e->m;
    const inverse_moment now = engine_moment(e);
    *found = true;
    m->contacts.stick_share = 1;
    if (m->contacts.all.count == 0 || m->contacts.spring > 0) {
        return lbfgs_direct(e->ctx, &e->history, e->inverse, &now, e->now.g, e->direction);
    }
    const condensed_request request = {m,    e->inverse, &e->history,
                                       &now, &e->now,    KNOB("ROWS", MOST_ROWS)};
    condensed_outcome outcome;
    if (!condensed_direct(&e->pressed, &request, e->direction, &outcome)) {
        return false;
    }
    if (outcome == CONDENSED_FORCES) {
        e->s.best_saved = false;
        e->s.search.reloaded = true;
        relax(e);
    }
    if (outcome != CONDENSED_CROWDED) {
        return true;
    }
    *found = false;
    m->contacts.spring = spring_for(e);
    EACH_CONTACT(m, c) { c->limit = c->friction * fmax(0, contact_load(c)); }
    return engine_evaluate(e, e->now.x) && engine_refresh(e, INVERSE_SPRINGS_ADDED, NULL);
}

bool contacts_block(const engine *e) {
    const model *m = e->m;
    bool blocked = false;
    EACH_CONTACT(m, c) {
        const vec4 move = contact_move(m, c, e->now.x) + contact_gather(c, e->direction);
        blocked |= c->stiffness > 0 && contact_load(c) <= 0 &&
                   contact_opening(m, c, move) < -m->contacts.skin;
    }
    return blocked;
}

// A load that friction cannot hold has no equilibrium, and would use up every iteration.
static bool refuse_runaway(engine *e) {
    const model *m = e->m;
    EACH_CONTACT(m, c) {
        if (m->extent > 0 && vec4_length(contact_move(m, c, e->now.x)) > RUNAWAY * m->extent) {
            return FAIL(e->ctx, SOLVER_NOT_HELD,
                        "contact does not hold the body with vertex %d: it slides or lifts away "
                        "under its load",
                        m->host_of[c->vertices[0]]);
        }
    }
    return true;
}

// Rounds that gain nothing are run on better iterates, and change the limits more gently. If that
// does not help, the springs stiffen.
static void judge_round(engine *e) {
    round_course *course = &e->s.rounds;
    const double pending = e->now.contact.pending;
    if (course->least_pending == 0 || pending < ROUND_GAIN * course->least_pending) {
        course->least_pending = pending;
        course->idle = 0;
        return;
    }
    course->strictness = MIN(course->strictness + 1, MOST_STRICTNESS);
    if (++course->idle % (int)KNOB("IDLE", IDLE_ROUNDS) == 0 &&
        e->m->contacts.spring < STIFFEST_SPRING) {
        course->stiffens = true;
    }
    e->s.gave_up |= e->s.may_give_up && course->idle > KNOB("GIVE", MOST_IDLE_ROUNDS);
}

static void run_round(engine *e) {
    model *m = e->m;
    judge_round(e);
    const double share =
        e->s.rounds.strictness < MOST_STRICTNESS ? 1 : KNOB("GENTLE", GENTLE_SHARE);
    EACH_CONTACT(m, c) {
        const vec4 force = contact_state_at(m, c, e->now.x).force;
        const double load = fmax(0, vec4_dot(force, c->normal));
        const vec4 friction = force - vec4_dot(force, c->normal) * c->normal;
        const double size = vec4_length(friction), limit = c->friction * load;
        const bool nears = fabs(c->limit - limit) < m->contacts.bound * m->contacts.mean_load / 100;
        c->limit = isinf(c->limit) || nears ? limit : limit + (1 - share) * (c->limit - limit);
        c->multiplier = load * c->normal + (size > c->limit ? c->limit / size : 1) * friction;
    }
    m->contacts.rounds++;
    m->contacts.spring *= e->s.rounds.stiffens ? STIFFENING : 1;
    e->s.rounds.stiffens = false;
}

static bool is_round_due(const engine *e) {
    const iterate *it = &e->now;
    const double share = ldexp(KNOB("ROUND", ROUND_SHARE), -e->s.rounds.strictness);
    return e->m->contacts.spring > 0 && it->contact.unsettled > 1 &&
           (it->excess < share * it->contact.pending || engine_imbalance(e) <= 1);
}

bool contacts_review(engine *e) {
    model *m = e->m;
    const iterate *it = &e->now;
    if (m->contacts.all.count == 0) {
        return true;
    }
    if (m->weight == 0 && it->contact.load <= RUNAWAY * m->load_total && !refuse_runaway(e)) {
        return false;
    }
    TRACE("  it %d age %d step %.3g balance %.3g unsettled %.3g total %.3g pending %.3g load %.3g "
          "skin %.3g n %d/%d fact %d S %g\n",
          e->s.stats.iterations, e->s.age, e->s.step, engine_imbalance(e), it->contact.unsettled,
          it->total, it->contact.pending, it->contact.load, m->contacts.skin, loaded_rows(m),
          m->contacts.all.count, e->s.stats.factorizations, m->contacts.spring);
    if (engine_progress(e) <= 1) {
        return true;
    }
    const bool due = is_round_due(e);
    const double skin = m->contacts.skin;
    if (due) {
        run_round(e);
    }
    contacts_choose_skin(m);
    return !(due || skin != m->contacts.skin) || engine_evaluate(e, e->now.x);
}
