// The size of an element, going by its corners.
#ifndef MESH_MEASURE_H
#define MESH_MEASURE_H

#include "mesh/elements.h"

// Signed volumes or areas. A surface's have no sign.
typedef struct {
    double volume;
    double least, most; // that it would have if it were everywhere as at one of its Gauss points
} mesh_size;

mesh_size mesh_measure(const condense_mesh *mesh, int index);
// The volume up to which the element counts as flat.
double mesh_flat_volume(const condense_mesh *mesh, int index);

static inline bool mesh_is_flat(mesh_size size, double flat_volume) {
    return size.most <= flat_volume && size.least >= -flat_volume;
}

#endif
