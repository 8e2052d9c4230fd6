// An obstacle, and its contacts with the vertices.
#ifndef FEM_OBSTACLE_H
#define FEM_OBSTACLE_H

#include "fem/part.h"

struct fem_obstacle {
    condense_fem *fem;
    int index; // among the obstacles
    condense_fem_shape shape;
    fem_vector point, normal;
    double radius, friction;
    solver_contact *contacts; // by rising vertex
    int count;
};

// The term's `update` callback.
int fem_obstacle_update(void *user, solver_update *update);

#endif
