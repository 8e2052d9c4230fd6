// All of a handle's problem, cut into islands that are solved apart.
//
// A body is a set of vertices that material elements join. Bodies lie in one island while a passing
// element between them exerts a force or has stiffness, and for a while after.
#ifndef ISLANDS_WORLD_H
#define ISLANDS_WORLD_H

#include "islands/island.h"

// Which bodies there are, and which belong together. `joined` and `recent` are union-find
// forests over the bodies.
typedef struct {
    LIST(int) body_of;           // each vertex
    LIST(int) joined;            // as the islands are to be
    LIST(int) recent;            // by the links that have been seen since the last review
    LIST(unsigned char) stopped; // each body, for the update callbacks
    int body_count;
    unsigned material_seen;
    int solves_since_review;
    bool outdates_islands;
} partition;

// One term's elements, sorted by island.
typedef struct {
    int id;
    unsigned wiring_seen, grouping_seen;
    LIST(int) starts;
    LIST(int) elements;
    int bridges; // elements that lie between islands, and in none
} dealt_term;

// A solve may be one part of the host's step.
typedef struct {
    double from, to;           // shares of that step
    const solver_stats *spent; // by the solves before it in that step; NULL for none
    bool may_give_up;          // so that it is taken in shorter parts
} solve_part;

// The share of the pins' remaining way that is still left at its end.
static inline double solve_part_lag(const solve_part *part) {
    return (1 - part->to) / (1 - part->from);
}

// All the contacts, sorted by island. Those between islands come last.
typedef struct {
    bool present; // an inspection has none
    bool changed; // since they were sorted
    unsigned grouping_seen, version;
    LIST(int) starts;
    LIST(solver_contact *) sorted;
    int bridges;
} dealt_contacts;

typedef struct {
    context *ctx;
    input given;
    engine_settings settings;
    solver_trace *trace;
    void *trace_user;
    bool trace_positions;

    partition bodies;
    LIST(island *) islands;
    LIST(int) island_of; // each vertex that has one
    LIST(int) own_of;    // its index there
    unsigned grouping_version;
    int grouped_workers; // the threads that the islands were set up for
    LIST(dealt_term) dealt;
    dealt_contacts contacts;
    unsigned dealt_version;
    bool kept_whole; // some islands may have bodies that could part

    // The solve under way.
    solve_clock clock;
    solve_part part;
    double h;
    const double *x; // the host's
    bool gave_up;    // an island has, and so none has an answer
    bool watched, needs_caller;
    bool
        shows_moves; // in the input's `x` and `dx`, to callbacks or to the elements between islands
    bool guards_moves;    // some elements have to see a move before they are evaluated at its end
    solver_stats retired; // of islands that have been merged away, and of earlier parts
} world;

// ---- world.c ----

bool world_init(context *ctx, world *w);
void world_release(world *w);
// `settings` has its defaults filled in.
void world_configure(world *w, const engine_settings *settings);

typedef bool island_action(world *w, island *isle, void *data);
// Runs it on every island, on threads. After a failure the error is the first failing island's.
bool world_each(world *w, island_action *action, void *data);
// The one that says less of the answer.
solver_status status_worse(solver_status a, solver_status b);
// From those that each engine last noted.
solver_stats world_stats(const world *w);

static inline void stats_add_work(solver_stats *all, const solver_stats *own) {
    all->iterations = MAX(all->iterations, own->iterations);
    all->evaluations += own->evaluations;
    all->factorizations += own->factorizations;
    all->basis_updates += own->basis_updates;
    all->local_iterations += own->local_iterations;
    all->rebuild_cause = own->rebuild_cause ? own->rebuild_cause : all->rebuild_cause;
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares its second argument
#define EACH_ISLAND(w, isle)                                                                       \
    for (island **at_ = (w)->islands.at, *isle;                                                    \
         at_ != list_end((w)->islands) && ((isle) = *at_, true); at_++)
// NOLINTEND(bugprone-macro-parentheses)

// The host's own contacts for -1, and otherwise those of the term at that place in the input.
static inline contact_list *world_contact_list(world *w, int place) {
    return place < 0 ? &w->given.contacts : &w->given.terms.at[place].contacts;
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares its second argument
#define EACH_GIVEN_CONTACT(w, c)                                                                   \
    for (int place_ = -1; (w)->contacts.present && place_ < (w)->given.terms.count; place_++)      \
        for (solver_contact *c = world_contact_list(w, place_)->at,                                \
                            *end_ = list_end(*world_contact_list(w, place_));                      \
             c != end_; c++)
// NOLINTEND(bugprone-macro-parentheses)

// ---- partition.c ----

// Finds the bodies again, if the material has changed. Islands do not part if they `stay_whole`.
bool partition_find_bodies(world *w, bool stay_whole);
// Joins the bodies that a passing element couples at the host's x: among all such elements, or only
// among those between islands.
bool partition_link(world *w, const double *x, bool only_bridges);
// Once a solve. Now and then it lets bodies part that have not been coupled lately.
void partition_review(partition *p);
// The same number for bodies that belong together, below the count of bodies.
int partition_group_of(partition *p, int vertex);

// ---- grouping.c ----

// Makes the islands match the partition. Those that are as they were, or have only gained new
// vertices, are kept. The others hand over their history.
bool grouping_update(world *w);
// Also has the next update share the threads out afresh.
void grouping_drop_factors(world *w);

// ---- dealing.c ----

// Sorts each changed term's elements by island.
bool dealing_update(world *w);
// Whether any elements lie between islands.
bool dealing_has_bridges(const world *w);
// Gives an island its share of the terms, and sets `changed` if any is new to it.
bool dealing_give(world *w, island *isle, bool *changed);
// Gives the islands the elements that have been edited one by one.
void dealing_give_touched(world *w);

// Gives the host's contacts their forces: those at the islands' positions if they are `final`, and
// otherwise the best guesses. Returns how many push.
int dealing_report_contacts(world *w, bool final);

// ---- callbacks.c ----

typedef struct {
    bool changed, subdivide;
    double fraction;
} callback_answer;

// Calls the terms' update callbacks, which see the input's `x` and `dx`.
bool callbacks_run(world *w, solver_phase phase, double progress, callback_answer *answer);

// ---- modes.c ----

// After rounds_begin, for statics. The host's arrays are written only if it succeeds.
bool modes_find(world *w, const solver_modes *wanted);

// ---- rounds.c ----

// What kind of solve it is.
typedef struct {
    // Opens an island's engine. If it starts `midway`, `now.x` is set.
    bool (*open)(world *w, island *isle, bool midway, const void *data);
    // Optional, once every island has a status. It may make the engine active again.
    island_action *review;
    const void *data;
} solve_plan;

// Update callbacks are not told of an inspection.
typedef enum { PURPOSE_SOLVE, PURPOSE_PREPARE, PURPOSE_INSPECT } solve_purpose;

// Sets the islands up for a step of h from the host's x, and begins their engines.
bool rounds_begin(world *w, double h, const double *x, solve_purpose purpose);
bool rounds_begin_part(world *w, double h, const double *x, const solve_part *part);
// Runs the islands in step until each has a status, or one gives up.
bool rounds_run(world *w, const solve_plan *plan);

#endif
