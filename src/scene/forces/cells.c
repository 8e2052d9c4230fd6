#include "scene/forces/cells.h"

#include <stdlib.h>
#include <string.h>

// In ascending order, so that a cell is the same in each element that has it.
static region_cell selected_corners(const force_region *region, int element) {
    const condense_mesh *mesh = region->mesh;
    region_cell selected = {0};
    for (int corner = 0; corner < mesh->corners; corner++) {
        const int vertex = mesh->elements[(size_t)element * mesh->corners + corner];
        if (!region_selects(region, vertex)) {
            continue;
        }
        int place = selected.corners++;
        for (; place > 0 && selected.vertices[place - 1] > vertex; place--) {
            selected.vertices[place] = selected.vertices[place - 1];
        }
        selected.vertices[place] = vertex;
    }
    return selected;
}

// `picked` has a bit for each corner.
static region_cell part_of(const region_cell *cell, unsigned picked) {
    region_cell part = {0};
    for (int i = 0; i < cell->corners; i++) {
        if (picked & 1U << i) {
            part.vertices[part.corners++] = cell->vertices[i];
        }
    }
    return part;
}

static bool cuts_corner(const condense_mesh *mesh, const region_cell *edge,
                        const region_cell *selected) {
    const int from = edge->vertices[0], to = edge->vertices[1];
    const double length = region_distance(mesh, from, to);
    bool cuts = false;
    for (int i = 0; i < selected->corners; i++) {
        cuts |= length > region_distance(mesh, from, selected->vertices[i]) &&
                length > region_distance(mesh, selected->vertices[i], to);
    }
    return cuts;
}

static listed_cell describe(const condense_mesh *mesh, const region_cell *selected,
                            unsigned picked) {
    listed_cell listed = {.cell = part_of(selected, picked), .elements = 1};
    listed.cuts_corner = listed.cell.corners == 2 && cuts_corner(mesh, &listed.cell, selected);
    return listed;
}

// Each cell once for each of its elements. Without a list, it only counts them.
static size_t gather(const force_region *region, int corners, listed_cell *list) {
    size_t count = 0;
    for (int element = 0; element < region->mesh->element_count; element++) {
        const region_cell selected = selected_corners(region, element);
        for (unsigned picked = 1; picked < 1U << selected.corners; picked++) {
            if (__builtin_popcount(picked) != corners) {
                continue;
            }
            if (list) {
                list[count] = describe(region->mesh, &selected, picked);
            }
            count++;
        }
    }
    return count;
}

static int compare_cells(const void *first, const void *second) {
    const listed_cell *a = first, *b = second;
    return memcmp(a->cell.vertices, b->cell.vertices, sizeof a->cell.vertices);
}

listed_cell *cells_list(const force_region *region, int corners, size_t *count) {
    const size_t gathered = gather(region, corners, NULL);
    listed_cell *list = calloc(gathered + 1, sizeof *list);
    *count = 0;
    if (!list) {
        return NULL;
    }
    gather(region, corners, list);
    qsort(list, gathered, sizeof *list, compare_cells);
    for (size_t i = 0; i < gathered; i++) {
        if (*count > 0 && compare_cells(&list[*count - 1], &list[i]) == 0) {
            list[*count - 1].elements++;
            list[*count - 1].cuts_corner |= list[i].cuts_corner;
        } else {
            list[(*count)++] = list[i];
        }
    }
    return list;
}
