#include "scene/forces/region.h"
#include "scene/vector.h"

#include <stdlib.h>
#include <string.h>

// A mark's first six bits say which bounds the vertex is beyond: low x, y, z, then high x, y, z.
enum { BOUNDS = 6, BEYOND = (1 << BOUNDS) - 1, SELECTED = 1 << BOUNDS, IN_SET = 2 << BOUNDS };

// A corner within this share of its cell's shortest edge from a bound lies on it, so that rounding
// gives no depth to a flat selection.
static const double ON_BOUND = 1e-4;

static double distance_beyond(const force_region *region, int bound, const double point[3]) {
    const double offset = point[bound % 3] - region->bounds[bound / 3][bound % 3];
    return bound < 3 ? -offset : offset;
}

static void mark_vertices(force_region *region) {
    const condense_mesh *mesh = region->mesh;
    const scene_selection *selection = region->selection;
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++) {
        double point[3];
        scene_point(mesh, mesh->positions, vertex, point);
        region->marks[vertex] = selection->set ? 0 : IN_SET;
        for (int bound = 0; bound < BOUNDS; bound++) {
            region->marks[vertex] |= (distance_beyond(region, bound, point) > 0) << bound;
        }
    }
    for (int i = 0; selection->set && i < selection->set->count; i++) {
        region->marks[selection->set->members[i]] |= IN_SET;
    }
    for (int i = 0; i < selection->count; i++) {
        region->marks[selection->vertices[i]] |= SELECTED;
    }
}

bool region_create(force_region *region, const condense_mesh *mesh,
                   const scene_selection *selection) {
    *region = (force_region){
        .mesh = mesh,
        .selection = selection,
        .bounds = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}},
        .marks = malloc(mesh->vertex_count),
        .weights = calloc(mesh->vertex_count, sizeof(double))};
    if (!region->marks || !region->weights) {
        return false;
    }
    for (int i = 0; i < selection->count; i++) {
        double point[3];
        scene_point(mesh, mesh->positions, selection->vertices[i], point);
        vector_enclose(point, region->bounds[0], region->bounds[1]);
    }
    mark_vertices(region);
    return true;
}

void region_free(force_region *region) {
    free(region->marks);
    free(region->weights);
}

region_cell region_cell_at(const int *list, int corners, int index) {
    region_cell cell = {.corners = corners};
    for (int i = 0; i < corners; i++) {
        cell.vertices[i] = list[(size_t)index * corners + i];
    }
    return cell;
}

// The cross product of the first two edges from corner 0, and the third edge. Where a cell has no
// second edge, the z axis stands for it.
static void span(const condense_mesh *mesh, const region_cell *cell, double product[3],
                 double third[3]) {
    double origin[3], edges[3][3] = {{0}, {0, 0, 1}};
    scene_point(mesh, mesh->positions, cell->vertices[0], origin);
    for (int i = 1; i < cell->corners; i++) {
        scene_point(mesh, mesh->positions, cell->vertices[i], edges[i - 1]);
        vector_add(edges[i - 1], -1, origin, edges[i - 1]);
    }
    vector_cross(edges[0], edges[1], product);
    memcpy(third, edges[2], sizeof edges[2]);
}

double region_distance(const condense_mesh *mesh, int from, int to) {
    double start[3], end[3];
    scene_point(mesh, mesh->positions, from, start);
    scene_point(mesh, mesh->positions, to, end);
    return vector_distance(start, end);
}

// Volume, area or length.
static double measure_of(const condense_mesh *mesh, const region_cell *cell) {
    if (cell->corners == 2) {
        return region_distance(mesh, cell->vertices[0], cell->vertices[1]);
    }
    double product[3], third[3];
    span(mesh, cell, product, third);
    return cell->corners == 3 ? hypot(hypot(product[0], product[1]), product[2]) / 2
                              : fabs(vector_dot(product, third)) / 6;
}

void region_normal(const condense_mesh *mesh, const region_cell *cell, double normal[3]) {
    double unused[3];
    span(mesh, cell, normal, unused);
    vector_normalize(normal);
}

static unsigned common_marks(const force_region *region, const region_cell *cell) {
    unsigned common = ~0U;
    for (int i = 0; i < cell->corners; i++) {
        common &= region->marks[cell->vertices[i]];
    }
    return common;
}

bool region_selects(const force_region *region, int vertex) {
    return region->marks[vertex] & SELECTED;
}

