// Nested dissection, on threads: a graph is cut in two, and each half likewise, down to small
// pieces. A cut's vertices are eliminated after both of its halves.
#ifndef LINALG_DISSECTION_H
#define LINALG_DISSECTION_H

#include "linalg/graph.h"

// Sets each `stage[v]` of the `count` vertices, which lie at x. Stages are under `count`, and are
// to be eliminated in rising order. The graph's other vertices count as absent.
bool dissection_run(context *ctx, const graph *g, const vec4 *x, int count, const int *vertices,
                    int *stage);

#endif
