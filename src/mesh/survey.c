// A mesh's counts and defects, and the removal of flat elements.
#include "mesh/list.h"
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
    for (int element = 0; element < mesh->element_count; element++) {
        for (int corner = 0; corner < mesh->corners; corner++) {
            const int vertex = mesh->elements[mesh->corners * element + corner];
            if (parents[vertex] < 0) {
                parents[vertex] = vertex;
            }
            set_join(parents, vertex, mesh->elements[mesh->corners * element]);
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
        const double volume = topology.volumes[element];
        const bool flat = mesh_is_degenerate(mesh, element, volume);
        survey->abs_volume += fabs(volume);
        survey->positive += !flat && volume > 0;
        survey->negative += !flat && volume < 0;
        if (flat || volume * topology.windings[element] < 0) {
            int *number = mesh_list_add(flat ? &degenerate : &folded, sizeof *number);
            allocated = number != NULL;
            if (number) {
                *number = mesh->element_numbers[element];
            }
        }
    }
    if (mesh->corners == mesh->dimension) {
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

int condense_mesh_drop_degenerate(condense_mesh *mesh) {
    const int count = mesh->element_count, corners = mesh->corners;
    int *new_indices = mesh_allocate(count, sizeof *new_indices), kept = 0;
    if (!new_indices) {
        return -1;
    }
    for (int element = 0; element < count; element++) {
        if (mesh_is_degenerate(mesh, element, mesh_element_volume(mesh, element))) {
            new_indices[element] = -1;
            continue;
        }
        memmove(mesh->elements + corners * kept, mesh->elements + corners * element,
                corners * sizeof(int));
        mesh->element_numbers[kept] = mesh->element_numbers[element];
        mesh->element_groups[kept] = mesh->element_groups[element];
        new_indices[element] = kept++;
    }
    for (int k = 0; k < mesh->group_count; k++) {
        renumber_members(mesh->groups + k, new_indices);
    }
    free(new_indices);
    mesh->element_count = kept;
    return count - kept;
}
