// One driver for every back-end. An engine solves one model, a move at a time: it proposes a move,
// the terms' update callbacks may see it, and it then searches along it. So many engines can go in
// step.
#ifndef DRIVER_ENGINE_H
#define DRIVER_ENGINE_H

#include "driver/forces.h"
#include "model/rigid.h"

typedef struct {
    solver_options options; // with the defaults filled in
    // For experiments.
    bool accepts_saddles;
    double basis_noise;
} engine_settings;

// What the engines of one solve share.
typedef struct {
    double started;
    bool cancelled;
} solve_clock;

typedef enum {
    START_IN_PLACE,
    START_AT_GUESS,   // which the caller has put in `direction`, as a move from the start
    START_CONTINUING, // the same, from the latest solve's answer
    START_MIDWAY      // at `now.x`, which the caller has set
} start_kind;

typedef enum {
    STAGE_STOPPED, // with a status other than converged, or before it began
    STAGE_MET,     // the stopping rule holds
    STAGE_GUESS,
    STAGE_CARRY, // the pins to their targets
    STAGE_RELAX, // between two such moves
    STAGE_ITERATE,
    STAGE_ESCAPE // from a saddle
} solve_stage;

// Sums over a body's vertices, weighted by mass, with r from a point of it.
typedef struct {
    vec4 first, second[3]; // of r, and of r r'
    vec4 momentum, angular_momentum;
    double square; // of the move
} moments;

// The rigid part of a move: each vertex at r from the centre goes by translation + spin x r.
typedef struct {
    vec4 centre, translation, spin;
    double flexing; // the mean square of the rest of the move, in extents
    double mass, extent;
    double stiffness_ratio; // over its inertia
    bool rigid;             // it takes the rigid part alone
    bool pivots;            // about `centre`, which is pinned
    // Scratch.
    moments sums;
    double equations[RIGID_MOTIONS][RIGID_MOTIONS + 1];
    double sine, versine; // of the angle, over it and over its square
} turning_body;

// One iteration, which may take several proposals.
typedef struct {
    double stretch; // the greatest of any body that turns, for the whole direction
    bool strains;   // a basis in 16 bits would strain one of them
    bool under_way, moved;
    bool retried;  // with another direction
    bool mended;   // the inverse has had its chance
    bool steepest; // the last resort
    int redirections;
    double turn_share; // of the direction, that is being tried as a turn; 0 for a straight move
    bool keeps_direction;
    bool reloaded; // `now` has new forces of contact, and all its measures but `norm` are as before
    double allowance;  // by which the energy may rise, and which `slope` has been lowered by
    double first_norm; // of the residual
    double slope;      // of the direction before it was bent
} search_state;

// Counts the iterations in which a residual that is down at its round-off has stopped falling.
typedef struct {
    double lowest_norm, lowest_shortfall;
    int idle;
    double largest_step; // among them, which shows how far round-off throws the answer
} plateau;

// How the moves that find new forces of contact are going.
typedef struct {
    int moves, iteration;
    int fresh_starts;        // moves with no history behind them
    int changes;             // of the contacts
    double size, least_size; // of the latest move, and of any
    double damping;          // halvings of each move
    double wandering;        // counts those that have not shrunk
    bool lost;               // too many have not
    int returns;             // from springs to loads
} contact_course;

// How the moves that find positions and forces together are going.
typedef struct {
    int moves, idle; // the second, since the best progress
    double best;
    double size, reach; // of the latest, and the most that any may have
    int noted;          // the contacts' count of changes, at the latest notes
} joint_course;

typedef struct {
    vec4 normal, change;
    double swing;
    int vertices[SOLVER_CONTACT_ARITY];
    int place;
} joint_note;

// How the rounds of the contacts' springs are going.
typedef struct {
    double least_pending;
    int idle;       // rounds in a row that have not lowered that
    int strictness; // halvings of the residual that a round waits for
} round_course;

// All zero when a solve begins. Each group belongs to the file that it names.
typedef struct {
    search_state search; // search.c
    int age;             // iterations since the solve began or the inverse changed
    double travelled;    // by the farthest vertex of each of those, in statics
    double contraction;  // of the residual by a whole step that led to `now`; else zero
    bool tried;          // an iteration, in this solve
    double step;         // line_search.c: the share of the latest move that was taken

    // stages.c, and each stage as it hands over.
    solve_stage stage;
    bool proposed; // `direction` holds a move that is waiting to be taken
    bool news;     // for the trace callback
    solver_stats stats;

    // engine.c
    const solve_clock *clock;
    double offset;   // what E has beyond an iterate's energy
    double pins_lag; // the share of their way that is left to later solves
    bool pins_moved, may_turn;

    // start.c
    start_kind start;
    bool arrives,
        turned_first; // the guess takes the pins to their targets; its rigid part was tried
    int carries, relaxations;

    // accuracy.c, about `now`.
    double shortfall; // the worst vertex's error over its bound, if it was judged and failed
    bool idle;        // no force acts but round-off
    bool improvable;  // that shortfall is not round-off
    bool fell_short;  // at any iterate so far

    // contacts.c
    contact_course course;
    joint_course joint;
    round_course rounds;
    bool doubts_gains;         // of energy, as a reason to give up
    bool may_give_up, gave_up; // for shorter steps to be taken

    // stopping.c
    plateau flat;
    bool stuck, best_saved, confirmed;
    int changes; // that terms have made at an iterate that met the rule
} solve_state;

