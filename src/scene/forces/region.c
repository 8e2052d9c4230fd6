#include "scene/forces/region.h"
#include "scene/forces/integrals.h"
#include "space/vector.h"

#include <stdlib.h>

// A mark's first bits say which bounds the vertex is beyond.
enum {
    BEYOND = (1 << REGION_BOUNDS) - 1,
    SELECTED = 1 << REGION_BOUNDS,
    IN_SET = 2 << REGION_BOUNDS,
    CORNER = 4 << REGION_BOUNDS,
    LOADED = 8 << REGION_BOUNDS
};

static void mark_vertices(force_region *region) {
    const condense_mesh *mesh = region->mesh;
    const scene_selection *selection = region->selection;
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++) {
        double point[3];
        scene_point(mesh, mesh->positions, vertex, point);
        const bool is_corner = mesh->parent_starts[vertex] == mesh->parent_starts[vertex + 1];
        region->marks[vertex] = (selection->set ? 0 : IN_SET) | (is_corner ? CORNER : 0);
        for (int bound = 0; bound < REGION_BOUNDS; bound++) {
            region->marks[vertex] |= (region_distance_beyond(region, bound, point) > 0) << bound;
        }
    }
    for (int i = 0; selection->set && i < selection->set->count; i++) {
        region->marks[selection->set->members[i]] |= IN_SET;
    }
    for (int i = 0; i < selection->count; i++) {
        region->marks[selection->vertices[i]] |= SELECTED;
        region->corner_count += (region->marks[selection->vertices[i]] & CORNER) != 0;
    }
}

bool region_create(force_region *region, const condense_mesh *mesh,
                   const scene_selection *selection) {
    *region = (force_region){
        .mesh = mesh,
        .selection = selection,
        .bounds = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}},
        .marks = calloc(mesh->vertex_count, sizeof *region->marks),
        .weights = calloc(mesh->vertex_count, sizeof(double))};
    if (!region->marks || !region->weights ||
        condense_fem_create(mesh->dimension, mesh->vertex_count, mesh->positions, &region->fem)) {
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
    condense_fem_destroy(region->fem);
}

static void find_span(const condense_mesh *mesh, int from, int to, double span[3]) {
    double start[3];
    scene_point(mesh, mesh->positions, from, start);
    scene_point(mesh, mesh->positions, to, span);
    vector_add(span, -1, start, span);
}

double region_distance(const condense_mesh *mesh, int from, int to) {
    double span[3];
    find_span(mesh, from, to, span);
    return vector_length(span);
}

// The product of a face's diagonals, which are sides in a triangle, or of an edge and the z axis.
void region_normal(const condense_mesh *mesh, scene_cell cell, double normal[3]) {
    double first[3], second[3] = {0, 0, 1};
    find_span(mesh, cell.nodes[0], cell.nodes[cell.corners == 2 ? 1 : 2], first);
    if (cell.corners > 2) {
        find_span(mesh, cell.nodes[1], cell.nodes[3 % cell.corners], second);
    }
    vector_cross(first, second, normal);
    vector_normalize(normal);
}

static unsigned common_marks(const force_region *region, scene_cell cell) {
    unsigned common = ~0U;
    for (int i = 0; i < cell.corners; i++) {
        common &= region->marks[cell.nodes[i]];
    }
    return common;
}

bool region_selects(const force_region *region, int vertex) {
    return region->marks[vertex] & SELECTED;
}

bool region_is_whole(const force_region *region, scene_cell cell) {
    return common_marks(region, cell) & SELECTED;
}

bool region_is_near(const force_region *region, scene_cell cell) {
    return !(common_marks(region, cell) & BEYOND);
}

bool region_has_depth(const force_region *region) {
    double integrals[CELL_MAX_NODES];
    for (int index = 0; index < region->mesh->element_count; index++) {
        const scene_cell element = scene_cell_at(&region->mesh->cells, index);
        if (region_is_near(region, element) && integrals_within(region, element, integrals)) {
            return true;
        }
    }
    return false;
}

// The library's rules are exact for curved cells too.
static bool integrate_whole(force_region *region, scene_cell cell, double *integrals) {
    const condense_cells list = {&(unsigned char){cell.kind}, (int[]){0, cell.count}, cell.nodes};
    const solver_error error = condense_fem_shares(region->fem, 1, &list, integrals);
    region->out_of_memory |= error == SOLVER_NO_MEMORY;
    return !error;
}

void region_load(force_region *region, scene_cell cell) {
    double integrals[CELL_MAX_NODES];
    if ((common_marks(region, cell) & (IN_SET | BEYOND)) != IN_SET ||
        !(region_is_whole(region, cell) ? integrate_whole(region, cell, integrals)
                                        : integrals_within(region, cell, integrals))) {
        return;
    }
    for (int i = 0; i < cell.count; i++) {
        region->weights[cell.nodes[i]] += integrals[i];
        region->marks[cell.nodes[i]] |= LOADED;
    }
}

void region_unload(force_region *region) {
    for (int vertex = 0; vertex < region->mesh->vertex_count; vertex++) {
        region->weights[vertex] = 0;
        region->marks[vertex] &= ~LOADED;
    }
}

int region_count_loaded(const force_region *region) {
    int loaded = 0;
    for (int i = 0; i < region->selection->count; i++) {
        const unsigned marks = region->marks[region->selection->vertices[i]];
        loaded += (marks & (CORNER | LOADED)) == (CORNER | LOADED);
    }
    return loaded;
}

// Beside loaded cells, a mid-side node only belongs to a cell that was left out.
bool region_is_lone(const force_region *region, int vertex, bool any_loaded) {
    const unsigned marks = region->marks[vertex];
    return (marks & (SELECTED | LOADED)) == SELECTED && (marks & CORNER || !any_loaded);
}
