// Making a handle, giving it surfaces, and reading its crossings.
#include "collision/input.h"
#include "collision/phases.h"

#include "abi/host.h"

ABI_ENDS_WITH(condense_collision_surface, thickness);
ABI_ENDS_WITH(condense_collision_crossing, position);

solver_error condense_collision_create(int dimension, int vertex_count, const double *rest,
                                       const solver_host *host, condense_collision **collision) {
    if (!collision) {
        return SOLVER_BAD_ARGUMENT;
    }
    *collision = NULL;
    pool memory = {0};
    if (dimension < 2 || dimension > 3 || vertex_count < 0 || (vertex_count > 0 && !rest) ||
        !abi_read_host(host, &memory.host)) {
        return SOLVER_BAD_ARGUMENT;
    }
    for (int v = 0; v < vertex_count; v++) {
        if (!vec_is_finite(vec_load(rest, dimension, v))) {
            return SOLVER_NOT_FINITE;
        }
    }
    LIST(condense_collision) made = {0};
    if (!RESERVE(&memory, made, 1)) {
        return SOLVER_NO_MEMORY;
    }
    condense_collision *c = made.at;
    const isa_level isa = isa_detect();
    c->pool = memory;
    c->dimension = dimension;
    c->vertex_count = vertex_count;
    c->bounds_kernels = ISA_SELECT(collision_bounds_kernels, isa);
    c->patch_kernels = ISA_SELECT(collision_patch_kernels, isa);
    c->path_kernels = ISA_SELECT(collision_path_kernels, isa);
    if (!RESIZE(&c->pool, c->points, vertex_count)) {
        condense_collision_destroy(c);
        return SOLVER_NO_MEMORY;
    }
    for (int v = 0; v < vertex_count; v++) {
        c->points.at[v] = (point){.rest = vec_load(rest, dimension, v), .obstacle = -1};
    }
    *collision = c;
    return SOLVER_OK;
}

void condense_collision_destroy(condense_collision *collision) {
    if (collision) {
        pool_release(collision->pool);
    }
}

const char *condense_collision_message(const condense_collision *collision) {
    return collision ? collision->message
                     : "no handle: condense_collision_create needs a dimension of 2 or 3, a vertex "
                       "count, finite rest positions, the memory to copy them, and in any "
                       "solver_host its size and both or neither of allocate and release";
}

solver_error condense_collision_install(condense_collision *collision, solver_handle *solver,
                                        int *id) {
    if (!collision) {
        return SOLVER_BAD_ARGUMENT;
    }
    const solver_term term = {.size = sizeof term, .user = collision, .update = phases_update};
    const solver_error error = solver_add_term(solver, &term, id);
    if (error) {
        fail(collision, error, "%s", solver_message(solver));
    }
    return error;
}

static bool add_surface(condense_collision *c, const condense_collision_surface *given) {
    condense_collision_surface s;
    abi_fault fault;
    if (!abi_read(given, &s, sizeof s, "surface", &fault)) {
        return fail(c, SOLVER_BAD_ARGUMENT, "%s", fault.text);
    }
    if (!input_check_amount(c, "surface", "friction", s.friction) ||
        !input_check_amount(c, "surface", "thickness", s.thickness) ||
        !input_add_faces(c, "surface", s.count, s.faces, (range){0, c->vertex_count})) {
        return false;
    }
    for (size_t k = 0; k < (size_t)s.count * c->dimension; k++) {
        point *p = &c->points.at[s.faces[k]];
        p->skin = greater(p->skin, s.thickness / 2);
        p->friction = s.friction;
        p->collides |= !s.only_obstacles;
    }
    return true;
}

solver_error condense_collision_add_surface(condense_collision *collision,
                                            const condense_collision_surface *surface) {
    return collision ? outcome(collision, add_surface(collision, surface)) : SOLVER_BAD_ARGUMENT;
}

int condense_collision_crossing_count(const condense_collision *collision) {
    return collision ? collision->crossings.count : 0;
}

static bool get_crossing(condense_collision *c, int index, condense_collision_crossing *crossing) {
    abi_fault fault;
    if (index < 0 || index >= c->crossings.count) {
        return fail(c, SOLVER_BAD_ARGUMENT, "there is no crossing %d: there are %d", index,
                    c->crossings.count);
    }
    return abi_write(crossing, &c->crossings.at[index], sizeof *crossing, "crossing", &fault) ||
           fail(c, SOLVER_BAD_ARGUMENT, "%s", fault.text);
}

solver_error condense_collision_get_crossing(condense_collision *collision, int index,
                                             condense_collision_crossing *crossing) {
    return collision ? outcome(collision, get_crossing(collision, index, crossing))
                     : SOLVER_BAD_ARGUMENT;
}
