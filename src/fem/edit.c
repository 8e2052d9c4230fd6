// Edits of solids on a live solver. An edit is checked and given its memory, then sent to the
// solver, and only then made in the handle, which cannot fail. If the solver refuses it midway, the
// terms that it has changed are sent again as the handle still has them.
#include "fem/geometry.h"
#include "fem/install.h"
#include "fem/registry.h"
#include "fem/solid.h"

// A term is sent again, without its gaps, once they outnumber its elements by this many.
enum { MOST_SPARE_GAPS = 64 };

typedef struct {
    condense_fem *fem;
    condense_fem_edit edit;
    int first_new; // the index of the first element that is appended
} edit_job;

// What one element is to become. The edit's corners are read in order, so changes are walked.
typedef struct {
    fem_cell cell;             // whose material may be FEM_REMOVED
    int nodes[CELL_MAX_NODES]; // a copy, since rows move
    size_t next_corner;
} change;

static int new_kind(const edit_job *job, int k) {
    return job->edit.kinds ? job->edit.kinds[k] : (int)fem_linear_simplex(job->fem->dimension);
}

// Goes from the change before the kth, or from a zeroed one, to the kth.
static void walk_to(const edit_job *job, int k, change *c) {
    const condense_fem *fem = job->fem;
    const condense_fem_edit *edit = &job->edit;
    const int *nodes = edit->corners ? edit->corners + c->next_corner : NULL;
    if (edit->elements) {
        const fem_seat seat = fem->registry->records[edit->elements[k]].seats[FEM_ELASTIC];
        c->cell = fem_row_cell(fem, seat.part, seat.row);
    } else {
        c->cell = (fem_cell){job->first_new + k, new_kind(job, k), nodes, 0};
    }
    const int count = cell_layout_of(c->cell.kind)->node_count;
    c->cell.nodes = memcpy(c->nodes, nodes ? nodes : c->cell.nodes, count * sizeof *nodes);
    c->next_corner += count;
    if (edit->remove) {
        c->cell.material = FEM_REMOVED;
    } else if (edit->material_of) {
        c->cell.material = edit->material_of[k];
    }
}

// ---- Checks ----

static solver_error check_chosen(condense_fem *fem, int element) {
    fem_registry *registry = fem->registry;
    if (element < 0 || element >= fem->solid_count) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                        "element %d is out of range: there are %d elements", element,
                        fem->solid_count);
    }
    if (fem->material_of[element] == FEM_REMOVED) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "element %d has been removed", element);
    }
    if (registry->records[element].named_by == registry->edit_count) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "the edit names element %d twice", element);
    }
    registry->records[element].named_by = registry->edit_count;
    return SOLVER_OK;
}

static solver_error check_change(condense_fem *fem, const fem_cell *cell) {
    solver_error error =
        fem_solid_check_material(fem, cell->index, cell->material, fem->material_count);
    error = error ? error
                  : fem_check_stencil(fem, "element", cell->index,
                                      cell_layout_of(cell->kind)->node_count, cell->nodes);
    return error ? error : fem_solid_check_cell(fem, cell->index, cell);
}

static solver_error check_edit(const edit_job *job) {
    condense_fem *fem = job->fem;
    const condense_fem_edit *edit = &job->edit;
    if (edit->count < 0) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "the edit's count is %d", edit->count);
    }
    if (edit->count > 0 && !edit->elements && !edit->corners) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "the %s are NULL",
                        edit->remove ? "elements to remove" : "corners of the new elements");
    }
    solver_error error = fem_solid_make_room(fem, edit->elements ? 0 : edit->count);
    fem->registry->edit_count++;
    const fem_dimensions own = {fem->dimension, fem->dimension};
    change c = {0};
    for (int k = 0; k < edit->count && !error; k++) {
        error = edit->elements
                    ? check_chosen(fem, edit->elements[k])
                    : fem_check_kind(fem, "element", job->first_new + k, new_kind(job, k), own);
        if (!error && !edit->remove) {
            walk_to(job, k, &c);
            error = check_change(fem, &c.cell);
        }
    }
    return error || edit->elements ? error
                                   : fem_solid_make_links(fem, edit->count, c.next_corner, 0);
}

// ---- An element's move in one role ----

