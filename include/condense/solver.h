// Condense: the implicit steps of elastic simulation.
//
// A solve finds the positions x that minimise
//     E(x) = |x - predicted|_M^2 / (2 h^2) + Psi(x) - (forces + M gravity) . x
// where Psi is the sum of the host's terms. Statics drops the first part. Any consistent units
// work.
//
// Vectors hold `dimension` doubles for each vertex, vertex after vertex. Setters copy their arrays;
// only `user` pointers are borrowed. A handle serves one caller at a time, and a callback must not
// call the handle that called it.
//
// Every struct starts with `size`, which its writer sets to sizeof the struct, and grows only at
// its end. A field left zero takes its default.
#ifndef CONDENSE_SOLVER_H
#define CONDENSE_SOLVER_H

#include <condense/export.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct solver_handle solver_handle;

// An error means that the call did not happen: the host's arrays and the handle's settings, history
// and statistics are as they were, and solver_message names the cause.
typedef enum {
    SOLVER_OK,
    SOLVER_BAD_ARGUMENT,
    SOLVER_NO_MEMORY,
    SOLVER_CALLBACK_FAILED,
    SOLVER_NOT_FINITE, // NaN or infinity in an input or a derivative
    SOLVER_INFEASIBLE, // infinite energy at the start, or pins that cannot reach their targets
    SOLVER_NOT_HELD,   // statics of a body that is free to move rigidly
    SOLVER_TOO_LARGE
} solver_error;

// How a solve ended. With every status the host gets the best iterate.
typedef enum {
    SOLVER_UNFINISHED, // seen by a trace callback, and before the first solve
    SOLVER_CONVERGED,
    SOLVER_ITERATION_LIMIT,
    SOLVER_TIME_LIMIT,
    SOLVER_STALLED,         // no step lowers the energy: check the terms' derivatives
    SOLVER_PRECISION_LIMIT, // doubles cannot give, or cannot hold, an answer to the tolerance
    SOLVER_CANCELLED
} solver_status;

CONDENSE_API const char *solver_version(void);
CONDENSE_API const char *solver_error_name(solver_error error);
CONDENSE_API const char *solver_status_name(solver_status status);
// The cause of the latest error, valid until the next call. Takes the NULL of a failed
// solver_create.
CONDENSE_API const char *solver_message(const solver_handle *solver);

// ---- The handle ----

typedef void solver_job(void *data, int chunk, int worker);

// Optional services of the host. Give `allocate` and `release` together. They may be called from
// any of the handle's threads, but from one at a time.
typedef struct {
    size_t size;
    void *user;
    void *(*allocate)(void *user, size_t bytes, size_t alignment); // NULL when out of memory
    void (*release)(void *user, void *memory);
    // Runs job(data, chunk, worker) for each chunk in [0, chunks) and returns when all are done.
    // `worker` is in [0, workers) and differs between jobs that run at the same time.
    void (*parallel_for)(void *user, int chunks, solver_job *job, void *data);
    size_t workers;
} solver_host;

// `dimension` is 1, 2 or 3. `host` may be NULL.
CONDENSE_API solver_error solver_create(int dimension, int vertex_count, const solver_host *host,
                                        solver_handle **solver);
CONDENSE_API void solver_destroy(solver_handle *solver);
// Appends vertices with no mass, force or pin. Every vector is that much longer from now on.
CONDENSE_API solver_error solver_add_vertices(solver_handle *solver, int count);

// ---- Options ----

typedef enum { SOLVER_CC, SOLVER_NEWTON, SOLVER_CD, SOLVER_JGS2 } solver_method;
typedef enum { SOLVER_BACKWARD_EULER, SOLVER_BDF2, SOLVER_NEWMARK } solver_integrator;
typedef enum { SOLVER_SWEEP_GAUSS_SEIDEL, SOLVER_SWEEP_JACOBI } solver_sweep;

typedef enum {
    SOLVER_BASIS_IMPLICIT, // one factorisation stands for every U_i
    SOLVER_BASIS_EXPLICIT  // every U_i written out, as in the paper: for small problems
} solver_basis_form;

typedef enum {
    SOLVER_POLICY_ADAPTIVE,  // co-rotated, and updated or rebuilt when that pays
    SOLVER_POLICY_FIXED,     // as it was built
    SOLVER_POLICY_COROTATED, // co-rotated
    SOLVER_POLICY_PERIODIC   // rebuilt every `rebuild_interval` solves, and fixed in between
} solver_basis_policy;

