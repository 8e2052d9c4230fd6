// The parts of the test program that needs no outside files. Each returns its count of failures.
#ifndef TESTS_MESH_SUITES_H
#define TESTS_MESH_SUITES_H

#include "mesh/support.h"

int test_abaqus(void);
int test_cells(void);
int test_formats(void);
int test_geometry(void);
int test_memory(void);
int test_kinds(void);
int test_numbers(void);
int test_orders(void);
int test_precision(void);
int test_recognition(void);
int test_refusals(void);
int test_surfaces(void);

// The same two tets in each text format: element 0 is in the first group, element 1 in the second,
// and vertices 0, 1 and 2 are the first vertex set.
typedef struct {
    const char *path, *text;
} sample_file;
enum { SAMPLE_COUNT = 11 };
extern const sample_file samples[SAMPLE_COUNT];
// A second-order tet on a wedge, beside a hexahedron; and a unit square in each format for
// surfaces.
enum { MIXED_DECK, SQUARE_OBJ, SQUARE_PLY, SQUARE_STL, OTHER_SAMPLE_COUNT };
extern const sample_file other_samples[OTHER_SAMPLE_COUNT];
// Writes those that TetGen's sample needs beside it.
void write_companions(void);

#endif
