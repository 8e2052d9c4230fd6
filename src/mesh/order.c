// Raises and lowers the order of a mesh's elements.
#include "mesh/order.h"

#include "mesh/middles.h"

#include <stdlib.h>
#include <string.h>

// The kinds of one shape follow each other, from the fewest nodes to the most.
static const cell_layout *raised_layout(condense_cell_kind kind, bool with_centres) {
    const condense_cell_kind first = cell_layout_of(kind)->first_order;
    return cell_layout_of(first + (with_centres && !cell_is_simplex(kind) ? 2 : 1));
}

// New elements are like the second-order ones that the mesh has. By choice they have centres, since
// those keep their accuracy when they are distorted.
static bool wants_centres(const condense_mesh *mesh) {
    bool has_plain = false;
    for (int element = 0; element < mesh->element_count; element++) {
        const condense_cell_kind kind = mesh->cells.kinds[element];
        const cell_layout *plain = raised_layout(kind, false), *full = raised_layout(kind, true);
        if (plain != full && cell_layout_of(kind) == full) {
            return true;
        }
        has_plain |= plain != full && cell_layout_of(kind) == plain;
    }
    return !has_plain;
}

// Where the element without this node has it: amid the ends of an edge, and otherwise as the
// serendipity shape functions say.
static void place_middle(const cell_shape *shape, const int *nodes, int node, int dimension,
                         double *positions) {
    const unsigned mask = cell_node_mask(shape, node);
    const bool on_edge = __builtin_popcount(mask) == 2;
    double *middle = positions + (size_t)dimension * nodes[node];
    memset(middle, 0, dimension * sizeof *middle);
    for (int other = 0; other < node; other++) {
        const unsigned part = cell_node_mask(shape, other);
        if (part & ~mask || __builtin_popcount(part) > 2) {
            continue;
        }
        const double weight = on_edge ? 0.5 : cell_weight_in_middle(part, mask);
        for (int axis = 0; axis < dimension; axis++) {
            middle[axis] += weight * positions[(size_t)dimension * nodes[other] + axis];
        }
    }
}

// Fills `cells`, and returns the new count of vertices, or -1.
static int number_middles(const condense_mesh *mesh, bool with_centres, mesh_ring_map *middles,
                          mesh_cell_arrays cells) {
    int vertex_count = mesh->vertex_count;
    for (int element = 0; element < mesh->element_count; element++) {
        const cell_layout *old = cell_layout_of(mesh->cells.kinds[element]);
        const cell_layout *layout = raised_layout(old->first_order, with_centres);
        int *nodes = cells.nodes + cells.starts[element];
        cells.kinds[element] = (unsigned char)cell_kind_with(old->first_order, layout->node_count);
        cells.starts[element + 1] = cells.starts[element] + layout->node_count;
        memcpy(nodes, mesh->cells.nodes + mesh->cells.starts[element],
               old->node_count * sizeof(int));
        for (int node = old->node_count; node < layout->node_count; node++) {
            const unsigned mask = cell_node_mask(layout->shape, node);
            nodes[node] = vertex_count;
            if (mesh_is_shared_middle(mask)) {
                const mesh_ring ring = mesh_ring_in(nodes, mask);
                if (!mesh_ring_add(middles, ring, vertex_count)) {
                    return -1;
                }
                nodes[node] = mesh_ring_find(middles, ring);
            }
            vertex_count += nodes[node] == vertex_count;
        }
        if (vertex_count > CONDENSE_MESH_MAX_VERTICES) {
            return -1;
        }
    }
    return vertex_count;
}

static bool add_vertices(condense_mesh *mesh, mesh_cell_arrays cells, int vertex_count) {
    double *positions =
        mesh_resize(mesh->positions, vertex_count, mesh->dimension * sizeof(double));
    mesh->positions = positions ? positions : mesh->positions;
    bool *midside = mesh_resize(mesh->details->midside, vertex_count, sizeof(bool));
    mesh->details->midside = midside ? midside : mesh->details->midside;
    if (!positions || !midside) {
        return false;
    }
    // The new nodes were numbered in this same order.
    for (int element = 0; element < mesh->element_count; element++) {
        const cell_layout *layout = cell_layout_of(cells.kinds[element]);
        const int *nodes = cells.nodes + cells.starts[element];
        for (int node = layout->shape->corner_count; node < layout->node_count; node++) {
            if (nodes[node] == mesh->vertex_count) {
                place_middle(layout->shape, nodes, node, mesh->dimension, positions);
                midside[mesh->vertex_count++] = true;
                mesh->midside_count++;
            }
        }
    }
    return true;
}