// When the local blocks H_ii, B_i and K_i are computed.
typedef enum {
    SOLVER_BLOCKS_DEFAULT, // with the basis if it is implicit, at each iteration if explicit
    SOLVER_BLOCKS_WITH_BASIS,
    SOLVER_BLOCKS_EACH_STEP,
    SOLVER_BLOCKS_EACH_ITERATION
} solver_block_refresh;

// How the implicit basis is stored. It only steers: the answer's accuracy does not depend on it.
typedef enum {
    SOLVER_PRECISION_AUTO, // 16 bits an entry, and doubles where that is too coarse
    SOLVER_PRECISION_DOUBLE
} solver_precision;

typedef struct {
    size_t size;
    solver_method method;
    solver_integrator integrator;
    int threads;        // default: the processors that this process may use
    int blas_threads;   // in Newton's factorisation; default 1. More may change the last bits
    int max_iterations; // of one solve; default 10,000
    int no_acceleration;
    int no_line_search;
    int no_subdivision; // do not retry in smaller load increments, or in shorter steps
    solver_sweep sweep; // cd
    solver_basis_form basis_form;
    solver_basis_policy basis_policy;
    solver_block_refresh block_refresh;
    solver_precision precision;
    int rebuild_interval;
    int defer_rebuilds; // once there is a basis, only solver_prepare rebuilds it
    // Converged when the unbalanced forces, summed over vertices, are at most this share of the
    // forces that act, and no vertex is off by over 100 times this share of the forces on it or of
    // the motion near it. Default 1e-5.
    double tolerance;
    double force_tolerance; // replaces it: a bound on the 2-norm of the unbalanced force
    double max_seconds;     // of one solve, checked between iterations; default: none
    // For real time: a rebuild that deformation calls for is spread over this many solves, while
    // the old basis goes on serving. Default: it is done at once.
    size_t rebuild_steps;
} solver_options;

// Replaces all options.
CONDENSE_API solver_error solver_set_options(solver_handle *solver, const solver_options *options);

// ---- Masses, loads and pins ----

// One for each vertex, none negative. A vertex with no mass and no element stays where it is.
CONDENSE_API solver_error solver_set_masses(solver_handle *solver, const double *masses);
// `dimension` numbers, or NULL for none.
CONDENSE_API solver_error solver_set_gravity(solver_handle *solver, const double *gravity);
// A vector, or NULL for none.
CONDENSE_API solver_error solver_set_forces(solver_handle *solver, const double *forces);

enum { SOLVER_AXIS_X = 1, SOLVER_AXIS_Y = 2, SOLVER_AXIS_Z = 4 };

// Replaces all pins. `axes` holds a mask for each pin, or is NULL for every axis. `targets` holds
// `dimension` numbers for each pin: where the next solve leaves it, carrying the body along. With
// NULL, pins stay where x has them. To move pins, call this again with new targets. A vertex may
// come more than once, and an axis then takes its last target. Pins that have to go in stages can
// be left short by a budget.
CONDENSE_API solver_error solver_set_pins(solver_handle *solver, int count, const int *vertices,
                                          const unsigned char *axes, const double *targets);

// ---- Contacts ----

enum { SOLVER_CONTACT_ARITY = 4 };

// A point that may press on another. In a solve that begins at `start`, the first moves against the
// second by u = sum of weights[k] (x - start)[vertices[k]] - shift. A solve that converges leaves
// gap + normal . u at least -slack. The contact pushes only while that is closed, and Coulomb's
// friction opposes the rest of u. Pins win: a contact that they keep from opening is ignored.
typedef struct {
    size_t size;
    size_t count; // of its vertices, which are all different
    int vertices[SOLVER_CONTACT_ARITY];
    double weights[SOLVER_CONTACT_ARITY]; // positive on the first side, negative on the second
    double normal[3];                     // of length 1, towards the first side
    double gap;                           // along it, at `start`
    double shift[3];                      // the move of a second side that is not made of vertices
    double friction;
    double slack; // how far the gap may end from zero, where the geometry is known no better
    // On the first side: vertex k gets weights[k] times it. Give the latest, as a guess, or zero.
    double force[3];
    // Optional: 1 if the vertices a, b, c, d are a point and a triangle, and 2 for two edges. The
    // gap is then measured from their plane as it moves, and the load acts where they meet. Order
    // them so that (c - b) x (d - b), or (b - a) x (d - c) for edges, is near `normal`. In two
    // dimensions it is 1 for a point a that is to the right of the edge from b to c.
    size_t split;
    size_t form; // a solver_contact_form, which only gradient.h reads
} solver_contact;