bool region_is_whole(const force_region *region, const region_cell *cell) {
    return common_marks(region, cell) & SELECTED;
}

bool region_is_near(const force_region *region, const region_cell *cell) {
    return !(common_marks(region, cell) & BEYOND);
}

// A simplex within a cell.
typedef struct {
    int corners;
    double share; // of the cell's measure
    double points[4][3];
    double shapes[4][4]; // at each point, the cell's shape functions
} piece;

// The part that is left when the corner `moved` goes the share `t` of the way to `towards`.
static piece shrink(const piece *from, int moved, int towards, double t) {
    piece part = *from;
    part.share *= 1 - t;
    for (int k = 0; k < 3; k++) {
        part.points[moved][k] += t * (from->points[towards][k] - from->points[moved][k]);
    }
    for (int i = 0; i < from->corners; i++) {
        part.shapes[moved][i] += t * (from->shapes[towards][i] - from->shapes[moved][i]);
    }
    return part;
}

// Splits the piece where an edge crosses a bound, until each part lies on one side of them all.
static void integrate(const force_region *region, const piece *part, double slack,
                      double integrals[4]) {
    for (int bound = 0; bound < BOUNDS; bound++) {
        double distances[4] = {0};
        int inner = 0, outer = 0;
        for (int i = 0; i < part->corners; i++) {
            distances[i] = distance_beyond(region, bound, part->points[i]);
            inner = distances[i] < distances[inner] ? i : inner;
            outer = distances[i] > distances[outer] ? i : outer;
        }
        if (distances[outer] <= slack) {
            continue;
        }
        if (distances[inner] < -slack) {
            const double t = distances[inner] / (distances[inner] - distances[outer]);
            piece halves[2] = {shrink(part, outer, inner, 1 - t), shrink(part, inner, outer, t)};
            // Exactly on the bound, or rounding could split the same edge for ever.
            halves[0].points[outer][bound % 3] = region->bounds[bound / 3][bound % 3];
            halves[1].points[inner][bound % 3] = region->bounds[bound / 3][bound % 3];
            integrate(region, &halves[0], slack, integrals);
            integrate(region, &halves[1], slack, integrals);
        }
        return;
    }
    for (int point = 0; point < part->corners; point++) {
        for (int i = 0; i < part->corners; i++) {
            integrals[i] += part->share * part->shapes[point][i] / part->corners;
        }
    }
}

// Each shape function's integral over the part within the bounds, as a share of the cell's measure.
static void integrate_cell(const force_region *region, const region_cell *cell,
                           double integrals[4]) {
    const condense_mesh *mesh = region->mesh;
    piece all = {.corners = cell->corners, .share = 1};
    double shortest = INFINITY;
    for (int i = 0; i < cell->corners; i++) {
        scene_point(mesh, mesh->positions, cell->vertices[i], all.points[i]);
        all.shapes[i][i] = 1;
        for (int j = 0; j < i; j++) {
            shortest = fmin(shortest, vector_distance(all.points[i], all.points[j]));
        }
    }
    integrate(region, &all, ON_BOUND * shortest, integrals);
}

bool region_has_depth(const force_region *region) {
    const condense_mesh *mesh = region->mesh;
    double integrals[4] = {0};
    for (int index = 0; index < mesh->element_count && integrals[0] == 0; index++) {
        const region_cell element = region_cell_at(mesh->elements, mesh->corners, index);
        if (region_is_near(region, &element)) {
            integrate_cell(region, &element, integrals);
        }
    }
    return integrals[0] > 0;
}

void region_load(force_region *region, const region_cell *cell) {
    if ((common_marks(region, cell) & (IN_SET | BEYOND)) != IN_SET) {
        return;
    }
    const double measure = measure_of(region->mesh, cell);
    double integrals[4] = {0};
    integrate_cell(region, cell, integrals);
    for (int i = 0; i < cell->corners; i++) {
        region->weights[cell->vertices[i]] += measure * integrals[i];
    }
}

void region_unload(force_region *region) {
    memset(region->weights, 0, region->mesh->vertex_count * sizeof *region->weights);
}

int region_count_loaded(const force_region *region) {
    int loaded = 0;
    for (int i = 0; i < region->selection->count; i++) {
        loaded += region->weights[region->selection->vertices[i]] > 0;
    }
    return loaded;
}
