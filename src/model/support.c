// A body is held if each of its rigid motions either moves a pin or meets stiffness, as from a
// spring to the ground or a contact. Both count in Q = r' H r + |r on pinned axes|^2, over the six
// rigid motions r, and Q must have the rank that the motions themselves have.
#include "model/hessian.h"
#include "model/rigid.h"

// A stiffness under this share of the sum of the vertices' own is round-off.
static const double NO_STIFFNESS = 1e-14;
static const double TOKEN_STIFFNESS = 1e-100; // so that a pin counts where no element does

typedef struct {
    vec4 centre;
    model *m;
    const vec4 *x;
    int *members; // of the body in hand
    int count;
    bool *seen;
    vec4 *motion;
    double radius;
} body;

static bool couples(const model *m, int edge) {
    const double *block = m->hessian + graph_offset(&m->pattern, m->pattern.block[edge]);
    bool any = false;
    for (size_t k = 0; k < graph_offset(&m->pattern, 1); k++) {
        any |= block[k] != 0;
    }
    return any;
}

static void collect(body *b, int first) {
    const graph *g = &b->m->pattern;
    b->members[0] = first;
    b->seen[first] = true;
    b->count = 1;
    b->centre = (vec4){0};
    b->radius = 0;
    for (int k = 0; k < b->count; k++) {
        const int v = b->members[k];
        b->centre += b->x[v];
        b->radius = fmax(b->radius, vec4_length(b->x[v] - b->x[first]));
        for (int edge = g->start[v]; edge < g->start[v + 1]; edge++) {
            // The pattern also has pairs of removed terms, and of contacts that are idle.
            if (!b->seen[g->neighbour[edge]] && couples(b->m, edge)) {
                b->seen[g->neighbour[edge]] = true;
                b->members[b->count++] = g->neighbour[edge];
            }
        }
    }
    b->centre /= b->count;
}

static vec4 motion_at(const body *b, int motion, int v) {
    const vec4 offset = b->radius > 0 ? (b->x[v] - b->centre) / b->radius : (vec4){0};
    return rigid_motion(b->m->ctx->dimension, motion, offset);
}

// This is the usual case, and needs no product with the Hessian.
static bool pins_alone_hold(const body *b) {
    const model *m = b->m;
    const int d = m->ctx->dimension;
    double Q[RIGID_MOTIONS][RIGID_MOTIONS] = {0}, size = 0;
    for (int k = 0; k < b->count; k++) {
        const int v = b->members[k];
        size += m->stiffness[v];
        for (int i = 0; m->fixed[v] && i < RIGID_MOTIONS; i++) {
            const vec4 force = m->stiffness[v] * vec4_only(motion_at(b, i, v), m->fixed[v]);
            for (int j = 0; j < RIGID_MOTIONS; j++) {
                Q[i][j] += vec4_dot(force, motion_at(b, j, v));
            }
        }
    }
    return dense_eliminate(RIGID_MOTIONS, RIGID_MOTIONS, &Q[0][0], NO_STIFFNESS * size) ==
           d * (d + 1) / 2;
}

static bool check_body(body *b) {
    const model *m = b->m;
    double Q[RIGID_MOTIONS][RIGID_MOTIONS] = {0}, N[RIGID_MOTIONS][RIGID_MOTIONS] = {0}, size = 0;
    for (int i = 0; i < RIGID_MOTIONS; i++) {
        for (int k = 0; k < b->count; k++) {
            b->motion[b->members[k]] = motion_at(b, i, b->members[k]);
        }
        for (int k = 0; k < b->count; k++) {
            const int v = b->members[k];
            const double stiffness = m->stiffness[v] > 0 ? m->stiffness[v] : TOKEN_STIFFNESS;
            const vec4 r = b->motion[v], pinned = vec4_only(r, m->fixed[v]);
            const vec4 force =
                graph_multiply_row(&m->pattern, m->hessian, v, b->motion) + stiffness * pinned;
            size += i == 0 ? stiffness : 0;
            for (int j = 0; j < RIGID_MOTIONS; j++) {
                Q[i][j] += vec4_dot(force, motion_at(b, j, v));
                N[i][j] += stiffness * vec4_dot(r, motion_at(b, j, v));
            }
        }
    }
    const double roundoff = NO_STIFFNESS * size;
    int vertex = m->host_of[b->members[0]];
    for (int k = 1; k < b->count; k++) {
        vertex = MIN(vertex, m->host_of[b->members[k]]);
    }
    for (int axis = 0; axis < m->ctx->dimension; axis++) {
        if (fabs(Q[axis][axis]) <= roundoff) {
            return FAIL(m->ctx, SOLVER_NOT_HELD,
                        "the pins do not hold the body with vertex %d: it is free to move along %c",
                        vertex, "xyz"[axis]);
        }
    }
    return dense_eliminate(RIGID_MOTIONS, RIGID_MOTIONS, &Q[0][0], roundoff) >=
               dense_eliminate(RIGID_MOTIONS, RIGID_MOTIONS, &N[0][0], roundoff) ||
           FAIL(m->ctx, SOLVER_NOT_HELD,
                "the pins do not hold the body with vertex %d: it is free to turn or slide",
                vertex);
}

bool hessian_check_support(model *m, const vec4 *x) {
    context *ctx = m->ctx;
    arena scratch = {0};
    body b = {.m = m, .x = x};
    TAKE(ctx, &scratch, b.members, ctx->vertex_count);
    TAKE(ctx, &scratch, b.seen, ctx->vertex_count);
    TAKE(ctx, &scratch, b.motion, ctx->vertex_count);
    bool ok = !scratch.failed && hessian_assemble(m, x);
    for (int v = 0; ok && v < ctx->vertex_count; v++) {
        if (!b.seen[v]) {
            collect(&b, v);
            ok = pins_alone_hold(&b) || check_body(&b);
        }
    }
    arena_clear(ctx, &scratch);
    return ok;
}
