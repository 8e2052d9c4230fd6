// Bodies that could meet keep the same pace, so that a path which is free stays free when it is cut
// short. The rest do not hold each other back.
#include "collision/advance.h"

#include "sets/disjoint.h"

static bool stands_still(const condense_collision *c, const body *b) {
    if (b->obstacle < 0) {
        return false;
    }
    const range points = c->obstacles.at[b->obstacle].points;
    bool still = true;
    for (int p = points.first; still && p < points.end; p++) {
        still = vec_equal(c->safe.at[p], c->trial.at[p]);
    }
    return still;
}

// The members of the sets are the bodies, and then the solver's, which bring the inner vertices.
static int member_at(const condense_collision *c, int p) {
    return p < c->vertex_count ? c->geometry.bodies.count + c->update->bodies[p]
                               : c->geometry.body_of.at[p];
}

bool shares_apply(condense_collision *c) {
    const geometry *g = &c->geometry;
    const int count = g->bodies.count + (int)c->update->body_count;
    if (!RESIZE(&c->pool, c->sets, count) || !RESIZE(&c->pool, c->numbers, count) ||
        !RESIZE(&c->pool, c->marks, count)) {
        return false;
    }
    int *sets = c->sets.at;
    double *shares = c->numbers.at;
    unsigned char *still = c->marks.at;
    set_reset(sets, count);
    for (int k = 0; k < count; k++) {
        shares[k] = 1;
        still[k] = k < g->bodies.count && stands_still(c, &g->bodies.at[k]);
    }
    EACH(const int, p, g->points) { set_join(sets, g->body_of.at[*p], member_at(c, *p)); }
    EACH(const couple, both, c->search.neighbours) {
        if (!still[both->at[0]] && !still[both->at[1]]) {
            set_join(sets, both->at[0], both->at[1]);
        }
    }
    for (int b = 0; b < g->bodies.count; b++) {
        shares[set_find(sets, b)] = lesser(shares[set_find(sets, b)], g->bodies.at[b].share);
    }
    for (int p = 0; p < c->points.count; p++) {
        const double share = member_at(c, p) < 0 ? 1 : shares[set_find(sets, member_at(c, p))];
        if (share < 1) {
            c->trial.at[p] = vec_between(c->safe.at[p], c->trial.at[p], share);
        }
    }
    return true;
}
