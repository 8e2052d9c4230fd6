// A sheet on a grid, with its solver.
#ifndef TESTS_SHELL_RIG_H
#define TESTS_SHELL_RIG_H

#include "fem/probe.h"
#include <stdbool.h>

typedef enum { DIAGONALS_ALIKE, DIAGONALS_ALTERNATE, DIAGONALS_AT_RANDOM } rig_diagonals;

typedef struct {
    int cells[2];
    double size[2];
    int margin; // more cells on all sides, which are held
    rig_diagonals diagonals;
    double jitter;      // of the inner vertices, in cells
    bool mixed_winding; // at random
    bool ring;          // its two ends along x are one
    // If given, moves each point of the rectangle from the origin to `size`.
    void (*shape)(double point[3]);
    bool (*holds)(const double point[3]); // likewise, before it is moved
    condense_fem_material material;
    condense_fem_sheet sheet; // but for its arrays
    double warp_direction[3], gravity[3];
    solver_options options; // threads default to 1
} rig_plan;

typedef struct {
    rig_plan plan;
    int columns, count, triangle_count;
    int *triangles;
    double *rest, *x, *v, *forces, *directions;
    unsigned char *axes, *held;
    condense_fem *fem;
    solver_handle *solver;
} rig;

// Makes the mesh alone, and then the rest.
rig rig_lay_out(rig_plan plan);
condense_fem_sheet rig_sheet(const rig *r);
void rig_install(rig *r);
rig rig_create(rig_plan plan);
void rig_destroy(rig *r);

// Counted from the corner at the origin.
static inline int rig_vertex(const rig *r, int i, int j) {
    return (j + r->plan.margin) * r->columns + (i + r->plan.margin) % r->columns;
}

// Applies `axes` and `forces`, and fails unless the solve converges. A step of 0 is statics.
solver_stats rig_solve(rig *r, double h);
double rig_energy(const rig *r);
// The largest principal stretch of any triangle, less 1.
double rig_largest_strain(const rig *r);

#endif
