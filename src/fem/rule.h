// The shape functions of each kind of cell, at the points of a quadrature rule.
#ifndef FEM_RULE_H
#define FEM_RULE_H

#include "cells/functions.h"

enum { FEM_MOST_POINTS = 27, FEM_MOST_PRESSURE_MODES = 4 };

// Every reference cell is a simplex on its first axes, times a line on each of the others.
typedef struct {
    condense_cell_kind kind;
    int dimension, simplex_axes, node_count, point_count;
    double weights[FEM_MOST_POINTS];
    double points[FEM_MOST_POINTS][3];
    double values[FEM_MOST_POINTS][CELL_MAX_NODES];
    double slopes[FEM_MOST_POINTS][CELL_MAX_NODES][3];
} fem_rule;

// Both rules of a kind have positive weights, and integrate a straight cell's stiffness in full.
// The fine one also serves for masses, for pressure and for curved tets.
void fem_rule_fill(condense_cell_kind kind, bool fine, fem_rule *rule);

#endif
