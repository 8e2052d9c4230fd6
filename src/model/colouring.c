#include "model/colouring.h"

#include "model/pattern.h"

// Greedy: each vertex takes the lowest colour that no earlier neighbour has.
static void assign_colours(const model *m, const graph *g, colouring *c, int *colour,
                           int *taken_by) {
    const int n = m->ctx->vertex_count;
    c->count = 0;
    for (int v = 0; v < n; v++) {
        for (int edge = g->start[v]; g->neighbour[edge] < v; edge++) {
            taken_by[colour[g->neighbour[edge]]] = v + 1;
        }
        while (taken_by[colour[v]] == v + 1) {
            colour[v]++;
        }
        c->count = MAX(c->count, colour[v] + 1);
        c->start[colour[v] + 2]++;
    }
    counts_to_starts(c->count, c->start + 1);
    for (int v = 0; v < n; v++) {
        c->vertices[c->start[colour[v] + 1]++] = v;
    }
}

static bool lay_out_colour(model *m, colouring *c, const int *colour, int wanted, int k) {
    const term *t = &m->terms.at[k];
    layout *out = &c->layouts[(size_t)wanted * m->terms.count + k];
    int count = 0;
    for (int corner = 0; corner < t->host.count * t->host.arity; corner++) {
        if (colour[t->stencils[corner]] == wanted) {
            t->order[count++] = corner / t->host.arity;
        }
    }
    if (!layout_allocate(m->ctx, &c->memory, &t->host, count, out)) {
        return false;
    }
    const layout_source source = model_layout_source(m, t);
    layout_fill(&source, count, out);
    return true;
}

bool colouring_update(model *m, colouring *c) {
    context *ctx = m->ctx;
    if (c->version == m->term_version + 1) {
        return true;
    }
    arena_clear(ctx, &c->memory);
    c->version = 0;
    int *colour = arena_take(ctx, &c->memory, (size_t)2 * ctx->vertex_count + 1, sizeof *colour);
    TAKE(ctx, &c->memory, c->start, ctx->vertex_count + 2);
    TAKE(ctx, &c->memory, c->vertices, ctx->vertex_count);
    graph pairs;
    if (c->memory.failed || !pattern_of_all_terms(m, &pairs)) {
        return false;
    }
    assign_colours(m, &pairs, c, colour, colour + ctx->vertex_count);
    arena_clear(ctx, &pairs.memory);
    bool ok = TAKE(ctx, &c->memory, c->layouts, (size_t)c->count * m->terms.count) != NULL;
    for (int k = 0; ok && k < c->count * m->terms.count; k++) {
        ok = lay_out_colour(m, c, colour, k / m->terms.count, k % m->terms.count);
    }
    c->version = ok ? m->term_version + 1 : 0;
    return ok;
}
