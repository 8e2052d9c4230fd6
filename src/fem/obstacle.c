// Obstacles: their definition and geometry.
#include "fem/obstacle.h"

fem_vector fem_obstacle_normal(const fem_obstacle *obstacle, fem_vector x) {
    const fem_vector offset = vector_minus(x, obstacle->point);
    const bool curved = obstacle->shape == CONDENSE_FEM_SPHERE && vector_dot(offset, offset) > 0;
    return curved ? vector_unit(offset) : obstacle->normal;
}

bool fem_obstacle_sweep(const fem_obstacle *obstacle, fem_vector from, fem_vector to, double reach,
                        fem_vector *normal) {
    if (obstacle->shape == CONDENSE_FEM_PLANE) {
        *normal = obstacle->normal;
        return fem_obstacle_gap(obstacle, to) < reach;
    }
    // The first t in [0, 1] with |offset + t path| = radius + reach, or 0 if that is behind.
    const fem_vector offset = vector_minus(from, obstacle->point), path = vector_minus(to, from);
    const double radius = obstacle->radius + reach, approach = -vector_dot(offset, path);
    const double clearance = vector_dot(offset, offset) - radius * radius;
    double t = 0;
    if (clearance > 0) {
        const double discriminant = approach * approach - vector_dot(path, path) * clearance;
        t = approach > 0 && discriminant > 0 ? clearance / (approach + sqrt(discriminant)) : 2;
    }
    if (t <= 1) {
        *normal = fem_obstacle_normal(obstacle, vector_add(from, t, path));
    }
    return t <= 1;
}

fem_vector fem_free_part(const fem_obstacle *obstacle, int vertex, fem_vector direction) {
    for (int i = 0; i < 3; i++) {
        direction.at[i] = obstacle->pins[vertex] >> i & 1 ? 0 : direction.at[i];
    }
    return direction;
}

solver_error condense_fem_set_pins(condense_fem *fem, int count, const int *vertices,
                                   const unsigned char *axes) {
    (void)axes;
    return fem ? fem_check_stencils(fem, "pin", count, 1, vertices) : SOLVER_BAD_ARGUMENT;
}

// A lone vertex has no size, and takes the mesh's.
static double extent_of(const condense_fem *fem, const fem_site *site) {
    double extent = 0;
    for (int i = 0; i < fem->dimension; i++) {
        double low = INFINITY, high = -INFINITY;
        for (int k = 0; k < site->vertex_count; k++) {
            low = fmin(low, fem->rest[site->vertices[k] * fem->dimension + i]);
            high = fmax(high, fem->rest[site->vertices[k] * fem->dimension + i]);
        }
        extent = hypot(extent, fmax(0, high - low));
    }
    return extent > 0 ? extent : fem->extent;
}

solver_error fem_obstacle_find_sites(fem_obstacle *obstacle, const solver_update *update) {
    condense_fem *fem = obstacle->fem;
    const int count = (int)update->body_count;
    const size_t bytes = fem->vertex_count * sizeof *update->bodies;
    if (obstacle->site_count == count &&
        (count == 0 || memcmp(obstacle->site_of, update->bodies, bytes) == 0)) {
        return SOLVER_OK;
    }
    fem_site *sites = calloc(count + (size_t)1, sizeof *sites);
    if (!sites) {
        return fem_out_of_memory(fem);
    }
    for (int v = 0; v < fem->vertex_count; v++) {
        sites[update->bodies[v]].vertex_count++;
    }
    for (int k = 0, first = 0; k < count; k++) {
        const int size = sites[k].vertex_count;
        sites[k] =
            (fem_site){obstacle, obstacle->by_site + first, .contacts = obstacle->contacts + first};
        first += size;
    }
    for (int v = 0; v < fem->vertex_count; v++) {
        fem_site *site = &sites[obstacle->site_of[v] = update->bodies[v]];
        obstacle->by_site[site->vertices - obstacle->by_site + site->vertex_count++] = v;
        obstacle->listed[v] = false;
    }
    for (fem_site *site = sites; site < sites + count; site++) {
        site->extent = extent_of(fem, site);
    }
    free(obstacle->sites);
    obstacle->sites = sites;
    obstacle->site_count = count;
    return SOLVER_OK;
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

static fem_obstacle *create_obstacle(condense_fem *fem, const condense_fem_obstacle *given) {
    const int d = fem->dimension;
    const size_t room = fem->vertex_count + (size_t)1;
    const bool plane = given->shape == CONDENSE_FEM_PLANE;
    fem_obstacle *obstacle = malloc(sizeof *obstacle);
    if (!obstacle) {
        return NULL;
    }
    *obstacle = (fem_obstacle){.fem = fem,
                               .index = count_obstacles(fem),
                               .shape = given->shape,
                               .point = vector_load(given->point, d, 0),
                               .normal = plane ? vector_unit(vector_load(given->normal, d, 0))
                                               : (fem_vector){{1}},
                               .radius = plane ? 0 : given->radius,
                               .friction = given->friction,
                               .contacts = calloc(room, sizeof(fem_contact)),
                               .by_site = calloc(room, sizeof(int)),
                               .site_of = calloc(room, sizeof(int)),
                               .listed = calloc(room, sizeof(bool)),
                               .start = calloc(room, d * sizeof(double))};
    if (!obstacle->contacts || !obstacle->by_site || !obstacle->site_of || !obstacle->listed ||
        !obstacle->start) {
        fem_obstacle_destroy(obstacle);
        return NULL;
    }
    return obstacle;
}

void fem_obstacle_destroy(fem_obstacle *obstacle) {
    if (obstacle) {
        free(obstacle->sites);
        free(obstacle->by_site);
        free(obstacle->site_of);
        free(obstacle->contacts);
        free(obstacle->listed);
        free(obstacle->start);
        free(obstacle);
    }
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
    const fem_contact_kernels *kernels = ISA_SELECT(fem_contact_table, fem->isa);
    fem_obstacle *made = create_obstacle(fem, &own);
    fem_part *part = made ? fem_append_part(fem, fem->vertex_count, 1, FEM_CONTACT_VECTORS + 2 * d,
                                            kernels->evaluate[d - 1])
                          : NULL;
    if (!part) {
        fem_obstacle_destroy(made);
        return fem_out_of_memory(fem);
    }
    made->part = part;
    part->obstacle = made;
    part->term.count = 0; // the update callback supplies the elements
    part->term.flags &= ~(unsigned)SOLVER_TERM_RELATIVE;
    part->term.update = fem_obstacle_update;
    return SOLVER_OK;
}
