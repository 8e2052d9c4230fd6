#include "fem/vertices.h"

#include "fem/install.h"
#include "fem/memory.h"
#include "fem/registry.h"
#include <limits.h>

static solver_error check_count(condense_fem *fem, int count) {
    const int most = INT_MAX / fem->dimension;
    return count <= most - fem->vertex_count
               ? SOLVER_OK
               : fem_fail(fem, SOLVER_TOO_LARGE, "there would be more than %d vertices", most);
}

static solver_error make_room(condense_fem *fem, int count) {
    const int total = fem->vertex_count + count;
    const bool ok = FEM_RESERVE(fem, fem->rest, total * fem->dimension) &&
                    FEM_RESERVE(fem, fem->masses, total) && FEM_RESERVE(fem, fem->joined, total) &&
                    FEM_RESERVE(fem, fem->without_solids, total) &&
                    fem_registry_reserve(fem, (fem_growth){.vertices = count});
    return ok ? SOLVER_OK : fem_out_of_memory(fem);
}

static void append(condense_fem *fem, int count, const double *rest) {
    const int d = fem->dimension;
    for (int v = 0; v < count; v++) {
        const fem_vector position = vector_load(rest, d, v);
        vector_store(position, d, fem->rest + fem->vertex_count++ * d);
        fem_box_include(&fem->bounds, position);
    }
}

solver_error fem_create_vertices(condense_fem *fem, int count, const double *rest) {
    solver_error error = check_count(fem, count);
    error = error ? error : make_room(fem, count);
    if (!error) {
        fem->bounds = fem_box_empty();
        append(fem, count, rest);
    }
    return error;
}

static solver_error check_new_vertices(condense_fem *fem, int count, const double *rest) {
    if (count < 0 || (count > 0 && !rest)) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "the count of vertices to add is %d%s", count,
                        count < 0 ? "" : ", but their rest positions are NULL");
    }
    const solver_error error = check_count(fem, count);
    for (int k = 0; !error && k < count * fem->dimension; k++) {
        if (!isfinite(rest[k])) {
            return fem_fail(fem, SOLVER_NOT_FINITE, "vertex %d: the rest position is not finite",
                            fem->vertex_count + k / fem->dimension);
        }
    }
    return error;
}

solver_error condense_fem_add_vertices(condense_fem *fem, int count, const double *rest) {
    solver_error error = fem_check_attached(fem);
    error = error ? error : check_new_vertices(fem, count, rest);
    error = error ? error : make_room(fem, count);
    error = error ? error : fem_relay(fem, fem->solver, solver_add_vertices(fem->solver, count));
    if (!error) {
        append(fem, count, rest);
    }
    return error;
}

void fem_add_lump(condense_fem *fem, int vertex, fem_lump lump) {
    fem->without_solids[vertex].mass += lump.mass;
    fem->without_solids[vertex].joined |= lump.joined;
    fem->masses[vertex] += lump.mass;
    fem->joined[vertex] |= lump.joined;
}

solver_error condense_fem_add_masses(condense_fem *fem, const double *masses) {
    if (!fem || !masses) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "masses is NULL");
    }
    for (int v = 0; v < fem->vertex_count; v++) {
        const solver_error error = fem_check_mass(fem, "vertex", v, masses[v]);
        if (error) {
            return error;
        }
    }
    for (int v = 0; v < fem->vertex_count; v++) {
        fem_add_lump(fem, v, (fem_lump){.mass = masses[v]});
    }
    return fem_send_masses(fem);
}

const double *condense_fem_masses(const condense_fem *fem) { return fem ? fem->masses : NULL; }
