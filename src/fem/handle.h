// The handle, and the list of terms that it owns.
#ifndef FEM_HANDLE_H
#define FEM_HANDLE_H

#include "fem/kernels.h"
#include "fem/vector.h"
#include <condense/fem.h>
#include <stdbool.h>

typedef struct fem_obstacle fem_obstacle;
void fem_obstacle_destroy(fem_obstacle *obstacle);

// A term with the memory behind it. It is the term's `user`, which kernels read as its first field.
typedef struct fem_part {
    fem_constants constants;
    solver_term term;
    int *stencils;
    double *parameters;
    fem_kernel *measure; // for elastic solids, with each element's place in the results
    int *places;
    fem_obstacle *obstacle;
} fem_part;

struct condense_fem {
    int dimension, vertex_count, solid_count, part_count;
    isa_level isa;
    double *rest, *masses;
    double *stiffnesses, *viscosities; // of each vertex at rest, with its neighbours held
    double extent;                     // the diagonal of the box round the rest positions
    fem_part **parts;
    char message[224];
};

__attribute__((format(printf, 3, 4))) solver_error fem_fail(condense_fem *fem, solver_error error,
                                                            const char *format, ...);
solver_error fem_out_of_memory(condense_fem *fem);

// Copies a host's struct that starts with its size, and zeroes the fields that the host lacks.
solver_error fem_read_struct(condense_fem *fem, const char *name, const void *given, void *copy,
                             size_t size);
// `kind` names an element in the message.
solver_error fem_check_stencils(condense_fem *fem, const char *kind, int count, int arity,
                                const int *stencils);
bool fem_is_positive(double value);     // and finite
bool fem_is_non_negative(double value); // and finite

// Appends a part with room for `count` elements, or returns NULL for lack of memory.
fem_part *fem_append_part(condense_fem *fem, int count, int arity, int parameter_count,
                          fem_kernel *evaluate);
// Frees all but the first `count` parts.
void fem_keep_parts(condense_fem *fem, int count);

#endif
