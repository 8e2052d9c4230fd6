// Items in disjoint classes, as a forest: parents[i] == i at a root, which is its class's lowest.
#ifndef SCENE_PARTITION_H
#define SCENE_PARTITION_H

static inline void partition_start(int *parents, int count) {
    for (int item = 0; item < count; item++) {
        parents[item] = item;
    }
}

static inline int partition_root(int *parents, int item) {
    for (; parents[item] != item; item = parents[item]) {
        parents[item] = parents[parents[item]];
    }
    return item;
}

static inline void partition_join(int *parents, int item, int other) {
    const int root = partition_root(parents, item), other_root = partition_root(parents, other);
    if (root < other_root) {
        parents[other_root] = root;
    } else {
        parents[root] = other_root;
    }
}

// Leaves each vertex with the lowest one that `cells` join it to.
static inline void partition_cells(int *parents, int vertex_count, const int *cells, int count,
                                   int corners) {
    partition_start(parents, vertex_count);
    for (int cell = 0; cell < count; cell++, cells += corners) {
        for (int i = 1; i < corners; i++) {
            partition_join(parents, cells[0], cells[i]);
        }
    }
    for (int vertex = 0; vertex < vertex_count; vertex++) {
        parents[vertex] = partition_root(parents, vertex);
    }
}

#endif
