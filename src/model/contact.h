// A model's contacts. Each has a multiplier, which is the best force known for it so far.
//
// Where few bear load, the energy has those forces as loads, and each iteration finds new ones.
// Otherwise it is an augmented Lagrangian: with u the contact's move, and a spring of stiffness k,
//     normal force   = max(0, multiplier - k (gap - skin))
//     friction force = multiplier - k u across the normal, cut down to the limit,
// and either each iteration finds new multipliers too, or a round sets them to these forces. The
// limits are set to match.
#ifndef MODEL_CONTACT_H
#define MODEL_CONTACT_H

#include "model/model.h"

// The gradient of a contact's gap at some pose: weights[k] times the normal, at vertex k.
typedef struct {
    vec4 normal;
    double weights[SOLVER_CONTACT_ARITY];
    double bend; // the gap there, less the linear one
} contact_plane;

typedef struct {
    double along; // the plane's normal
    mat3 across;
    double brace; // of each vertex, to where it is
    vec4 drag;    // the friction that a unit of load adds, which no Hessian can hold
} contact_spring;

typedef struct contact {
    contact_plane plane; // at the latest contacts_find_planes
    vec4 normal, shift;
    vec4 excused; // of its move, within its slack
    vec4 multiplier;
    vec4 tried; // the next one, while it is being sought
    double weights[SOLVER_CONTACT_ARITY];
    int vertices[SOLVER_CONTACT_ARITY];
    int count, split;
    bool strayed;                       // so far from its face that it does not follow that
    int known_as[SOLVER_CONTACT_ARITY]; // hints, for whoever keeps its compliance
    double gap, friction, slack;
    double stiffness; // of its vertices along the normal; 0 for a contact that is ignored
    double limit;
    // While the set is `joint`: the multiplier's latest change, and how far it has gone to and fro.
    contact_spring spring;
    vec4 change;
    double swing;
    solver_contact *source;
} contact;

// NOLINTBEGIN(bugprone-macro-parentheses): the name is declared here
#define EACH_CONTACT(m, c)                                                                         \
    for (contact *c = (m)->contacts.all.at; c != list_end((m)->contacts.all); c++)
// NOLINTEND(bugprone-macro-parentheses)

static inline bool contacts_have_springs(const model *m) {
    return m->contacts.spring > 0 && m->contacts.all.count > 0;
}

static inline double contact_load(const contact *c) { return vec4_dot(c->multiplier, c->normal); }

static inline vec4 contact_across(const contact *c, vec4 vector) {
    return vector - vec4_dot(vector, c->normal) * c->normal;
}

static inline bool contact_sticks(const contact *c, vec4 force) {
    const double margin = 0.99; // a slipping force is at its limit only to within the bound
    return vec4_length(contact_across(c, force)) <
           margin * c->friction * vec4_dot(force, c->normal);
}

// The axes along which it can give a force.
static inline int contact_rows(const model *m, const contact *c) {
    return c->friction > 0 ? m->ctx->dimension : 1;
}

// Its normal, and as many tangents as make up the rows.
static inline void contact_axes(const contact *c, int rows, vec4 axes[3]) {
    const vec4 n = axes[0] = c->normal;
    if (rows > 1) {
        const bool upright = rows == 3 && fabs(n[2]) > fabs(n[0]);
        const vec4 side = upright ? (vec4){0, -n[2], n[1]} : (vec4){-n[1], n[0]};
        axes[1] = side / vec4_length(side);
        axes[2] = vec4_cross(n, axes[1]);
    }
}

// A contact's moves and forces are written in the frame that the host gave it. Their parts along
// that normal stand for those along the plane's.
static inline vec4 contact_gather(const contact *c, const contact_plane *plane,
                                  const vec4 *vector) {
    vec4 sum = {0}, opening = {0};
    for (int a = 0; a < c->count; a++) {
        sum += c->weights[a] * vector[c->vertices[a]];
        opening += plane->weights[a] * vector[c->vertices[a]];
    }
    return c->split ? contact_across(c, sum) + vec4_dot(plane->normal, opening) * c->normal : sum;
}

static inline void contact_scatter(const contact *c, const contact_plane *plane, vec4 force,
                                   vec4 *vector) {
    const double load = c->split ? vec4_dot(force, c->normal) : 0;
    for (int a = 0; a < c->count; a++) {
        vector[c->vertices[a]] +=
            c->weights[a] * (force - load * c->normal) + plane->weights[a] * load * plane->normal;
    }
}

static inline vec4 contact_move(const model *m, const contact *c, const contact_plane *plane,
                                const vec4 *x) {
    vec4 sum = plane->bend * c->normal - c->shift - c->excused;
    for (int a = 0; a < c->count; a++) {
        sum += c->weights[a] * (x[c->vertices[a]] - m->start[c->vertices[a]]);
    }
    return sum;
}

// How far it is open after that move, beyond the skin. One with slack needs no skin.
static inline double contact_opening(const model *m, const contact *c, vec4 move) {
    return c->gap + vec4_dot(c->normal, move) -
           (c->slack > m->contacts.least_skin ? 0 : m->contacts.skin);
}

// ---- contact.c: keeping them ----

// Makes these the model's. If they are the same as those that it has, it keeps its own multipliers,
// unless they are `fresh` in a new solve. Otherwise it sets `changed`.
bool contacts_take(model *m, int count, solver_contact *const *sources, bool fresh, bool *changed);
// Once the model has settled, and knows its stiffness.
void contacts_weigh(model *m);
// Gives the host's copies the forces at x or, with NULL, the multipliers. Returns how many push.
int contacts_report(const model *m, const vec4 *x);
// After the multipliers have changed.
void contacts_choose_skin(model *m);

// ---- contact_law.c: their part in the energy ----

typedef struct {
    contact_plane plane;
    vec4 move, force;
    double energy;
    double across;      // the stiffness against slip, or for one that slips, across the slip
    bool pushes, slips; // by its springs
} contact_state;

contact_state contact_state_at(const model *m, const contact *c, const vec4 *x);

typedef struct {
    double energy;
    double load;      // summed
    double unsettled; // the worst breach of Signorini's or Coulomb's law, over its bound
    double pending;   // the force that a round would change, summed
} contact_sums;

// Adds their gradient to g.
contact_sums contacts_evaluate(const model *m, const vec4 *x, vec4 *g);

// ---- contact_plane.c: those that follow their vertices ----

contact_plane contact_plane_at(const contact *c, const vec4 *x);
// Its `bend` alone, which is not finite if the plane has collapsed.
double contact_bend_at(const contact *c, const vec4 *x);
// The gradients of its weights along its plane. Returns whether it follows one.
bool contact_find_slopes(const contact *c, const vec4 *x, vec4 slopes[SOLVER_CONTACT_ARITY]);
// At each iterate. Returns whether that has changed the energy.
bool contacts_find_planes(model *m, const vec4 *x);

// ---- contact_stiffness.c ----

// Returns whether it has any.
bool contact_find_spring(const model *m, const contact *c, const vec4 *x, contact_spring *spring);
// Adds the springs to the values of a matrix of the model's pattern, or else to its diagonal.
void contacts_add_stiffness(const model *m, const vec4 *x, double *values, mat3 *diagonal);
// Adds what would leave them definite, and returns whether that is anything.
bool contacts_remove_curvature(const model *m, const vec4 *x, double *values);

#endif
