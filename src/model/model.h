// The function that a solve minimises: masses, loads, pins and terms.
//     E(x) = weight / 2 |x - predicted|_M^2 + Psi(x) - load . x
// The weight is 1 / h^2, or zero in statics, so the gradient is a force.
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "model/term.h"

// As the host gave them, in its order of vertices.
typedef struct {
    double *masses, *forces, *targets;
    unsigned char *pins;
    double gravity[3];
    bool has_targets;
    bool changed;
} host_settings;

typedef struct {
    // Within a solve, positions are measured from this point of the host's space.
    vec4 origin;
    bool shifted;      // it is not zero
    bool keeps_origin; // at the host's own
    bool absolute;     // some term is not relative

    context *ctx;
    arena memory;
    host_settings given;
    numbering names;
    bool numbered;
    double *host_x, *host_dx; // what callbacks see
    vec4 *first_pose;         // the one that the numbering came from, in the host's space
    double largest_motion;    // from there, as far as it has been needed

    arena term_memory;
    term *terms;
    int term_count, term_capacity, next_id;
    bool watched;          // some term has an update callback
    unsigned term_version; // changes with any term's elements
    unsigned softenings;   // counts changes of mass, and removals of terms that the basis held
    arena scratch_memory;
    double *scratch;          // for each worker, one batch of the widest term
    solver_failure *failures; // one for each worker
    size_t scratch_size;
    int scratch_workers;

    // The solve under way, in the solver's order of vertices.
    double weight, time_step;
    double *mass;
    unsigned char *fixed;       // pinned axes, and all those of a vertex that nothing acts on
    int *anchors, anchor_count; // the vertices with a fixed axis
    vec4 *load, *predicted, *start;
    double load_total;
    double extent; // the diagonal of the start's bounding box
    unsigned settled_version;
    bool settled_static;
    double roundoff_share; // of each force's round-off error, that counts as no residual

    graph pattern;
    unsigned pattern_version;
    double *hessian;        // from the latest assembly
    double *stiffness;      // each vertex's mean diagonal entry in it
    double stiffness_total; // zero while they are not known
    int evaluations;
} model;

bool model_init(context *ctx, model *m);
void model_release(model *m);

bool model_add_term(model *m, const solver_term *host, int *id);
term *model_find_term(model *m, int id);
bool model_replace_term(model *m, term *t, const solver_term *host);
void model_remove_term(model *m, term *t);

// Chooses the solver's order of vertices from the host's x, unless it has one.
void model_number(model *m, const double *x);
// Sets up a step of h from the host's x, or statics if h is 0. The caller then fills in
// `predicted`.
bool model_begin(model *m, double h, const double *x);
// For an integrator whose step acts as a backward Euler step of another length.
void model_set_inertia(model *m, double h);
// Brings masses, loads and fixed axes up to date, after any SOLVER_PHASE_BEGIN.
bool model_settle(model *m);

// Chooses the origin, and sets `start` and `extent`.
void model_set_start(model *m, const double *x);
void model_import(const model *m, const double *from, vec4 *to);
void model_export(const model *m, const vec4 *from, double *to);
// The same for positions, to and from the host's space.
void model_import_pose(const model *m, const double *from, vec4 *to);
void model_export_pose(const model *m, const vec4 *from, double *to);

// The distance from the origin that counts in the round-off of the positions that terms see, where
// the solver's own are up to `reach` from its origin.
static inline double model_seen_reach(const model *m, double reach) {
    return reach + (m->absolute ? vec4_length(m->origin) : 0);
}

// What the terms' update callbacks answered.
typedef struct {
    bool changed;
    double fraction;
} update_result;

// SOLVER_PHASE_STOPPED may move x. `dx` is for SOLVER_PHASE_MOVE.
bool model_update(model *m, solver_phase phase, vec4 *x, const vec4 *dx, double progress,
                  update_result *result);

bool model_check_term(model *m, const term *t, double *gradient_error, double *hessian_error);

// Loops over the vertices with a fixed axis.
#define EACH_ANCHOR(m, v)                                                                          \
    for (int k_ = 0, v; k_ < (m)->anchor_count && ((v) = (m)->anchors[k_], true); k_++)

#endif
