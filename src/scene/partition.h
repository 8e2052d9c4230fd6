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

#endif
