// The rounds in which the contacts' springs hand their forces to the multipliers.
#include "driver/contacts.h"

// A round runs once the residual is under this share of what it would change.
static const double ROUND_SHARE = 0.3;
// It gains if that is under this share of what any round before it changed.
static const double ROUND_GAIN = 0.7;
// Rounds in a row that gain nothing: until the springs stiffen, and until the step is given up.
enum { IDLE_ROUNDS = 4, MOST_IDLE_ROUNDS = 20 };
enum { MOST_STRICTNESS = 4 };
static const double STIFFENING = 4, STIFFEST_SPRING = 1000;
// A limit that is this share of its bound from its new value goes all the way, so that none
// lingers.
static const double NEGLIGIBLE = 0.01;

bool springs_are_due(const engine *e) {
    const iterate *it = &e->now;
    const double share = ldexp(ROUND_SHARE, -e->s.rounds.strictness);
    return e->m->contacts.spring > 0 && it->contact.unsettled > 1 &&
           (it->excess < share * it->contact.pending || engine_imbalance(e) <= 1);
}

// Rounds that gain nothing are run on better iterates, and then move the limits only halfway.
static void judge_round(engine *e) {
    round_course *course = &e->s.rounds;
    const double pending = e->now.contact.pending;
    if (course->least_pending == 0 || pending < ROUND_GAIN * course->least_pending) {
        course->least_pending = pending;
        course->idle = 0;
        return;
    }
    course->strictness = MIN(course->strictness + 1, MOST_STRICTNESS);
    course->idle++;
    e->s.gave_up |= e->s.may_give_up && course->idle > MOST_IDLE_ROUNDS;
}

void springs_run_round(engine *e) {
    contact_set *set = &e->m->contacts;
    judge_round(e);
    EACH_CONTACT(e->m, c) {
        const vec4 force = contact_state_at(e->m, c, e->now.x).force;
        const vec4 friction = contact_across(c, force);
        const double load = fmax(0, vec4_dot(force, c->normal)), size = vec4_length(friction);
        const double limit = c->friction * load;
        const bool halfway = e->s.rounds.strictness == MOST_STRICTNESS && isfinite(c->limit) &&
                             fabs(c->limit - limit) > NEGLIGIBLE * set->bound * set->mean_load;
        c->limit = halfway ? (c->limit + limit) / 2 : limit;
        c->multiplier = load * c->normal + (size > c->limit ? c->limit / size : 1) * friction;
    }
    const int idle = e->s.rounds.idle;
    if (idle > 0 && idle % IDLE_ROUNDS == 0 && set->spring < STIFFEST_SPRING) {
        set->spring *= STIFFENING;
    }
}
