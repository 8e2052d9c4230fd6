// What the latest solve has left for the host to read.
#include "api/handle.h"

#include "abi/sized.h"

void results_keep(solver_handle *s) {
    world *w = &s->w;
    s->reactions.count = 0;
    EACH_ISLAND(w, isle) {
        EACH_PINNED(&isle->m, v) {
            pin_reaction *own = &s->reactions.at[s->reactions.count++];
            own->vertex = isle->m.host_of[v];
            vec4_store(3, isle->e.now.reaction[v], own->force);
        }
    }
    s->stats = world_stats(w);
    s->stats.parts = 1;
    s->stats.contacts = dealing_report_contacts(w, true);
    w->given.contacts_spent = true;
}

static bool get_stats(solver_handle *s, solver_stats *stats) {
    abi_fault fault;
    return abi_write(stats, &s->stats, sizeof *stats, "stats", &fault) ||
           FAIL(&s->ctx, SOLVER_BAD_ARGUMENT, "%s", fault.text);
}

solver_error solver_get_stats(solver_handle *solver, solver_stats *stats) {
    return API_READ(solver, get_stats(solver, stats));
}

static bool get_reactions(solver_handle *s, double *forces) {
    const size_t d = s->ctx.dimension;
    if (!check_present(&s->ctx, forces, "forces")) {
        return false;
    }
    memset(forces, 0, d * s->ctx.vertex_count * sizeof *forces);
    for (int k = 0; k < s->reactions.count; k++) {
        memcpy(forces + d * s->reactions.at[k].vertex, s->reactions.at[k].force,
               d * sizeof *forces);
    }
    return true;
}

solver_error solver_get_reactions(solver_handle *solver, double *forces) {
    return API_READ(solver, get_reactions(solver, forces));
}

static bool get_contact_forces(solver_handle *s, int id, int count, double *forces) {
    const size_t d = s->ctx.dimension;
    const input_term *t = id == -1 ? NULL : input_find_term(&s->w.given, id);
    if ((id != -1 && !t) || (count > 0 && !check_present(&s->ctx, forces, "forces"))) {
        return false;
    }
    const contact_list *list = t ? &t->contacts : &s->w.given.contacts;
    if (count != list->count) {
        return FAIL(&s->ctx, SOLVER_BAD_ARGUMENT, "the count is %d, but there are %d contacts",
                    count, list->count);
    }
    for (int k = 0; k < count; k++) {
        memcpy(forces + d * k, list->at[k].force, d * sizeof *forces);
    }
    return true;
}

solver_error solver_get_contact_forces(solver_handle *solver, int id, int count, double *forces) {
    return API_READ(solver, get_contact_forces(solver, id, count, forces));
}