static bool raise_with(condense_mesh *mesh, bool with_centres, mesh_ring_map *middles) {
    const int old_count = mesh->vertex_count;
    size_t node_count = 0;
    for (int element = 0; element < mesh->element_count; element++) {
        node_count += raised_layout(mesh->cells.kinds[element], with_centres)->node_count;
    }
    mesh_cell_arrays cells;
    if (!mesh_allocate_cells(&cells, mesh->element_count, node_count)) {
        return false;
    }
    const int vertex_count = number_middles(mesh, with_centres, middles, cells);
    if (vertex_count < 0 || !add_vertices(mesh, cells, vertex_count)) {
        mesh_free_cells(mesh_cells_of(cells));
        return false;
    }
    return mesh_adopt_cells(mesh, cells, old_count) && mesh_complete_sets(mesh, middles, old_count);
}

bool mesh_raise(condense_mesh *mesh, bool with_centres) {
    mesh_ring_map middles = {0};
    const bool raised =
        mesh_map_middles(mesh, &middles) && raise_with(mesh, with_centres, &middles);
    free(middles.slots);
    return raised;
}

static int find_hanging(const condense_mesh *mesh, const mesh_ring_map *middles) {
    const bool with_centres = wants_centres(mesh);
    for (int element = 0; element < mesh->element_count; element++) {
        const condense_cell_kind kind = mesh->cells.kinds[element];
        const cell_layout *full = raised_layout(kind, with_centres);
        const int *nodes = mesh->cells.nodes + mesh->cells.starts[element];
        for (int node = cell_layout_of(kind)->node_count; node < full->node_count; node++) {
            const unsigned mask = cell_node_mask(full->shape, node);
            if (mesh_is_shared_middle(mask) &&
                mesh_ring_find(middles, mesh_ring_in(nodes, mask)) >= 0) {
                return element;
            }
        }
    }
    return -1;
}

bool mesh_conform(condense_mesh *mesh, int *hanging) {
    *hanging = -1;
    if (mesh->order == 1) {
        return true;
    }
    mesh_ring_map middles = {0};
    bool done = mesh_map_middles(mesh, &middles);
    if (done) {
        *hanging = find_hanging(mesh, &middles);
        done = *hanging < 0 ? mesh_complete_sets(mesh, &middles, mesh->vertex_count)
                            : raise_with(mesh, wants_centres(mesh), &middles);
    }
    free(middles.slots);
    return done;
}

static bool lower(condense_mesh *mesh) {
    mesh_cell_arrays cells;
    if (!mesh_allocate_cells(&cells, mesh->element_count,
                             mesh->cells.starts[mesh->element_count])) {
        return false;
    }
    for (int index = 0; index < mesh->element_count; index++) {
        const mesh_element element = mesh_element_at(mesh, index);
        cells.kinds[index] = (unsigned char)cell_layout_of(mesh->cells.kinds[index])->first_order;
        cells.starts[index + 1] = cells.starts[index] + element.shape->corner_count;
        memcpy(cells.nodes + cells.starts[index], element.corners,
               element.shape->corner_count * sizeof(int));
    }
    for (int i = 0; i < mesh->node_set_count; i++) {
        mesh_drop_midside(mesh, mesh->node_sets[i].members, &mesh->node_sets[i].count, false);
    }
    return mesh_adopt_cells(mesh, cells, mesh->vertex_count);
}

condense_mesh *condense_mesh_with_order(const condense_mesh *mesh, int order) {
    condense_mesh *copy = mesh && (order == 1 || order == 2) ? mesh_copy(mesh) : NULL;
    if (copy && !(order == 1 ? lower(copy) : mesh_raise(copy, wants_centres(copy)))) {
        condense_mesh_free(copy);
        return NULL;
    }
    return copy;
}
