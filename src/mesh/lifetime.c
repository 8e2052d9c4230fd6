// Creates, copies and frees a mesh.
#include "mesh/details.h"

#include <stdlib.h>
#include <string.h>

condense_mesh *mesh_create(void) {
    condense_mesh *mesh = calloc(1, sizeof *mesh);
    struct condense_mesh_details *details = calloc(1, sizeof *details);
    if (!mesh || !details) {
        free(mesh);
        free(details);
        return NULL;
    }
    mesh->details = details;
    mesh->format = details->format;
    mesh->element_type = details->element_type;
    return mesh;
}

// Clears `*copied` when out of memory.
static void *duplicate(const void *items, size_t count, size_t item_size, bool *copied) {
    void *copy = items ? mesh_allocate(count, item_size) : NULL;
    if (copy) {
        memcpy(copy, items, count * item_size);
    } else if (items) {
        *copied = false;
    }
    return copy;
}

bool mesh_copy_set(const condense_mesh_set *set, condense_mesh_set *copy) {
    bool copied = true;
    *copy = *set;
    copy->name = duplicate(set->name, strlen(set->name) + 1, 1, &copied);
    copy->members = duplicate(set->members, set->count, sizeof(int), &copied);
    return copied;
}

static condense_mesh_set *copy_sets(const condense_mesh_set *sets, int count, bool *copied) {
    condense_mesh_set *copies = duplicate(sets, count, sizeof *sets, copied);
    for (int i = 0; copies && i < count; i++) {
        *copied &= mesh_copy_set(sets + i, copies + i);
    }
    return copies;
}

static void copy_details(const condense_mesh *mesh, struct condense_mesh_details *copy,
                         bool *copied) {
    *copy = *mesh->details;
    copy->midside = duplicate(copy->midside, mesh->vertex_count, sizeof(bool), copied);
    copy->sources = duplicate(copy->sources, mesh->node_set_count, sizeof *copy->sources, copied);
    for (int i = 0; copy->sources && i < mesh->node_set_count; i++) {
        mesh_list *rings = &copy->sources[i].rings;
        rings->items = duplicate(rings->items, rings->count, sizeof(mesh_ring), copied);
        rings->capacity = rings->count;
    }
}

condense_mesh *mesh_copy(const condense_mesh *mesh) {
    condense_mesh *copy = mesh_create();
    if (!copy) {
        return NULL;
    }
    struct condense_mesh_details *details = copy->details;
    const size_t vertices = mesh->vertex_count, count = mesh->element_count;
    const condense_cells cells = mesh->cells;
    bool copied = true;
    *copy = *mesh;
    copy_details(mesh, details, &copied);
    copy->details = details;
    copy->format = details->format;
    copy->element_type = details->element_type;

    copy->positions =
        duplicate(mesh->positions, vertices, mesh->dimension * sizeof(double), &copied);
    copy->parent_starts = duplicate(mesh->parent_starts, vertices + 1, sizeof(int), &copied);
    copy->parents = duplicate(mesh->parents, mesh->parent_starts[vertices], sizeof(int), &copied);

    copy->cells.kinds = duplicate(cells.kinds, count, 1, &copied);
    copy->cells.starts = duplicate(cells.starts, count + 1, sizeof(int), &copied);
    copy->cells.nodes = duplicate(cells.nodes, cells.starts[count], sizeof(int), &copied);
    copy->elements = mesh->elements == cells.nodes
                         ? (int *)copy->cells.nodes
                         : duplicate(mesh->elements, count, mesh->corners * sizeof(int), &copied);
    copy->element_numbers = duplicate(mesh->element_numbers, count, sizeof(int), &copied);
    copy->element_groups = duplicate(mesh->element_groups, count, sizeof(int), &copied);
    copy->texture = duplicate(mesh->texture, count, sizeof(mesh_texture), &copied);

    copy->groups = copy_sets(mesh->groups, mesh->group_count, &copied);
    copy->vertex_sets = copy_sets(mesh->vertex_sets, mesh->vertex_set_count, &copied);
    copy->node_sets = copy_sets(mesh->node_sets, mesh->node_set_count, &copied);
    copy->notices = duplicate(mesh->notices, mesh->notice_count, sizeof(char *), &copied);
    for (int i = 0; copy->notices && i < mesh->notice_count; i++) {
        copy->notices[i] = duplicate(mesh->notices[i], strlen(mesh->notices[i]) + 1, 1, &copied);
    }
    if (!copied) {
        condense_mesh_free(copy);
        return NULL;
    }
    return copy;
}

static void free_sets(condense_mesh_set *sets, int count) {
    for (int i = 0; sets && i < count; i++) {
        free(sets[i].name);
        free(sets[i].members);
    }
    free(sets);
}

void condense_mesh_free(condense_mesh *mesh) {
    if (!mesh) {
        return;
    }
    free(mesh->positions);
    free(mesh->parent_starts);
    free(mesh->parents);
    if (mesh->elements != mesh->cells.nodes) {
        free(mesh->elements);
    }
    mesh_free_cells(mesh->cells);
    free(mesh->element_numbers);
    free(mesh->element_groups);
    free(mesh->texture);
    free_sets(mesh->groups, mesh->group_count);
    free_sets(mesh->vertex_sets, mesh->vertex_set_count);
    free_sets(mesh->node_sets, mesh->node_set_count);
    for (int i = 0; mesh->notices && i < mesh->notice_count; i++) {
        free(mesh->notices[i]);
    }
    free(mesh->notices);
    for (int i = 0; mesh->details->sources && i < mesh->node_set_count; i++) {
        free(mesh->details->sources[i].rings.items);
    }
    free(mesh->details->sources);
    free(mesh->details->midside);
    free(mesh->details);
    free(mesh);
}
