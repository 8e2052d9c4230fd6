// Tells a solve that is slow from one whose surfaces cannot be kept apart.
#include "collision/advance.h"

#include <stdio.h>

// A look is futile unless it leaves the safe pose within this share of its least distance so far.
static const double HEADWAY = 0.9;
enum { MOST_HELD_LOOKS = 30, MOST_JAMMED_LOOKS = 3, MOST_CONVERGED_LOOKS = 200 };

static const char FORCED[] = "pins or obstacles force surfaces to cross";

static bool refuse(condense_collision *c, const char *cause) {
    const pair *p = &c->course.blocker;
    const closest where = pair_closest(p, c->safe.at);
    char names[2][32];
    int heaviest[2] = {0, p->split};
    for (int k = 0; k < 4; k++) {
        int *best = &heaviest[k >= p->split];
        *best = fabs(where.weights[k]) > fabs(where.weights[*best]) ? k : *best;
    }
    const bool swap = p->points[0] >= c->vertex_count;
    for (int side = 0; side < 2; side++) {
        const int v = p->points[heaviest[side ^ swap]], obstacle = c->points.at[v].obstacle;
        (void)snprintf(names[side], sizeof names[side], "%s %d",
                       obstacle < 0 ? "vertex" : "obstacle", obstacle < 0 ? v : obstacle);
    }
    const vec place = pair_point(p, where.weights, c->safe.at, swap);
    char height[32] = "";
    if (c->dimension == 3) {
        (void)snprintf(height, sizeof height, ", %g", place[2]);
    }
    return fail(c, SOLVER_INFEASIBLE, "%s: that at %s and that at %s, near (%g, %g%s)", cause,
                names[0], names[1], place[0], place[1], height);
}

// Whether the host moves anything in this solve.
static bool is_driven(const condense_collision *c) {
    bool driven = false;
    EACH(const barrier, o, c->obstacles) {
        for (int i = 0; i < 3; i++) {
            driven |= !vec_equal(o->began.rows[i], o->goal.rows[i]) ||
                      o->began.translation[i] != o->goal.translation[i];
        }
    }
    for (int p = 0; !driven && p < c->points.count; p++) {
        const vec move = c->target.at[p] - c->start.at[p];
        driven = vec_largest(vec_without(move, ~held_axes(c, p))) > c->roundoff;
    }
    return driven;
}

bool headway_judge(condense_collision *c, advance_result result) {
    course *so_far = &c->course;
    // The solver may well give up on a forced crossing before the looks do.
    if (c->update->phase == SOLVER_PHASE_STOPPED) {
        return !(result.held_back && so_far->held_looks > MOST_HELD_LOOKS / 4 && is_driven(c)) ||
               refuse(c, FORCED);
    }
    const bool converged = c->update->phase == SOLVER_PHASE_CONVERGED;
    so_far->converged_looks += converged;
    so_far->jammed_looks = result.jammed ? so_far->jammed_looks + converged : 0;
    so_far->futile_looks++;
    so_far->held_looks = result.held_back ? so_far->held_looks + 1 : 0;
    if (result.distance < HEADWAY * so_far->distance) {
        so_far->distance = result.distance > 0 ? result.distance : INFINITY;
        so_far->futile_looks = so_far->held_looks = 0;
    }
    // The solver's pose may only have slipped through, which it will not do in a shorter step.
    so_far->lost = c->update->may_subdivide && so_far->held_looks > MOST_HELD_LOOKS / 2;
    if (so_far->jammed_looks > MOST_JAMMED_LOOKS ||
        (so_far->held_looks > MOST_HELD_LOOKS && is_driven(c))) {
        return refuse(c, FORCED);
    }
    return so_far->converged_looks <= MOST_CONVERGED_LOOKS || result.distance == 0 ||
           refuse(c, "no contact forces were found that keep surfaces from crossing");
}
