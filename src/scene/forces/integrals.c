#include "scene/forces/integrals.h"
#include "cells/functions.h"
#include "space/vector.h"

#include <string.h>

// A corner within this share of its cell's shortest edge from a bound lies on it, so that rounding
// gives no depth to a flat selection.
static const double ON_BOUND = 1e-4;

// The corners of simplices that fill each shape, and are all as large as the reference simplex.
static const struct {
    int count;
    int corners[6][4];
} SIMPLICES[CELL_KINDS] = {
    [CONDENSE_LINE2] = {1, {{0, 1}}},
    [CONDENSE_TRIANGLE3] = {1, {{0, 1, 2}}},
    [CONDENSE_QUAD4] = {2, {{0, 1, 2}, {0, 2, 3}}},
    [CONDENSE_TET4] = {1, {{0, 1, 2, 3}}},
    [CONDENSE_WEDGE6] = {3, {{0, 1, 2, 3}, {1, 2, 3, 4}, {2, 3, 4, 5}}},
    [CONDENSE_HEX8] = {
        6, {{0, 1, 2, 6}, {0, 2, 3, 6}, {0, 3, 7, 6}, {0, 7, 4, 6}, {0, 4, 5, 6}, {0, 5, 1, 6}}}};

typedef struct {
    const force_region *region;
    scene_cell cell;
    int dimension; // of the cell
    double slack;
    double nodes[CELL_MAX_NODES][3];
    double *integrals;
    bool any;
} integration;

// A simplex within a cell.
typedef struct {
    double measure;                    // in the reference cell
    double points[4][3], places[4][3]; // in space, and in the reference cell
} piece;

// The part that is left when the corner `moved` goes the share `t` of the way to `towards`.
static piece shrink(const piece *from, int moved, int towards, double t) {
    piece part = *from;
    part.measure *= 1 - t;
    for (int k = 0; k < 3; k++) {
        part.points[moved][k] += t * (from->points[towards][k] - from->points[moved][k]);
        part.places[moved][k] += t * (from->places[towards][k] - from->places[moved][k]);
    }
    return part;
}

// Volume, area or length, for each unit of the reference cell's.
static double stretch_at(const integration *self, double slopes[][3]) {
    double tangents[3][3] = {{0}}, normal[3];
    for (int node = 1; node < self->cell.count; node++) {
        double offset[3];
        vector_add(self->nodes[node], -1, self->nodes[0], offset);
        for (int axis = 0; axis < self->dimension; axis++) {
            vector_add(tangents[axis], slopes[node][axis], offset, tangents[axis]);
        }
    }
    vector_cross(tangents[0], tangents[1], normal);
    const double *span = self->dimension == 1 ? tangents[0] : normal;
    return self->dimension == 3 ? fabs(vector_dot(normal, tangents[2]))
                                : hypot(hypot(span[0], span[1]), span[2]);
}

// By the rule of degree 2 that has a point towards each corner.
static void add_piece(integration *self, const piece *part) {
    const int corners = self->dimension + 1;
    const double own = 1 / sqrt(corners + 1), common = (1 - own) / corners;
    for (int point = 0; point < corners; point++) {
        double place[3] = {0}, values[CELL_MAX_NODES] = {0}, slopes[CELL_MAX_NODES][3];
        for (int c = 0; c < corners; c++) {
            vector_add(place, common + (c == point ? own : 0), part->places[c], place);
        }
        cell_shape_functions(self->cell.kind, place, values, slopes);
        const double weight = part->measure / corners * stretch_at(self, slopes);
        for (int node = 0; node < self->cell.count; node++) {
            self->integrals[node] += weight * values[node];
        }
    }
    self->any = true;
}

// Splits the piece where an edge crosses a bound, until each part lies on one side of them all.
static void integrate(integration *self, const piece *part) {
    const force_region *region = self->region;
    for (int bound = 0; bound < REGION_BOUNDS; bound++) {
        double distances[4] = {0};
        int inner = 0, outer = 0;
        for (int i = 0; i <= self->dimension; i++) {
            distances[i] = region_distance_beyond(region, bound, part->points[i]);
            inner = distances[i] < distances[inner] ? i : inner;
            outer = distances[i] > distances[outer] ? i : outer;
        }
        if (distances[outer] <= self->slack) {
            continue;
        }
        if (distances[inner] < -self->slack) {
            const double t = distances[inner] / (distances[inner] - distances[outer]);
            piece halves[2] = {shrink(part, outer, inner, 1 - t), shrink(part, inner, outer, t)};
            // Exactly on the bound, or rounding could split the same edge for ever.
            halves[0].points[outer][bound % 3] = region->bounds[bound / 3][bound % 3];
            halves[1].points[inner][bound % 3] = region->bounds[bound / 3][bound % 3];
            integrate(self, &halves[0]);
            integrate(self, &halves[1]);
        }
        return;
    }
    add_piece(self, part);
}

bool integrals_within(const force_region *region, scene_cell cell, double *integrals) {
    const cell_layout *layout = cell_layout_of(cell.kind);
    const int dimension = layout->shape->dimension;
    integration self = {region, cell, dimension, INFINITY, .integrals = integrals};
    memset(integrals, 0, cell.count * sizeof *integrals);
    for (int i = 0; i < cell.count; i++) {
        scene_point(region->mesh, region->mesh->positions, cell.nodes[i], self.nodes[i]);
        for (int j = 0; i < cell.corners && j < i; j++) {
            self.slack = fmin(self.slack, ON_BOUND * vector_distance(self.nodes[i], self.nodes[j]));
        }
    }
    for (int simplex = 0; simplex < SIMPLICES[layout->first_order].count; simplex++) {
        piece all = {.measure = dimension == 3 ? 1.0 / 6 : 1.0 / dimension};
        for (int i = 0; i <= dimension; i++) {
            const int corner = SIMPLICES[layout->first_order].corners[simplex][i];
            for (int k = 0; k < 3; k++) {
                all.points[i][k] = self.nodes[corner][k];
                all.places[i][k] = layout->shape->corners[corner][k];
            }
        }
        integrate(&self, &all);
    }
    return self.any;
}
