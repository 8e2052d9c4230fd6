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
