// The term has an energy whose gradient is the true load where the nodes are at their anchors, and
// it moves the anchors up to the nodes as the solve goes. A solve goes on when a term changes, so
// it ends only where the true load is balanced.
//
// Where the rim is pinned, or slides in a plane of symmetry, that energy is the swept volume's,
// which is right at any distance from the anchors but for the reactions. Elsewhere the swept volume
// has only the symmetric part of the load's stiffness, which can make a saddle of a stable pose, as
// of a bar that is pulled by its end. So there the load stays as it is at the anchors, unless they
// go round in circles. A pressure's turning is then what holds the pose, as in a strip that curls
// far.
#include "fem/follower.h"

#include <stdio.h>

// Anchors move each time that the residual has fallen to this share. A move costs an iteration.
static const double ANCHOR_PROGRESS = 0.1;
// Anchors circle if a move turns from the one before by this much, and is over this share as long.
static const double CIRCLING_COSINE = 0.7, CIRCLING_SHARE = 0.5;

// Products of the anchors' move with itself and with the one before, and of that with itself.
typedef struct {
    double square, along, square_before;
} anchor_move;

static bool is_held(const fem_follower *follower, const unsigned char *pins) {
    bool held = true;
    for (int k = 0; k < follower->rim_count; k++) {
        const unsigned pinned = pins[follower->rim[k].vertex];
        held &= __builtin_popcount(pinned) > 1 || (pinned & follower->rim[k].axes_across);
    }
    return held;
}

static anchor_move move_anchors(const fem_part *part, const double *x) {
    const int d = part->constants.dimension;
    double *before = part->follower->moves;
    anchor_move sums = {0};
    for (int row = 0; row < part->term.count; row++) {
        double *anchors = fem_row_parameters(part, row) + FEM_FACE_ANCHORS;
        for (int k = 0; k < part->term.arity * d; k++, before++) {
            const double position = x[fem_row_stencil(part, row)[k / d] * d + k % d];
            const double move = position - anchors[k];
            sums.square += move * move;
            sums.along += move * *before;
            sums.square_before += *before * *before;
            anchors[k] = position;
            *before = move;
        }
    }
    part->follower->next_progress = 0;
    return sums;
}

static void set_sweeping(const fem_part *part, bool sweeps) {
    for (int row = 0; row < part->term.count; row++) {
        fem_row_parameters(part, row)[FEM_FACE_FOLLOWS] = sweeps;
    }
}

static void begin(const fem_part *part, const double *x, bool held) {
    part->follower->held = held;
    set_sweeping(part, held);
    move_anchors(part, x);
    move_anchors(part, x); // which leaves no move to compare the first with
}

// Returns whether the term has changed.
static bool keep_up(const fem_part *part, const solver_update *update) {
    fem_follower *follower = part->follower;
    if (follower->next_progress == 0 && isfinite(update->progress)) {
        follower->next_progress = ANCHOR_PROGRESS * update->progress;
    }
    if (!(update->progress < follower->next_progress)) {
        return false;
    }
    const anchor_move move = move_anchors(part, update->x);
    const bool circles = move.along < CIRCLING_COSINE * sqrt(move.square * move.square_before) &&
                         move.square > CIRCLING_SHARE * CIRCLING_SHARE * move.square_before;
    if (circles && (*part->constants.levels)[part->constants.level] > 0) {
        set_sweeping(part, true);
    }
    return move.square > 0;
}

static int follow(void *user, solver_update *update) {
    const fem_part *part = user;
    const fem_follower *follower = part->follower;
    if (update->dimension != (size_t)part->constants.dimension ||
        update->vertex_count <= (size_t)follower->rim[follower->rim_count - 1].vertex) {
        update->failure->error = SOLVER_BAD_ARGUMENT;
        snprintf(update->failure->message, sizeof update->failure->message,
                 "the solver's dimension or vertices are not those of the pressure's handle");
        return 1;
    }
    if (update->phase == SOLVER_PHASE_BEGIN) {
        begin(part, update->x, is_held(follower, update->pins));
        update->changed = true;
    } else if (update->phase == SOLVER_PHASE_CONVERGED) {
        update->changed = move_anchors(part, update->x).square > 0;
    } else if (update->phase == SOLVER_PHASE_MOVE && !follower->held) {
        update->changed = keep_up(part, update);
    }
    update->count = part->term.count;
    update->stencils = part->stencils;
    update->parameters = part->parameters;
    return 0;
}

void fem_follower_start(fem_part *part, const double *x) {
    part->term.flags &= ~(unsigned)SOLVER_TERM_RELATIVE; // as anchors are in the host's axes
    part->term.flags |= SOLVER_TERM_ANCHORED;
    part->term.update = follow;
    begin(part, x, true);
}
