// The shape of a Cholesky factor, from CHOLMOD's analysis of the vertex graph. All counts and
// indices are in vertices, and a "column" is a vertex's place in the elimination order.
#ifndef LINALG_SYMBOLIC_H
#define LINALG_SYMBOLIC_H

#include "linalg/graph.h"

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
    int *rows;  // rising
} supernode;

typedef struct {
    arena memory;
    int dimension;
    int size;
    int *order;  // the vertex of each column, and after them the vertices that have none
    int *column; // of each vertex, or -1 where every axis was fixed
    int *entry_start;
    symbolic_entry *entries; // by column, then by row
    int supernode_count;
    supernode *supernodes;
    int *supernode_of; // each column
    int row_total, tallest;
    size_t largest_update, tallest_update; // CHOLMOD's workspace
    double nonzeros, flops;                // in scalars
    double ordered_flops;                  // when the order was chosen
    bool reordered;
} symbolic;

// Replaces `s`, which may be empty. Its order is kept while that costs little more than it did.
// Only the `material` pairs choose it, which are all of g's if that is NULL.
bool symbolic_analyse(context *ctx, const graph *g, const graph *material,
                      const unsigned char *fixed, symbolic *s);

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
