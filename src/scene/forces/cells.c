#include "scene/forces/cells.h"

#include <stdlib.h>
#include <string.h>

// Some of an element's corners, in a ring.
typedef struct {
    int count, corners[CELLS_MOST_CORNERS];
} ring;

enum { MOST_RINGS = 12 };

static int list_rings(const cell_shape *shape, int dimension, ring rings[MOST_RINGS]) {
    int count = 0;
    if (dimension == shape->dimension) {
        rings[count++] = (ring){shape->corner_count, {0, 1, 2, 3}};
    } else if (dimension == 2) {
        for (; count < shape->face_count; count++) {
            const signed char *face = shape->faces[count];
            rings[count] =
                (ring){cell_face_corner_count(shape, count), {face[0], face[1], face[2], face[3]}};
        }
    } else {
        for (; __builtin_popcount(shape->middles[count]) == 2; count++) { // the edges come first
            const unsigned ends = shape->middles[count];
            rings[count] = (ring){2, {__builtin_ctz(ends), __builtin_ctz(ends & (ends - 1))}};
        }
    }
    return count;
}

static bool cuts_corner(const force_region *region, int from, int to, scene_cell element) {
    const condense_mesh *mesh = region->mesh;
    const double length = region_distance(mesh, from, to);
    bool cuts = false;
    for (int i = 0; i < element.corners; i++) {
        const int third = element.nodes[i];
        cuts |= region_selects(region, third) && length > region_distance(mesh, from, third) &&
                length > region_distance(mesh, third, to);
    }
    return cuts;
}

static listed_cell describe(const force_region *region, scene_cell element, const ring *part) {
    const condense_cell_kind first = part->count == 2   ? CONDENSE_LINE2
                                     : part->count == 3 ? CONDENSE_TRIANGLE3
                                                        : CONDENSE_QUAD4;
    listed_cell listed = {.kind = first, .key = {-1, -1, -1, -1}, .elements = 1};
    // The kinds of a shape follow each other, each with more nodes than the last.
    for (int kind = (int)first, node = 0; cell_layout_of(kind)->first_order == first; kind++) {
        const cell_layout *layout = cell_layout_of(kind);
        for (; node < layout->node_count; node++) {
            const int found =
                cell_node_of_part(cell_layout_of(element.kind), layout->shape, part->corners, node);
            listed.nodes[node] = found < 0 ? -1 : element.nodes[found];
        }
        listed.kind = listed.nodes[node - 1] >= 0 ? (condense_cell_kind)kind : listed.kind;
    }
    memcpy(listed.key, listed.nodes, part->count * sizeof(int));
    qsort(listed.key, part->count, sizeof(int), scene_compare_vertices);
    listed.cuts_corner =
        part->count == 2 && cuts_corner(region, listed.nodes[0], listed.nodes[1], element);
    return listed;
}

// Each cell once for each of its elements. Without a list, it only counts them.
static size_t gather(const force_region *region, int dimension, listed_cell *list) {
    size_t count = 0;
    for (int index = 0; index < region->mesh->element_count; index++) {
        const scene_cell element = scene_cell_at(&region->mesh->cells, index);
        ring rings[MOST_RINGS];
        const int ring_count =
            region_is_near(region, element)
                ? list_rings(cell_layout_of(element.kind)->shape, dimension, rings)
                : 0;
        for (const ring *part = rings; part < rings + ring_count; part++) {
            bool whole = true;
            for (int c = 0; c < part->count; c++) {
                whole &= region_selects(region, element.nodes[part->corners[c]]);
            }
            if (whole && list) {
                list[count] = describe(region, element, part);
            }
            count += whole;
        }
    }
    return count;
}

static int compare_cells(const void *first, const void *second) {
    const listed_cell *a = first, *b = second;
    return memcmp(a->key, b->key, sizeof a->key);
}

listed_cell *cells_list(const force_region *region, int dimension, size_t *count) {
    const size_t gathered = gather(region, dimension, NULL);
    listed_cell *list = calloc(gathered + 1, sizeof *list);
    *count = 0;
    if (!list) {
        return NULL;
    }
    gather(region, dimension, list);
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
