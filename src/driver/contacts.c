// Chooses the way to solve contacts. Their forces are loads wherever the small problem is the
// cheapest way to find them. Otherwise they hang on springs: a time step finds their forces jointly
// with the positions, if it may factor at will, and the rest find them in rounds.
#include "driver/contacts.h"

#include "driver/joint.h"
#include "model/hessian.h"

// Contacts that were too many for the small problem try it again once this share of them bear load.
static const double FEWER = 0.5;
// Over a contact's own stiffness. Stiffer springs need fewer rounds, and more work between them.
static const double DYNAMIC_SPRING = 1, STATIC_SPRING = 30, SMOOTHED_SPRING = 1;
// A static solve on springs goes back to loads when its residual is this many times its bound, and
// at most this often.
static const double DISTURBED = 100;
enum { MOST_RETURNS = 20 };
enum { STRICT_MOVES = 4 }; // of a solve, before it makes use of the contacts' slack
// A solve that has not had to iterate may not carry on a slip of more than this share of the bound.
static const double UNTRIED_SLIP = 1e-3;
// Forces this many times the load show contacts that cannot all be met, and not a body that is
// loose.
static const double JAMMED = 1e3;
// A body is bulky if its factor costs this many solves. Its rounds may take so many iterations for
// each of those.
static const double BULKY = 30, PATIENCE = 3;

static int loaded_rows(const model *m) {
    int rows = 0;
    EACH_CONTACT(m, c) { rows += contact_load(c) > 0 ? contact_rows(m, c) : 0; }
    return rows;
}

static double spring_for(const engine *e) {
    if (!inverse_traits_of(e->inverse).global) {
        return SMOOTHED_SPRING;
    }
    return e->m->weight > 0 ? DYNAMIC_SPRING : STATIC_SPRING;
}

static bool may_be_loads(const engine *e) {
    return inverse_traits_of(e->inverse).faithful && !engine_options(e)->no_line_search &&
           (e->too_many_rows == 0 || loaded_rows(e->m) < FEWER * e->too_many_rows);
}

static bool may_be_joint(const engine *e) {
    const solver_options *o = engine_options(e);
    return e->m->weight > 0 && inverse_traits_of(e->inverse).faithful && !o->no_line_search &&
           !o->defer_rebuilds && o->basis_policy == SOLVER_POLICY_ADAPTIVE;
}

// Joint iterations are few, but each factors. A bulky body therefore tries rounds first, which take
// a fraction of the time unless they drag on.
static bool should_be_joint(const engine *e) {
    const double solves = inverse_factor_in_solves(e->inverse);
    const bool bulky = solves >= BULKY && inverse_rebuild_cost(e->inverse) > 0;
    return may_be_joint(e) && (!bulky || e->s.stats.iterations >= PATIENCE * solves);
}

// Only springs can show that contact holds a static body, and keeps it stable. So statics opens and
// closes on them.
void contacts_begin(engine *e) {
    contact_set *set = &e->m->contacts;
    set->spring = e->m->weight > 0 && may_be_loads(e) ? 0 : spring_for(e);
    set->joint = set->spring > 0 && should_be_joint(e);
    set->tolerance = engine_options(e)->tolerance;
    set->force_tolerance = engine_options(e)->force_tolerance;
    set->stick_share = UNTRIED_SLIP;
    set->loads_known = set->tethered = false;
}

static bool change_springs(engine *e, double spring, bool rebuilds) {
    model *m = e->m;
    m->contacts.spring = spring;
    EACH_CONTACT(m, c) { c->limit = c->friction * fmax(0, contact_load(c)); }
    m->contacts.tethered = false;
    if (spring == 0 && !(hessian_assemble(m, e->now.x) && hessian_check_support(m, e->now.x))) {
        if (e->ctx->error != SOLVER_NOT_HELD) {
            return false;
        }
        m->contacts.tethered = true;
    }
    e->s.age = 0;
    e->s.course = (contact_course){.returns = e->s.course.returns};
    return engine_evaluate(e, e->now.x) &&
           (!rebuilds || engine_refresh(e, INVERSE_SPRINGS_CHANGED, NULL));
}

