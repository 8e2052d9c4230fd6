#include "scene/rounding.h"
#include "space/vector.h"

#include <float.h>

// Of the mesh's size. Gmsh finds the vertices on a curve to within about 3e-12 of its length.
static const double MESHER_ERROR = 5e-12;
// Of the way to the next layer. It is under a half, for bounds that are put halfway between two.
static const double LAYER_SHARE = 1.0 / 3;

void rounding_start(scene_body *body) {
    const condense_mesh *mesh = body->mesh;
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++) {
        if (body->used[vertex]) {
            double point[3];
            scene_point(mesh, mesh->positions, vertex, point);
            vector_enclose(point, low, high);
        }
    }
    double size = 0, reach = 0;
    for (int k = 0; k < 3; k++) {
        size = fmax(size, high[k] - low[k]);
        reach = fmax(reach, fmax(-low[k], high[k]));
    }
    // Coordinates that were stored as floats may have been through a few sums as floats too.
    const double arithmetic = 3 * fmin(mesh->precision, FLT_EPSILON / 2);
    body->rounding = (scene_rounding){.relative = mesh->precision + arithmetic,
                                      .absolute = MESHER_ERROR * size + 4 * DBL_EPSILON * reach,
                                      .size = size,
                                      .reach = reach};
}

// The file's errors move with the vertices, and no longer go by the size of their coordinates.
void rounding_place(scene_body *body, const scene_motion *placing) {
    scene_rounding *rounding = &body->rounding;
    const double origin[3] = {0};
    const double lever = rounding->reach + vector_distance(placing->center, origin) +
                         vector_distance(placing->translate, origin);
    rounding->absolute += sqrt(3) * rounding->relative * rounding->reach +
                          (8 + fabs(placing->radians)) * DBL_EPSILON * lever;
    rounding->relative = 0;
}

double rounding_error(const scene_body *body, double value) {
    // A zero is what is left of numbers as large as the mesh, as in r cos(pi / 2).
    const double magnitude = value == 0 ? body->rounding.size : fabs(value);
    return body->rounding.absolute + body->rounding.relative * magnitude;
}

static void limit_by_element(const condense_mesh *mesh, scene_cell cell, double *limits) {
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int i = 0; i < cell.count; i++) {
        double point[3];
        scene_point(mesh, mesh->positions, cell.nodes[i], point);
        vector_enclose(point, low, high);
    }
    for (int k = 0; k < 3 && k < mesh->dimension; k++) {
        const double most = LAYER_SHARE * (high[k] - low[k]) / (cell.count > cell.corners ? 2 : 1);
        for (int i = 0; i < cell.count; i++) {
            double *limit = &limits[(size_t)cell.nodes[i] * mesh->dimension + k];
            *limit = most < *limit ? most : *limit;
        }
    }
}

const double *rounding_limits(field place, scene_body *body) {
    const condense_mesh *mesh = body->mesh;
    const size_t count = (size_t)mesh->vertex_count * mesh->dimension;
    if (body->rounding.limits) {
        return body->rounding.limits;
    }
    double *limits = field_allocate(place, count, sizeof *limits);
    if (!limits) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        limits[i] = INFINITY;
    }
    for (int element = 0; element < mesh->element_count; element++) {
        limit_by_element(mesh, scene_cell_at(&mesh->cells, element), limits);
    }
    body->rounding.limits = limits;
    return limits;
}
