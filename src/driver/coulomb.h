// A small problem of contact: forces f that obey Signorini and Coulomb, where the contacts move by
// u = u0 + A (f - f0). Each contact has a row for its normal and, if it has friction, one for each
// tangent. A is a sum of dense blocks, each among some of the contacts, and a matrix of low rank.
#ifndef DRIVER_COULOMB_H
#define DRIVER_COULOMB_H

#include "linalg/block.h"
#include "linalg/buffer.h"

enum { COULOMB_RANK = 16 };

typedef struct {
    int block, first; // of the contact's rows there
} coulomb_share;

typedef struct {
    int first, rows;
    double friction;
    double stiffness; // the most that the bodies can have here
    coulomb_share shares[SOLVER_CONTACT_ARITY];
    int share_count;
    mat3 own; // its block on A's diagonal
} coulomb_contact;

// It may have further rows, of no contact.
typedef struct {
    const double *A;
    size_t stride;
    int size;
    size_t place; // of its rows in the problem's scratch
} coulomb_block;

// All zero is empty.
typedef struct {
    buffer memory, block_memory, dense_memory;
    int count, rows, rank;
    size_t stride;
    coulomb_contact *contacts;
    LIST(coulomb_block) blocks;
    // The low rank: A[r][s] has weights[r][k] columns[k][s], summed.
    double (*weights)[COULOMB_RANK];
    double *columns;
    double *f, *u; // arrive as f0 and u0
    bool exact;    // A has the digits of doubles
    double bound;  // on each force's error, as a share of it

    // Scratch.
    double *first_f, *kept_f, *kept_u, *change, *side, *springs;
    int *unknowns, *released;
    double *block_u; // for the rows of all blocks
    int *block_rows; // the problem's row for each of those, or -1
    double *A, *system;
} coulomb_problem;

// ---- coulomb.c ----

// Makes room for the counts of contacts and rows that it has been given.
bool coulomb_reserve(context *ctx, coulomb_problem *p);
void coulomb_release(context *ctx, coulomb_problem *p);
// Leaves the best forces that it has found. Sets `declined` if it is too large for how hard it is.
bool coulomb_solve(context *ctx, coulomb_problem *p, bool *declined);

// ---- Its two methods ----

// coulomb_sweeps.c. Returns the error that is left, over the one that will do.
double coulomb_sweep(const context *ctx, coulomb_problem *p, int most_sweeps);
// coulomb_newton.c
bool coulomb_newton(context *ctx, coulomb_problem *p);

static inline vec4 coulomb_part(const coulomb_contact *c, const double *vector) {
    return vec4_load(c->rows, vector + c->first);
}

static inline double coulomb_slip(vec4 a) { return sqrt(a[1] * a[1] + a[2] * a[2]); }

// The nearest force that has this one's load, if that is not negative, and obeys Coulomb.
static inline vec4 coulomb_clamp(const coulomb_contact *c, vec4 force) {
    const double load = MAX(0, force[0]), size = coulomb_slip(force);
    const double share = size > c->friction * load ? c->friction * load / size : 1;
    return (vec4){load, share * force[1], share * force[2]};
}

// Each is the worst of any contact, as a share of its force.
typedef struct {
    double error, change;
} coulomb_standing;

// Takes in a contact that had the force `old`. `mean` is that of all loads, old and new together.
static inline void coulomb_judge(const coulomb_contact *c, vec4 f, vec4 old, vec4 pull, double mean,
                                 coulomb_standing *worst) {
    const double least_share = 0.1; // of the mean, by which a light contact is judged
    const double size = vec4_length(f) + vec4_length(old) + least_share * mean;
    const double error = vec4_length(f - coulomb_clamp(c, f - pull));
    worst->error = fmax(worst->error, f[0] < 0 ? INFINITY : error > 0 ? error / size : 0);
    worst->change = fmax(worst->change, size > 0 ? vec4_length(f - old) / size : 0);
}

static inline double coulomb_mean_load(const coulomb_problem *p, const double *old) {
    double sum = 0;
    for (const coulomb_contact *c = p->contacts; c < p->contacts + p->count; c++) {
        sum += fabs(p->f[c->first]) + old[c->first];
    }
    return sum / p->count;
}

// Forces will do when their error is this share of their change, or a tenth of their bound.
static inline double coulomb_shortfall(const coulomb_problem *p, coulomb_standing now,
                                       double share) {
    return now.error / fmax(share * now.change, 0.1 * p->bound);
}

// Of a whole solve. The next iteration changes the forces by more.
#define COULOMB_CHANGE_SHARE 0.02

#endif
