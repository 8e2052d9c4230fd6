#include "model/pieces.h"

#include "model/pattern.h"
#include "sets/disjoint.h"

// Fewer vertices are only a sliver, or the end of a stiff spring.
enum { LEAST_PIECE = 12 };

static bool has_contrast(const model *m) {
    double least = INFINITY, most = 0;
    for (int v = 0; v < m->ctx->vertex_count; v++) {
        least = MIN(least, m->stiffness[v]);
        most = MAX(most, m->stiffness[v]);
    }
    return most > STIFFNESS_JUMP * least;
}

static void absorb_small_sets(const model *m, int *parents, int *sizes) {
    const graph *g = &m->material;
    const int n = m->ctx->vertex_count;
    memset(sizes, 0, n * sizeof *sizes);
    for (int v = 0; v < n; v++) {
        sizes[set_find(parents, v)]++;
    }
    for (int v = 0; v < n; v++) {
        for (int edge = g->start[v]; g->neighbour[edge] < v; edge++) {
            const int a = set_find(parents, v), b = set_find(parents, g->neighbour[edge]);
            if (a != b && MIN(sizes[a], sizes[b]) < LEAST_PIECE) {
                set_join(parents, a, b);
                sizes[set_find(parents, a)] = sizes[a] + sizes[b];
            }
        }
    }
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
    absorb_small_sets(m, parents, labels);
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
    if (m->pieces_seen == version && m->piece_of.count == m->ctx->vertex_count) {
        return true;
    }
    m->piece_count = m->piece_of.count = 0;
    if (m->stiffness_total > 0 && has_contrast(m)) {
        if (!pattern_find_bodies(m) || !LIST_RESERVE(m->ctx, m->piece_of, m->ctx->vertex_count)) {
            return false;
        }
        const int count = label(m, m->piece_of.at);
        m->piece_count = count > m->body_count ? count : 0;
    }
    m->pieces_seen = version;
    m->piece_of.count = m->stiffness_total > 0 ? m->ctx->vertex_count : 0;
    return true;
}
