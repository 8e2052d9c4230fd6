// Random block matrices of many shapes, each with a factor. They last for one test.
#ifndef TESTS_CORE_MATRIX_H
#define TESTS_CORE_MATRIX_H

#include "core/check.h"
#include "linalg/factor.h"

typedef enum { LONE, CHAIN, STAR, CLIQUE, ISLANDS, TANGLE, LATTICE, BAND } shape;

typedef struct {
    context ctx;
    graph pattern;
    factor *f;
    factor_request request;
    double *values;
    unsigned char *fixed;
} matrix;

// Positive definite, with some axes fixed. Its request is for doubles.
matrix *random_matrix(shape kind, int d, int n, isa_level isa, int threads);
void fill_values(matrix *m);

int size_of(const matrix *m);
bool is_fixed(const matrix *m, int k);

// Vertex v's is (v, 0, 0).
vec4 *vectors_of(matrix *m);
vec4 *random_vectors(matrix *m);

typedef void entry_visitor(const matrix *m, int row, int column, size_t place, void *data);
// The stored entries on free axes.
void visit_entries(const matrix *m, entry_visitor *visit, void *data);
// With the identity on fixed axes.
double *dense_matrix(const matrix *m);

// Returns whether it is definite.
bool compute(matrix *m);
// Solves A x = A known, and returns the error in energy as a share of the answer's.
double solve_error(matrix *m);

typedef struct {
    long requests, live, failing; // the request that fails, counted from 1
    size_t bytes;                 // of all requests
    bool counting;
} memory_ledger;

extern memory_ledger ledger;
// Gives the matrix an allocator that keeps the ledger.
void watch_memory(matrix *m);
// Runs `body` with each of its requests failing in turn, and then with none. Returns how often.
long fail_each_request(void (*body)(void));

#endif
