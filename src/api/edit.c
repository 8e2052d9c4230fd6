// Masses, loads, pins, contacts and terms. Each setter checks everything before it changes
// anything.
#include "api/handle.h"

static bool set_masses(input *in, const double *masses) {
    context *ctx = in->ctx;
    if (!check_numbers(ctx, masses, ctx->vertex_count, 1, "masses", "vertex")) {
        return false;
    }
    for (int v = 0; v < ctx->vertex_count; v++) {
        if (masses[v] < 0) {
            return FAIL(ctx, SOLVER_BAD_ARGUMENT, "masses: vertex %d has the negative mass %g", v,
                        masses[v]);
        }
    }
    if (memcmp(in->masses, masses, ctx->vertex_count * sizeof *masses) != 0) {
        memcpy(in->masses, masses, ctx->vertex_count * sizeof *masses);
        in->loads_version++;
    }
    return true;
}

solver_error solver_set_masses(solver_handle *solver, const double *masses) {
    return API_CALL(solver, set_masses(&solver->w.given, masses));
}

static bool set_load(input *in, const double *from, double *to, int count, int width,
                     const char *name, const char *thing) {
    if (from && !check_numbers(in->ctx, from, count, width, name, thing)) {
        return false;
    }
    bool changed = false;
    for (int k = 0; k < count * width; k++) {
        const double value = from ? from[k] : 0;
        changed |= to[k] != value;
        to[k] = value;
    }
    in->loads_version += changed;
    return true;
}

solver_error solver_set_gravity(solver_handle *solver, const double *gravity) {
    return API_CALL(solver, set_load(&solver->w.given, gravity, solver->w.given.gravity,
                                     solver->ctx.dimension, 1, "gravity", "axis"));
}

solver_error solver_set_forces(solver_handle *solver, const double *forces) {
    return API_CALL(solver,
                    set_load(&solver->w.given, forces, solver->w.given.forces,
                             solver->ctx.vertex_count, solver->ctx.dimension, "forces", "vertex"));
}

static bool check_pins(context *ctx, int count, const int *vertices, const unsigned char *axes,
                       const double *targets) {
    if (count < 0) {
        return FAIL(ctx, SOLVER_BAD_ARGUMENT, "the count of pins is %d", count);
    }
    if (count > 0 && !check_present(ctx, vertices, "vertices")) {
        return false;
    }
    for (int k = 0; k < count; k++) {
        if (vertices[k] < 0 || vertices[k] >= ctx->vertex_count) {
            return FAIL(ctx, SOLVER_BAD_ARGUMENT,
                        "pin %d: vertex %d is out of range (there are %d)", k, vertices[k],
                        ctx->vertex_count);
        }
        if (axes && axes[k] > all_axes(3)) {
            return FAIL(ctx, SOLVER_BAD_ARGUMENT, "pin %d: %d is not a mask of axes", k, axes[k]);
        }
    }
    return !targets || check_numbers(ctx, targets, count, ctx->dimension, "targets", "pin");
}

static bool set_pins(input *in, int count, const int *vertices, const unsigned char *axes,
                     const double *targets) {
    const int d = in->ctx->dimension;
    if (!check_pins(in->ctx, count, vertices, axes, targets)) {
        return false;
    }
    unsigned char *pins = memset(in->spare_pins, 0, in->ctx->vertex_count);
    for (int k = 0; k < count; k++) {
        const unsigned mask = all_axes(d) & (axes ? axes[k] : all_axes(d));
        pins[vertices[k]] |= mask;
        for (int axis = 0; targets && axis < d; axis++) {
            if (mask >> axis & 1) {
                in->targets[d * vertices[k] + axis] = targets[(size_t)d * k + axis];
            }
        }
    }
    in->has_targets = targets != NULL;
    if (memcmp(in->pins, pins, in->ctx->vertex_count) != 0) {
        memcpy(in->pins, pins, in->ctx->vertex_count);
        in->loads_version++;
    }
    return true;
}

solver_error solver_set_pins(solver_handle *solver, int count, const int *vertices,
                             const unsigned char *axes, const double *targets) {
    return API_CALL(solver, set_pins(&solver->w.given, count, vertices, axes, targets));
}

static bool set_contacts(input *in, int count, const solver_contact *contacts) {
    if (count < 0) {
        return FAIL(in->ctx, SOLVER_BAD_ARGUMENT, "the count of contacts is %d", count);
    }
    const bool ok = contact_list_assign(in->ctx, &in->contacts, -1, count, contacts);
    in->contacts_spent &= !ok;
    return ok;
}

solver_error solver_set_contacts(solver_handle *solver, int count, const solver_contact *contacts) {
    return API_CALL(solver, set_contacts(&solver->w.given, count, contacts));
}

static bool read_term(context *ctx, const solver_term *given, solver_term *host) {
    const bool ok = copy_sized(ctx, given, host, sizeof *host, "term");
    host->arity += host->arity == 0 && host->update && !host->evaluate;
    return ok;
}

solver_error solver_add_term(solver_handle *solver, const solver_term *host_term, int *id) {
    solver_term host;
    int unused;
    return API_CALL(solver, read_term(&solver->ctx, host_term, &host) &&
                                input_add_term(&solver->w.given, &host, id ? id : &unused));
}

static bool replace_term(input *in, int id, const solver_term *host_term) {
    solver_term host;
    input_term *t = input_find_term(in, id);
    return t && read_term(in->ctx, host_term, &host) && input_replace_term(in, t, &host);
}

solver_error solver_replace_term(solver_handle *solver, int id, const solver_term *host_term) {
    return API_CALL(solver, replace_term(&solver->w.given, id, host_term));
}

static bool remove_term(input *in, int id) {
    input_term *t = input_find_term(in, id);
    if (t) {
        input_remove_term(in, t);
    }
    return t != NULL;
}

solver_error solver_remove_term(solver_handle *solver, int id) {
    return API_CALL(solver, remove_term(&solver->w.given, id));
}

static bool edit_term(input *in, int id, const solver_edit *given) {
    solver_edit edit;
    input_term *t = input_find_term(in, id);
    return t && copy_sized(in->ctx, given, &edit, sizeof edit, "edit") &&
           input_edit_term(in, t, &edit);
}

solver_error solver_edit_term(solver_handle *solver, int id, const solver_edit *edit) {
    return API_CALL(solver, edit_term(&solver->w.given, id, edit));
}
