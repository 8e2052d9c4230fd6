// Where two flat features meet, their gap is not linear: the normal tilts with them, and the point
// slides over them. A contact that is frozen acts as a dead load, under which surfaces that are
// pressed hard are unstable though the real ones are not.
#include "model/contact.h"

// Beyond the rim by this share of a face, its plane would be a lever, so the contact is frozen.
static const double STRAYING = 0.5;

// How each of the two tangents is made of the vertices: for a point on an edge, a point on a
// triangle, and two edges.
static const double TANGENTS[3][2][SOLVER_CONTACT_ARITY] = {
    {{0, -1, 1}, {0}}, {{0, -1, 1, 0}, {0, -1, 0, 1}}, {{-1, 1, 0, 0}, {0, 0, -1, 1}}};

typedef struct {
    vec4 normal;
    vec4 duals[2]; // of the tangents
} plane_basis;

static inline vec4 find_area(const contact *c, const vec4 *x, vec4 *first, vec4 *second) {
    const int *v = c->vertices;
    *first = x[v[3 - c->split]] - x[v[2 - c->split]];
    *second = c->count == 4 ? x[v[3]] - x[v[c->split]] : (vec4){0, 0, 1};
    return vec4_cross(*first, *second);
}

static inline vec4 find_offset(const contact *c, const vec4 *x) {
    vec4 offset = {0};
    for (int a = 1; a < c->count; a++) {
        offset += c->weights[a] * (x[c->vertices[a]] - x[c->vertices[0]]);
    }
    return offset;
}

double contact_bend_at(const contact *c, const vec4 *x) {
    if (c->split == 0 || c->strayed) {
        return 0;
    }
    vec4 first, second;
    const vec4 area = find_area(c, x, &first, &second), offset = find_offset(c, x);
    return vec4_dot(area, offset) / vec4_length(area) - vec4_dot(c->normal, offset);
}

// Returns whether the contact follows a plane there.
static inline bool find_basis(const contact *c, const vec4 *x, plane_basis *basis) {
    if (c->split == 0 || c->strayed) {
        return false;
    }
    vec4 first, second;
    const vec4 area = find_area(c, x, &first, &second);
    const double scale = 1 / vec4_length(area);
    basis->normal = scale * area;
    basis->duals[0] = scale * vec4_cross(second, basis->normal);
    basis->duals[1] = scale * vec4_cross(basis->normal, first);
    return isfinite(scale);
}

static const double *tangent_of(const contact *c, int k) {
    return TANGENTS[c->count == 4 ? c->split : 0][k];
}

contact_plane contact_plane_at(const contact *c, const vec4 *x) {
    contact_plane plane = {.normal = c->normal};
    plane_basis basis;
    memcpy(plane.weights, c->weights, sizeof plane.weights);
    if (!find_basis(c, x, &basis)) {
        return plane;
    }
    const vec4 offset = find_offset(c, x);
    const double slides[2] = {vec4_dot(basis.duals[0], offset), vec4_dot(basis.duals[1], offset)};
    plane.normal = basis.normal;
    plane.bend = vec4_dot(basis.normal - c->normal, offset);
    for (int a = 0; a < SOLVER_CONTACT_ARITY; a++) {
        plane.weights[a] -= slides[0] * tangent_of(c, 0)[a] + slides[1] * tangent_of(c, 1)[a];
    }
    return plane;
}

bool contact_find_slopes(const contact *c, const vec4 *x, vec4 slopes[SOLVER_CONTACT_ARITY]) {
    plane_basis basis;
    if (!find_basis(c, x, &basis)) {
        return false;
    }
    for (int a = 0; a < SOLVER_CONTACT_ARITY; a++) {
        slopes[a] = tangent_of(c, 0)[a] * basis.duals[0] + tangent_of(c, 1)[a] * basis.duals[1];
    }
    return true;
}

bool contacts_find_planes(model *m, const vec4 *x) {
    bool changed = false;
    EACH_CONTACT(m, c) {
        const bool strayed = c->strayed;
        c->strayed = false;
        c->plane = contact_plane_at(c, x);
        for (int a = 0; c->split > 0 && a < c->count; a++) {
            c->strayed |= (a < c->split ? c->plane.weights[a] : -c->plane.weights[a]) < -STRAYING;
        }
        if (c->strayed) {
            c->plane = contact_plane_at(c, x);
        }
        changed |= c->strayed != strayed;
    }
    return changed;
}
