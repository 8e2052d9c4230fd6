// Pressure: a term for each kind of face.
#include "fem/follower.h"
#include "fem/geometry.h"
#include "fem/install.h"
#include "fem/memory.h"
#include "sets/hashing.h"
#include <stdint.h>

// A rim lies in a plane if it leaves that by less than this angle. A mesh file's digits may be few.
static const double FLAT_RIM = 1e-3;

// Sums over the faces' edges at a vertex, in which an edge and its return cancel.
typedef struct {
    uint64_t opening; // nonzero on the rim
    fem_vector along; // the rim's direction
} outline;

typedef struct {
    condense_fem *fem;
    condense_fem_pressure given;
    outline *outlines;
    int rim_count;
} patch;

// ---- Finding the rim ----

static uint64_t scramble(int vertex) {
    uint64_t bits = (vertex + (uint64_t)1) * HASH_FACTOR;
    bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9U;
    return bits ^ bits >> 29;
}

static void add_edge(const patch *p, int from, int to) {
    const double *rest = p->fem->rest;
    const fem_vector edge = vector_minus(vector_load(rest, 3, to), vector_load(rest, 3, from));
    p->outlines[from].opening += scramble(to);
    p->outlines[to].opening -= scramble(from);
    p->outlines[from].along = vector_add(p->outlines[from].along, 1, edge);
    p->outlines[to].along = vector_add(p->outlines[to].along, 1, edge);
}

static void add_outline(const patch *p, condense_cell_kind kind, const int *nodes) {
    const int corners = cell_layout_of(kind)->shape->corner_count;
    if (p->fem->dimension == 2) {
        p->outlines[nodes[0]].opening++;
        p->outlines[nodes[1]].opening--;
        return;
    }
    for (int a = 0; a < corners; a++) {
        const int to = nodes[(a + 1) % corners];
        if (cell_is_first_order(kind)) {
            add_edge(p, nodes[a], to);
        } else {
            add_edge(p, nodes[a], nodes[corners + a]);
            add_edge(p, nodes[corners + a], to);
        }
    }
}

static void list_rim(const patch *p, fem_rim_vertex *rim) {
    for (int v = 0; v < p->fem->vertex_count; v++) {
        const outline *own = &p->outlines[v];
        if (own->opening == 0) {
            continue;
        }
        *rim = (fem_rim_vertex){.vertex = v};
        for (int axis = 0; axis < 3; axis++) {
            const bool across = fabs(own->along.at[axis]) <= FLAT_RIM * vector_length(own->along);
            rim->axes_across |= (unsigned)across << axis;
        }
        rim++;
    }
}

// ---- Making the terms ----

static bool make_follower(const patch *p, fem_part *part) {
    condense_fem *fem = p->fem;
    if (!FEM_RESERVE(fem, part->follower, 1) ||
        !FEM_RESERVE(fem, part->follower->rim, p->rim_count) ||
        !FEM_RESERVE(fem, part->follower->moves,
                     (size_t)part->term.count * part->term.arity * fem->dimension)) {
        return false;
    }
    part->follower->rim_count = p->rim_count;
    list_rim(p, part->follower->rim);
    fem_follower_start(part, fem->rest);
    return true;
}

static bool append_faces(const patch *p, condense_cell_kind kind) {
    condense_fem *fem = p->fem;
    const condense_cells *faces = &p->given.faces;
    const fem_pressure_kernels *kernels = ISA_SELECT(fem_pressure_table, fem->isa);
    const int arity = cell_layout_of(kind)->node_count;
    const bool open = p->rim_count > 0;
    int count = 0;
    for (int face = 0; face < (int)p->given.count; face++) {
        count += faces->kinds[face] == kind;
    }
    if (count == 0) {
        return true;
    }
    fem_part *part =
        fem_append_part(fem, count, arity, open ? FEM_FACE_ANCHORS + arity * fem->dimension : 1,
                        open ? kernels->open : kernels->closed);
    if (!part) {
        return false;
    }
    part->constants = (fem_constants){.dimension = fem->dimension,
                                      .rule = &fem->rules[kind][true],
                                      .levels = &fem->pressures,
                                      .level = fem->pressure_count};
    part->term.flags |= open ? 0 : SOLVER_TERM_NEEDS_START;
    for (int face = 0, row = 0; face < (int)p->given.count; face++) {
        if (faces->kinds[face] == kind) {
            memcpy(fem_row_stencil(part, row), faces->nodes + faces->starts[face],
                   arity * sizeof(int));
            fem_row_parameters(part, row++)[FEM_FACE_FACTOR] =
                p->given.thickness > 0 ? p->given.thickness : 1;
        }
    }
    return !open || make_follower(p, part);
}

static bool append_patch(patch *p) {
    condense_fem *fem = p->fem;
    const condense_cells *faces = &p->given.faces;
    bool ok = FEM_RESERVE(fem, fem->pressures, fem->pressure_count + (size_t)1) &&
              FEM_RESERVE(fem, p->outlines, fem->vertex_count);
    for (int face = 0; face < (int)p->given.count && ok; face++) {
        add_outline(p, faces->kinds[face], faces->nodes + faces->starts[face]);
    }
    for (int v = 0; v < fem->vertex_count && ok; v++) {
        p->rim_count += p->outlines[v].opening != 0;
    }
    for (condense_cell_kind kind = 0; kind <= CONDENSE_QUAD9 && ok; kind++) {
        ok = append_faces(p, kind);
    }
    FEM_RELEASE(fem, p->outlines);
    return ok;
}

static solver_error check_value(condense_fem *fem, int index, double pressure) {
    return isfinite(pressure)
               ? SOLVER_OK
               : fem_fail(fem, SOLVER_NOT_FINITE, "pressure %d is %g", index, pressure);
}

static solver_error check_patch(condense_fem *fem, const condense_fem_pressure *given) {
    const int d = fem->dimension;
    if (d == 1) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "a pressure needs 2 or 3 dimensions");
    }
    if (!fem_is_non_negative(given->thickness) || (d == 3 && given->thickness > 0)) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                        "pressure %d: the thickness is %g; it must be finite and not negative, and "
                        "0 in three dimensions",
                        fem->pressure_count, given->thickness);
    }
    const solver_error error = check_value(fem, fem->pressure_count, given->pressure);
    return error ? error
                 : fem_check_cells(fem, "face", (long long)given->count, &given->faces,
                                   (fem_dimensions){d - 1, d - 1});
}

solver_error condense_fem_add_pressure(condense_fem *fem, const condense_fem_pressure *pressure) {
    patch p = {.fem = fem};
    solver_error error = fem_read_struct(fem, "pressure", pressure, &p.given, sizeof p.given);
    error = error ? error : check_patch(fem, &p.given);
    if (error) {
        return error;
    }
    const int parts_before = fem->part_count;
    if (!append_patch(&p)) {
        fem_keep_parts(fem, parts_before);
        return fem_out_of_memory(fem);
    }
    error = fem_offer_parts(fem, parts_before);
    if (!error) {
        fem->pressures[fem->pressure_count++] = p.given.pressure;
    }
    return error;
}

solver_error condense_fem_set_pressure(condense_fem *fem, int index, double pressure) {
    if (!fem) {
        return SOLVER_BAD_ARGUMENT;
    }
    if (index < 0 || index >= fem->pressure_count) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                        "pressure %d is out of range: there are %d pressures", index,
                        fem->pressure_count);
    }
    const solver_error error = check_value(fem, index, pressure);
    if (!error) {
        fem->pressures[index] = pressure;
    }
    return error;
}
