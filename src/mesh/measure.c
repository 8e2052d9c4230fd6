#include "mesh/measure.h"
#include "space/vector.h"

#include <math.h>

// Of the longest span's cube or square. Round-off leaves a flat element 1e-16 of it.
static const double flatness = 1e-12;

static inline void span(const condense_mesh *mesh, int from, int to, double vector[3]) {
    const int d = mesh->dimension;
    const double *p = mesh->positions + d * from, *q = mesh->positions + d * to;
    vector[0] = q[0] - p[0];
    vector[1] = q[1] - p[1];
    vector[2] = d == 2 ? 0 : q[2] - p[2];
}

// Of the parallelepiped or parallelogram with these sides.
static inline double box_volume(const condense_mesh *mesh, int side_count, double sides[3][3]) {
    double normal[3];
    vector_cross(sides[0], sides[1], normal);
    if (side_count == 3) {
        return vector_dot(normal, sides[2]);
    }
    return mesh->dimension == 2 ? normal[2] : vector_length(normal);
}

// The Jacobian's determinant in a quadrilateral or hexahedron, at the Gauss point by one corner.
static double determinant_by(const condense_mesh *mesh, mesh_element box, int nearest) {
    const double near_weight = 0.5 + 0.5 / sqrt(3);
    const int dimension = box.shape->dimension;
    double sides[3][3] = {{0}};
    for (int corner = 1; corner < box.shape->corner_count; corner++) {
        const signed char *place = box.shape->corners[corner];
        double offset[3];
        span(mesh, box.corners[0], box.corners[corner], offset);
        for (int side = 0; side < dimension; side++) {
            double slope = place[side] ? 1 : -1;
            for (int k = 1; k < dimension; k++) {
                const int across = (side + k) % dimension;
                const bool is_near = place[across] == box.shape->corners[nearest][across];
                slope *= is_near ? near_weight : 1 - near_weight;
            }
            for (int axis = 0; axis < 3; axis++) {
                sides[side][axis] += slope * offset[axis];
            }
        }
    }
    return box_volume(mesh, dimension, sides);
}

static mesh_size measure_box(const condense_mesh *mesh, mesh_element box) {
    mesh_size size = {0, INFINITY, -INFINITY};
    for (int corner = 0; corner < box.shape->corner_count; corner++) {
        const double determinant = determinant_by(mesh, box, corner);
        size.volume += determinant / box.shape->corner_count;
        size.least = fmin(size.least, determinant);
        size.most = fmax(size.most, determinant);
    }
    return size;
}

mesh_size mesh_measure(const condense_mesh *mesh, int index) {
    const mesh_element element = mesh_element_at(mesh, index);
    const int dimension = element.shape->dimension, *v = element.corners;
    if (element.shape->corner_count == dimension + 1) {
        double sides[3][3] = {{0}};
        for (int side = 0; side < dimension; side++) {
            span(mesh, v[0], v[side + 1], sides[side]);
        }
        const double volume = box_volume(mesh, dimension, sides) / (dimension == 3 ? 6 : 2);
        return (mesh_size){volume, volume, volume};
    }
    if (element.shape->corner_count == cell_layout_of(CONDENSE_WEDGE6)->node_count) {
        const int collapsed[] = {v[0], v[1], v[2], v[2], v[3], v[4], v[5], v[5]};
        return measure_box(mesh, (mesh_element){cell_layout_of(CONDENSE_HEX8)->shape, collapsed});
    }
    return measure_box(mesh, element);
}

double mesh_flat_volume(const condense_mesh *mesh, int index) {
    const mesh_element element = mesh_element_at(mesh, index);
    double longest_squared = 0;
    for (int to = 1; to < element.shape->corner_count; to++) {
        for (int from = 0; from < to; from++) {
            double vector[3];
            span(mesh, element.corners[from], element.corners[to], vector);
            const double squared = vector_dot(vector, vector);
            longest_squared = squared > longest_squared ? squared : longest_squared;
        }
    }
    return flatness * longest_squared * (element.shape->dimension == 3 ? sqrt(longest_squared) : 1);
}
