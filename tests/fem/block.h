// A block of cells of any kind, mapped from the unit square or cube, with its solver.
#ifndef TESTS_FEM_BLOCK_H
#define TESTS_FEM_BLOCK_H

#include "cells/functions.h"
#include "fem/probe.h"
#include <stdbool.h>

// NOLINTBEGIN(bugprone-macro-parentheses): `kind` is declared here
#define EACH_KIND(kind)                                                                            \
    for (condense_cell_kind kind = CONDENSE_TRIANGLE3; kind <= CONDENSE_HEX27; kind++)
// NOLINTEND(bugprone-macro-parentheses)

// Moves a point, and keeps the orientation.
typedef void block_map(double point[3]);

typedef struct {
    condense_cell_kind kind;
    int cells[3];      // default 1
    double lengths[3]; // default 1; applied before the map
    block_map *map;
    double jitter; // of every node inside, in cells
    bool mixed;    // every other column of triangles or wedges is a quadrilateral or a hexahedron
    bool mirrored; // every cell is wound the other way
    bool attached;
    condense_fem_material material;
    solver_options options; // the default tolerance is 1e-9
} block_plan;

typedef struct {
    int count;
    unsigned char *kinds;
    int *starts, *nodes;
} block_cells;

typedef struct {
    block_plan plan;
    int d, count;
    int (*places)[3]; // of the vertices, on a lattice with two steps to a cell
    int *vertex_at;
    block_cells cells;
    condense_fem *fem;
    solver_handle *solver;
    double *rest, *x, *forces;
    unsigned char *pinned; // each vertex's axes, which stay where `targets` has them
    double *targets;
} block;

// Sides are masks.
enum { X_LOW = 1, X_HIGH = 2, Y_LOW = 4, Y_HIGH = 8, Z_LOW = 16, Z_HIGH = 32, ALL_SIDES = 63 };
enum { ALL_AXES = 7 };

static inline int block_dimension(condense_cell_kind kind) {
    return cell_layout_of(kind)->shape->dimension;
}

static inline condense_cells block_view(const block_cells *cells) {
    return (condense_cells){cells->kinds, cells->starts, cells->nodes};
}

block block_create(block_plan plan);
void block_destroy(block *b);
bool block_is_on(const block *b, int vertex, unsigned sides);
// The vertex at these shares of the unit cube.
int block_vertex(const block *b, double x, double y, double z);
// Wound outwards.
block_cells block_faces(const block *b, unsigned sides);
void block_release_cells(block_cells *cells);

void block_pin(block *b, unsigned sides, unsigned axes);
void block_add_pressure(block *b, unsigned sides, double pressure);
// Adds an even dead load, for each unit of rest area.
void block_add_traction(block *b, unsigned sides, int axis, double traction);
// Gives the solver the pins and forces, and the terms if it lacks them.
void block_install(block *b);
// Installs, and fails unless the static solve converges.
solver_stats block_solve(block *b);
double block_move(const block *b, int vertex, int axis);
double block_reaction(const block *b, unsigned sides, int axis);
// Six for each vertex. The caller frees them.
double *block_stresses(const block *b);

// Keeps the cells' edges from being straight or parallel.
void block_warp(double p[3]);
// Sets x to an even strain, plus noise of this size.
void block_disturb(block *b, double amount);
// Installs, and fails unless every term's derivatives at x match differences.
void block_check_terms(block *b);

#endif
