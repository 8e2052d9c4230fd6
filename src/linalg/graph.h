// The pattern of a symmetric matrix with one block for each pair of coupled vertices. Its values
// are kept apart: block (v, u) for each u <= v, as `dimension` rows of `dimension` numbers.
#ifndef LINALG_GRAPH_H
#define LINALG_GRAPH_H

#include "base/arena.h"
#include "linalg/block.h"

typedef struct {
    arena memory;
    int dimension;
    int block_count;
    int *start;     // the edges of v are start[v] to start[v + 1]
    int *neighbour; // rising, with v itself among them
    int *block;     // of each edge, stored transposed where the neighbour is above v
    int *diagonal;  // the block (v, v)
} graph;

// Groups of vertices that are all coupled to each other.
typedef struct {
    int arity, count;
    const int *vertices;
} graph_cliques;

bool graph_build(context *ctx, int list_count, const graph_cliques *lists, graph *out);
bool graph_copy(context *ctx, const graph *from, graph *out);

// Numbers the connected parts from 0, and returns their count. `queue` is scratch, for each vertex.
int graph_label_parts(const graph *g, int vertex_count, int *labels, int *queue);

// The edge from v to u, or -1.
static inline int graph_find(const graph *g, int v, int u) {
    const int *low = g->neighbour + g->start[v];
    for (int count = g->start[v + 1] - g->start[v]; count > 1; count -= count / 2) {
        low += low[count / 2] <= u ? count / 2 : 0;
    }
    return *low == u ? (int)(low - g->neighbour) : -1;
}

static inline size_t graph_offset(const graph *g, int block) {
    return (size_t)block * g->dimension * g->dimension;
}

// Where the matrix's values hold the diagonal entry of one of v's axes.
static inline size_t graph_diagonal_entry(const graph *g, int v, int axis) {
    return graph_offset(g, g->diagonal[v]) + axis * (g->dimension + 1);
}

// The block (v, neighbour) of one of v's edges.
static inline mat3 graph_block(const graph *g, const double *values, int v, int edge) {
    const mat3 stored = mat3_load(g->dimension, values + graph_offset(g, g->block[edge]));
    return g->neighbour[edge] > v ? mat3_transposed(stored) : stored;
}

static inline mat3 graph_diagonal_block(const graph *g, const double *values, int v) {
    return mat3_load(g->dimension, values + graph_offset(g, g->diagonal[v]));
}

// Row v of the matrix, times x.
vec4 graph_multiply_row(const graph *g, const double *values, int v, const vec4 *x);
// y = A x, with each vertex's `fixed` axes of y zeroed. `fixed` may be NULL.
void graph_multiply(context *ctx, const graph *g, const double *values, const unsigned char *fixed,
                    const vec4 *x, vec4 *y);

// Turns counts, held from [1] on, into the start of each one's run.
static inline void counts_to_starts(int count, int *starts) {
    for (int k = 0; k < count; k++) {
        starts[k + 1] += starts[k];
    }
}

#endif
