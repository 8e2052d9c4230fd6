#include "fem/shape.h"

// Of the longest edge to the power of the dimension.
static const double FLAT_VOLUME = 1e-12;

fem_shape fem_shape_of(const condense_fem *fem, const int *corners) {
    const int d = fem->dimension;
    const fem_vector origin = vector_load(fem->rest, d, corners[0]);
    fem_shape shape = {.edges[2].at[2] = 1};
    double longest = 0;
    for (int a = 0; a < d; a++) {
        shape.edges[a] = vector_minus(vector_load(fem->rest, d, corners[a + 1]), origin);
        for (int b = 0; b <= a; b++) {
            const fem_vector edge = vector_add(shape.edges[a], b < a ? -1 : 0, shape.edges[b]);
            longest = vector_dot(edge, edge) > longest ? vector_dot(edge, edge) : longest;
        }
    }
    shape.longest_edge = sqrt(longest);
    const double determinant =
        vector_dot(shape.edges[0], vector_cross(shape.edges[1], shape.edges[2]));
    for (int a = 0; a < 3; a++) {
        shape.gradients[a] = vector_scale(
            1 / determinant, vector_cross(shape.edges[(a + 1) % 3], shape.edges[(a + 2) % 3]));
    }
    shape.volume = fabs(determinant) / (d == 2 ? 2 : 6);
    return shape;
}

bool fem_shape_is_flat(const fem_shape *shape, int dimension) {
    const double edge = shape->longest_edge;
    return shape->volume <= FLAT_VOLUME * edge * edge * (dimension == 3 ? edge : 1);
}

void fem_shape_pack(const fem_shape *shape, int dimension, int model, double *parameters) {
    const bool triangular = fem_shape_is_triangular(model);
    fem_vector axes[3] = {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}};
    if (triangular) { // right-handed axes in which the gradients form an upper triangular matrix
        axes[0] = vector_unit(shape->edges[0]);
        axes[2] = vector_unit(vector_across(shape->gradients[2], axes[0]));
        axes[1] = vector_cross(axes[2], axes[0]);
    }
    for (int a = 0; a < dimension; a++) {
        for (int k = triangular ? a : 0; k < dimension; k++) {
            *parameters++ = vector_dot(shape->gradients[a], axes[k]);
        }
    }
}
