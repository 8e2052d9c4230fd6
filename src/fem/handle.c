#include "fem/handle.h"

#include "abi/sized.h"
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

ABI_ENDS_WITH(condense_fem_material, damping);
ABI_ENDS_WITH(condense_fem_solid, material_of);
ABI_ENDS_WITH(condense_fem_bars, density);
ABI_ENDS_WITH(condense_fem_springs, lengths);
ABI_ENDS_WITH(condense_fem_obstacle, friction);

solver_error fem_fail(condense_fem *fem, solver_error error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fem->message, sizeof fem->message, format, arguments);
    va_end(arguments);
    return error;
}

solver_error fem_out_of_memory(condense_fem *fem) {
    return fem_fail(fem, SOLVER_NO_MEMORY, "out of memory");
}

bool fem_is_positive(double value) { return value > 0 && isfinite(value); }

bool fem_is_non_negative(double value) { return value >= 0 && isfinite(value); }

solver_error fem_read_struct(condense_fem *fem, const char *name, const void *given, void *copy,
                             size_t size) {
    abi_fault fault;
    const bool read = abi_read(given, copy, size, name, &fault);
    if (!fem) {
        return SOLVER_BAD_ARGUMENT;
    }
    return read ? SOLVER_OK : fem_fail(fem, SOLVER_BAD_ARGUMENT, "%s", fault.text);
}

solver_error fem_check_stencils(condense_fem *fem, const char *kind, int count, int arity,
                                const int *stencils) {
    if (count < 0 || (count > 0 && !stencils)) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "the %s count is %d%s", kind, count,
                        count < 0 ? "" : ", but the vertices are NULL");
    }
    for (int e = 0; e < count; e++) {
        const int *vertices = stencils + (size_t)e * arity;
        for (int a = 0; a < arity; a++) {
            if (vertices[a] < 0 || vertices[a] >= fem->vertex_count) {
                return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                                "%s %d: vertex %d is out of range: there are %d vertices", kind, e,
                                vertices[a], fem->vertex_count);
            }
            for (int b = 0; b < a; b++) {
                if (vertices[a] == vertices[b]) {
                    return fem_fail(fem, SOLVER_BAD_ARGUMENT, "%s %d names vertex %d twice", kind,
                                    e, vertices[a]);
                }
            }
        }
    }
    return SOLVER_OK;
}

fem_part *fem_append_part(condense_fem *fem, int count, int arity, int parameter_count,
                          fem_kernel *evaluate) {
    fem_part **parts = realloc(fem->parts, (fem->part_count + (size_t)1) * sizeof(fem_part *));
    if (!parts) {
        return NULL;
    }
    fem->parts = parts;
    fem_part *part = calloc(1, sizeof *part);
    if (!part) {
        return NULL;
    }
    parts[fem->part_count++] = part;
    part->stencils = calloc(count + (size_t)1, arity * sizeof(int));
    part->parameters = calloc(count + (size_t)1, parameter_count * sizeof(double));
    if (!part->stencils || !part->parameters) {
        fem_keep_parts(fem, fem->part_count - 1);
        return NULL;
    }
    part->term =
        (solver_term){.size = sizeof(solver_term),
                      .arity = arity,
                      .count = count,
                      .stencils = part->stencils,
                      .evaluate = evaluate,
                      .user = part,
                      .flags = SOLVER_TERM_PACKED | SOLVER_TERM_THREAD_SAFE | SOLVER_TERM_RELATIVE,
                      .parameter_count = parameter_count,
                      .parameters = part->parameters};
    return part;
}

void fem_keep_parts(condense_fem *fem, int count) {
    while (fem->part_count > count) {
        fem_part *part = fem->parts[--fem->part_count];
        free(part->stencils);
        free(part->parameters);
        free(part->places);
        fem_obstacle_destroy(part->obstacle);
        free(part);
    }
}

static double extent_of(int dimension, int vertex_count, const double *rest) {
    double extent = 0;
    for (int i = 0; i < dimension; i++) {
        double low = INFINITY, high = -INFINITY;
        for (int v = 0; v < vertex_count; v++) {
            low = fmin(low, rest[v * dimension + i]);
            high = fmax(high, rest[v * dimension + i]);
        }
        extent = hypot(extent, fmax(0, high - low));
    }
    return extent;
}

solver_error condense_fem_create(int dimension, int vertex_count, const double *rest,
                                 condense_fem **fem) {
    if (!fem) {
        return SOLVER_BAD_ARGUMENT;
    }
    *fem = NULL;
    if (dimension < 1 || dimension > 3 || vertex_count < 0 || (vertex_count > 0 && !rest)) {
        return SOLVER_BAD_ARGUMENT;
    }
    if (vertex_count > INT_MAX / dimension) {
        return SOLVER_TOO_LARGE;
    }
    condense_fem *made = calloc(1, sizeof *made);
    if (!made) {
        return SOLVER_NO_MEMORY;
    }
    const size_t room = vertex_count + (size_t)1;
    *made = (condense_fem){.dimension = dimension,
                           .vertex_count = vertex_count,
                           .isa = isa_detect(),
                           .rest = calloc(room, dimension * sizeof(double)),
                           .masses = calloc(room, sizeof(double)),
                           .stiffnesses = calloc(room, sizeof(double)),
                           .viscosities = calloc(room, sizeof(double)),
                           .extent = extent_of(dimension, vertex_count, rest)};
    if (!made->rest || !made->masses || !made->stiffnesses || !made->viscosities) {
        condense_fem_destroy(made);
        return SOLVER_NO_MEMORY;
    }
    if (vertex_count > 0) {
        memcpy(made->rest, rest, (size_t)vertex_count * dimension * sizeof(double));
    }
    *fem = made;
    return SOLVER_OK;
}

void condense_fem_destroy(condense_fem *fem) {
    if (!fem) {
        return;
    }
    fem_keep_parts(fem, 0);
    free(fem->parts);
    free(fem->rest);
    free(fem->masses);
    free(fem->stiffnesses);
    free(fem->viscosities);
    free(fem);
}

const char *condense_fem_message(const condense_fem *fem) {
    return fem ? fem->message
               : "no handle: condense_fem_create needs a dimension of 1, 2 or 3, a vertex count, "
                 "rest positions and the memory to copy them";
}

solver_error condense_fem_add_masses(condense_fem *fem, const double *masses) {
    if (!fem || !masses) {
        return fem ? fem_fail(fem, SOLVER_BAD_ARGUMENT, "masses is NULL") : SOLVER_BAD_ARGUMENT;
    }
    for (int v = 0; v < fem->vertex_count; v++) {
        if (!fem_is_non_negative(masses[v])) {
            return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                            "vertex %d: the mass is %g; it must be finite and not negative", v,
                            masses[v]);
        }
    }
    for (int v = 0; v < fem->vertex_count; v++) {
        fem->masses[v] += masses[v];
    }
    return SOLVER_OK;
}

const double *condense_fem_masses(const condense_fem *fem) { return fem ? fem->masses : NULL; }

int condense_fem_term_count(const condense_fem *fem) { return fem ? fem->part_count : 0; }

const solver_term *condense_fem_term(const condense_fem *fem, int index) {
    return index >= 0 && index < condense_fem_term_count(fem) ? &fem->parts[index]->term : NULL;
}
