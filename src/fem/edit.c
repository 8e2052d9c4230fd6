// Edits of solids on a live solver. An edit is checked and given its memory, then sent to the
// solver, and only then made in the handle, which cannot fail. If the solver refuses it midway, the
// terms that it has changed are sent again as the handle still has them.
#include "fem/install.h"
#include "fem/registry.h"
#include "fem/solid.h"

// A term is sent again, without its gaps, once they outnumber its elements by this many.
enum { MOST_SPARE_GAPS = 64 };

typedef struct {
    condense_fem *fem;
    condense_fem_edit edit;
    int first_new;                    // the index of the first element that is appended
    fem_part *homes[FEM_MODEL_COUNT]; // for elements that are new to a model
} edit_job;

// What one element is to become.
typedef struct {
    int element;
    const int *corners;
    int material; // or FEM_REMOVED
} change;

static change change_at(const edit_job *job, int k) {
    const condense_fem *fem = job->fem;
    const condense_fem_edit *edit = &job->edit;
    change c = {.element = edit->elements ? edit->elements[k] : job->first_new + k};
    c.corners = edit->corners ? edit->corners + (size_t)k * (fem->dimension + 1)
                              : fem->registry->records[c.element].corners;
    if (edit->remove) {
        c.material = FEM_REMOVED;
    } else if (edit->material_of) {
        c.material = edit->material_of[k];
    } else if (edit->elements) {
        c.material = fem->material_of[c.element];
    }
    return c;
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

static solver_error check_change(const edit_job *job, change c) {
    condense_fem *fem = job->fem;
    solver_error error = fem_solid_check_material(fem, c.element, c.material, fem->material_count);
    if (error) {
        return error;
    }
    const condense_fem_material *material = &fem->materials[c.material];
    if (!job->edit.corners) {
        return fem_check_mass(fem, "element", c.element,
                              material->density * fem->registry->records[c.element].volume);
    }
    error = fem_check_stencil(fem, "element", c.element, fem->dimension + 1, c.corners);
    return error ? error : fem_solid_check_shape(fem, c.element, c.corners, material);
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
    for (int k = 0; k < edit->count && !error; k++) {
        error = edit->elements ? check_chosen(fem, edit->elements[k]) : SOLVER_OK;
        if (!error && !edit->remove) {
            error = check_change(job, change_at(job, k));
        }
    }
    return error;
}

// ---- An element's move in one role ----

static int wanted_model(const condense_fem *fem, change c, fem_role role) {
    return c.material == FEM_REMOVED ? FEM_NO_MODEL
                                     : fem_model_for(&fem->materials[c.material], role);
}

static int present_model(const condense_fem *fem, change c, fem_role role) {
    const fem_part *part = fem->registry->records[c.element].seats[role].part;
    return part ? part->model : FEM_NO_MODEL;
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

static move plan_move(const edit_job *job, change c, fem_role role) {
    const condense_fem *fem = job->fem;
    const fem_record *record = &fem->registry->records[c.element];
    const int model = wanted_model(fem, c, role);
    move m = {.from = record->seats[role]};
    if (model == FEM_NO_MODEL) {
        return m;
    }
    const bool stays = m.from.part && m.from.part->model == model;
    m.to = stays ? m.from.part : job->homes[model];
    m.rewired = !stays || memcmp(c.corners, record->corners, stencil_bytes(m.to)) != 0;
    double volume = record->volume;
    if (m.rewired) {
        const fem_shape shape = fem_shape_of(fem, c.corners);
        fem_shape_pack(&shape, fem->dimension, model, m.parameters);
        volume = shape.volume;
    } else {
        memcpy(m.parameters, fem_row_parameters(m.to, m.from.row), parameter_bytes(m.to));
    }
    fem_solid_pack_moduli(fem->dimension, model, &fem->materials[c.material], volume, m.parameters);
    return m;
}

// ---- Room ----

static fem_part *find_or_append_part(condense_fem *fem, int model) {
    for (int p = 0; p < fem->part_count; p++) {
        if (fem_part_is_solid(fem->parts[p]) && fem->parts[p]->model == model) {
            return fem->parts[p];
        }
    }
    return fem_solid_append_part(fem, model, 0, (fem_constants){0});
}

static solver_error prepare_homes(edit_job *job) {
    condense_fem *fem = job->fem;
    const int parts_before = fem->part_count;
    size_t arrivals[FEM_MODEL_COUNT] = {0};
    for (int k = 0; k < job->edit.count; k++) {
        const change c = change_at(job, k);
        for (fem_role role = 0; role < FEM_ROLE_COUNT; role++) {
            const int model = wanted_model(fem, c, role);
            if (model != FEM_NO_MODEL && model != present_model(fem, c, role)) {
                arrivals[model]++;
            }
        }
    }
    for (int model = 0; model < FEM_MODEL_COUNT; model++) {
        if (arrivals[model] == 0) {
            continue;
        }
        fem_part *home = job->homes[model] = find_or_append_part(fem, model);
        if (!home || !fem_reserve_rows(fem, home, home->term.count + arrivals[model])) {
            fem_keep_parts(fem, parts_before);
            return fem_out_of_memory(fem);
        }
    }
    return fem_offer_parts(fem, parts_before);
}

// ---- The solver's side ----

static solver_error send(condense_fem *fem, fem_part *part, solver_edit edit) {
    edit.size = sizeof edit;
    edit.count = 1;
    const solver_error error = solver_edit_term(fem->solver, part->id, &edit);
    part->diverged |= !error;
    return fem_relay(fem, fem->solver, error);
}

static solver_error send_move(condense_fem *fem, change c, const move *m) {
    fem_part *from = m->from.part;
    const int *index = from ? &from->indices[m->from.row] : NULL;
    solver_edit edit = {.stencils = m->rewired ? c.corners : NULL, .parameters = m->parameters};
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
    for (int k = 0; k < job->edit.count && !error; k++) {
        const change c = change_at(job, k);
        for (fem_role role = 0; role < FEM_ROLE_COUNT && !error; role++) {
            const move m = plan_move(job, c, role);
            error = send_move(job->fem, c, &m);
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
    fem->registry->records[part->places[last]].seats[fem_role_of(part->model)] = seat;
}

static fem_seat append_row(fem_part *part, int element) {
    const int row = part->term.count++;
    part->places[row] = element;
    part->indices[row] = part->index_count++;
    return (fem_seat){part, row};
}

static void make_move(condense_fem *fem, change c, fem_role role, const move *m) {
    fem_seat seat = m->from;
    if (m->to != m->from.part) {
        if (m->from.part) {
            remove_row(fem, m->from);
        }
        seat = m->to ? append_row(m->to, c.element) : (fem_seat){0};
    }
    if (seat.part) {
        write_row(seat, c.corners, m->parameters);
    }
    fem->registry->records[c.element].seats[role] = seat;
}

static void make_changes(const edit_job *job) {
    for (int k = 0; k < job->edit.count; k++) {
        const change c = change_at(job, k);
        for (fem_role role = 0; role < FEM_ROLE_COUNT; role++) {
            const move m = plan_move(job, c, role);
            make_move(job->fem, c, role, &m);
        }
        fem_registry_set(job->fem, c.element, c.corners, c.material);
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
    if (index < 0 || index > fem->material_count) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                        "material %d is out of range: there are %d materials", index,
                        fem->material_count);
    }
    error = fem_stage_materials(fem, 1, material, index);
    if (error) {
        return error;
    }
    return index == fem->material_count ? add_staged_material(fem)
                                        : replace_by_staged_material(fem, index);
}
