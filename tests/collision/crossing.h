// A test for crossed surfaces that shares nothing with the library.
#ifndef TESTS_COLLISION_CROSSING_H
#define TESTS_COLLISION_CROSSING_H

// Counts the pairs of faces in which an edge of one passes through the other. Faces have
// `dimension` vertices, and `x` that many numbers for each vertex. What only touches does not
// count. `first` is NULL, or gets the two faces of one such pair.
int crossing_count(int dimension, const double *x, int face_count, const int *faces, int *first);

#endif
