// The shape of a Cholesky factor, for an ordering of the vertex graph. All counts and
// indices are in vertices, and a "column" is a vertex's place in the elimination order.
#ifndef LINALG_SYMBOLIC_H
#define LINALG_SYMBOLIC_H

#include "linalg/ordering.h"

// A block of the matrix on or below the diagonal.
typedef struct {
    int row;
    int local_row; // among the rows of its column's supernode
    int block;
    bool transposed;
} symbolic_entry;

// Consecutive columns with the same rows. Descendants come straight before their ancestor.
typedef struct {
    int first, width;
    int height; // its own columns, then the rows below them
    int parent; // or -1
    int child_count;
    int group; // of the ordering, by which it is known from one shape to the next
    int *rows; // rising
} supernode;

// All zero is empty.
typedef struct {
    buffer memory;
    int dimension, vertex_count;
    int size;
    int *order;  // the vertex of each column, and after them the vertices that have none
    int *column; // of each vertex, or -1 where it has no home in the ordering
    int *entry_start;
    symbolic_entry *entries; // by column, then by row
    int supernode_count, group_count;
    supernode *supernodes;
    int *supernode_of; // each column
    int row_total, tallest;
    double nonzeros, flops; // in scalars
    bool reordered;         // its groups are not those of the shape before it
} symbolic;

// Replaces `s`. The order `o`, which may be empty, is kept while it costs little more than it did.
// The `material` pairs choose it, which are all of g's if that is NULL.
bool symbolic_analyse(context *ctx, const graph *g, const graph *material,
                      const unsigned char *fixed, const vec4 *x, ordering *o, symbolic *s);

// A body of a few hundred vertices, of which there may be thousands. Its factor holds no work space
// between factorisations, and is computed whole in less time than it takes to plan a part.
static inline bool symbolic_is_small(const symbolic *s) { return s->nonzeros <= 1 << 17; }

// In scalars.
static inline double supernode_entries(int dimension, const supernode *node) {
    const double m = dimension * node->height, below = m - dimension * node->width;
    return (m * (m + 1) - below * (below + 1)) / 2;
}

// A matrix as the factorisations read it: S A S + shift I, where S is one over the root of A's
// diagonal. A fixed axis has a zero in S, and a one on the diagonal.
typedef struct {
    const double *values;
    const vec4 *scale; // of each column
    double shift;
} scaled_matrix;

static inline double scaled_entry(int d, const scaled_matrix *A, int column,
                                  const symbolic_entry *entry, int i, int j) {
    if (entry->row == column && i == j) {
        return 1 + A->shift;
    }
    const double *block = A->values + (size_t)entry->block * d * d;
    return block[entry->transposed ? j * d + i : i * d + j] * A->scale[entry->row][i] *
           A->scale[column][j];
}

#endif
