// Runs a part's kernel as the solver would, to read what it finds.
#ifndef FEM_FEED_H
#define FEM_FEED_H

#include "fem/part.h"

enum { FEM_MOST_READINGS = FEM_READINGS * FEM_MOST_POINTS };

// One batch of a part's rows.
typedef struct {
    _Alignas(64) double x[3 * CELL_MAX_NODES][SOLVER_LANES];
    double parameters[FEM_MOST_PARAMETERS][SOLVER_LANES];
    double energy[SOLVER_LANES];
    double readings[FEM_MOST_READINGS][SOLVER_LANES]; // or the gradient
    int count;
} fem_feed;

// Takes up to SOLVER_LANES rows from `first` on. `user` is the kernel's.
void fem_feed_rows(const condense_fem *fem, const fem_part *part, const double *x, int first,
                   fem_kernel *kernel, void *user, fem_feed *feed);

// How many points a solid's `measure` reads.
static inline int fem_feed_point_count(const fem_part *part) {
    return part->constants.form.scheme == FEM_QUADRATURE ? part->constants.rule->point_count : 1;
}

// Takes a NULL handle, as an error.
solver_error fem_check_positions(condense_fem *fem, const double *x);

#endif
