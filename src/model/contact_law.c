#include "model/contact.h"

// However light its own load, a contact's friction may be off by its bound on this share of the
// mean one.
static const double LEAST_LOAD_SHARE = 0.1;

contact_state contact_state_at(const model *m, const contact *c, const vec4 *x) {
    contact_state s = {.plane = contact_plane_at(c, x)};
    s.move = contact_move(m, c, &s.plane, x);
    const double k = m->contacts.spring * c->stiffness;
    if (k == 0) {
        s.force = c->multiplier;
        s.energy = -vec4_dot(s.force, s.move);
        return s;
    }
    if (m->contacts.presumed) {
        s.pushes = true;
        s.across = c->friction > 0 ? k : 0;
        return s;
    }
    const double load = fmax(0, contact_load(c) - k * contact_opening(m, c, s.move));
    s.pushes = load > 0;
    s.force = load * c->normal;
    s.energy = 0.5 * load * (load / k);
    if (c->limit > 0) {
        const vec4 sticking = contact_across(c, c->multiplier - k * s.move);
        const double size = vec4_length(sticking), friction = fmin(size, c->limit);
        s.slips = size > c->limit;
        s.across = s.slips ? k * (friction / size) : k;
        s.force += s.slips ? friction / size * sticking : sticking;
        s.energy += (size - 0.5 * friction) * (friction / k);
    }
    return s;
}

// Friction is within its limit, and either nothing slips or it is at its limit against the slip.
static double friction_error(const model *m, const contact *c, const contact_state *s,
                             double leeway) {
    const contact_set *set = &m->contacts;
    const vec4 friction = contact_across(c, s->force), slip = contact_across(c, s->move);
    const double load = vec4_dot(s->force, c->normal), size = vec4_length(friction);
    const double roundoff = set->spring * c->stiffness * set->least_skin;
    const double allowed =
        c->friction * (set->bound * (fabs(load) + LEAST_LOAD_SHARE * set->mean_load) + roundoff);
    const double excess = (size - c->friction * load) / allowed, slid = vec4_length(slip);
    const double astray = size > 0 ? vec4_length(slip + slid / size * friction) : 0;
    const double aside = fmin(astray / (leeway + set->bound * slid), 2 * size / allowed);
    const double slipping = fmax(-excess, aside);
    return fmax(excess, fmin(slid / (set->stick_share * leeway), slipping));
}

// Forces that are found exactly have no use for the slack, which would let a body drift.
static double law_error(const model *m, const contact *c, const contact_state *s) {
    const contact_set *set = &m->contacts;
    const double slack = c->slack - vec4_length(c->excused);
    const double leeway = c->slack <= set->least_skin ? set->skin
                          : set->spring > 0           ? slack
                                                      : fmin(slack, set->skin);
    const double opening = contact_opening(m, c, s->move) / leeway;
    const bool acts = vec4_dot(s->force, s->force) > 0;
    const double error = vec4_dot(s->force, c->normal) > 0 ? fabs(opening) : -opening;
    return acts && c->friction > 0 ? fmax(error, friction_error(m, c, s, leeway)) : error;
}

static void add_multiplier(const contact *c, const vec4 *x, vec4 *g) {
    if (contact_load(c) > 0) {
        const contact_plane plane = contact_plane_at(c, x);
        contact_scatter(c, &plane, -c->multiplier, g);
    }
}

// Most are, and need no plane.
static bool is_idle(const model *m, const contact *c, const vec4 *x) {
    if (c->split == 0 || c->limit > 0 || contact_load(c) > 0 || m->contacts.presumed) {
        return false;
    }
    const contact_plane plane = {.bend = contact_bend_at(c, x)};
    return contact_opening(m, c, contact_move(m, c, &plane, x)) >= 0;
}

contact_sums contacts_evaluate(const model *m, const vec4 *x, vec4 *g) {
    contact_sums sums = {0};
    EACH_CONTACT(m, c) {
        if (c->stiffness == 0) {
            continue;
        }
        if (m->contacts.probing) {
            add_multiplier(c, x, g);
            continue;
        }
        if (is_idle(m, c, x)) {
            continue;
        }
        const contact_state s = contact_state_at(m, c, x);
        const double load = vec4_dot(s.force, c->normal);
        sums.unsettled = fmax(sums.unsettled, law_error(m, c, &s));
        if (load > 0 || c->limit > 0 || contact_load(c) > 0) {
            contact_scatter(c, &s.plane, -s.force, g);
            sums.energy += s.energy;
            sums.load += load;
            sums.pending += vec4_length(s.force - c->multiplier);
            sums.pending += isinf(c->limit) ? 0 : fabs(c->limit - c->friction * load);
        }
    }
    return sums;
}
