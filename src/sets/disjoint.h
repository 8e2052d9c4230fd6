// Items in disjoint sets, as a forest: parents[i] == i at a root. The lower root wins a join, so
// that roots seldom change and paths stay short.
#ifndef SETS_DISJOINT_H
#define SETS_DISJOINT_H

#include <stdbool.h>

static inline void set_reset(int *parents, int count) {
    for (int item = 0; item < count; item++) {
        parents[item] = item;
    }
}

static inline int set_find(int *parents, int item) {
    for (; parents[item] != item; item = parents[item]) {
        parents[item] = parents[parents[item]];
    }
    return item;
}

// Returns whether they were apart.
static inline bool set_join(int *parents, int item, int other) {
    const int a = set_find(parents, item), b = set_find(parents, other);
    if (a != b) {
        parents[a > b ? a : b] = a > b ? b : a;
    }
    return a != b;
}

// Leaves each vertex with the lowest one that `cells` join it to.
static inline void set_label_cells(int *parents, int vertex_count, const int *cells, int count,
                                   int corners) {
    set_reset(parents, vertex_count);
    for (int cell = 0; cell < count; cell++, cells += corners) {
        for (int i = 1; i < corners; i++) {
            set_join(parents, cells[0], cells[i]);
        }
    }
    for (int vertex = 0; vertex < vertex_count; vertex++) {
        parents[vertex] = set_find(parents, vertex);
    }
}

#endif
