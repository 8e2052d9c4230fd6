// The rest shape of one triangle or tet.
#ifndef FEM_SHAPE_H
#define FEM_SHAPE_H

#include "fem/handle.h"

typedef struct {
    fem_vector edges[3]; // from the first corner to each other one; in 2D the third is the z axis
    fem_vector gradients[3]; // of those corners' shape functions: the inverse of the edge matrix
    double volume;
    double longest_edge;
} fem_shape;

fem_shape fem_shape_of(const condense_fem *fem, const int *corners);
bool fem_shape_is_flat(const fem_shape *shape, int dimension);
// Writes fem_shape_size(dimension, model) parameters, as kernels.h lays them out.
void fem_shape_pack(const fem_shape *shape, int dimension, int model, double *parameters);

#endif
