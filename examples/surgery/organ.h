// A liver of 22 x 15 x 7 cm, with z up. Its thick end lies fixed on a bed, and its thin lobe juts
// out along x.
#ifndef SURGERY_ORGAN_H
#define SURGERY_ORGAN_H

#include <condense/fem.h>
#include <condense/mesh.h>
#include <stdbool.h>

enum { ORGAN_HEALTHY, ORGAN_BURNT }; // its materials

typedef struct {
    int cells[3];        // of the grid that it was shaped from
    condense_mesh *mesh; // its elements follow the cuts
    condense_fem *fem;
    solver_handle *solver;
    const char *error; // the cause, once a function has returned false

    int vertex_count;
    double *rest, *x, *v; // with room for a cut
    int *material_of;
    int fixed_count, *pins; // with room for more pins after the fixed ones
    double *targets;
    int *chosen, *changes; // scratch for an edit of elements
} organ;

// The body hangs at rest. Destroy it also after a failure.
bool organ_create(organ *o, const int cells[3], const solver_options *options);
void organ_destroy(organ *o);

// The vertex that was at this node of the grid.
int organ_vertex(const organ *o, int i, int j, int k);
double organ_distance(const double *a, const double *b);

// Each returns whether a call succeeded, and otherwise notes the cause.
bool organ_check_solver(organ *o, solver_error error);
bool organ_check_fem(organ *o, solver_error error);

#endif
