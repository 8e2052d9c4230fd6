// A view of one element of a finished mesh, and of its faces.
#ifndef MESH_ELEMENTS_H
#define MESH_ELEMENTS_H

#include "cells/cells.h"

#include <condense/mesh.h>
#include <stdbool.h>

enum { MESH_FACE_CORNERS = 4, MESH_MOST_FACES = 6 };

// Three or four corners in a ring, or the two ends of an edge. The places left over hold -1.
typedef struct {
    int corners[MESH_FACE_CORNERS];
} mesh_ring;

typedef struct {
    const cell_shape *shape;
    const int *corners;
} mesh_element;

// `elements` comes first, since a host may have changed it.
static inline mesh_element mesh_element_at(const condense_mesh *mesh, int index) {
    if (mesh->corners) {
        const condense_cell_kind kind = mesh->corners == 4 ? CONDENSE_TET4 : CONDENSE_TRIANGLE3;
        return (mesh_element){cell_layout_of(kind)->shape, mesh->elements + mesh->corners * index};
    }
    return (mesh_element){cell_layout_of(mesh->cells.kinds[index])->shape,
                          mesh->cells.nodes + mesh->cells.starts[index]};
}

static inline int mesh_cell_dimension(const condense_mesh *mesh) {
    return mesh->corners ? mesh->corners - 1 : mesh->cell_dimension;
}

// Wound outwards if the element is positive.
static inline mesh_ring mesh_face_of(mesh_element element, int face) {
    const signed char *places = element.shape->faces[face];
    const int *corners = element.corners, count = cell_face_corner_count(element.shape, face);
    return (mesh_ring){{corners[places[0]], corners[places[1]], count > 2 ? corners[places[2]] : -1,
                        count > 3 ? corners[places[3]] : -1}};
}

static inline int mesh_ring_size(mesh_ring ring) {
    return 2 + (ring.corners[2] >= 0) + (ring.corners[3] >= 0);
}

#endif
