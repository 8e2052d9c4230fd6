// A mesh's counts and defects, and the removal of flat elements.
#include "mesh/details.h"
#include "mesh/topology.h"
#include "sets/disjoint.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void measure_box(const condense_mesh *mesh, condense_mesh_survey *survey) {
    for (int axis = 0; axis < mesh->dimension; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (int v = 0; v < mesh->vertex_count; v++) {
            low = fmin(low, mesh->positions[mesh->dimension * v + axis]);
            high = fmax(high, mesh->positions[mesh->dimension * v + axis]);
        }
        survey->bbox_min[axis] = low;
        survey->bbox_max[axis] = high;
    }
}

static bool count_bodies(const condense_mesh *mesh, condense_mesh_survey *survey) {
    int *parents = mesh_allocate(mesh->vertex_count, sizeof *parents);
    if (!parents) {
        return false;
    }
    memset(parents, -1, mesh->vertex_count * sizeof *parents);
    for (int index = 0; index < mesh->element_count; index++) {
        const mesh_element element = mesh_element_at(mesh, index);
        for (int corner = 0; corner < element.shape->corner_count; corner++) {
            const int vertex = element.corners[corner];
            if (parents[vertex] < 0) {
                parents[vertex] = vertex;
            }
            set_join(parents, vertex, element.corners[0]);
        }
    }
    survey->unused_vertices = -mesh->midside_count;
    for (int v = 0; v < mesh->vertex_count; v++) {
        survey->unused_vertices += parents[v] < 0;
        survey->components += parents[v] == v;
    }
    free(parents);
    return true;
}

static bool classify_elements(const condense_mesh *mesh, condense_mesh_survey *survey) {
    mesh_topology topology;
    mesh_list degenerate = {0}, folded = {0};
    bool allocated = mesh_topology_build(mesh, &topology);
    for (int element = 0; allocated && element < mesh->element_count; element++) {
        const mesh_size size = topology.sizes[element];
        const double flat_volume = mesh_flat_volume(mesh, element);
        const double worst = topology.windings[element] > 0 ? size.least : -size.most;
        const bool flat = mesh_is_flat(size, flat_volume);
        survey->abs_volume += fabs(size.volume);
        survey->positive += !flat && size.volume >= 0;
        survey->negative += !flat && size.volume < 0;
        if (flat || worst < -flat_volume) {
            allocated =
                mesh_list_add_int(flat ? &degenerate : &folded, mesh->element_numbers[element]);
        }
    }
    if (mesh_cell_dimension(mesh) < mesh->dimension) {
        survey->positive = survey->negative = -1;
    }
    survey->degenerate = degenerate.count;
    survey->degenerate_numbers = degenerate.items;
    survey->folded = folded.count;
    survey->folded_numbers = folded.items;
    mesh_topology_release(&topology);
    return allocated;
}

condense_mesh_survey *condense_mesh_take_survey(const condense_mesh *mesh) {
    condense_mesh_survey *survey = calloc(1, sizeof *survey);
    if (!survey || !classify_elements(mesh, survey) || !count_bodies(mesh, survey)) {
        condense_mesh_free_survey(survey);
        return NULL;
    }
    measure_box(mesh, survey);
    return survey;
}

void condense_mesh_free_survey(condense_mesh_survey *survey) {
    if (survey) {
        free(survey->degenerate_numbers);
        free(survey->folded_numbers);
        free(survey);
    }
}

static void renumber_members(condense_mesh_set *group, const int *new_indices) {
    int kept = 0;
    for (int i = 0; i < group->count; i++) {
        group->members[kept] = new_indices[group->members[i]];
        kept += group->members[kept] >= 0;
    }
    group->count = kept;
}

// Towards the front. Element `to` must start where the one before it ends.
static void move_element(condense_mesh *mesh, int from, int old_start, int to) {
    unsigned char *kinds = (unsigned char *)mesh->cells.kinds;
    int *starts = (int *)mesh->cells.starts, *nodes = (int *)mesh->cells.nodes;
    const int node_count = cell_layout_of(kinds[from])->node_count;
    memmove(nodes + starts[to], nodes + old_start, node_count * sizeof(int));
    starts[to + 1] = starts[to] + node_count;
    kinds[to] = kinds[from];
    if (mesh->elements && mesh->elements != nodes) {
        memmove(mesh->elements + mesh->corners * to, mesh->elements + mesh->corners * from,
                mesh->corners * sizeof(int));
    }
    if (mesh->texture) {
        mesh_texture *textures = (mesh_texture *)mesh->texture;
        textures[to] = textures[from];
    }
    mesh->element_numbers[to] = mesh->element_numbers[from];
    mesh->element_groups[to] = mesh->element_groups[from];
}

int condense_mesh_drop_degenerate(condense_mesh *mesh) {
    const int count = mesh->element_count;
    int *new_indices = mesh_allocate(count, sizeof *new_indices), kept = 0;
    if (!new_indices) {
        return -1;
    }
    for (int element = 0; element < count; element++) {
        const bool flat =
            mesh_is_flat(mesh_measure(mesh, element), mesh_flat_volume(mesh, element));
        new_indices[element] = flat ? -1 : kept++;
    }
    for (int element = 0, start = 0; element < count; element++) {
        if (new_indices[element] >= 0 && new_indices[element] < element) {
            move_element(mesh, element, start, new_indices[element]);
        }
        start += cell_layout_of(mesh->cells.kinds[element])->node_count;
    }
    for (int k = 0; k < mesh->group_count; k++) {
        renumber_members(mesh->groups + k, new_indices);
    }
    free(new_indices);
    mesh->element_count = kept;
    return count - kept;
}
