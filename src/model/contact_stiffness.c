// The contacts' part in the Hessian: their springs, and each load times its gap's curvature.
#include "model/contact.h"

// A static body that only contact holds would have no factor. So while the forces are loads, the
// Hessian ties their vertices down by this share of their stiffness.
static const double TETHER = 1e-8;

// Across the normal, for a contact that slips too: then only across the slip.
static mat3 friction_block(const contact *c, const contact_state *s) {
    const mat3 K = mat3_add(mat3_diagonal(s->across), -s->across, mat3_outer(c->normal, c->normal));
    const vec4 friction = contact_across(c, s->force);
    const double square = vec4_dot(friction, friction);
    return s->slips && square > 0 ? mat3_add(K, -s->across / square, mat3_outer(friction, friction))
                                  : K;
}

bool contact_find_spring(const model *m, const contact *c, const vec4 *x, contact_spring *spring) {
    if (m->contacts.joint) {
        *spring = c->spring;
        return c->spring.along > 0;
    }
    const contact_state s = contact_state_at(m, c, x);
    *spring = (contact_spring){.along = s.pushes ? m->contacts.spring * c->stiffness : 0,
                               .across = friction_block(c, &s)};
    return s.pushes || s.across > 0;
}

// K is the block of the row v and the column u.
static void add_block(const graph *g, int v, int u, const mat3 *K, double *values) {
    double *block = values + graph_offset(g, g->block[graph_find(g, v, u)]);
    for (int i = 0; i < g->dimension; i++) {
        for (int j = 0; j < g->dimension; j++) {
            block[i * g->dimension + j] += v >= u ? K->m[i][j] : K->m[j][i];
        }
    }
}

static void add_tethers(const model *m, double *values) {
    EACH_CONTACT(m, c) {
        for (const int *v = c->vertices; v < c->vertices + c->count; v++) {
            const mat3 K = mat3_diagonal(TETHER * m->stiffness[*v]);
            add_block(&m->pattern, *v, *v, &K, values);
        }
    }
}

static void add_spring(const model *m, const contact *c, const vec4 *x,
                       const contact_spring *spring, double *values, mat3 *diagonal) {
    const contact_plane plane = contact_plane_at(c, x);
    const mat3 along = mat3_outer(spring->along * plane.normal, plane.normal);
    for (int a = 0; a < c->count; a++) {
        const int v = c->vertices[a];
        for (int b = values ? 0 : a; b <= a; b++) {
            mat3 K = mat3_diagonal(a == b ? spring->brace : 0);
            K = mat3_add(K, plane.weights[a] * plane.weights[b], along);
            K = mat3_add(K, c->weights[a] * c->weights[b], spring->across);
            if (diagonal && a == b) {
                diagonal[v] = mat3_add(diagonal[v], 1, K);
            }
            if (values) {
                add_block(&m->pattern, v, c->vertices[b], &K, values);
            }
        }
    }
}

// A slip u tilts the load by u . slopes[a] at vertex a, and a tilt shifts it likewise.
static bool add_curvature(const model *m, const contact *c, const vec4 *x, double share,
                          double *values) {
    vec4 slopes[SOLVER_CONTACT_ARITY];
    // Guides promise a definite Hessian.
    if (m->guides > 0 || contact_load(c) <= 0 || !contact_find_slopes(c, x, slopes)) {
        return false;
    }
    const contact_plane plane = contact_plane_at(c, x);
    const vec4 load = share * contact_load(c) * plane.normal;
    for (int a = 0; a < c->count; a++) {
        for (int b = 0; b <= a; b++) {
            const mat3 K = mat3_add(mat3_outer(plane.weights[b] * load, slopes[a]),
                                    plane.weights[a], mat3_outer(slopes[b], load));
            add_block(&m->pattern, c->vertices[a], c->vertices[b], &K, values);
        }
    }
    return true;
}

void contacts_add_stiffness(const model *m, const vec4 *x, double *values, mat3 *diagonal) {
    if (m->contacts.spring == 0) {
        if (m->contacts.tethered && values) {
            add_tethers(m, values);
        }
        return;
    }
    EACH_CONTACT(m, c) {
        contact_spring spring;
        if (!contact_find_spring(m, c, x, &spring)) {
            continue;
        }
        add_spring(m, c, x, &spring, values, diagonal);
        if (values) {
            add_curvature(m, c, x, 1, values);
        }
    }
}

bool contacts_remove_curvature(const model *m, const vec4 *x, double *values) {
    bool any = false;
    EACH_CONTACT(m, c) {
        contact_spring spring;
        if (m->contacts.spring > 0 && contact_find_spring(m, c, x, &spring)) {
            any |= add_curvature(m, c, x, -1, values);
        }
    }
    return any;
}