static fem_form wanted_form(const condense_fem *fem, const fem_cell *cell, fem_role role) {
    return cell->material == FEM_REMOVED ? (fem_form){.model = FEM_NO_MODEL}
                                         : fem_form_of(fem, cell, role);
}

static fem_seat seat_of(const condense_fem *fem, const fem_cell *cell, fem_role role) {
    return fem->registry->records[cell->index].seats[role];
}

static bool stays(fem_seat seat, const fem_form *form) {
    return seat.part && fem_same_form(&seat.part->constants.form, form);
}

typedef struct {
    fem_seat from;
    fem_part *to; // may be the same part, or NULL
    bool rewired; // or new to the part
    double parameters[FEM_MOST_PARAMETERS];
} move;

static size_t stencil_bytes(const fem_part *part) { return part->term.arity * sizeof(int); }

static size_t parameter_bytes(const fem_part *part) {
    return part->term.parameter_count * sizeof(double);
}

static void plan_move(const condense_fem *fem, const fem_cell *cell, fem_role role, move *m) {
    const fem_form form = wanted_form(fem, cell, role);
    m->from = seat_of(fem, cell, role);
    m->to = stays(m->from, &form) ? m->from.part : fem_solid_find_part(fem, 0, &form);
    m->rewired =
        m->to && (m->to != m->from.part || memcmp(cell->nodes, fem_row_stencil(m->to, m->from.row),
                                                  stencil_bytes(m->to)) != 0);
    if (m->to) {
        fem_solid_pack(fem, m->to, cell, m->parameters);
    }
}

static solver_error prepare_homes(const edit_job *job) {
    condense_fem *fem = job->fem;
    const int parts_before = fem->part_count;
    bool ok = true;
    change c = {0};
    for (int k = 0; k < job->edit.count && ok; k++) {
        walk_to(job, k, &c);
        for (fem_role role = 0; role < FEM_ROLE_COUNT && ok; role++) {
            const fem_form form = wanted_form(fem, &c.cell, role);
            if (form.model != FEM_NO_MODEL && !stays(seat_of(fem, &c.cell, role), &form)) {
                fem_part *home = fem_solid_part_for(fem, 0, &form);
                ok = home != NULL;
                if (home) {
                    home->arrivals++;
                }
            }
        }
    }
    const solver_error error = fem_solid_admit(fem, parts_before, ok);
    return error ? error : fem_offer_parts(fem, parts_before);
}

// ---- The solver's side ----

static solver_error send(condense_fem *fem, fem_part *part, solver_edit edit) {
    edit.size = sizeof edit;
    edit.count = 1;
    const solver_error error = solver_edit_term(fem->solver, part->id, &edit);
    part->diverged |= !error;
    return fem_relay(fem, fem->solver, error);
}

static solver_error send_move(condense_fem *fem, const fem_cell *cell, const move *m) {
    fem_part *from = m->from.part;
    const int *index = from ? &from->indices[m->from.row] : NULL;
    solver_edit edit = {.stencils = m->rewired ? cell->nodes : NULL, .parameters = m->parameters};
    if (from && from == m->to) {
        const double *present = fem_row_parameters(from, m->from.row);
        const bool same = !m->rewired && memcmp(m->parameters, present, parameter_bytes(from)) == 0;
        edit.elements = index;
        return same ? SOLVER_OK : send(fem, from, edit);
    }
    const solver_error error =
        from ? send(fem, from, (solver_edit){.remove = 1, .elements = index}) : SOLVER_OK;
    return !error && m->to ? send(fem, m->to, edit) : error;
}

static solver_error send_changes(const edit_job *job) {
    solver_error error = SOLVER_OK;
    change c = {0};
    for (int k = 0; k < job->edit.count && !error; k++) {
        walk_to(job, k, &c);
        for (fem_role role = 0; role < FEM_ROLE_COUNT && !error; role++) {
            move m;
            plan_move(job->fem, &c.cell, role, &m);
            error = send_move(job->fem, &c.cell, &m);
        }
    }
    return error;
}

// Sends again the terms that a refused edit has changed, and those that are mostly gaps.
static void reconcile(condense_fem *fem, bool refused) {
    for (int p = 0; p < fem->part_count; p++) {
        fem_part *part = fem->parts[p];
        const int gaps = part->index_count - part->term.count;
        if (part->diverged && (refused || gaps > part->term.count + MOST_SPARE_GAPS)) {
            fem_resend_part(fem, part);
        }
        part->diverged = false;
    }
}

