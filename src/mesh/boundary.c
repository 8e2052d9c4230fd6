// The faces that belong to one element only: all of them, or those of a set.
#include "mesh/details.h"
#include "mesh/facets.h"
#include "mesh/ring_map.h"
#include "mesh/topology.h"

#include <stdlib.h>

enum { MOST_FACE_NODES = 9 };

// Writes the nodes of an element's face, and returns its kind.
static int write_face(const condense_mesh *mesh, int index, int face, bool reversed, int *nodes) {
    static const condense_cell_kind plain_kinds[] = {
        [2] = CONDENSE_LINE2, CONDENSE_TRIANGLE3, CONDENSE_QUAD4};
    const mesh_element element = mesh_element_at(mesh, index);
    const int corners = cell_face_corner_count(element.shape, face);
    int places[MESH_FACE_CORNERS] = {0};
    for (int k = 0; k < corners; k++) {
        places[k] = (unsigned char)element.shape->faces[face][reversed ? corners - 1 - k : k];
        nodes[k] = element.corners[places[k]];
    }
    // A face's own middles, in its own order, as far as the element has them.
    const cell_shape *shape = cell_layout_of(plain_kinds[corners])->shape;
    int count = corners;
    for (; mesh->order == 2 && cell_node_mask(shape, count); count++) {
        const int node =
            cell_node_of_part(cell_layout_of(mesh->cells.kinds[index]), shape, places, count);
        if (node < 0) {
            break;
        }
        nodes[count] = mesh->cells.nodes[mesh->cells.starts[index] + node];
    }
    return cell_kind_with(plain_kinds[corners], count);
}

static bool collect_faces(const condense_mesh *mesh, const mesh_topology *topology,
                          condense_mesh_boundary *boundary) {
    const int stride = mesh_face_stride(mesh), all_faces = stride * mesh->element_count;
    const int corners = mesh->corners ? mesh->corners - 1 : 0;
    int count = 0;
    for (int face = 0; face < all_faces; face++) {
        count += topology->twins[face] == MESH_OPEN_FACE;
    }
    mesh_cell_arrays cells;
    const size_t most_nodes = mesh->order == 2 ? MOST_FACE_NODES : MESH_FACE_CORNERS;
    const bool has_cells = mesh_allocate_cells(&cells, count, most_nodes * count);
    boundary->cells = mesh_cells_of(cells);
    boundary->corners = corners;
    boundary->faces = corners ? mesh_allocate(count, corners * sizeof(int)) : NULL;
    boundary->elements = mesh_allocate(count, sizeof(int));
    if (!has_cells || (corners && !boundary->faces) || !boundary->elements) {
        return false;
    }
    for (int face = 0; face < all_faces; face++) {
        if (topology->twins[face] != MESH_OPEN_FACE) {
            continue;
        }
        const int element = face / stride, index = boundary->face_count++;
        int *nodes = cells.nodes + cells.starts[index];
        const int kind =
            write_face(mesh, element, face % stride, topology->windings[element] < 0, nodes);
        cells.kinds[index] = (unsigned char)kind;
        cells.starts[index + 1] = cells.starts[index] + cell_layout_of(kind)->node_count;
        boundary->elements[index] = element;
        for (int k = 0; k < corners; k++) {
            boundary->faces[corners * index + k] = nodes[k];
        }
    }
    return true;
}

// Maps the faces that the file made the set of, if any.
static bool map_faces(const condense_mesh *mesh, const condense_mesh_set *set,
                      mesh_ring_map *faces) {
    int index = 0;
    while (index < mesh->node_set_count && set != mesh->node_sets + index &&
           (index >= mesh->vertex_set_count || set != mesh->vertex_sets + index)) {
        index++;
    }
    const mesh_list rings =
        index < mesh->node_set_count ? mesh->details->sources[index].rings : (mesh_list){0};
    for (int i = 0; i < rings.count; i++) {
        const mesh_ring ring = ((const mesh_ring *)rings.items)[i];
        const bool is_face = (mesh_ring_size(ring) == 2) == (mesh->cell_dimension == 2);
        if (is_face && !mesh_ring_add(faces, ring, i)) {
            return false;
        }
    }
    return true;
}

static bool holds_corners(const condense_mesh_set *set, mesh_ring ring) {
    for (int k = 0; k < mesh_ring_size(ring); k++) {
        if (!mesh_set_holds(set->members, set->count, ring.corners[k])) {
            return false;
        }
    }
    return true;
}

// Closes the open faces that are not the set's.
static bool restrict_to_set(const condense_mesh *mesh, const condense_mesh_set *set, int *twins,
                            int *stray_count) {
    mesh_ring_map faces = {0};
    const bool mapped = map_faces(mesh, set, &faces);
    const int stride = mesh_face_stride(mesh);
    int found = 0;
    for (int face = 0; mapped && face < stride * mesh->element_count; face++) {
        if (twins[face] == MESH_OPEN_FACE) {
            const mesh_ring ring =
                mesh_face_of(mesh_element_at(mesh, face / stride), face % stride);
            const bool is_kept =
                faces.count ? mesh_ring_find(&faces, ring) >= 0 : holds_corners(set, ring);
            twins[face] = is_kept ? MESH_OPEN_FACE : MESH_NO_FACE;
            found += is_kept;
        }
    }
    *stray_count = faces.count ? (int)faces.count - found : 0;
    free(faces.slots);
    return mapped;
}

// Without a set, it finds all faces.
static condense_mesh_boundary *find_faces(const condense_mesh *mesh, const condense_mesh_set *set) {
    condense_mesh_boundary *boundary = calloc(1, sizeof *boundary);
    mesh_topology topology;
    if (!mesh_topology_build(mesh, &topology) || !boundary ||
        (set && !restrict_to_set(mesh, set, topology.twins, &boundary->stray_count)) ||
        !collect_faces(mesh, &topology, boundary) || !mesh_cut_into_facets(mesh, boundary)) {
        condense_mesh_free_boundary(boundary);
        boundary = NULL;
    }
    mesh_topology_release(&topology);
    return boundary;
}

condense_mesh_boundary *condense_mesh_find_boundary(const condense_mesh *mesh) {
    return find_faces(mesh, NULL);
}

condense_mesh_boundary *condense_mesh_find_set_boundary(const condense_mesh *mesh,
                                                        const condense_mesh_set *set) {
    return set ? find_faces(mesh, set) : NULL;
}

void condense_mesh_free_boundary(condense_mesh_boundary *boundary) {
    if (boundary) {
        free(boundary->faces);
        free(boundary->elements);
        mesh_free_cells(boundary->cells);
        free(boundary->facets);
        free(boundary->facet_faces);
        free(boundary);
    }
}
