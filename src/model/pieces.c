#include "model/pieces.h"

#include "model/pattern.h"
#include "sets/disjoint.h"

static bool has_contrast(const model *m) {
    double least = INFINITY, most = 0;
    for (int v = 0; v < m->ctx->vertex_count; v++) {
        least = MIN(least, m->stiffness[v]);
        most = MAX(most, m->stiffness[v]);
    }
    return most > STIFFNESS_JUMP * least;
}

// Returns how many there are. A root is its set's lowest vertex, so it is numbered before the rest.
static int label(const model *m, int *labels) {
    const graph *g = &m->material;
    const int n = m->ctx->vertex_count;
    int *parents = m->tally, count = 0;
    set_reset(parents, n);
    for (int v = 0; v < n; v++) {
        for (int edge = g->start[v]; g->neighbour[edge] < v; edge++) {
            const int u = g->neighbour[edge];
            if (!is_far_softer(m->stiffness, u, v) && !is_far_softer(m->stiffness, v, u)) {
                set_join(parents, u, v);
            }
        }
    }
    for (int v = 0; v < n; v++) {
        const int root = set_find(parents, v);
        labels[v] = root == v ? count++ : labels[root];
    }
    return count;
}

bool pieces_find(model *m) {
    if (!pattern_update_material(m)) {
        return false;
    }
    const unsigned version = m->material_version + m->material_edits;
    if (m->pieces_seen == version && m->stiffness_total > 0) {
        return true;
    }
    m->piece_count = 0;
    if (m->stiffness_total > 0 && has_contrast(m)) {
        if (!pattern_find_bodies(m) || !LIST_RESERVE(m->ctx, m->piece_of, m->ctx->vertex_count)) {
            return false;
        }
        const int count = label(m, m->piece_of.at);
        m->piece_count = count > m->body_count ? count : 0;
    }
    m->pieces_seen = m->stiffness_total > 0 ? version : 0;
    return true;
}
