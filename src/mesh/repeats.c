// Finds the elements among the cells. Cells with the same corners, in any order, are one element:
// Gmsh 2.2 lists it once for each of its groups, and converters keep and shuffle the copies.
#include "mesh/builder.h"
#include "sets/hashing.h"

#include <stdlib.h>

typedef struct {
    const int *vertices;
    int count;
} corner_list;

static corner_list corners_of(const mesh_builder *builder, int index) {
    const mesh_cell *cell = mesh_cell_at(builder, index);
    return (corner_list){mesh_nodes_of(builder, cell), cell->corner_count};
}

// A sum, so that the order of the corners makes no difference.
static uint32_t hash_corners(corner_list corners) {
    uint64_t sum = 0;
    for (int k = 0; k < corners.count; k++) {
        const uint64_t spread = (uint64_t)corners.vertices[k] * HASH_FACTOR;
        sum += spread ^ spread >> 32;
    }
    return (uint32_t)(sum * HASH_OTHER_FACTOR >> 32);
}

static int occurrences(corner_list corners, int vertex) {
    int count = 0;
    for (int k = 0; k < corners.count; k++) {
        count += corners.vertices[k] == vertex;
    }
    return count;
}

static bool have_same_corners(corner_list a, corner_list b) {
    for (int k = 0; k < a.count; k++) {
        if (occurrences(a, a.vertices[k]) != occurrences(b, a.vertices[k])) {
            return false;
        }
    }
    return a.count == b.count;
}

// Returns the first cell with the corners of cell `index`, and enters it if that is itself. A slot
// holds a cell's index + 1 under `mask` and its hash above, which spares a look at most other
// cells.
static int find_first(const mesh_builder *builder, int index, uint32_t *slots, uint32_t mask) {
    const corner_list corners = corners_of(builder, index);
    const uint32_t hash = hash_corners(corners);
    uint32_t place = hash & mask;
    for (; slots[place]; place = (place + 1) & mask) {
        const int other = (int)(slots[place] & mask) - 1;
        if ((slots[place] ^ hash) <= mask &&
            have_same_corners(corners_of(builder, other), corners)) {
            return other;
        }
    }
    slots[place] = (hash & ~mask) | (uint32_t)(index + 1);
    return index;
}

int mesh_number_elements(mesh_builder *builder, int *element_of_cell) {
    const mesh_cell *cells = builder->cells.items;
    const uint32_t slot_count = (uint32_t)hash_slot_count(2 * (size_t)builder->cells.count);
    uint32_t *slots = mesh_allocate(slot_count, sizeof *slots);
    if (!slots) {
        mesh_check_memory(&builder->in, false);
        return 0;
    }
    int count = 0;
    for (int i = 0; i < builder->cells.count; i++) {
        if (cells[i].dimension != builder->dimension) {
            element_of_cell[i] = -1;
            continue;
        }
        const int first = find_first(builder, i, slots, slot_count - 1);
        if (first == i) {
            element_of_cell[i] = count++;
        } else {
            element_of_cell[i] = element_of_cell[first];
            builder->repeats++;
        }
    }
    free(slots);
    return count;
}
