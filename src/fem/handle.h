// The handle, and the checks that its functions share.
#ifndef FEM_HANDLE_H
#define FEM_HANDLE_H

#include "fem/kernels.h"
#include "fem/vector.h"
#include <condense/fem.h>
#include <stdbool.h>

typedef struct fem_part fem_part;
typedef struct fem_registry fem_registry;

// What a vertex has from the host, bars and springs.
typedef struct {
    double mass;
    bool joined;
} fem_lump;

struct condense_fem {
    int dimension;
    isa_level isa;
    solver_host host;

    int vertex_count;
    double *rest, *masses;
    bool *joined; // to an element
    fem_lump *without_solids;
    fem_box bounds; // of the rest positions

    int material_count, solid_count;
    condense_fem_material *materials;
    double *activations;         // of each material
    int *material_of;            // each solid element, or FEM_REMOVED
    fem_vector *fibres;          // each one's own direction, or zero; NULL until one has any
    size_t node_total;           // of all those elements, removed ones included
    fem_rule *rules[CELL_KINDS]; // the coarse and the fine one, for each kind that has come up

    int sheet_triangle_count;
    struct sheet_record *sheet_records; // of each

    int pressure_count;
    double *pressures;

    int part_count;
    fem_part **parts;

    // Once it is attached.
    solver_handle *solver;
    fem_registry *registry;
    fem_constants no_constants; // for terms whose elements all carry their moduli

    char message[320];
};

enum { FEM_REMOVED = -1 };

// Returns `error`, and records the cause unless the handle is NULL.
__attribute__((format(printf, 3, 4))) solver_error fem_fail(condense_fem *fem, solver_error error,
                                                            const char *format, ...);
solver_error fem_out_of_memory(condense_fem *fem);
// Returns `error`, and takes the solver's message for it.
solver_error fem_relay(condense_fem *fem, const solver_handle *solver, solver_error error);

// These two take a NULL handle, as an error.
solver_error fem_read_struct(condense_fem *fem, const char *name, const void *given, void *copy,
                             size_t size);
solver_error fem_check_attached(condense_fem *fem);

// `kind` names an element in the message.
solver_error fem_check_stencil(condense_fem *fem, const char *kind, int element, int arity,
                               const int *stencil);
solver_error fem_check_count(condense_fem *fem, const char *kind, long long count);
solver_error fem_check_stencils(condense_fem *fem, const char *kind, long long count, int arity,
                                const int *stencils);
// Refuses a mass that could make a sum overflow, so that a solver never refuses the sums.
solver_error fem_check_mass(condense_fem *fem, const char *kind, int index, double mass);
bool fem_is_positive(double value);     // and finite
bool fem_is_non_negative(double value); // and finite

#endif
