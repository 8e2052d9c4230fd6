#include "mesh/topology.h"

#include "mesh/list.h"

#include <stdlib.h>

// Neighbours of one winding run through their shared face in opposite directions. That settles all
// elements joined through faces, up to one sign, which the larger part of their volume decides.
static void wind_patch(const condense_mesh *mesh, mesh_topology *topology,
                       const signed char *face_signs, int seed, int *queue) {
    signed char *windings = topology->windings;
    const int stride = mesh_face_stride(mesh);
    int count = 1;
    double volume = 0;
    queue[0] = seed;
    windings[seed] = 1;
    for (int i = 0; i < count; i++) {
        const int element = queue[i];
        volume += windings[element] * topology->sizes[element].volume;
        for (int face = stride * element; face < stride * (element + 1); face++) {
            const int twin = topology->twins[face], neighbour = twin / stride;
            if (twin >= 0 && !windings[neighbour]) {
                windings[neighbour] =
                    (signed char)(-face_signs[face] * face_signs[twin] * windings[element]);
                queue[count++] = neighbour;
            }
        }
    }
    for (int i = 0; volume < 0 && i < count; i++) {
        windings[queue[i]] = (signed char)-windings[queue[i]];
    }
}

bool mesh_topology_build(const condense_mesh *mesh, mesh_topology *topology) {
    const int count = mesh->element_count, stride = mesh_face_stride(mesh);
    const bool is_surface = mesh_cell_dimension(mesh) < mesh->dimension;
    *topology = (mesh_topology){.twins = mesh_allocate(count, stride * sizeof(int)),
                                .sizes = mesh_allocate(count, sizeof(mesh_size)),
                                .windings = mesh_allocate(count, 1)};
    int *queue = mesh_allocate(count, sizeof *queue);
    signed char *face_signs = mesh_allocate(count, stride);
    const bool built = face_signs && topology->twins && topology->sizes && topology->windings &&
                       queue && mesh_pair_faces(mesh, topology->twins, face_signs);
    for (int element = 0; built && element < count; element++) {
        topology->sizes[element] = mesh_measure(mesh, element);
        topology->windings[element] = (signed char)is_surface;
    }
    for (int element = 0; built && element < count; element++) {
        if (!topology->windings[element]) {
            wind_patch(mesh, topology, face_signs, element, queue);
        }
    }
    free(face_signs);
    free(queue);
    return built;
}

void mesh_topology_release(mesh_topology *topology) {
    free(topology->twins);
    free(topology->sizes);
    free(topology->windings);
}
