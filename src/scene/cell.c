#include "scene/cell.h"
#include "sets/disjoint.h"

#include <stdlib.h>
#include <string.h>

condense_cells scene_allocate_cells(field place, size_t count, size_t node_count) {
    return (condense_cells){.kinds = field_allocate(place, count, 1),
                            .starts = field_allocate(place, count + 1, sizeof(int)),
                            .nodes = field_allocate(place, node_count, sizeof(int))};
}

void scene_free_cells(const condense_cells *cells) {
    free((void *)cells->kinds);
    free((void *)cells->starts);
    free((void *)cells->nodes);
}

int *scene_put_cell(const condense_cells *cells, int index, scene_cell cell) {
    int *starts = (int *)cells->starts, *nodes = (int *)cells->nodes + starts[index];
    ((unsigned char *)cells->kinds)[index] = (unsigned char)cell.kind;
    starts[index + 1] = starts[index] + cell.count;
    return memcpy(nodes, cell.nodes, cell.count * sizeof *nodes);
}

void scene_label_bodies(const condense_mesh *mesh, int *body_of) {
    set_reset(body_of, mesh->vertex_count);
    for (int element = 0; element < mesh->element_count; element++) {
        const scene_cell cell = scene_cell_at(&mesh->cells, element);
        for (int i = 1; i < cell.count; i++) {
            set_join(body_of, cell.nodes[0], cell.nodes[i]);
        }
    }
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++) {
        body_of[vertex] = set_find(body_of, vertex);
    }
}

// A second-order cell loses each corner as a triangle. What is left is a fan.
static int *cut_cell(scene_cell cell, int *triangle) {
    const int sides = cell.corners, *ring = cell.count > sides ? cell.nodes + sides : cell.nodes;
    for (int c = 0; cell.count > sides && c < sides; c++, triangle += 3) {
        memcpy(triangle, (int[]){ring[(c + sides - 1) % sides], cell.nodes[c], ring[c]},
               sizeof(int[3]));
    }
    for (int c = 2; c < sides; c++, triangle += 3) {
        memcpy(triangle, (int[]){ring[0], ring[c - 1], ring[c]}, sizeof(int[3]));
    }
    return triangle;
}

int *scene_cut_into_triangles(const condense_mesh *mesh, int *count) {
    // No cell makes as many triangles as it has nodes.
    int *triangles = malloc((mesh->cells.starts[mesh->element_count] + 1UL) * sizeof(int[3]));
    int *end = triangles;
    for (int element = 0; triangles && element < mesh->element_count; element++) {
        end = cut_cell(scene_cell_at(&mesh->cells, element), end);
    }
    *count = triangles ? (int)((end - triangles) / 3) : 0;
    return triangles;
}