typedef struct engine engine;

// Optional. May change `direction` so that a few vertices are balanced to within `enough` at its
// end.
typedef bool move_corrector(void *data, double enough);

struct engine {
    solve_state s;
    context *ctx;
    model *m;
    const engine_settings *settings;
    inverse_setup setup;
    inverse *inverse; // NULL until a solve needs it
    move_corrector *correct;
    void *corrector_data;

    arena memory;
    lbfgs history;
    force_search pressed;
    LIST(joint_note) notes;
    LIST(turning_body) bodies;
    iterate now, trial, best;
    vec4 *direction;
    vec4 *straight; // the direction, while it is bent into a turn
    vec4 *targets;  // on fixed axes
    vec4 *spare;
    double *stress; // scratch

    // Kept from solve to solve.
    int too_many_rows; // contacts.c: as many were in the way when the small problem last declined
    double guess_norm; // start.c: the residual at the latest guess, if that was taken
    unsigned supported_version; // engine.c: of the terms, when statics last found every body held
    unsigned char *supported_axes;
};

// ---- engine.c ----

bool engine_init(engine *e, model *m, const engine_settings *settings);
void engine_release(engine *e);
// The next solve makes a new one.
void engine_drop_inverse(engine *e);

// Clears the state, once the model has begun. The caller then fills in the model's `predicted`.
void engine_begin(engine *e, const solve_clock *clock);
// Makes `now` the start, evaluates it unless the solve is continuing, and gets the inverse ready.
bool engine_open(engine *e, start_kind start);
// The same for a subdomain, whose caller has evaluated `now` and placed its pins.
bool engine_open_within(engine *e);
// Goes on from x, after the model's inertia, prediction or load has changed. `x` may be `now.x`.
bool engine_resume(engine *e, const vec4 *x);
// Tells the inverse that the solve is over.
bool engine_close(engine *e);
// Only gets the inverse ready, for questions about the Hessian at the model's start.
bool engine_ready_inverse(engine *e);
// Builds the inverse at the model's start, in place of a solve.
bool engine_prepare(engine *e);

// ---- stages.c ----

static inline bool engine_is_active(const engine *e) { return e->s.stage > STAGE_MET; }

// Goes on until it has `proposed` a move, has `news`, or is no longer active.
bool engine_propose(engine *e);
// Takes up to `fraction` of that move. `terms_changed` since it was proposed.
bool engine_take(engine *e, double fraction, bool terms_changed);

// ---- stopping.c ----

// At STAGE_MET, after the update callbacks. If `any_change` was made anywhere, the solve goes on.
// So it does from a saddle. Otherwise it gets its status.
bool engine_confirm(engine *e, bool any_change, bool terms_changed);

// ---- state.c ----

static inline const solver_options *engine_options(const engine *e) {
    return &e->settings->options;
}

// The residual over its bound, and the worse of that and the contacts' error over theirs.
double engine_imbalance(const engine *e);
double engine_progress(const engine *e);
void engine_update_stats(engine *e);
// The status that a budget or the trace callback ends the solve with, if any.
solver_status engine_check_budgets(const engine *e);
void engine_stop(engine *e, solver_status status);
// The vertex that has gone farthest, if no equilibrium lies that far. Otherwise -1.
int engine_find_runaway(const engine *e);
// Makes the trial the current iterate.
void engine_accept(engine *e);
// Gives new contacts their stiffness.
bool engine_weigh_contacts(engine *e, const vec4 *x);
// Evaluates x as `now`, after the terms or the loads have changed. `x` may be `now.x`.
bool engine_evaluate(engine *e, const vec4 *x);
// Makes sure that the model knows its stiffness, and so its round-off.
bool engine_know_roundoff(engine *e);
inverse_moment engine_moment(const engine *e);
bool engine_refresh(engine *e, inverse_reason reason, bool *changed);
bool engine_uses_lbfgs(const engine *e);

#endif
