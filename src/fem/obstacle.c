// Checks an obstacle, and makes its term.
#include "fem/obstacle.h"

#include "fem/install.h"
#include "fem/memory.h"

solver_error condense_fem_set_pins(condense_fem *fem, int count, const int *vertices,
                                   const unsigned char *axes) {
    (void)axes;
    return fem ? fem_check_stencils(fem, "pin", count, 1, vertices) : SOLVER_BAD_ARGUMENT;
}

static int count_obstacles(const condense_fem *fem) {
    int count = 0;
    for (int p = 0; p < fem->part_count; p++) {
        count += fem->parts[p]->obstacle != NULL;
    }
    return count;
}

// What is wrong with an obstacle, or NULL.
static const char *fault_of(const condense_fem_obstacle *given, int dimension) {
    if (given->shape != CONDENSE_FEM_PLANE && given->shape != CONDENSE_FEM_SPHERE) {
        return "the shape is not a condense_fem_shape";
    }
    if (!isfinite(vector_length(vector_load(given->point, dimension, 0)))) {
        return "the point is not finite";
    }
    if (given->shape == CONDENSE_FEM_PLANE &&
        !fem_is_positive(vector_length(vector_load(given->normal, dimension, 0)))) {
        return "the normal must be finite and not zero";
    }
    if (given->shape == CONDENSE_FEM_SPHERE && !fem_is_positive(given->radius)) {
        return "the radius must be positive and finite";
    }
    return fem_is_non_negative(given->friction) ? NULL
                                                : "the friction must be finite and not negative";
}

static bool create_obstacle(condense_fem *fem, fem_part *part, const condense_fem_obstacle *given) {
    const int d = fem->dimension, index = count_obstacles(fem);
    const bool plane = given->shape == CONDENSE_FEM_PLANE;
    if (!FEM_RESERVE(fem, part->obstacle, 1)) {
        return false;
    }
    *part->obstacle = (fem_obstacle){.fem = fem,
                                     .index = index,
                                     .shape = given->shape,
                                     .point = vector_load(given->point, d, 0),
                                     .normal = plane ? vector_unit(vector_load(given->normal, d, 0))
                                                     : (fem_vector){{1}},
                                     .radius = plane ? 0 : given->radius,
                                     .friction = given->friction};
    part->term.update = fem_obstacle_update;
    return true;
}

solver_error condense_fem_add_obstacle(condense_fem *fem, const condense_fem_obstacle *obstacle) {
    condense_fem_obstacle own;
    const solver_error error = fem_read_struct(fem, "obstacle", obstacle, &own, sizeof own);
    if (error) {
        return error;
    }
    const int d = fem->dimension;
    const char *fault = fault_of(&own, d);
    if (fault) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "obstacle %d: %s", count_obstacles(fem), fault);
    }
    const int parts_before = fem->part_count;
    fem_part *part = fem_append_part(fem, 0, 1, 0, NULL);
    if (!part || !create_obstacle(fem, part, &own)) {
        fem_keep_parts(fem, parts_before);
        return fem_out_of_memory(fem);
    }
    return fem_offer_parts(fem, parts_before);
}