// ---- The handle's side ----

static void write_row(fem_seat seat, const int *corners, const double *parameters) {
    memmove(fem_row_stencil(seat.part, seat.row), corners, stencil_bytes(seat.part));
    memmove(fem_row_parameters(seat.part, seat.row), parameters, parameter_bytes(seat.part));
}

// The last row takes its place.
static void remove_row(condense_fem *fem, fem_seat seat) {
    fem_part *part = seat.part;
    const int last = --part->term.count;
    write_row(seat, fem_row_stencil(part, last), fem_row_parameters(part, last));
    part->places[seat.row] = part->places[last];
    part->indices[seat.row] = part->indices[last];
    fem->registry->records[part->places[last]].seats[fem_role_of(part->constants.form.model)] =
        seat;
}

static fem_seat append_row(fem_part *part, int element) {
    const int row = part->term.count++;
    part->places[row] = element;
    part->indices[row] = part->index_count++;
    return (fem_seat){part, row};
}

static void make_move(condense_fem *fem, const fem_cell *cell, fem_role role, const move *m) {
    fem_seat seat = m->from;
    if (m->to != m->from.part) {
        if (m->from.part) {
            remove_row(fem, m->from);
        }
        seat = m->to ? append_row(m->to, cell->index) : (fem_seat){0};
    }
    if (seat.part) {
        write_row(seat, cell->nodes, m->parameters);
    }
    fem->registry->records[cell->index].seats[role] = seat;
}

static void make_changes(const edit_job *job) {
    change c = {0};
    for (int k = 0; k < job->edit.count; k++) {
        walk_to(job, k, &c);
        for (fem_role role = 0; role < FEM_ROLE_COUNT; role++) {
            move m;
            plan_move(job->fem, &c.cell, role, &m);
            make_move(job->fem, &c.cell, role, &m);
        }
        fem_registry_set(job->fem, &c.cell);
    }
    fem_registry_relump(job->fem);
}

// ---- The edits ----

static solver_error run_edit(condense_fem *fem, condense_fem_edit edit) {
    const int parts_before = fem->part_count;
    edit.corners = edit.remove ? NULL : edit.corners;
    edit_job job = {fem, edit, .first_new = fem->solid_count};
    solver_error error = check_edit(&job);
    error = error ? error : prepare_homes(&job);
    if (error) {
        return error;
    }
    error = send_changes(&job);
    if (error) {
        fem_withdraw_parts(fem, parts_before);
    } else {
        make_changes(&job);
    }
    reconcile(fem, error != SOLVER_OK);
    return error ? error : fem_send_masses(fem);
}

solver_error condense_fem_edit_elements(condense_fem *fem, const condense_fem_edit *edit) {
    condense_fem_edit own;
    solver_error error = fem_read_struct(fem, "edit", edit, &own, sizeof own);
    error = error ? error : fem_check_attached(fem);
    return error ? error : run_edit(fem, own);
}

static solver_error add_staged_material(condense_fem *fem) {
    if (!fem_registry_reserve(fem, (fem_growth){.materials = 1})) {
        return fem_out_of_memory(fem);
    }
    fem->material_count++;
    return SOLVER_OK;
}

static solver_error replace_by_staged_material(condense_fem *fem, int index) {
    condense_fem_edit edit = {0};
    edit.elements = fem_registry_list(fem, index, &edit.count);
    if (!edit.elements) {
        return fem_out_of_memory(fem);
    }
    const condense_fem_material before = fem->materials[index];
    fem->materials[index] = fem->materials[fem->material_count];
    const solver_error error = run_edit(fem, edit);
    if (error) {
        fem->materials[index] = before;
    }
    return error;
}

solver_error condense_fem_set_material(condense_fem *fem, int index,
                                       const condense_fem_material *material) {
    solver_error error = fem_check_attached(fem);
    if (error) {
        return error;
    }
    error = fem_check_material_index(fem, index, fem->material_count + 1);
    error = error ? error : fem_stage_materials(fem, 1, material, index);
    if (error) {
        return error;
    }
    return index == fem->material_count ? add_staged_material(fem)
                                        : replace_by_staged_material(fem, index);
}
