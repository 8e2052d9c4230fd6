// A sheet while it is added. Side s of a triangle faces its corner s, and is numbered 3 t + s.
#ifndef FEM_SHELL_SHEET_H
#define FEM_SHELL_SHEET_H

#include "fem/material.h"
#include "fem/part.h"
#include "fem/shell/kernels.h"

typedef struct {
    condense_fem *fem;
    condense_fem_sheet given; // with its defaults
    const condense_fem_material *materials;
    int *across; // each side: the side that it bends against, or SHEET_BORDER
} sheet_draft;

enum { SHEET_BORDER = -1 };

// Counts on round the triangle.
static inline int sheet_corner(const sheet_draft *s, int side, int ahead) {
    return s->given.triangles[side - side % 3 + (side + ahead) % 3];
}

static inline fem_vector sheet_position(const sheet_draft *s, int side, int ahead) {
    return vector_load(s->fem->rest, 3, sheet_corner(s, side, ahead));
}

static inline int sheet_material_index(const condense_fem_sheet *sheet, int t) {
    return sheet->material_of ? sheet->material_of[t] : 0;
}

static inline const condense_fem_material *sheet_material(const sheet_draft *s, int t) {
    return s->materials + sheet_material_index(&s->given, t);
}

// ---- shape.c ----

// A triangle at rest, on axes along its warp, its weft and its normal.
typedef struct {
    fem_vector axes[3];
    fem_vector corners[3];   // the first is at the origin
    fem_vector gradients[3]; // of the corners' functions
    double area;
} sheet_shape;

sheet_shape sheet_shape_of(const sheet_draft *s, int t);
// Sets `across`. False for lack of memory.
bool sheet_find_neighbours(sheet_draft *s);

// For plane stress.
fem_moduli sheet_moduli_of(const condense_fem_material *material);
// MEMBRANE_LAWS if a sheet cannot have it.
membrane_law sheet_law_of(const condense_fem_material *material);

// ---- plate.c ----

// An element of bending, with a weight for every vertex.
typedef struct {
    int rows, arity, vertices[PLATE_MOST_VERTICES];
    double weights[PLATE_ROWS][PLATE_MOST_VERTICES], rest[PLATE_ROWS];
} sheet_bend;

// Its arity is zero if it cannot bend.
sheet_bend sheet_plate(const sheet_draft *s, int t);
// Its arity is zero if it cannot bend, or if the side across stands for both.
sheet_bend sheet_hinge(const sheet_draft *s, int side);

// What measuring needs of a triangle.
typedef struct sheet_record {
    double volume;
    fem_vector row_stresses[PLATE_ROWS]; // S_11, S_22 and S_12 on its back, for a unit of each row
} sheet_record;

sheet_record sheet_record_of(const sheet_draft *s, int t);

// ---- terms.c ----

// False for lack of memory, and then some parts may be left.
bool sheet_append_terms(sheet_draft *s);

#endif
