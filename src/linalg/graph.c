#include "linalg/graph.h"

#include "base/tasks.h"
#include <limits.h>

typedef struct {
    const int *vertices;
    int arity;
} clique;

// The cliques round each vertex.
typedef struct {
    int *start;
    clique *cliques;
    int *seen;
} incidence;

static bool find_incidence(context *ctx, arena *scratch, int list_count, const graph_cliques *lists,
                           incidence *in) {
    const int n = ctx->vertex_count;
    size_t corners = 0;
    for (int l = 0; l < list_count; l++) {
        corners += (size_t)lists[l].arity * lists[l].count;
    }
    if (corners > INT_MAX) {
        return FAIL(ctx, SOLVER_TOO_LARGE, "the terms' stencils hold over %d vertices", INT_MAX);
    }
    TAKE(ctx, scratch, in->start, n + 2);
    TAKE(ctx, scratch, in->seen, n);
    TAKE(ctx, scratch, in->cliques, corners);
    if (scratch->failed) {
        return false;
    }
    for (int l = 0; l < list_count; l++) {
        for (int k = 0; k < lists[l].arity * lists[l].count; k++) {
            in->start[lists[l].vertices[k] + 2]++;
        }
    }
    counts_to_starts(n, in->start + 1);
    for (int l = 0; l < list_count; l++) {
        const int arity = lists[l].arity;
        for (int k = 0; k < arity * lists[l].count; k++) {
            in->cliques[in->start[lists[l].vertices[k] + 1]++] =
                (clique){lists[l].vertices + k - k % arity, arity};
        }
    }
    return true;
}

// Counts v's neighbours. With `next`, also appends v to each one's list, which leaves lists sorted.
static int visit_neighbours(const incidence *in, int v, int mark, int *next, int *neighbour) {
    int count = 1;
    in->seen[v] = mark;
    if (next) {
        neighbour[next[v]++] = v;
    }
    for (int c = in->start[v]; c < in->start[v + 1]; c++) {
        for (int k = 0; k < in->cliques[c].arity; k++) {
            const int u = in->cliques[c].vertices[k];
            if (in->seen[u] != mark) {
                in->seen[u] = mark;
                count++;
                if (next) {
                    neighbour[next[u]++] = v;
                }
            }
        }
    }
    return count;
}

static bool fill(context *ctx, arena *scratch, const incidence *in, graph *g) {
    const int n = ctx->vertex_count;
    int *next = arena_take(ctx, scratch, n, sizeof *next);
    TAKE(ctx, &g->memory, g->start, n + 1);
    if (!next || !g->start) {
        return false;
    }
    for (int v = 0; v < n; v++) {
        const int count = visit_neighbours(in, v, v + 1, NULL, NULL);
        if (g->start[v] > INT_MAX / 2 - count) {
            return FAIL(ctx, SOLVER_TOO_LARGE, "over %d pairs of vertices are coupled",
                        INT_MAX / 4);
        }
        next[v] = g->start[v];
        g->start[v + 1] = g->start[v] + count;
    }
    TAKE(ctx, &g->memory, g->neighbour, g->start[n]);
    TAKE(ctx, &g->memory, g->block, g->start[n]);
    TAKE(ctx, &g->memory, g->diagonal, n);
    if (g->memory.failed) {
        return false;
    }
    for (int v = 0; v < n; v++) {
        visit_neighbours(in, v, -v - 1, next, g->neighbour);
    }
    for (int v = 0; v < n; v++) {
        int edge = g->start[v];
        for (; g->neighbour[edge] < v; edge++) {
            g->block[edge] = g->block[next[g->neighbour[edge]]++] = g->block_count++;
        }
        g->block[edge] = g->diagonal[v] = g->block_count++;
        next[v] = edge + 1;
    }
    return true;
}

bool graph_build(context *ctx, int list_count, const graph_cliques *lists, graph *out) {
    arena scratch = {0};
    incidence in = {0};
    *out = (graph){.dimension = ctx->dimension};
    const bool ok =
        find_incidence(ctx, &scratch, list_count, lists, &in) && fill(ctx, &scratch, &in, out);
    arena_clear(ctx, &scratch);
    if (!ok) {
        arena_clear(ctx, &out->memory);
    }
    return ok;
}

