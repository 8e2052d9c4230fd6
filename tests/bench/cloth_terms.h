// A cloth as two host terms: stretch on each triangle, and bending across each inner edge.
#ifndef CLOTH_TERMS_H
#define CLOTH_TERMS_H

#include <condense/solver.h>

typedef struct {
    double stretch_stiffness; // Young's modulus times thickness, in N/m
    double poisson;
    double bending_stiffness; // moment per width over curvature, in N m
    double density;           // in kg/m^2
} cloth_fabric;

// Gives a three-dimensional solver the cloth's masses and its two terms, stretch first. The
// triangles, of three vertices each, lie in one plane at `rest`.
solver_error cloth_install(solver_handle *solver, const cloth_fabric *fabric, int vertex_count,
                           const double *rest, int triangle_count, const int *triangles);

#endif