static bool stay_on_springs(engine *e) {
    e->s.course.returns = MOST_RETURNS;
    e->m->contacts.joint = should_be_joint(e);
    return change_springs(e, spring_for(e), !e->m->contacts.joint);
}

bool contacts_direct(engine *e, bool *found) {
    model *m = e->m;
    const inverse_moment now = engine_moment(e);
    *found = true;
    m->contacts.stick_share = 1;
    if (contacts_are_joint(e)) {
        return joint_direct(e);
    }
    if (m->contacts.all.count == 0 || m->contacts.spring > 0) {
        return lbfgs_direct(e->ctx, &e->history, e->inverse, &now, e->now.g, e->direction);
    }
    const forces_request request = {m,
                                    e->inverse,
                                    &e->history,
                                    &now,
                                    &e->now,
                                    e->s.course.moves >= STRICT_MOVES,
                                    may_be_joint(e) ? inverse_factor_cost(e->inverse) : INFINITY};
    forces_outcome outcome;
    if (!forces_direct(&e->pressed, &request, e->direction, &outcome)) {
        return false;
    }
    if (outcome == FORCES_FOUND) {
        e->s.best_saved = false;
        e->s.search.reloaded = m->contacts.loads_known = true;
        bool thrown;
        if (!course_refuse_throw(e, &thrown)) {
            return false;
        }
        course_follow(e);
        e->s.course.lost |= thrown;
    }
    e->too_many_rows = outcome == FORCES_TOO_MANY ? e->pressed.problem.rows : 0;
    e->s.gave_up |= e->s.course.lost && e->s.may_give_up;
    *found = outcome != FORCES_TOO_MANY && (!e->s.course.lost || e->s.gave_up);
    return *found || stay_on_springs(e);
}

bool contacts_block(const engine *e) {
    const model *m = e->m;
    bool blocked = false;
    EACH_CONTACT(m, c) {
        const vec4 move =
            contact_move(m, c, &c->plane, e->now.x) + contact_gather(c, &c->plane, e->direction);
        blocked |= c->stiffness > 0 && contact_load(c) <= 0 &&
                   contact_opening(m, c, move) < -m->contacts.skin;
    }
    return blocked;
}

// A load that friction cannot hold has no equilibrium, and would use up every iteration.
static bool refuse_runaway(engine *e) {
    const model *m = e->m;
    const bool unknown = m->extent == 0 || e->now.contact.load > JAMMED * m->load_total;
    const int loose = unknown ? -1 : engine_find_runaway(e);
    return loose < 0 ||
           FAIL(e->ctx, SOLVER_NOT_HELD,
                "contact does not hold the body with vertex %d: it slides or lifts away "
                "under its load",
                m->host_of[loose]);
}

static bool review_statics(engine *e) {
    const model *m = e->m;
    if (m->weight > 0 || m->contacts.all.count == 0) {
        return true;
    }
    if (!refuse_runaway(e)) {
        return false;
    }
    if (m->contacts.spring == 0) {
        if (e->s.stuck) {
            e->s.stuck = false;
            return stay_on_springs(e);
        }
        return engine_progress(e) > 1 || change_springs(e, spring_for(e), false);
    }
    const bool disturbed = engine_imbalance(e) > DISTURBED;
    if (disturbed && e->s.course.returns < MOST_RETURNS && may_be_loads(e)) {
        e->s.course.returns++;
        return change_springs(e, 0, true);
    }
    return true;
}

bool contacts_review(engine *e) {
    model *m = e->m;
    if (m->contacts.all.count == 0) {
        return true;
    }
    if (contacts_find_planes(m, e->now.x) && !engine_evaluate(e, e->now.x)) {
        return false;
    }
    if (!review_statics(e)) {
        return false;
    }
    if (engine_progress(e) <= 1) {
        return true;
    }
    if (m->contacts.spring > 0 && !m->contacts.joint && should_be_joint(e)) {
        return stay_on_springs(e);
    }
    const bool due = !m->contacts.joint && springs_are_due(e);
    const double skin = m->contacts.skin;
    if (due) {
        springs_run_round(e);
        m->contacts.loads_known = true;
    }
    contacts_choose_skin(m);
    return !(due || skin != m->contacts.skin) || engine_evaluate(e, e->now.x);
}
