#include "model/contact.h"

#include "linalg/vector.h"
#include <float.h>

// Pins that leave less than this share of a contact's freedom to open have overruled it.
static const double LEAST_FREEDOM = 1e-6;
// A contact's bounds are this many times the tolerance, within the limits below. A step on springs
// pays for each digit with rounds, so it has a vertex's own bound.
static const double BOUND = 20, SPRINGS_BOUND = 100;
static const double TIGHTEST_BOUND = 1e-9, LOOSEST_BOUND = 0.05;
static const double THICKEST_SKIN = 1e-4; // of the extent
// The skin has to outlast rounding to the host's doubles, by this many last digits.
static const double SKIN_DIGITS = 32;
// A new skin sends the solve on, so it changes only by more than this factor.
static const double SKIN_STEP = 2;

static contact read_contact(const model *m, solver_contact *source) {
    const int d = m->ctx->dimension;
    const vec4 normal = vec4_load(d, source->normal);
    contact c = {.normal = normal / vec4_length(normal),
                 .shift = vec4_load(d, source->shift),
                 .multiplier = vec4_load(d, source->force),
                 .count = (int)source->count,
                 .split = (int)source->split,
                 .gap = source->gap,
                 .friction = d > 1 ? source->friction : 0,
                 .slack = source->slack,
                 .source = source};
    for (int a = 0; a < c.count; a++) {
        c.vertices[a] = m->own_of[source->vertices[a]];
        c.weights[a] = source->weights[a];
    }
    return c;
}

static bool is_same(const contact *a, const contact *b) {
    bool same = a->count == b->count && a->split == b->split && a->gap == b->gap &&
                a->friction == b->friction && a->slack == b->slack;
    for (int k = 0; k < SOLVER_CONTACT_ARITY; k++) {
        same &= a->vertices[k] == b->vertices[k] && a->weights[k] == b->weights[k] &&
                a->normal[k] == b->normal[k] && a->shift[k] == b->shift[k];
    }
    return same;
}

bool contacts_take(model *m, int count, solver_contact *const *sources, bool fresh, bool *changed) {
    contact_set *set = &m->contacts;
    *changed = count != set->all.count || (fresh && count > 0);
    for (int k = 0; k < count && !*changed; k++) {
        const contact c = read_contact(m, sources[k]);
        *changed = !is_same(&c, &set->all.at[k]);
        set->all.at[k].source = sources[k];
    }
    if (!*changed) {
        return true;
    }
    set->all.count = 0;
    if (!LIST_RESERVE(m->ctx, set->all, count)) {
        return false;
    }
    for (int k = 0; k < count; k++) {
        set->all.at[k] = read_contact(m, sources[k]);
    }
    set->all.count = count;
    set->unweighed = count > 0;
    return true;
}

static double stiffness_of(const model *m, const contact *c) {
    double compliance = 0, freedom = 0, whole = 0;
    for (int a = 0; a < c->count; a++) {
        const int v = c->vertices[a];
        const vec4 free = c->weights[a] * vec4_without(c->normal, m->fixed[v]);
        const double square = m->stiffness[v] > 0 ? vec4_dot(free, free) : 0;
        compliance += square > 0 ? square / m->stiffness[v] : 0;
        freedom += square;
        whole += c->weights[a] * c->weights[a];
    }
    return freedom > LEAST_FREEDOM * whole ? 1 / compliance : 0;
}

void contacts_weigh(model *m) {
    contact_set *set = &m->contacts;
    set->unweighed = false;
    set->least_skin = SKIN_DIGITS * DBL_EPSILON *
                          (vector_largest(m->ctx, m->start) + vec4_length(m->origin) + m->extent) +
                      DBL_MIN;
    EACH_CONTACT(m, c) {
        c->stiffness = stiffness_of(m, c);
        const double load = c->stiffness > 0 ? fmax(0, contact_load(c)) : 0;
        c->limit = c->friction * load;
        if (c->limit == 0) {
            c->multiplier = load * c->normal;
        }
        // In statics, friction may be all that holds the body, before any load is known.
        const bool touches = contact_opening(m, c, -c->shift) < THICKEST_SKIN * m->extent;
        if (m->weight == 0 && !set->loads_known && load == 0 && c->friction > 0 && touches) {
            c->limit = INFINITY;
        }
    }
    contacts_choose_skin(m);
}

int contacts_report(const model *m, const vec4 *x) {
    int pushing = 0;
    EACH_CONTACT(m, c) {
        const vec4 force = x ? contact_state_at(m, c, x).force : c->multiplier;
        vec4_store(m->ctx->dimension, force, c->source->force);
        pushing += vec4_dot(force, c->normal) > 0;
    }
    return pushing;
}

// The skin is a small share of how far the loads would press their vertices in, so it is small
// beside the deformation in any units and for any material.
void contacts_choose_skin(model *m) {
    contact_set *set = &m->contacts;
    double total = 0, pressed = 0, farthest = 0;
    int loaded = 0;
    EACH_CONTACT(m, c) {
        const double load = contact_load(c);
        if (load > 0) {
            total += load;
            pressed += load * (load / c->stiffness);
            farthest = fmax(farthest, fabs(c->gap));
            loaded++;
        }
    }
    set->mean_load = loaded > 0 ? total / loaded : 0;
    const double share =
        set->force_tolerance > 0
            ? set->force_tolerance / set->mean_load
            : (m->weight > 0 && set->spring > 0 ? SPRINGS_BOUND : BOUND) * set->tolerance;
    set->bound = fmax(TIGHTEST_BOUND, fmin(share, LOOSEST_BOUND));
    const double least = set->least_skin + SKIN_DIGITS * DBL_EPSILON * farthest;
    const double most = m->extent > 0 ? THICKEST_SKIN * m->extent : INFINITY;
    const double skin = fmax(least, loaded > 0 ? fmin(set->bound * pressed / total, most) : 0);
    if (skin > SKIN_STEP * set->skin || SKIN_STEP * skin < set->skin) {
        set->skin = skin;
    }
}
