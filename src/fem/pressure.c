// Pressure: a term for each kind of face, and another for those that touch the rim of an open
// patch.
//
// The load on a rim has no energy. Its term has one whose gradient is that load where the rim's
// nodes are at their anchors (see pressure_kernels.c), and moves the anchors up to the nodes as the
// solve goes. A solve goes on when a term changes, so it ends only where the true load is balanced.
#include "fem/geometry.h"
#include "fem/install.h"
#include "fem/memory.h"
#include <stdint.h>
#include <stdio.h>

// Anchors move each time that the residual has fallen to this share. A move costs an iteration.
static const double ANCHOR_PROGRESS = 0.1;

// ---- Following a solve ----

// A node's flag, which its anchor follows.
static double *anchor_of(const fem_part *part, int row, int node) {
    return fem_row_parameters(part, row) + 1 + node * (1 + part->constants.dimension);
}

// Returns whether any has moved.
static bool move_anchors(const fem_part *part, const double *x) {
    const int d = part->constants.dimension;
    bool moved = false;
    for (int row = 0; row < part->term.count; row++) {
        for (int a = 0; a < part->term.arity; a++) {
            double *anchor = anchor_of(part, row, a);
            for (int i = 0; anchor[0] != 0 && i < d; i++) {
                const double position = x[fem_row_stencil(part, row)[a] * d + i];
                moved |= anchor[1 + i] != position;
                anchor[1 + i] = position;
            }
        }
    }
    return moved;
}

static int follow(void *user, solver_update *update) {
    fem_part *part = user;
    if (update->dimension != (size_t)part->constants.dimension) {
        update->failure->error = SOLVER_BAD_ARGUMENT;
        snprintf(update->failure->message, sizeof update->failure->message,
                 "the solver's dimension is not the pressure's");
        return 1;
    }
    if (update->phase == SOLVER_PHASE_STOPPED) {
        return 0;
    }
    if (update->phase == SOLVER_PHASE_MOVE && !(update->progress < part->next_progress)) {
        if (part->next_progress == 0 && isfinite(update->progress)) {
            part->next_progress = ANCHOR_PROGRESS * update->progress;
        }
        return 0;
    }
    part->next_progress = 0; // until the residual with the new anchors is known
    // A solver that has not served yet may have older anchors than the part's.
    update->changed = move_anchors(part, update->x) || update->phase == SOLVER_PHASE_BEGIN;
    update->count = part->term.count;
    update->stencils = part->stencils;
    update->parameters = part->parameters;
    return 0;
}

// ---- Finding the rim ----

static uint64_t scramble(int vertex) {
    uint64_t bits = (vertex + (uint64_t)1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9U;
    return bits ^ bits >> 29;
}

static void add_segment(uint64_t *openings, int from, int to) {
    openings[from] += scramble(to);
    openings[to] -= scramble(from);
}

// Where faces close round a vertex, each edge that leaves it comes back in another face. So a sum
// over the vertices that it leads to, less one over those that lead to it, is zero.
static void add_outline(uint64_t *openings, condense_cell_kind kind, const int *nodes) {
    const int corners = cell_layout_of(kind)->shape->corner_count;
    if (cell_layout_of(kind)->shape->dimension == 1) {
        openings[nodes[0]]++;
        openings[nodes[1]]--;
        return;
    }
    for (int a = 0; a < corners; a++) {
        const int to = nodes[(a + 1) % corners];
        if (cell_is_first_order(kind)) {
            add_segment(openings, nodes[a], to);
        } else {
            add_segment(openings, nodes[a], nodes[corners + a]);
            add_segment(openings, nodes[corners + a], to);
        }
    }
}

// ---- Making the terms ----

typedef struct {
    condense_fem *fem;
    condense_fem_pressure given;
    uint64_t *openings; // nonzero for each vertex on the rim
} patch;

static bool belongs(const patch *p, int face, condense_cell_kind kind, bool at_rim) {
    const condense_cells *faces = &p->given.faces;
    if (faces->kinds[face] != kind) {
        return false;
    }
    bool touches = false;
    for (int k = faces->starts[face]; k < faces->starts[face + 1]; k++) {
        touches |= p->openings[faces->nodes[k]] != 0;
    }
    return touches == at_rim;
}

static void fill_row(const patch *p, fem_part *part, int row, int face) {
    const int *nodes = p->given.faces.nodes + p->given.faces.starts[face];
    memcpy(fem_row_stencil(part, row), nodes, part->term.arity * sizeof *nodes);
    fem_row_parameters(part, row)[0] = p->given.thickness > 0 ? p->given.thickness : 1;
    for (int a = 0; part->term.update && a < part->term.arity; a++) {
        anchor_of(part, row, a)[0] = p->openings[nodes[a]] != 0;
    }
}

static bool append_faces(const patch *p, condense_cell_kind kind, bool at_rim) {
    condense_fem *fem = p->fem;
    const fem_pressure_kernels *kernels = ISA_SELECT(fem_pressure_table, fem->isa);
    const int arity = cell_layout_of(kind)->node_count;
    int count = 0;
    for (int face = 0; face < p->given.count; face++) {
        count += belongs(p, face, kind, at_rim);
    }
    if (count == 0) {
        return true;
    }
    fem_part *part =
        fem_append_part(fem, count, arity, 1 + (at_rim ? arity * (1 + fem->dimension) : 0),
                        at_rim ? kernels->rim : kernels->inner);
    if (!part) {
        return false;
    }
    part->constants = (fem_constants){.dimension = fem->dimension,
                                      .rule = &fem->rules[kind][true],
                                      .levels = &fem->pressures,
                                      .level = fem->pressure_count};
    part->term.flags |= SOLVER_TERM_NEEDS_START;
    if (at_rim) {
        part->term.flags &= ~(unsigned)SOLVER_TERM_RELATIVE; // as anchors are in the host's axes
        part->term.update = follow;
    }
    for (int face = 0, row = 0; face < p->given.count; face++) {
        if (belongs(p, face, kind, at_rim)) {
            fill_row(p, part, row++, face);
        }
    }
    if (at_rim) {
        move_anchors(part, fem->rest);
    }
    return true;
}

static bool append_patch(patch *p) {
    condense_fem *fem = p->fem;
    const condense_cells *faces = &p->given.faces;
    bool ok = FEM_RESERVE(fem, fem->pressures, fem->pressure_count + (size_t)1) &&
              FEM_RESERVE(fem, p->openings, fem->vertex_count);
    for (int face = 0; face < p->given.count && ok; face++) {
        add_outline(p->openings, faces->kinds[face], faces->nodes + faces->starts[face]);
    }
    for (condense_cell_kind kind = 0; kind <= CONDENSE_QUAD9 && ok; kind++) {
        ok = append_faces(p, kind, false) && append_faces(p, kind, true);
    }
    FEM_RELEASE(fem, p->openings);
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
                 : fem_check_cells(fem, "face", given->count, &given->faces,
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
