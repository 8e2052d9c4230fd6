// Pressure on an open patch, whose load need not have an energy.
#ifndef FEM_FOLLOWER_H
#define FEM_FOLLOWER_H

#include "fem/part.h"

typedef struct {
    int vertex;
    unsigned axes_across; // a mask of those at right angles to the rim
} fem_rim_vertex;

struct fem_follower {
    int rim_count;
    fem_rim_vertex *rim; // of the whole patch

    // Within a solve.
    bool held;            // pins hold the rim, so the load has an energy
    double next_progress; // at which the anchors move; 0 until the residual with them is known
    double *moves;        // each anchor's last
};

// Makes the term follow its solves, from these positions.
void fem_follower_start(fem_part *part, const double *x);

#endif
