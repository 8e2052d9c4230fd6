// A part is a term with the memory behind it. Each of its elements is a row, and rows have no gaps.
#ifndef FEM_PART_H
#define FEM_PART_H

#include "fem/handle.h"

typedef struct fem_obstacle fem_obstacle;
typedef struct fem_follower fem_follower;

// It is the term's `user`, which kernels read as its first field.
struct fem_part {
    fem_constants constants;
    solver_term term;
    int *stencils;
    double *parameters;
    int id; // in the attached solver
    fem_obstacle *obstacle;
    fem_follower *follower; // of a pressure on an open patch

    bool stores_energy; // as a solid, bar or spring does, and a load or damping does not

    // Of a sheet's membrane or plate.
    int sheet_law;
    fem_kernel *measure_sheet;
    int *sheet_places; // each row's index among the handle's sheet triangles

    // Of a solid.
    fem_kernel *measure; // unless the model is damping
    int *places;         // each row's index among the handle's solid elements
    size_t arrivals;     // rows that an addition or an edit is about to bring

    // Of an attached solid. The solver's copy of the term keeps a gap for each row that has left.
    int *indices;    // each row's index there
    int index_count; // gaps included
    bool diverged;   // the solver has taken part of an edit that the rows have not
};

static inline bool fem_part_is_solid(const fem_part *part) { return part->places != NULL; }

static inline int *fem_row_stencil(const fem_part *part, size_t row) {
    return part->stencils + row * part->term.arity;
}

static inline double *fem_row_parameters(const fem_part *part, size_t row) {
    return part->parameters + row * part->term.parameter_count;
}

// Appends a part with `count` rows to fill, or returns NULL for lack of memory.
fem_part *fem_append_part(condense_fem *fem, int count, int arity, int parameter_count,
                          fem_kernel *evaluate);
bool fem_reserve_rows(const condense_fem *fem, fem_part *part, size_t count);
// Frees all but the first `count` parts.
void fem_keep_parts(condense_fem *fem, int count);

#endif