// For the next solve alone. A term's `update` callback can also give contacts, as the solve goes.
CONDENSE_API solver_error solver_set_contacts(solver_handle *solver, int count,
                                              const solver_contact *contacts);
// The force of each contact in the latest solve, as `dimension` numbers. `id` is the term that gave
// them, or -1 for solver_set_contacts, and `count` must be as many as it last gave.
CONDENSE_API solver_error solver_get_contact_forces(solver_handle *solver, int id, int count,
                                                    double *forces);

// ---- Terms ----

enum { SOLVER_LANES = 16, SOLVER_MAX_ARITY = 32 };

// A callback that returns nonzero may first say why. The host then gets this error, and the text in
// solver_message.
typedef struct {
    size_t size;
    solver_error error; // arrives as SOLVER_CALLBACK_FAILED
    char message[228];  // arrives empty
} solver_failure;

// Up to SOLVER_LANES elements of one term. With n = arity * dimension, an element has n positions,
// its parameters, one energy, n gradient entries and an n x n Hessian, of which the solver reads
// only [row * n + column] with column <= row. A term gives Psi alone, in units of energy: never
// multiply by h^2. An infinite energy makes the solver take a shorter step.
//
// By default each array runs element after element, and outputs arrive zeroed. For a
// SOLVER_TERM_PACKED term, entry k of element e is at [k * SOLVER_LANES + e], arrays are aligned to
// 64 bytes, spare lanes repeat a real element, and the callback writes every entry that is read.
typedef struct {
    size_t size;
    int count;
    const int *elements; // each one's index in the term
    const double *x;
    const double *start; // with SOLVER_TERM_NEEDS_START: the positions that the solve began from
    const double *parameters;
    double *energy;
    double *gradient;
    double *hessian;  // NULL when not wanted
    double time_step; // 0 in statics
    solver_failure *failure;
} solver_batch;

typedef enum {
    SOLVER_PHASE_BEGIN,     // a solve starts from x
    SOLVER_PHASE_MOVE,      // the solver is about to try points from x to x + dx
    SOLVER_PHASE_CONVERGED, // x meets the tolerance; the solve goes on if the term now changes
    SOLVER_PHASE_STOPPED    // the solve ends at x without having converged
} solver_phase;

// What a term's `update` callback sees, and its answer. Contact is written with this. Elements that
// it gives stay until it gives others, also after a solve that ends in an error.
typedef struct {
    size_t size;
    solver_phase phase;
    const double *x;
    const double *dx;   // in SOLVER_PHASE_MOVE, else NULL
    double *correction; // in SOLVER_PHASE_STOPPED: a zeroed vector, added to x on its free axes
    double time_step;
    double progress; // the residual over its bound: converged at 1, infinite if not yet known
    double fraction; // arrives as 1; lower it to the share of dx that is safe
    int changed;     // set it to replace the term's elements with the three fields below
    int count;
    const int *stencils; // these two arrive NULL, and are copied when the callback returns
    const double *parameters;
    solver_failure *failure;
    const unsigned char *pins; // each vertex's mask of pinned axes
    // Each vertex's body, numbered from 0. Bodies converge apart, and one that has converged costs
    // nothing while its elements stay as they are. So judge each by its own scale.
    const int *bodies;
    size_t body_count;
    // In SOLVER_PHASE_CONVERGED, else NULL: nonzero for each body whose solve has ended without
    // converging. It will not move again, so leave it until SOLVER_PHASE_STOPPED.
    const unsigned char *stopped;
    const double *start; // the positions that the solve began from
    // These arrive as the term last gave them, with their forces at x. With `changed` they are
    // copied. In SOLVER_PHASE_BEGIN they are the latest solve's, and are dropped unless `changed`.
    const solver_contact *contacts;
    size_t contact_count;
    // In SOLVER_PHASE_STOPPED, point it at a pose that the solve is to end at, with its pins.
    const double *retreat;
    const solver_host *threads; // `parallel_for` and `workers` of the solver's, for this call
    // A step whose friction finds no answer is dropped, with no further phase, and taken again in
    // parts. Each is a solve, which covers these shares of the step: move obstacles to match.
    double span[2];
    size_t same_step; // the solve before this one belonged to the same call of solver_step
    size_t dimension, vertex_count; // of the solver
    int may_subdivide;              // the step can still be taken again in parts
    int subdivide;                  // set it to have that done
} solver_update;

