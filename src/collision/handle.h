// The handle. Its *points* are the solver's vertices, and after them those of the obstacles. A
// *body* is a connected surface, or an obstacle other than a plane.
//
// A function that returns false has run out of memory, or has recorded another cause with `fail`.
#ifndef COLLISION_HANDLE_H
#define COLLISION_HANDLE_H

#include "collision/kernels.h"
#include "collision/list.h"
#include "collision/placement.h"

#include <condense/collision.h>

// ---- What the host has given ----

typedef struct {
    vec rest;
    double radius; // of a sphere or a capsule
    double skin;   // half of a sheet's thickness
    double friction;
    int obstacle;  // -1 for a vertex
    bool collides; // with surfaces
} point;

typedef struct {
    condense_collision_shape shape;
    vec ends[2], normal; // as it was added
    double radius, friction;
    range points;
    placement first, last; // of the host's step
    placement began, goal; // of the solve, which may be a part of that
    placement landing;     // where it `jumps` to
    bool jumps;
    vec force;
} barrier;

// ---- What follows from that ----

typedef struct {
    int root;     // of its tree
    int obstacle; // or -1
    bool collides;
    double diagonal;
    double stand_off, least_stand_off;
    // Of the solve:
    int polishes;  // looks that have changed its contacts, with the safe pose at the solver's or
                   // nearly
    bool lags;     // the safe pose is well short of the solver's
    bool troubled; // its contacts have to change
    double share;
} body;

typedef struct {
    bool built;
    LIST(body) bodies;
    LIST(int) body_of;    // for each point; -1 if it is on no face
    LIST(double) margins; // how far each point may stray before the candidates are out of date
    LIST(double) pads;    // that, and the distance at which it touches
    LIST(int) fan_starts, fans; // the faces at each point
    LIST(node) nodes;
    LIST(face) faces; // these three are in the leaves' order
    LIST(couple) edges;
    LIST(int) points;
    LIST(int) slots, corners; // as in tree_view
    double size;              // of the largest body
    bool has_pairs;           // anything can meet anything but a plane
} geometry;

// ---- The search for pairs ----

typedef struct {
    pair pair;
    bool listed;     // it should be a contact
    bool blocked;    // it was in the safe pose's way
    bool flat;       // its nearest points are on no rim
    double distance; // both at the end of the path that was last traced
    double hit;      // the share of that path at which it meets, or INFINITY
} candidate;

typedef LIST(vec) vec_list;

enum { SEARCH_CHUNKS = 32 };

typedef struct {
    float low;
    int body;
} sweep_entry;

// The pairs that can touch on a straight path between any poses within the margins of its `ends`.
typedef struct {
    bool valid;
    vec_list ends[2]; // in the leaves' order
    LIST(bounds) bounds;
    LIST(sweep_entry) sweep;
    LIST(couple) neighbours; // bodies that could meet, if each went at its own pace
    tree_view tree;
    LIST(patch) patches;
    LIST(couple) twigs; // that overlap
    LIST(pair) found[SEARCH_CHUNKS];
    LIST(candidate) candidates;
} search;

// ---- Contacts ----

// A pair of features with its distance made linear: normal . pair_offset(weights) + bias.
typedef struct {
    pair pair;
    closest where;
    double bias;
    int follows;  // the sign of pair_area along the normal, if the solver follows its plane; else 0
    int renewals; // in this solve
    double aim;   // the distance at which it pushes
    double band;  // how far from that the true distance may end
    vec force;
} contact;

static inline bool contact_is_loaded(const contact *k) { return vec_largest(k->force) > 0; }

typedef struct {
    int vertex, obstacle;
    vec force;
} plane_contact;

typedef LIST(contact) contact_list;

// What the safe pose makes of a contact.
typedef struct {
    contact now;
    double error; // of the linear distance, the normal and the weights, over what is allowed
    bool buried;  // its plane reaches past its face, but under the next one
    bool gone;
    pair place;  // its features, without those of little weight
    double sign; // -1 if that has the sides the other way round
} revision;

enum { MOST_STALLS = 2 };

// Of one solve.
typedef struct {
    bool under_way, finished;
    bool abreast;    // the safe pose has caught up with the solver's
    bool lost;       // it has been held back for too long
    double fraction; // of the move under way, that the solver may take
    double span_end;
    int moves;         // since the last look
    double peak, best; // of the solver's `progress`
    double last_move;  // its length, at the last look
    int idle_moves;    // since that best
    double distance;   // the least that the safe pose has been from the solver's
    int futile_looks;  // since that fell
    int held_looks;    // of those, in a row, with whole bodies stopped short
    int stalls;        // up to MOST_STALLS
    int converged_looks;
    int jammed_looks; // in a row, with a pair in the way that nothing can open
    pair blocker;     // the latest that was in the way
} course;

struct condense_collision {
    pool pool;
    int dimension, vertex_count;
    const bounds_kernels *bounds_kernels;
    const patch_kernels *patch_kernels;
    const path_kernels *path_kernels;
    solver_error error;
    char message[228];

    LIST(point) points;
    LIST(face) faces;
    LIST(barrier) obstacles;
    LIST(int) planes; // those of the obstacles
    geometry geometry;
    search search;

    const solver_update *update; // during the callback
    vec_list origin;             // of the obstacles, in the host's step
    vec_list start;              // of the solve
    vec_list safe;               // has no crossing, and was reached without one
    vec_list target;             // the solver's pose, with the obstacles at their goals
    vec_list trial;              // where the safe pose goes next
    LIST(unsigned char) moved;   // the points whose path has changed since it was traced
    double roundoff;             // of a position
    course course;
    bool resumes; // nothing has outdated the safe pose, as far as is known

    LIST(int) tangles; // for each point, a label of the crossing that it is part of, or -1
    LIST(condense_collision_crossing) crossings;
    bool tangled;

    contact_list contacts, forecasts;
    LIST(revision) revisions;
    LIST(plane_contact) plane_contacts;
    LIST(solver_contact) published;
    LIST(double) retreat;

    // Scratch, which no function keeps across a call to another file.
    LIST(int) sets, table;
    LIST(double) numbers;
    LIST(unsigned char) marks;
    vec_list vectors;
};

// Records the cause, and returns false.
__attribute__((format(printf, 3, 4))) bool fail(condense_collision *c, solver_error error,
                                                const char *format, ...);
// The error to give the host after a call that returned `ok`.
solver_error outcome(condense_collision *c, bool ok);

// Runs the chunks on the solver's threads.
static inline void run_chunks(const condense_collision *c, int chunks, solver_job *job,
                              void *data) {
    const solver_host *threads = c->update->threads;
    if (chunks > 1 && threads && threads->parallel_for && threads->workers > 1) {
        threads->parallel_for(threads->user, chunks, job, data);
        return;
    }
    for (int k = 0; k < chunks; k++) {
        job(data, k, 0);
    }
}

static inline range chunk_of(int count, int chunk, int chunks) {
    return (range){(int)((long long)count * chunk / chunks),
                   (int)((long long)count * (chunk + 1) / chunks)};
}

// The axes along which the solver cannot move a point.
static inline unsigned held_axes(const condense_collision *c, int p) {
    return p < c->vertex_count ? c->update->pins[p] : 7;
}

static inline body *body_at(const condense_collision *c, int p) {
    return &c->geometry.bodies.at[c->geometry.body_of.at[p]];
}

#endif
