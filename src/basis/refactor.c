// Computes again only the part of the factor that a change has reached. The Hessian is assembled at
// the basis's own pose, so it is what it was wherever nothing has changed, and comparing each
// vertex's stiffness finds the rest.
#include "basis/basis.h"

// Past this share of a rebuild's work, a rebuild is the better buy: it also renews the pose.
static const double MOST_EDITED_SHARE = 0.85, MOST_DRIFTED_SHARE = 0.6;
static const double CONFINED_SHARE = 0.3; // of the vertices
// Sums in another order differ by less than this share.
static const double SAME_STIFFNESS = 1e-9;
// A vertex has left the pose once it has moved by this share of its shortest edge.
static const double DRIFT = 0.02;

// A new vertex keeps its offset from the nearest old one, which after a cut is its twin.
static void place_new_vertices(basis *b, const vec4 *x) {
    snapshot *held = &b->held;
    for (int v = held->vertex_count; v < b->m->ctx->vertex_count; v++) {
        int nearest = 0;
        double least = INFINITY;
        for (int u = 0; u < held->vertex_count; u++) {
            const double square = vec4_dot(x[u] - x[v], x[u] - x[v]);
            nearest = square < least ? u : nearest;
            least = MIN(least, square);
        }
        const mat3 R = basis_rotation(b, nearest);
        const vec4 offset = mat3_apply_transposed(&R, x[v] - x[nearest]);
        held->pose[v] = held->pose[nearest] + offset;
        held->start[v] = held->start[nearest] + offset;
    }
}

// Returns whether the drift is confined to a part. If not, the marks are unfinished.
static bool mark_drifted(const basis *b, const vec4 *x, unsigned char *marks) {
    int count = 0;
    const graph *g = &b->m->material;
    const vec4 *pose = b->held.pose;
    for (int v = 0; v < b->m->ctx->vertex_count; v++) {
        const double moved = vec4_dot(x[v] - pose[v], x[v] - pose[v]);
        marks[v] = false;
        for (int edge = g->start[v]; edge < g->start[v + 1] && !marks[v]; edge++) {
            const vec4 side = pose[g->neighbour[edge]] - pose[v];
            marks[v] = g->neighbour[edge] != v && moved > DRIFT * DRIFT * vec4_dot(side, side);
        }
        count += marks[v];
        if (count > CONFINED_SHARE * b->m->ctx->vertex_count) {
            return false;
        }
    }
    return count > 0;
}

static void take_drift(basis *b, const vec4 *x, const unsigned char *marks) {
    for (int v = 0; v < b->m->ctx->vertex_count; v++) {
        if (marks[v]) {
            b->held.pose[v] = x[v];
            b->held.start[v] = b->m->start[v];
        }
    }
}

static void mark_changed(const basis *b, unsigned char *marks) {
    const model *m = b->m;
    const snapshot *held = &b->held;
    for (int v = 0; v < m->ctx->vertex_count; v++) {
        marks[v] = v >= held->vertex_count || held->fixed[v] != m->fixed[v] ||
                   fabs(m->stiffness[v] - held->stiffness[v]) > SAME_STIFFNESS * held->stiffness[v];
    }
}

// An old pose may not suit a new element at all.
static bool is_fault_of_the_pose(solver_error error) {
    return error == SOLVER_INFEASIBLE || error == SOLVER_NOT_FINITE;
}

static bool may_refactor(const basis *b) {
    const model *m = b->m;
    return b->built && !b->facts.exact && !b->plan.loop && b->repair == 0 &&
           b->held.weight == m->weight && b->held.guides == m->guides && !b->held.springs &&
           !contacts_have_springs(m) && vec4_length(b->held.origin - m->origin) == 0 &&
           m->ctx->vertex_count >= LEAST_SHARED_VERTICES;
}

bool basis_refactor(basis *b, const vec4 *x, bool drifted, bool *done) {
    model *m = b->m;
    *done = false;
    if (!may_refactor(b)) {
        return true;
    }
    unsigned char *marks = (unsigned char *)b->work[0];
    if (drifted) {
        const bool confined = mark_drifted(b, x, marks);
        // A factor that can be built on costs more, so once may be chance.
        b->plan.expects_changes |= confined && b->drift_was_confined;
        b->drift_was_confined = confined;
        if (!confined || factor_share_reached(b->factor, marks) > MOST_DRIFTED_SHARE) {
            return true;
        }
        take_drift(b, x, marks);
    }
    b->built = false;
    b->plan.expects_changes = true;
    place_new_vertices(b, x);
    if (!snapshot_assemble(m, &b->held, b->plan.tracks_edits)) {
        return is_fault_of_the_pose(m->ctx->error);
    }
    mark_changed(b, marks);
    if (factor_share_reached(b->factor, marks) > MOST_EDITED_SHARE) {
        return true;
    }
    factor_request request = basis_request(b, b->held.pose);
    request.changed = marks;
    b->stats->factorizations++;
    if (!factor_compute(b->factor, &request, done)) {
        return false;
    }
    if (*done) {
        snapshot_take(m, &b->held);
        basis_note_factor(b);
        b->built = true;
        b->checked = false;
        b->stats->rebuild_cause = drifted ? SOLVER_REBUILD_DRIFT : SOLVER_REBUILD_EDIT;
        basis_follow(b, x);
    }
    return true;
}
