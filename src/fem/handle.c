// Making and destroying a handle.
#include "fem/handle.h"

#include "abi/host.h"
#include "fem/memory.h"
#include "fem/part.h"
#include "fem/registry.h"
#include "fem/vertices.h"

solver_error condense_fem_create_with_host(int dimension, int vertex_count, const double *rest,
                                           const solver_host *host, condense_fem **fem) {
    if (!fem) {
        return SOLVER_BAD_ARGUMENT;
    }
    *fem = NULL;
    condense_fem empty = {.dimension = dimension, .isa = isa_detect()};
    if (dimension < 1 || dimension > 3 || vertex_count < 0 || (vertex_count > 0 && !rest) ||
        !abi_read_host(host, &empty.host)) {
        return SOLVER_BAD_ARGUMENT;
    }
    condense_fem *made = NULL;
    if (!FEM_RESERVE(&empty, made, 1)) {
        return SOLVER_NO_MEMORY;
    }
    *made = empty;
    const solver_error error = fem_create_vertices(made, vertex_count, rest);
    if (error) {
        condense_fem_destroy(made);
        return error;
    }
    *fem = made;
    return SOLVER_OK;
}

solver_error condense_fem_create(int dimension, int vertex_count, const double *rest,
                                 condense_fem **fem) {
    return condense_fem_create_with_host(dimension, vertex_count, rest, NULL, fem);
}

void condense_fem_destroy(condense_fem *fem) {
    if (fem) {
        fem_keep_parts(fem, 0);
        fem_registry_destroy(fem);
        for (int kind = 0; kind < CELL_KINDS; kind++) {
            FEM_RELEASE(fem, fem->rules[kind]);
        }
        FEM_RELEASE(fem, fem->activations, fem->fibres, fem->pressures, fem->sheet_records,
                    fem->rest, fem->masses, fem->joined, fem->without_solids, fem->materials,
                    fem->material_of, fem->parts, fem);
    }
}

const char *condense_fem_message(const condense_fem *fem) {
    return fem ? fem->message
               : "no handle: condense_fem_create needs a dimension of 1, 2 or 3, a vertex count, "
                 "rest positions, the memory to copy them, and in any solver_host its size and "
                 "both or neither of allocate and release";
}
