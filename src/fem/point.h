// The material at one point of a vector of cells, and the way back from there to the cells' nodes.
// Every model is compiled once, out of line, so that any cell can call it.
#ifndef FEM_POINT_H
#define FEM_POINT_H

#include "fem/element.h"

// A vector of cells within a batch. Each array starts at the vector's first lane.
typedef struct {
    const fem_constants *constants;
    const double *x, *start, *parameters, *geometry;
    double *energy, *gradient, *hessian;
    double time_step;
} fem_cells;

// In two dimensions the third axis of F and `start` is unstretched. Plane stress then changes F.
typedef struct {
    lanes F[3][3], start[3][3];
    lanes pressure; // as an element's
} fem_point;

// The response is for a unit of volume. Its K[a][b][i][j] is the derivative of P[i][a] in F[j][b],
// with all entries filled.
void ISA_NAME(fem_point_respond)(const fem_cells *cells, fem_point *point, bool stiffness,
                                 fem_response *r);
// Writes the readings for that point.
void ISA_NAME(fem_point_read)(const fem_cells *cells, fem_point *point, lanes P[3][3], lanes volume,
                              double *readings);
// Adds volume g_a . K g_b to the Hessian, where g holds the gradients of the nodes' shape
// functions.
void ISA_NAME(fem_point_add_stiffness)(const fem_cells *cells, lanes g[][3], lanes volume,
                                       const fem_response *r);

KERNEL fem_cells point_cells(const fem_constants *constants, const solver_batch *batch, int lane) {
    const double *parameters = batch->parameters + lane;
    return (fem_cells){constants,
                       batch->x + lane,
                       batch->start ? batch->start + lane : NULL,
                       parameters,
                       parameters + fem_geometry_offset(&constants->form) * SOLVER_LANES,
                       batch->energy + lane,
                       batch->gradient + lane,
                       batch->hessian ? batch->hessian + lane : NULL,
                       batch->time_step};
}

// Entry k of a packed array that starts at the vector's first lane.
KERNEL lanes *point_entry(double *array, int k) { return (lanes *)(array + k * SOLVER_LANES); }

// A node's position from the first node's, which keeps the digits of a small cell.
KERNEL lanes point_offset(const double *x, int d, int node, int axis) {
    return packed_load(x, node * d + axis, 0) - packed_load(x, axis, 0);
}

KERNEL void point_clear_hessian(int size, double *hessian) {
    for (int row = 0; row < size; row++) {
        for (int column = 0; column <= row; column++) {
            *point_entry(hessian, row * size + column) = lanes_of(0);
        }
    }
}

// What a modulus is multiplied by. Damping's are viscosities.
KERNEL double point_rate(const fem_cells *cells) {
    return cells->constants->form.model == FEM_DAMPING ? element_rate(cells->time_step) : 1;
}

#endif
