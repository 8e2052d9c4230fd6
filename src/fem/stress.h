// The stress at the vertices. Each element fits a first-order field to the stress at its points,
// and each vertex takes the mean of those fields there, by volume, for each material apart.
#ifndef FEM_STRESS_H
#define FEM_STRESS_H

#include "fem/feed.h"

typedef struct {
    const condense_fem *fem;
    int material;              // or CONDENSE_FEM_ALL_MATERIALS
    struct fem_tally *tallies; // one for each vertex, and then more for those where materials meet
    int count;
    const fem_rule *rule; // that the weights are for
    double weights[CELL_MAX_NODES][FEM_MOST_POINTS];
} fem_smoothing;

// These two return false for lack of memory. The caller finishes in any case.
bool fem_smoothing_start(fem_smoothing *s, const condense_fem *fem, int material);
// `feed` holds what the part's `measure` read in its rows from `first` on.
bool fem_smoothing_add(fem_smoothing *s, const fem_part *part, int first, const fem_feed *feed);
// Releases the memory. `stresses` may be NULL.
void fem_smoothing_finish(fem_smoothing *s, double *stresses);

#endif
