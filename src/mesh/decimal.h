// Decimal text to the nearest double, whatever the locale. The C library's strtod_l tells nothing
// of the spelling, does not know Fortran's exponents, and makes a text mesh take 1.1 to 1.6 times
// as long to read (Gmsh, VTK, TetGen and Abaqus files of 2 to 6 MB, with glibc 2.36).
#ifndef MESH_DECIMAL_H
#define MESH_DECIMAL_H

#include <stdbool.h>

static inline bool mesh_is_digit(char c) { return c >= '0' && c <= '9'; }

// How a number was written: 0.0250 and 2.50e-2 both have 3 digits and 4 decimals.
typedef struct {
    int digits, decimals;
} mesh_spelling;

// Reads a number such as -1.5, .5e-3 or Fortran's 1.D0 from terminated text. Returns where it ends,
// or NULL if there is none.
const char *mesh_parse_decimal(const char *text, double *value, mesh_spelling *spelling);

#endif
