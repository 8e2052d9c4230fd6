// Pairs the faces of neighbouring elements in linear time: faces are bucketed by their lowest
// vertex, and each bucket is matched in a hash table small enough to stay in the cache.
#include "mesh/list.h"
#include "mesh/topology.h"

#include <stdlib.h>
#include <string.h>

// A face's corners beside its lowest: the lower and the higher neighbour, and the opposite one.
typedef struct {
    int lower, higher, opposite, face;
} face_key;

static inline int lowest_place(mesh_ring ring) {
    int place = 0;
    for (int k = 1; k < MESH_FACE_CORNERS; k++) {
        place = (unsigned)ring.corners[k] < (unsigned)ring.corners[place] ? k : place; // -1 is last
    }
    return place;
}

// Enters a face under its lowest corner, and returns its sign.
static inline int enter_face(mesh_ring ring, int face, int *starts, face_key *keys) {
    const int size = mesh_ring_size(ring), place = lowest_place(ring);
    const int next = ring.corners[place + 1 < size ? place + 1 : 0];
    const int previous = ring.corners[place ? place - 1 : size - 1];
    const bool ascends = size == 2 ? place == 0 : next < previous;
    keys[starts[ring.corners[place] + 1]++] =
        (face_key){ascends ? next : previous, ascends ? previous : next,
                   size == 4 ? ring.corners[place ^ 2] : -1, face};
    return ascends ? 1 : -1;
}

// Leaves the faces of vertex v from starts[v] to starts[v + 1], and returns the most of any vertex.
static int fill_buckets(const condense_mesh *mesh, int *starts, face_key *keys,
                        signed char *signs) {
    const int stride = mesh_face_stride(mesh);
    int largest = 0;
    for (int index = 0; index < mesh->element_count; index++) {
        const mesh_element element = mesh_element_at(mesh, index);
        for (int k = 0; k < element.shape->face_count; k++) {
            const mesh_ring ring = mesh_face_of(element, k);
            starts[ring.corners[lowest_place(ring)] + 2]++;
        }
    }
    for (int v = 0; v < mesh->vertex_count; v++) {
        largest = starts[v + 2] > largest ? starts[v + 2] : largest;
        starts[v + 2] += starts[v + 1];
    }
    for (int index = 0; index < mesh->element_count; index++) {
        const mesh_element element = mesh_element_at(mesh, index);
        for (int k = 0; k < element.shape->face_count; k++) {
            const int face = stride * index + k;
            signs[face] = (signed char)enter_face(mesh_face_of(element, k), face, starts, keys);
        }
    }
    return largest;
}

static bool is_same_face(face_key a, face_key b) {
    return a.lower == b.lower && a.higher == b.higher && a.opposite == b.opposite;
}

static size_t slots_for(int count) {
    size_t slots = 16;
    while (slots < 4 * (size_t)count) {
        slots *= 2;
    }
    return slots;
}

static void join(int *twins, int first, int face) {
    const int second = twins[first];
    if (second >= 0) {
        twins[second] = MESH_CROWDED_FACE;
    }
    twins[first] = second == MESH_OPEN_FACE ? face : MESH_CROWDED_FACE;
    twins[face] = second == MESH_OPEN_FACE ? first : MESH_CROWDED_FACE;
}

// A slot holds the index in `keys` of the first face with its vertices.
static void match_bucket(const face_key *keys, int count, int *slots, int *twins) {
    const size_t mask = slots_for(count) - 1;
    memset(slots, -1, (mask + 1) * sizeof *slots);
    for (int i = 0; i < count; i++) {
        const face_key key = keys[i];
        size_t place =
            (key.lower * 0x9E3779B97F4A7C15U + key.higher * 0xC2B2AE3D27D4EB4FU) >> 32 & mask;
        while (slots[place] >= 0 && !is_same_face(keys[slots[place]], key)) {
            place = (place + 1) & mask;
        }
        if (slots[place] >= 0) {
            join(twins, keys[slots[place]].face, key.face);
        } else {
            slots[place] = i;
            twins[key.face] = MESH_OPEN_FACE;
        }
    }
}

bool mesh_pair_faces(const condense_mesh *mesh, int *twins, signed char *signs) {
    int *starts = mesh_allocate(mesh->vertex_count + 2, sizeof *starts), *slots = NULL;
    const int face_count = mesh_face_stride(mesh) * mesh->element_count;
    face_key *keys = mesh_allocate(face_count, sizeof *keys);
    for (int face = 0; face < face_count; face++) {
        twins[face] = MESH_NO_FACE;
    }
    if (starts && keys) {
        slots = mesh_allocate(slots_for(fill_buckets(mesh, starts, keys, signs)), sizeof *slots);
    }
    const bool allocated = slots != NULL;
    for (int v = 0; allocated && v < mesh->vertex_count; v++) {
        match_bucket(keys + starts[v], starts[v + 1] - starts[v], slots, twins);
    }
    free(starts);
    free(keys);
    free(slots);
    return allocated;
}
