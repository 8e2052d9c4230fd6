#include "mesh/middles.h"

#include <stdlib.h>

mesh_ring mesh_ring_in(const int *corners, unsigned mask) {
    mesh_ring ring = {{-1, -1, -1, -1}};
    for (int count = 0; mask; mask &= mask - 1) {
        ring.corners[count++] = corners[__builtin_ctz(mask)];
    }
    return ring;
}

bool mesh_map_middles(const condense_mesh *mesh, mesh_ring_map *middles) {
    for (int element = 0; element < mesh->element_count; element++) {
        const cell_layout *layout = cell_layout_of(mesh->cells.kinds[element]);
        const int *nodes = mesh->cells.nodes + mesh->cells.starts[element];
        for (int node = layout->shape->corner_count; node < layout->node_count; node++) {
            const unsigned mask = cell_node_mask(layout->shape, node);
            if (mesh_is_shared_middle(mask) &&
                !mesh_ring_add(middles, mesh_ring_in(nodes, mask), nodes[node])) {
                return false;
            }
        }
    }
    return true;
}

static bool add_middle(const mesh_ring_map *middles, mesh_ring ring, mesh_list *members) {
    const int node = mesh_ring_find(middles, ring);
    return node < 0 || mesh_list_add_int(members, node);
}

static bool add_middles_of_rings(const mesh_ring_map *middles, mesh_list rings,
                                 mesh_list *members) {
    bool added = true;
    for (int i = 0; added && i < rings.count; i++) {
        const mesh_ring ring = ((const mesh_ring *)rings.items)[i];
        const int size = mesh_ring_size(ring);
        added = add_middle(middles, ring, members);
        for (int k = 0; added && size > 2 && k < size; k++) {
            const mesh_ring edge = {{ring.corners[k], ring.corners[(k + 1) % size], -1, -1}};
            added = add_middle(middles, edge, members);
        }
    }
    return added;
}

// `holders` has, for each vertex, the `turn` of the last set that held it.
static bool add_children(const condense_mesh *mesh, int first_new, int *holders, int turn,
                         mesh_list *members) {
    for (int i = 0; i < members->count; i++) {
        holders[((const int *)members->items)[i]] = turn;
    }
    for (int vertex = first_new; vertex < mesh->vertex_count; vertex++) {
        int at = mesh->parent_starts[vertex];
        while (at < mesh->parent_starts[vertex + 1] && holders[mesh->parents[at]] == turn) {
            at++;
        }
        if (at == mesh->parent_starts[vertex + 1] && !mesh_list_add_int(members, vertex)) {
            return false;
        }
    }
    return true;
}

bool mesh_complete_sets(condense_mesh *mesh, const mesh_ring_map *middles, int first_new) {
    int *holders = mesh_allocate(mesh->vertex_count, sizeof *holders);
    bool completed = holders != NULL;
    for (int i = 0; completed && i < mesh->node_set_count; i++) {
        condense_mesh_set *set = mesh->node_sets + i;
        const mesh_set_source *source = mesh->details->sources + i;
        mesh_list members = {set->members, set->count, set->count};
        if (source->rings.count) {
            completed = add_middles_of_rings(middles, source->rings, &members);
        } else if (source->is_listed) {
            completed = add_children(mesh, first_new, holders, i + 1, &members);
        }
        mesh_list_make_set(&members);
        set->members = members.items;
        set->count = members.count;
    }
    free(holders);
    return completed;
}