enum {
    SOLVER_TERM_THREAD_SAFE = 1, // `evaluate` may run on several threads at once
    SOLVER_TERM_PACKED = 2,
    SOLVER_TERM_NEEDS_START = 4, // for damping and friction
    // Shifting `x` and `start` alike changes nothing, as in any material. The term is then given
    // positions from a nearby origin, which keeps their digits however far away the body is.
    SOLVER_TERM_RELATIVE = 8,
    // Each batch holds all its elements, in their order, and runs on the calling thread. For a
    // callback whose every call is dear, as in an interpreter. It cannot also be packed.
    SOLVER_TERM_WHOLE = 16,
    // In time steps, the default method needs a Hessian only to steer. A guide gives one for that,
    // which is cheaper or safer than those of the guided terms, and takes their place. Its energy
    // and gradient must be finite, but count for nothing.
    SOLVER_TERM_GUIDE = 32,
    SOLVER_TERM_GUIDED = 64,
    // Its last parameters are a position for each vertex, which `update` has brought up to x by the
    // time a solve converges, as for a load that follows the body. Only gradient.h needs to know.
    SOLVER_TERM_ANCHORED = 128
};

// `count` elements that join `arity` vertices each. A callback returns 0, or else fails the solve.
// A term that only gives contacts needs nothing but `update` and `user`.
typedef struct {
    size_t size;
    int arity;
    int count;
    const int *stencils; // `arity` different vertices for each element
    int (*evaluate)(void *user, const solver_batch *batch);
    void *user;
    unsigned flags;
    int parameter_count;
    const double *parameters; // `parameter_count` for each element, handed back in its batch
    int (*update)(void *user, solver_update *update); // optional; runs on the calling thread
    double least_time_step;                           // of a guide: shorter steps do without it
} solver_term;

// `id` may be NULL. Ids are consecutive, and are not reused.
CONDENSE_API solver_error solver_add_term(solver_handle *solver, const solver_term *host_term,
                                          int *id);
// Allocates nothing if the arity and the count of parameters stay, and the elements are no more.
CONDENSE_API solver_error solver_replace_term(solver_handle *solver, int id,
                                              const solver_term *host_term);
CONDENSE_API solver_error solver_remove_term(solver_handle *solver, int id);

// A change to some of a term's elements. An element keeps its index for as long as the term lasts:
// removal leaves a gap, and new ones take the indices after the highest so far.
typedef struct {
    size_t size;
    int count;
    int remove;          // takes the elements out, and reads neither array below
    const int *elements; // NULL to append `count` new ones
    // For each of those. Either may be NULL, to keep what they have. With neither, the call says
    // that data behind `user` has changed for them.
    const int *stencils;
    const double *parameters;
} solver_edit;

CONDENSE_API solver_error solver_edit_term(solver_handle *solver, int id, const solver_edit *edit);

// Compares a term's derivatives at x with finite differences. Each error is the worst of any
// element, relative to that derivative's size: below 1e-4 where the term is right and smooth.
CONDENSE_API solver_error solver_check_term(solver_handle *solver, int id, const double *x,
                                            double *gradient_error, double *hessian_error);

// ---- Solving ----

// Advances x and v by the time h.
CONDENSE_API solver_error solver_step(solver_handle *solver, double h, double *x, double *v,
                                      solver_status *status);
// Moves x to a stable equilibrium.
CONDENSE_API solver_error solver_equilibrate(solver_handle *solver, double *x,
                                             solver_status *status);
// Minimises E from x, for a host with its own integrator.
CONDENSE_API solver_error solver_minimize(solver_handle *solver, double h, const double *predicted,
                                          double *x, solver_status *status);

// Does the set-up now, and builds the basis at x for steps of h (0 for statics). Optional: the
// first solve does it otherwise.
CONDENSE_API solver_error solver_prepare(solver_handle *solver, double h, const double *x);

// BDF2 and Newmark need the state one step back. The handle remembers it while each step starts
// from the last one's result, and otherwise takes one step of first order. To restore a run without
// that, give the state that lay a time h before the next step's.
CONDENSE_API solver_error solver_set_history(solver_handle *solver, double h, const double *x,
                                             const double *v);

