// The shape functions of each kind of cell.
#ifndef CELLS_FUNCTIONS_H
#define CELLS_FUNCTIONS_H

#include "cells/cells.h"

#include <string.h>

// Every reference cell is a simplex on its first axes, times a line on each of the others.
static inline int cell_simplex_axes(condense_cell_kind kind) {
    const cell_layout *layout = cell_layout_of(kind);
    if (cell_is_simplex(kind)) {
        return layout->shape->dimension;
    }
    return layout->first_order == CONDENSE_WEDGE6 ? 2 : 1;
}

// A node's place in the reference cell.
static inline void cell_node_position(const cell_shape *shape, int node, double position[3]) {
    const unsigned mask = cell_node_mask(shape, node);
    for (int axis = 0; axis < 3; axis++) {
        double sum = 0;
        for (int corner = 0; corner < shape->corner_count; corner++) {
            sum += mask >> corner & 1 ? shape->corners[corner][axis] : 0;
        }
        position[axis] = sum / __builtin_popcount(mask);
    }
}

// A value and its gradient.
typedef struct {
    double value, slope[3];
} cell_jet;

// One minus the sum of a run of axes, or with `own` one axis itself.
static inline cell_jet cell_barycentric(const double point[3], int first, int end, bool own) {
    cell_jet L = {own ? 0 : 1, {0}};
    for (int axis = first; axis < end; axis++) {
        L.slope[axis] = own ? 1 : -1;
        L.value += L.slope[axis] * point[axis];
    }
    return L;
}

// Lagrange's shape function has a factor for each barycentric coordinate L that is not zero at its
// node: L at first order; at second order 2 L where the node has 1/2, and L (2 L - 1) where 1.
static inline cell_jet cell_with_factor(cell_jet N, cell_jet L, double at_node, bool first_order) {
    if (at_node == 0) {
        return N;
    }
    const bool curved = at_node == 1 && !first_order;
    const double factor = curved ? L.value * (2 * L.value - 1) : L.value / at_node;
    const double rate = curved ? 4 * L.value - 1 : 1 / at_node;
    for (int axis = 0; axis < 3; axis++) {
        N.slope[axis] = N.slope[axis] * factor + N.value * rate * L.slope[axis];
    }
    N.value *= factor;
    return N;
}

static inline cell_jet cell_lagrange(condense_cell_kind kind, int node, const double point[3]) {
    const cell_shape *shape = cell_layout_of(kind)->shape;
    const int simplex_axes = cell_simplex_axes(kind);
    double place[3];
    cell_node_position(shape, node, place);
    cell_jet N = {1, {0}};
    for (int axis = 0; axis < shape->dimension; axis++) {
        N = cell_with_factor(N, cell_barycentric(point, axis, axis + 1, true), place[axis],
                             cell_is_first_order(kind));
        if (axis + 1 >= simplex_axes) {
            const int first = axis < simplex_axes ? 0 : axis;
            N = cell_with_factor(N, cell_barycentric(point, first, axis + 1, false),
                                 cell_barycentric(place, first, axis + 1, false).value,
                                 cell_is_first_order(kind));
        }
    }
    return N;
}

// Each node's shape function at a point of the reference cell, and its gradient there.
static inline void cell_shape_functions(condense_cell_kind kind, const double point[3],
                                        double *values, double slopes[][3]) {
    const cell_layout *layout = cell_layout_of(kind);
    const bool serendipity =
        kind == CONDENSE_QUAD8 || kind == CONDENSE_WEDGE15 || kind == CONDENSE_HEX20;
    const int count = layout->node_count;
    const int complete = serendipity ? cell_layout_of(kind + 1)->node_count : count;
    for (int node = 0; node < complete; node++) {
        const cell_jet N = cell_lagrange(kind, node, point);
        if (node < count) {
            values[node] = N.value;
            memcpy(slopes[node], N.slope, sizeof N.slope);
            continue;
        }
        for (int a = 0; a < count; a++) {
            const double weight = cell_weight_in_middle(cell_node_mask(layout->shape, a),
                                                        cell_node_mask(layout->shape, node));
            values[a] += weight * N.value;
            for (int axis = 0; axis < 3; axis++) {
                slopes[a][axis] += weight * N.slope[axis];
            }
        }
    }
}

#endif
