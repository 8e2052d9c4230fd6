// Pairs the faces of neighbouring elements in linear time: faces are bucketed by their lowest
// vertex, and each bucket is matched in a hash table small enough to stay in the cache.
#include "mesh/list.h"
#include "mesh/topology.h"
#include "sets/hashing.h"

#include <stdlib.h>
#include <string.h>

// A face's corners beside its lowest: the lower and the higher neighbour, and the opposite one.
typedef struct {
    int lower, higher, opposite, face;
} face_key;

// Minima and maxima in place of branches, which would go either way by chance.
static inline int lesser(int a, int b) { return a < b ? a : b; }
static inline int greater(int a, int b) { return a < b ? b : a; }

static inline int lowest_corner(mesh_ring ring, int size) {
    const int *v = ring.corners;
    return lesser(lesser(v[0], v[1]), lesser(v[size - 2], v[size - 1]));
}

// Enters a face under its lowest corner, and returns its sign.
static inline int enter_face(mesh_ring ring, int size, int face, int *starts, face_key *keys) {
    const int *v = ring.corners, lowest = lowest_corner(ring, size);
    face_key *key = keys + starts[lowest + 1]++;
    if (size == 2) {
        *key = (face_key){greater(v[0], v[1]), -1, -1, face};
        return v[0] < v[1] ? 1 : -1;
    }
    if (size == 3) {
        const int highest = greater(greater(v[0], v[1]), v[2]);
        *key = (face_key){v[0] + v[1] + v[2] - lowest - highest, highest, -1, face};
        return 2 * ((v[0] < v[1]) + (v[1] < v[2]) + (v[2] < v[0]) == 2) - 1;
    }
    int place = 0;
    while (v[place] != lowest) {
        place++;
    }
    const int next = v[(place + 1) % 4], previous = v[(place + 3) % 4];
    *key = (face_key){lesser(next, previous), greater(next, previous), v[(place + 2) % 4], face};
    return next < previous ? 1 : -1;
}

// Counts an element's faces by their lowest corners or, given `keys`, enters them.
__attribute__((always_inline)) static inline void
visit_faces(mesh_element element, int first_face, int *starts, face_key *keys, signed char *signs) {
#pragma GCC unroll 4
    for (int k = 0; k < element.shape->face_count; k++) {
        const mesh_ring ring = mesh_face_of(element, k);
        const int size = cell_face_corner_count(element.shape, k), face = first_face + k;
        if (keys) {
            signs[face] = (signed char)enter_face(ring, size, face, starts, keys);
        } else {
            starts[lowest_corner(ring, size) + 2]++;
        }
    }
}

// Tets are named apart, so that the compiler knows their faces.
static void visit_elements(const condense_mesh *mesh, int *starts, face_key *keys,
                           signed char *signs) {
    const cell_shape *tet = cell_layout_of(CONDENSE_TET4)->shape;
    const int stride = mesh_face_stride(mesh);
    for (int index = 0; index < mesh->element_count; index++) {
        if (mesh->corners == 4) {
            visit_faces((mesh_element){tet, mesh->elements + 4 * index}, stride * index, starts,
                        keys, signs);
        } else {
            visit_faces(mesh_element_at(mesh, index), stride * index, starts, keys, signs);
        }
    }
}

// Leaves the faces of vertex v from starts[v] to starts[v + 1], and returns the most of any vertex.
static int fill_buckets(const condense_mesh *mesh, int *starts, face_key *keys,
                        signed char *signs) {
    int largest = 0;
    visit_elements(mesh, starts, NULL, NULL);
    for (int v = 0; v < mesh->vertex_count; v++) {
        largest = starts[v + 2] > largest ? starts[v + 2] : largest;
        starts[v + 2] += starts[v + 1];
    }
    visit_elements(mesh, starts, keys, signs);
    return largest;
}

static bool is_same_face(face_key a, face_key b) {
    return a.lower == b.lower && a.higher == b.higher && a.opposite == b.opposite;
}

static size_t slots_for(int count) { return hash_slot_count(4 * (size_t)count); }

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
        size_t place = (key.lower * HASH_FACTOR + key.higher * HASH_OTHER_FACTOR) >> 32 & mask;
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
    for (int face = 0; !mesh->corners && face < face_count; face++) {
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
