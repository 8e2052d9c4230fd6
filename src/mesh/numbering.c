#include "mesh/numbering.h"
#include "sets/hashing.h"

#include <stdlib.h>
#include <string.h>

// Multiplicative hashing with linear probing, in a table of 2^k slots that is at most half full.
static mesh_numbered *slot_for(mesh_numbered *slots, size_t slot_count, int64_t number) {
    const uint64_t folded = (uint64_t)number ^ (uint64_t)number >> 32;
    size_t place = (folded * HASH_FACTOR >> 32) & (slot_count - 1);
    while (slots[place].index >= 0 && slots[place].number != number) {
        place = (place + 1) & (slot_count - 1);
    }
    return slots + place;
}

size_t mesh_numbering_places(const mesh_numbering *numbering) {
    return numbering->slots ? numbering->slot_count : (size_t)numbering->count;
}

mesh_numbered mesh_numbering_at(const mesh_numbering *numbering, size_t place) {
    if (numbering->slots) {
        return numbering->slots[place];
    }
    return (mesh_numbered){numbering->first.number + (int64_t)place,
                           numbering->first.index + (int)place};
}

static bool enlarge(mesh_numbering *numbering) {
    const size_t slot_count = hash_slot_count(4 * (size_t)numbering->count);
    mesh_numbered *slots = calloc(slot_count, sizeof *slots);
    if (!slots) {
        return false;
    }
    memset(slots, -1, slot_count * sizeof *slots);
    for (size_t place = 0; place < mesh_numbering_places(numbering); place++) {
        const mesh_numbered entry = mesh_numbering_at(numbering, place);
        if (entry.index >= 0) {
            *slot_for(slots, slot_count, entry.number) = entry;
        }
    }
    free(numbering->slots);
    numbering->slots = slots;
    numbering->slot_count = slot_count;
    return true;
}

bool mesh_numbering_add(mesh_numbering *numbering, int64_t number, int index) {
    if (numbering->count == 0) {
        *numbering = (mesh_numbering){.count = 1, .first = {number, index}, .highest = number};
        return true;
    }
    const bool consecutive = !numbering->slots && number > numbering->highest &&
                             number - 1 == numbering->highest &&
                             index - numbering->first.index == numbering->count;
    if (!consecutive) {
        const bool full =
            !numbering->slots || 2 * (size_t)numbering->count >= numbering->slot_count;
        if (full && !enlarge(numbering)) {
            return false;
        }
        *slot_for(numbering->slots, numbering->slot_count, number) = (mesh_numbered){number, index};
    }
    numbering->count++;
    numbering->highest = number > numbering->highest ? number : numbering->highest;
    return true;
}

int mesh_numbering_search(const mesh_numbering *numbering, int64_t number) {
    return slot_for(numbering->slots, numbering->slot_count, number)->index;
}

void mesh_numbering_clear(mesh_numbering *numbering) {
    free(numbering->slots);
    *numbering = (mesh_numbering){0};
}
