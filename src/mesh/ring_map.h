// A map from edges and faces, whatever the order of their corners, to indices.
#ifndef MESH_RING_MAP_H
#define MESH_RING_MAP_H

#include "mesh/elements.h"

#include <stddef.h>

typedef struct {
    mesh_ring ring; // sorted
    int index;      // -1 in an empty slot
} mesh_ring_slot;

// All zeros is an empty map; free(slots) releases it.
typedef struct {
    mesh_ring_slot *slots;
    size_t count, slot_count;
} mesh_ring_map;

// Returns -1 for an unknown ring.
int mesh_ring_find(const mesh_ring_map *map, mesh_ring ring);
// A ring that is there already keeps its index. Returns false when out of memory.
bool mesh_ring_add(mesh_ring_map *map, mesh_ring ring, int index);

#endif
