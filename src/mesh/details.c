// The fields of a mesh that follow from its cells.
#include "mesh/details.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool mesh_allocate_cells(mesh_cell_arrays *cells, int count, size_t node_count) {
    *cells = (mesh_cell_arrays){mesh_allocate(count, 1), mesh_allocate(count + 1, sizeof(int)),
                                node_count <= INT_MAX ? mesh_resize(NULL, node_count, sizeof(int))
                                                      : NULL};
    if (cells->kinds && cells->starts && cells->nodes) {
        return true;
    }
    mesh_free_cells(mesh_cells_of(*cells));
    *cells = (mesh_cell_arrays){0};
    return false;
}

void mesh_free_cells(condense_cells cells) {
    free((void *)cells.kinds);
    free((void *)cells.starts);
    free((void *)cells.nodes);
}

static void describe_kinds(condense_mesh *mesh) {
    bool all_simplices = true;
    char *type = mesh->details->element_type;
    size_t length = 0;
    mesh->order = 1;
    for (int kind = 0; kind < CELL_KINDS; kind++) {
        const cell_layout *layout = cell_layout_of(kind);
        if (memchr(mesh->cells.kinds, kind, mesh->element_count)) {
            all_simplices &= layout->shape->corner_count == mesh->cell_dimension + 1;
            mesh->order = cell_is_first_order(kind) ? mesh->order : 2;
            length += snprintf(type + length, sizeof mesh->details->element_type - length, "%s%s",
                               length ? "+" : "", layout->name);
        }
    }
    mesh->corners = all_simplices ? mesh->cell_dimension + 1 : 0;
    // Tets or triangles of both orders go by the name of the higher.
    const char *last = strrchr(type, '+');
    if (all_simplices && last) {
        memmove(type, last + 1, strlen(last + 1) + 1);
    }
}

static bool list_corners(condense_mesh *mesh) {
    if (!mesh->corners || mesh->order == 1) {
        mesh->elements = mesh->corners ? (int *)mesh->cells.nodes : NULL;
        return true;
    }
    mesh->elements = mesh_allocate(mesh->element_count, mesh->corners * sizeof(int));
    for (int element = 0; mesh->elements && element < mesh->element_count; element++) {
        memcpy(mesh->elements + mesh->corners * element,
               mesh->cells.nodes + mesh->cells.starts[element], mesh->corners * sizeof(int));
    }
    return mesh->elements != NULL;
}

// Counts the parents of the mid-side nodes from `first` on in starts[v + 1] or, given `parents`,
// writes them. Where elements disagree about a node, the first holds.
static void visit_middles(const condense_mesh *mesh, int first, int *starts, int *parents) {
    for (int element = 0; mesh->order == 2 && element < mesh->element_count; element++) {
        const cell_layout *layout = cell_layout_of(mesh->cells.kinds[element]);
        const int *nodes = mesh->cells.nodes + mesh->cells.starts[element];
        for (int node = layout->shape->corner_count; node < layout->node_count; node++) {
            const int vertex = nodes[node];
            const unsigned mask = cell_node_mask(layout->shape, node);
            if (vertex < first || !mesh->details->midside[vertex]) {
                continue;
            }
            if (!parents && !starts[vertex + 1]) {
                starts[vertex + 1] = __builtin_popcount(mask);
            } else if (parents && parents[starts[vertex]] < 0) {
                for (int corner = 0, at = starts[vertex]; corner < CELL_MAX_CORNERS; corner++) {
                    if (mask >> corner & 1) {
                        parents[at++] = nodes[corner];
                    }
                }
            }
        }
    }
}

static bool add_parents(condense_mesh *mesh, int first) {
    int *starts = mesh_resize(mesh->parent_starts, mesh->vertex_count + 1, sizeof(int));
    if (!starts) {
        return false;
    }
    mesh->parent_starts = starts;
    starts[0] = 0;
    memset(starts + first + 1, 0, (mesh->vertex_count - first) * sizeof(int));
    visit_middles(mesh, first, starts, NULL);
    for (int vertex = first; vertex < mesh->vertex_count; vertex++) {
        starts[vertex + 1] += starts[vertex];
    }
    const int total = starts[mesh->vertex_count];
    int *parents = mesh_resize(mesh->parents, total, sizeof(int));
    if (!parents) {
        return false;
    }
    mesh->parents = parents;
    memset(parents + starts[first], -1, (total - starts[first]) * sizeof(int));
    visit_middles(mesh, first, starts, parents);
    return true;
}

bool mesh_adopt_cells(condense_mesh *mesh, mesh_cell_arrays cells, int old_vertex_count) {
    if (mesh->elements != mesh->cells.nodes) {
        free(mesh->elements);
    }
    mesh_free_cells(mesh->cells);
    mesh->cells = mesh_cells_of(cells);
    describe_kinds(mesh);
    return list_corners(mesh) && add_parents(mesh, old_vertex_count);
}

void mesh_drop_midside(const condense_mesh *mesh, int *members, int *count, bool only_orphans) {
    if (!mesh->midside_count) {
        return;
    }
    int kept = 0;
    for (int i = 0; i < *count; i++) {
        const int vertex = members[i];
        const bool has_parents = mesh->parent_starts[vertex + 1] > mesh->parent_starts[vertex];
        members[kept] = vertex;
        kept += !mesh->details->midside[vertex] || (only_orphans && has_parents);
    }
    *count = kept;
}