bool graph_copy(context *ctx, const graph *from, graph *out) {
    const size_t n = ctx->vertex_count, edges = from->start[n];
    *out = (graph){.dimension = from->dimension, .block_count = from->block_count};
    TAKE(ctx, &out->memory, out->start, n + 1);
    TAKE(ctx, &out->memory, out->neighbour, edges);
    TAKE(ctx, &out->memory, out->block, edges);
    TAKE(ctx, &out->memory, out->diagonal, n);
    if (out->memory.failed) {
        arena_clear(ctx, &out->memory);
        return false;
    }
    memcpy(out->start, from->start, (n + 1) * sizeof *out->start);
    memcpy(out->neighbour, from->neighbour, edges * sizeof *out->neighbour);
    memcpy(out->block, from->block, edges * sizeof *out->block);
    memcpy(out->diagonal, from->diagonal, n * sizeof *out->diagonal);
    return true;
}

static inline vec4 multiply_row(int d, const graph *g, const double *values, int v, const vec4 *x) {
    double sum[3] = {0};
    for (int edge = g->start[v]; edge < g->start[v + 1]; edge++) {
        const int u = g->neighbour[edge], row = u > v ? 1 : d, column = u > v ? d : 1;
        const double *block = values + (size_t)g->block[edge] * d * d;
        for (int i = 0; i < d; i++) {
            for (int j = 0; j < d; j++) {
                sum[i] += block[i * row + j * column] * x[u][j];
            }
        }
    }
    return (vec4){sum[0], sum[1], sum[2], 0};
}

vec4 graph_multiply_row(const graph *g, const double *values, int v, const vec4 *x) {
    return g->dimension == 3   ? multiply_row(3, g, values, v, x)
           : g->dimension == 2 ? multiply_row(2, g, values, v, x)
                               : multiply_row(1, g, values, v, x);
}

typedef struct {
    const graph *g;
    const double *values;
    const unsigned char *fixed;
    const vec4 *x;
    vec4 *y;
} product;

enum { ROWS_AHEAD = 8 };

// The blocks of a row's later neighbours lie in their rows, which memory has not yet brought.
// GCC drops a call of this that it has not inlined.
__attribute__((always_inline)) static inline void prefetch_row(const product *p, int v) {
    const graph *g = p->g;
    for (int edge = g->start[v + 1] - 1; g->neighbour[edge] > v; edge--) {
        __builtin_prefetch(p->values + graph_offset(g, g->block[edge]));
        __builtin_prefetch(p->values + graph_offset(g, g->block[edge] + 1) - 1);
    }
}

static void multiply_part(void *data, int part, int begin, int end) {
    (void)part;
    const product *p = data;
    for (int v = begin; v < end; v++) {
        prefetch_row(p, MIN(v + ROWS_AHEAD, end - 1));
        p->y[v] =
            vec4_without(graph_multiply_row(p->g, p->values, v, p->x), p->fixed ? p->fixed[v] : 0);
    }
}

void graph_multiply(context *ctx, const graph *g, const double *values, const unsigned char *fixed,
                    const vec4 *x, vec4 *y) {
    tasks_over_vertices(ctx, multiply_part, &(product){g, values, fixed, x, y});
}

int graph_label_parts(const graph *g, int vertex_count, int *labels, int *queue) {
    int count = 0;
    memset(labels, -1, vertex_count * sizeof *labels);
    for (int first = 0; first < vertex_count; first++) {
        if (labels[first] >= 0) {
            continue;
        }
        labels[first] = count;
        queue[0] = first;
        for (int next = 0, end = 1; next < end; next++) {
            for (int edge = g->start[queue[next]]; edge < g->start[queue[next] + 1]; edge++) {
                if (labels[g->neighbour[edge]] < 0) {
                    labels[g->neighbour[edge]] = count;
                    queue[end++] = g->neighbour[edge];
                }
            }
        }
        count++;
    }
    return count;
}
