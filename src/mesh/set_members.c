// Sorts what a file has labelled into elements, vertices, and the faces and edges that they lie on.
#include "mesh/builder.h"
#include "mesh/topology.h"

#include <stdlib.h>

typedef struct {
    mesh_builder *builder;
    const condense_mesh *mesh;
    const int *element_of_cell;
    int turn;    // counts the labels as they are sorted
    int *takers; // for each vertex, the last turn that took it, so that repeats need no sorting
    int *twins;  // of the elements' faces, once a label needs them
} member_sorter;

static void take_vertex(member_sorter *sorter, int label, int vertex) {
    if (sorter->takers[vertex] != sorter->turn) {
        sorter->takers[vertex] = sorter->turn;
        mesh_add_int(sorter->builder, &mesh_label_at(sorter->builder, label)->vertices, vertex);
    }
}

static void take_cell(member_sorter *sorter, int label, int index) {
    const mesh_cell *cell = mesh_cell_at(sorter->builder, index);
    for (int k = 0; k < cell->corner_count; k++) {
        take_vertex(sorter, label, mesh_nodes_of(sorter->builder, cell)[k]);
    }
    if (cell->corner_count > 1) {
        mesh_add_ring(sorter->builder, mesh_label_at(sorter->builder, label),
                      mesh_ring_of(sorter->builder, cell));
    }
}

static void take_ring_corners(member_sorter *sorter, int label) {
    const mesh_list rings = mesh_label_at(sorter->builder, label)->rings;
    for (int i = 0; i < rings.count; i++) {
        const mesh_ring ring = ((const mesh_ring *)rings.items)[i];
        for (int k = 0; k < mesh_ring_size(ring); k++) {
            take_vertex(sorter, label, ring.corners[k]);
        }
    }
}

static bool pair_faces(member_sorter *sorter) {
    if (!sorter->twins) {
        const size_t faces = (size_t)mesh_face_stride(sorter->mesh) * sorter->mesh->element_count;
        sorter->twins = mesh_scratch(sorter->builder, faces * sizeof(int));
        signed char *signs = mesh_scratch(sorter->builder, faces);
        mesh_check_memory(&sorter->builder->in,
                          signs && mesh_pair_faces(sorter->mesh, sorter->twins, signs));
    }
    return mesh_ok(&sorter->builder->in);
}

static void take_free_faces(member_sorter *sorter, int label) {
    const mesh_list cells = mesh_label_at(sorter->builder, label)->skin;
    const int stride = mesh_face_stride(sorter->mesh);
    for (int i = 0; i < cells.count && pair_faces(sorter); i++) {
        const int cell = ((const int *)cells.items)[i], element = sorter->element_of_cell[cell];
        if (element < 0) {
            take_cell(sorter, label, cell);
            continue;
        }
        for (int face = 0; face < stride; face++) {
            if (sorter->twins[stride * element + face] == MESH_OPEN_FACE) {
                mesh_add_ring(sorter->builder, mesh_label_at(sorter->builder, label),
                              mesh_face_of(mesh_element_at(sorter->mesh, element), face));
            }
        }
    }
}

// Leaves the label's elements in its `cells`, and gives the others to `heir`.
static void sort_cells(member_sorter *sorter, int label, int heir) {
    mesh_list *cells = &mesh_label_at(sorter->builder, label)->cells;
    int *members = cells->items, kept = 0;
    for (int i = 0; i < cells->count; i++) {
        if (sorter->element_of_cell[members[i]] >= 0) {
            members[kept++] = sorter->element_of_cell[members[i]];
        } else {
            take_cell(sorter, heir, members[i]);
        }
    }
    cells->count = kept;
    mesh_list_make_set(cells);
}

// The nodes that no element has kept are left out, since a force on them would be lost.
static void sort_vertices(const member_sorter *sorter, mesh_list *list) {
    mesh_drop_midside(sorter->mesh, list->items, &list->count, true);
    mesh_list_make_set(list);
}

static bool have_same_corners(const member_sorter *sorter, mesh_list a, mesh_list b) {
    for (int i = 0; i < a.count + b.count; i++) {
        const int vertex = i < a.count ? ((int *)a.items)[i] : ((int *)b.items)[i - a.count];
        const mesh_list other = i < a.count ? b : a;
        if (!sorter->mesh->details->midside[vertex] &&
            !mesh_set_holds(other.items, other.count, vertex)) {
            return false;
        }
    }
    return true;
}

// Where the file lists vertices under a name, faces and edges of that name make a set of their own,
// unless it would be the same.
static void set_cells_apart(member_sorter *sorter, int index) {
    mesh_builder *builder = sorter->builder;
    const char *name = mesh_label_at(sorter->builder, index)->name;
    mesh_label *apart = mesh_add_derived_label(
        builder, mesh_join(builder, mesh_word_of(name), mesh_word_of(" (elements)")));
    if (!apart) {
        return;
    }
    sorter->turn++;
    sort_cells(sorter, index, builder->labels.count - 1);
    sort_vertices(sorter, &apart->vertices);
    apart->is_of_cells = true;
    mesh_label *listed = mesh_label_at(sorter->builder, index);
    if (apart->vertices.count && !have_same_corners(sorter, apart->vertices, listed->vertices)) {
        return;
    }
    mesh_add_rings(builder, listed, apart);
    free(apart->vertices.items);
    free(apart->rings.items);
    builder->labels.count--;
}

static void sort_members(member_sorter *sorter, int index) {
    mesh_label *label = mesh_label_at(sorter->builder, index);
    sorter->turn++;
    label->is_of_cells = !label->vertices.count;
    take_free_faces(sorter, index);
    take_ring_corners(sorter, index);
    if (label->vertices.count && label->cells.count) {
        sort_vertices(sorter, &label->vertices);
        set_cells_apart(sorter, index);
    } else {
        sort_cells(sorter, index, index);
        sort_vertices(sorter, &label->vertices);
    }
}

void mesh_sort_members(mesh_builder *builder, const int *element_of_cell,
                       const condense_mesh *mesh) {
    member_sorter sorter = {.builder = builder,
                            .mesh = mesh,
                            .element_of_cell = element_of_cell,
                            .takers = mesh_scratch(builder, mesh->vertex_count * sizeof(int))};
    const int listed = builder->labels.count;
    for (int i = 0; i < listed && sorter.takers && mesh_ok(&builder->in); i++) {
        sort_members(&sorter, i);
    }
}
