// Finds the faces that share an edge, by sorting each face's uses of its edges.
#ifndef CELLS_EDGES_H
#define CELLS_EDGES_H

#include <stdlib.h>

typedef struct {
    int low, high; // its ends
    int owner;     // the caller's number for the face, or for that side of it
} edge_use;

static inline edge_use edge_use_of(int from, int to, int owner) {
    return (edge_use){from < to ? from : to, from < to ? to : from, owner};
}

static inline int edge_compare_uses(const void *first, const void *second) {
    const edge_use *a = first, *b = second;
    if (a->low != b->low) {
        return a->low - b->low;
    }
    return a->high != b->high ? a->high - b->high : a->owner - b->owner;
}

// Brings the uses of each edge together, in the order of their owners.
static inline void edge_sort_uses(edge_use *uses, size_t count) {
    qsort(uses, count, sizeof *uses, edge_compare_uses);
}

// In a sorted list, where the uses of the same edge as `first` end.
static inline size_t edge_end_of_uses(const edge_use *uses, size_t count, size_t first) {
    size_t end = first + 1;
    while (end < count && uses[end].low == uses[first].low && uses[end].high == uses[first].high) {
        end++;
    }
    return end;
}

#endif
