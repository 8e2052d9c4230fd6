#include "mesh/ring_map.h"

#include "mesh/list.h"
#include "sets/hashing.h"

#include <stdlib.h>
#include <string.h>

static mesh_ring sorted(mesh_ring ring) {
    int *corners = ring.corners;
    for (int i = 1; i < MESH_FACE_CORNERS; i++) {
        for (int k = i; k > 0 && corners[k - 1] < corners[k]; k--) {
            const int lower = corners[k - 1];
            corners[k - 1] = corners[k];
            corners[k] = lower;
        }
    }
    return ring;
}

// The slot that holds a sorted ring, or the empty one where it belongs.
static mesh_ring_slot *slot_for(const mesh_ring_map *map, mesh_ring ring) {
    size_t place = hash_ints(ring.corners, MESH_FACE_CORNERS) & (map->slot_count - 1);
    while (map->slots[place].index >= 0 &&
           memcmp(&map->slots[place].ring, &ring, sizeof ring) != 0) {
        place = (place + 1) & (map->slot_count - 1);
    }
    return map->slots + place;
}

static bool grow(mesh_ring_map *map) {
    mesh_ring_map larger = {NULL, map->count, map->slot_count ? 4 * map->slot_count : 64};
    larger.slots = mesh_allocate(larger.slot_count, sizeof *larger.slots);
    if (!larger.slots) {
        return false;
    }
    memset(larger.slots, -1, larger.slot_count * sizeof *larger.slots);
    for (size_t place = 0; place < map->slot_count; place++) {
        if (map->slots[place].index >= 0) {
            *slot_for(&larger, map->slots[place].ring) = map->slots[place];
        }
    }
    free(map->slots);
    *map = larger;
    return true;
}

int mesh_ring_find(const mesh_ring_map *map, mesh_ring ring) {
    return map->count ? slot_for(map, sorted(ring))->index : -1;
}

bool mesh_ring_add(mesh_ring_map *map, mesh_ring ring, int index) {
    if (2 * map->count >= map->slot_count && !grow(map)) {
        return false;
    }
    ring = sorted(ring);
    mesh_ring_slot *slot = slot_for(map, ring);
    if (slot->index < 0) {
        *slot = (mesh_ring_slot){ring, index};
        map->count++;
    }
    return true;
}