// E and its gradient, pinned axes included; either may be NULL. For statics, h is 0 and `predicted`
// is NULL. Terms see x as their `start`.
CONDENSE_API solver_error solver_evaluate(solver_handle *solver, double h, const double *predicted,
                                          const double *x, double *energy, double *gradient);

// The Hessian of E at x, with nothing repaired. h is 0 for statics, and terms see x as their
// `start`. Pass NULL for x to go on with the Hessian of the call before, if that was one of these
// two. The vectors in and out may be the same.
//
// The product includes pinned axes.
CONDENSE_API solver_error solver_multiply_hessian(solver_handle *solver, double h, const double *x,
                                                  const double *vector, double *product);
// Solves on the free axes, and gives zero on the others. It has converged when the residual's
// 2-norm is at most `tolerance` times that of `forces`. The options' budgets hold.
CONDENSE_API solver_error solver_solve_hessian(solver_handle *solver, double h, const double *x,
                                               const double *forces, double tolerance,
                                               double *solution, solver_status *status);

// ---- Natural frequencies ----

typedef struct {
    size_t size;
    size_t count; // of the lowest modes; at most the number of free axes that have mass
    // `count` numbers, rising, in cycles per unit of time. One within round-off of zero is zero. A
    // mode that is unstable, and grows as exp(2 pi f t), gives -f.
    double *frequencies;
    double *shapes; // NULL, or `count` vectors u, each with u' M u = 1 and zero on pinned axes
    // Optional, for a consistent mass in place of the diagonal one. It sets product = M vector and
    // returns 0, on the calling thread. M must be symmetric, join no two bodies, and be
    // positive definite on just the vertices that have a diagonal mass.
    int (*multiply_mass)(void *user, const double *vector, double *product);
    void *user;
} solver_modes;

// The small vibrations about x, from the Hessian of statics there. Bodies may be free. Contacts are
// left out, and so are vertices that no element joins. The options' budgets hold.
CONDENSE_API solver_error solver_find_modes(solver_handle *solver, const double *x,
                                            const solver_modes *modes, solver_status *status);

// ---- Results ----

// Why the basis was last built.
typedef enum {
    SOLVER_REBUILD_NONE,
    SOLVER_REBUILD_FIRST,
    SOLVER_REBUILD_EDIT,      // pins, masses, terms or the time step changed
    SOLVER_REBUILD_SCHEDULE,  // by the periodic policy, or by solver_prepare
    SOLVER_REBUILD_DRIFT,     // deformation had cost as many iterations as a rebuild does
    SOLVER_REBUILD_SLOW,      // within the solve, going on looked dearer
    SOLVER_REBUILD_STABILITY, // to check an answer, as to tell a minimum from a saddle
} solver_rebuild_cause;

// Of one solve, or of solver_prepare. Where bodies are solved apart, the status, `iterations`,
// `relative_residual` and `contraction` are the worst of theirs, and the other counts are sums.
typedef struct {
    size_t size;
    solver_status status;
    int iterations;
    int evaluations; // of the energy and its gradient
    int factorizations;
    int basis_updates; // low-rank
    solver_rebuild_cause rebuild_cause;
    int rebuild_due; // the policy would rebuild before the next solve
    int threads;
    int local_iterations; // on a small part of the body alone, where its strain gathers
    double energy;
    double residual;          // the 2-norm of the unbalanced force, as `force_tolerance` bounds it
    double relative_residual; // as `tolerance` bounds it
    double contraction;       // the basis's error: the residual's recent factor an iteration
    double seconds;
    size_t islands;  // groups of bodies that were solved apart
    size_t contacts; // that bear load
    size_t parts;    // that a step was taken in, where friction found no answer for the whole
} solver_stats;

// Set stats->size first.
CONDENSE_API solver_error solver_get_stats(solver_handle *solver, solver_stats *stats);
// A vector: the force that the pins put on each vertex in the latest solve.
CONDENSE_API solver_error solver_get_reactions(solver_handle *solver, double *forces);

// Called with the starting point and after each iteration. Nonzero cancels the solve. `x` is NULL
// unless `with_positions` is set, which costs a copy at each iteration.
typedef int solver_trace(void *user, const solver_stats *stats, const double *x);
CONDENSE_API solver_error solver_set_trace(solver_handle *solver, solver_trace *trace, void *user,
                                           int with_positions);

#ifdef __cplusplus
}
#endif

#endif
