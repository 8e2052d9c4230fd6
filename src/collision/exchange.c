// The solver's list holds the planes' contacts, and then the pairs'.
#include "collision/contacts.h"
#include "collision/geometry.h"
#include "collision/planes.h"

#include <condense/gradient.h>

static const double SLACK = 0.25; // of the band

// The solver wants an obstacle on the second side.
static double sign_of(const condense_collision *c, const contact *k) {
    return k->pair.points[0] < c->vertex_count ? 1 : -1;
}

static int obstacle_of(const condense_collision *c, const contact *k) {
    return c->points.at[k->pair.points[sign_of(c, k) > 0 ? 3 : 0]].obstacle;
}

// Only a vertex on an obstacle's face is flat, and only at its whole stand-off: a lower aim follows
// the motion.
static solver_contact_form form_of(const condense_collision *c, const contact *k) {
    const pair *p = &k->pair;
    const int obstacle = c->points.at[p->points[3]].obstacle;
    const bool flat =
        obstacle >= 0 && p->split == 1 && pair_is_flat(c, p) &&
        k->aim >= pair_skin(c, p) + pair_stand_off(c, p) &&
        !placement_turns(&c->obstacles.at[obstacle].began, &c->obstacles.at[obstacle].goal);
    return flat ? SOLVER_CONTACT_FLAT : SOLVER_CONTACT_CURVED;
}

static solver_contact express(const condense_collision *c, const contact *k) {
    const int *points = k->pair.points, obstacle = obstacle_of(c, k);
    const double sign = sign_of(c, k);
    solver_contact made = {
        .size = sizeof made,
        .gap = vec_dot(k->where.normal, pair_offset(&k->pair, k->where.weights, c->start.at)) +
               k->bias - k->aim,
        .friction = pair_friction(c, &k->pair),
        .slack = SLACK * k->band,
        .form = form_of(c, k)};
    vec shift = {0};
    for (int j = 0; j < 4; j++) {
        const double weight = sign * k->where.weights[j];
        if (points[j] >= c->vertex_count) {
            shift -= weight * (c->target.at[points[j]] - c->start.at[points[j]]);
        } else if (k->follows ? j <= c->dimension : weight != 0) {
            made.vertices[made.count] = points[j];
            made.weights[made.count++] = weight;
        }
    }
    made.split = k->follows ? k->pair.split : 0;
    // Swapping its last two vertices turns the plane over.
    for (int j = 0; k->follows < 0 && j < 2; j++) {
        made.vertices[c->dimension - j] = points[c->dimension - 1 + j];
        made.weights[c->dimension - j] = k->where.weights[c->dimension - 1 + j];
    }
    if (obstacle >= 0) {
        const barrier *o = &c->obstacles.at[obstacle];
        made.friction = o->friction;
        if (o->radius > 0) {
            shift +=
                vec_cross(placement_spin(&o->began, &o->goal), sign * o->radius * k->where.normal);
        }
    }
    vec_store(sign * k->where.normal, 3, made.normal);
    vec_store(shift, 3, made.shift);
    vec_store(sign * k->force, 3, made.force);
    return made;
}

bool exchange_publish(condense_collision *c, solver_update *update) {
    if (!RESIZE(&c->pool, c->published, (size_t)c->plane_contacts.count + c->contacts.count)) {
        return false;
    }
    solver_contact *next = c->published.at;
    EACH(const plane_contact, k, c->plane_contacts) { *next++ = planes_express(c, k); }
    EACH(const contact, k, c->contacts) { *next++ = express(c, k); }
    update->contacts = c->published.at;
    update->contact_count = c->published.count;
    update->changed = 1;
    return true;
}

void exchange_read_forces(condense_collision *c) {
    const solver_contact *next = c->update->contacts;
    // After a failure the two lists may differ.
    if (c->update->contact_count != (size_t)c->plane_contacts.count + c->contacts.count) {
        return;
    }
    EACH(plane_contact, k, c->plane_contacts) {
        k->force = vec_load(next++->force, c->dimension, 0);
    }
    EACH(contact, k, c->contacts) {
        k->force = sign_of(c, k) * vec_load(next++->force, c->dimension, 0);
    }
}

void exchange_total_forces(condense_collision *c) {
    EACH(barrier, o, c->obstacles) { o->force = (vec){0}; }
    EACH(const plane_contact, k, c->plane_contacts) {
        c->obstacles.at[k->obstacle].force += k->force;
    }
    EACH(const contact, k, c->contacts) {
        if (obstacle_of(c, k) >= 0) {
            c->obstacles.at[obstacle_of(c, k)].force += sign_of(c, k) * k->force;
        }
    }
}
