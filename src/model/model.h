// The function that a solve minimises, over some of the host's vertices: masses, loads, pins and
// terms.
//     E(x) = weight / 2 |x - predicted|_M^2 + Psi(x) - load . x
// The weight is 1 / h^2, or zero in statics, so the gradient is a force.
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "model/term.h"

// Arrays have room for one more vertex or element in this many, so that a cut allocates little.
enum { VERTEX_SLACK = 16 };

// See model/contact.h.
typedef struct {
    LIST(struct contact) all;
    bool unweighed;   // they have no stiffness yet
    double spring;    // over a contact's own stiffness; 0 while the forces are loads
    bool joint;       // each has a spring of its own in the Hessian: see driver/joint.h
    bool probing;     // for now, an evaluation needs only the multipliers' forces
    bool tethered;    // the forces are loads, and nothing else holds some body
    bool presumed;    // all to be closed and to stick, while asking whether they could hold a body
    bool loads_known; // this solve has found some forces
    // A loaded contact aims for the gap `skin`, and may miss it by as much, so it never ends below
    // zero. A force may be off by the share `bound`.
    double skin, least_skin, bound, mean_load;
    double stick_share; // of the skin, that a contact may slip and still count as sticking
    double tolerance, force_tolerance;
} contact_set;

typedef struct {
    // Within a solve, positions are measured from this point of the host's space.
    vec4 origin;
    bool shifted; // it is not zero

    context *ctx;
    input *given;
    arena memory;
    // The model's own order of vertices, in which each part is compact in space. The reverse is
    // borrowed, and spans all the host's vertices.
    int *host_of, *own_of;
    int *tally; // scratch

    LIST(term) terms;
    unsigned term_version;     // changes with any term
    unsigned material_edits;   // changes with any term that is not passing
    unsigned material_version; // changes with their stencils

    contact_set contacts;

    // Masses, loads and pins, as model_settle found them.
    double *mass;
    unsigned mass_version;
    unsigned char *fixed;      // pinned axes, and all those of a vertex that nothing acts on
    int *pinned, pinned_count; // the vertices with a fixed axis
    vec4 *load;
    double load_total, mass_total;
    unsigned settled_loads, settled_terms;
    bool settled_static;

    // What it has been through.
    double largest_motion; // from the first pose, until that is plainly large
    bool launched;         // the host has given it velocities that are not all alike

    // The solve under way.
    double weight, time_step;
    vec4 *predicted, *start;
    int guides;            // that are in its Hessian, in place of the guided terms
    bool mostly_guided;    // they reach over half of its vertices
    double extent;         // the diagonal of the start's bounding box
    double roundoff_share; // of each force's round-off error, that counts as no residual
    int evaluations;

    // The pairs that material terms join, and the pairs that the Hessian has room for.
    graph material, pattern;
    LIST(int) body_of; // each vertex, once pattern_find_bodies has run
    int body_count;
    unsigned bodies_seen;
    LIST(int) piece_of; // as pieces.h has them
    int piece_count;
    unsigned pieces_seen;
    unsigned material_seen, pattern_version;
    int pattern_vertices;
    double *hessian;        // from the latest assembly
    unsigned assemblies;    // changes with each, and with each solve
    double *stiffness;      // each vertex's mean diagonal entry in it
    double stiffness_total; // zero while they are not known
} model;

// Orders the context's count of `vertices` by the host's x. It has no terms yet, and the caller
// sets and fills `own_of`.
bool model_init(context *ctx, model *m, input *given, const int *vertices, const double *x);
void model_release(model *m);
// There must be room for it. The terms are then to be taken again.
void model_add_vertex(model *m, int host_vertex);

// Makes these elements the model's share of a term, unless it has them as they are.
bool model_take_term(model *m, const input_term *given, int count, const int *elements);
// Takes one element's parameters afresh, if the model has it.
void model_take_element(model *m, const input_term *given, int element);
void model_drop_removed_terms(model *m);
term *model_term_with(const model *m, int id);
layout_source model_layout_source(const model *m, const term *t);

// Sets up a step of h from the host's x, or statics if h is 0. The caller then fills in
// `predicted`. Unless it `keeps_origin`, the model takes one near to the body.
void model_begin(model *m, double h, const double *x, bool keeps_origin);
// After model_begin, once it has its terms.
void model_choose_guides(model *m, bool wanted);
// Sets `tally` to 1 at the vertices of the guides in use and to 0 elsewhere, and returns their
// count.
int model_mark_guided(model *m);
// Whether the term is a part of the Hessian, or else of the energy.
static inline bool model_counts_term(const model *m, const term *t, bool hessian) {
    if (t->host.flags & SOLVER_TERM_GUIDE) {
        return hessian && t->guides;
    }
    return !(hessian && m->guides > 0 && t->host.flags & SOLVER_TERM_GUIDED);
}
// For an integrator whose step acts as a backward Euler step of another length.
static inline void model_set_inertia(model *m, double h) { m->weight = h > 0 ? 1 / (h * h) : 0; }
// Brings masses, loads and fixed axes up to date.
bool model_settle(model *m);
void model_list_pinned(model *m);

// From and to vectors over all the host's vertices.
void model_import(const model *m, const double *from, vec4 *to);
void model_export(const model *m, const vec4 *from, double *to);
// The same for positions, which also change their origin.
void model_import_pose(const model *m, const double *from, vec4 *to);
void model_export_pose(const model *m, const vec4 *from, double *to);

// The distance from the origin that counts in the round-off of the positions that terms see, where
// the model's own are up to `reach` from its origin.
double model_seen_reach(const model *m, double reach);

// Sets `order` to 0, 1, ... sorted by halving space again and again. Number k is at the host's
// position for vertices[k].
void numbering_choose(const context *ctx, const int *vertices, const double *x, int *order);

// NOLINTBEGIN(bugprone-macro-parentheses): the names are declared here
#define EACH_TERM(m, t) for (term *t = (m)->terms.at; t != list_end((m)->terms); t++)
// NOLINTEND(bugprone-macro-parentheses)

// Loops over the vertices with a fixed axis.
#define EACH_PINNED(m, v)                                                                          \
    for (int k_ = 0, v; k_ < (m)->pinned_count && ((v) = (m)->pinned[k_], true); k_++)

#endif
