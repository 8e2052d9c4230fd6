#include "scene/shell.h"

#include <stdlib.h>
#include <string.h>

solver_error shell_add_bodies(const scene_description *scene, condense_fem *fem) {
    const scene_shells *shells = &scene->shells;
    const condense_fem_solid solid = {.size = sizeof solid,
                                      .count = shells->solids->element_count,
                                      .cells = shells->solids->cells,
                                      .materials = scene->materials,
                                      .material_count = scene->material_count,
                                      .material_of = shells->solid_material_of};
    solver_error error = condense_fem_add_solid(fem, &solid);
    for (int i = 0; i < shells->count && !error; i++) {
        condense_fem_sheet sheet = shells->sheets[i].given;
        sheet.held = shells->held;
        error = condense_fem_add_sheet(fem, &sheet);
    }
    const condense_fem_ties ties = {sizeof ties, shells->tie_count, shells->ties,
                                    shells->tie_stiffnesses};
    return error || ties.count == 0 ? error : condense_fem_add_ties(fem, &ties);
}

// From the solids' values and then the sheets', which `scratch` is as long as.
static void interleave(const scene_description *scene, double *values, double *scratch) {
    const int count = scene->mesh->element_count;
    memcpy(scratch, values, count * sizeof *values);
    for (int element = 0, solid = 0, sheet = scene->shells.solids->element_count; element < count;
         element++) {
        values[element] = scratch[shell_has_element(scene, element) ? sheet++ : solid++];
    }
}

solver_error shell_measure(const scene_description *scene, condense_fem *fem, const double *x,
                           const condense_fem_readings *to) {
    double *von_mises = to->von_mises, *volume_ratios = to->volume_ratios, *stresses = to->stresses;
    const solver_error error = condense_fem_read(fem, x, to);
    if (error || scene->shells.count == 0) {
        return error;
    }
    const int solids = scene->shells.solids->element_count;
    if (condense_fem_measure_sheets(fem, x, von_mises + solids, volume_ratios + solids, stresses)) {
        return SOLVER_NO_MEMORY;
    }
    double *scratch = stresses + 6 * (size_t)scene->mesh->vertex_count;
    interleave(scene, von_mises, scratch);
    interleave(scene, volume_ratios, scratch);
    return SOLVER_OK;
}

int *shell_list_surface(const scene_description *scene, int *solid_count, int *count) {
    const scene_shells *shells = &scene->shells;
    const size_t corners = 3;
    condense_mesh_boundary *boundary = condense_mesh_find_boundary(shells->solids);
    const size_t triangles = scene->mesh->element_count - shells->solids->element_count;
    int *faces =
        boundary ? malloc((boundary->facet_count + triangles + 1) * corners * sizeof *faces) : NULL;
    *count = *solid_count = faces ? boundary->facet_count : 0;
    if (*count > 0) {
        memcpy(faces, boundary->facets, *count * corners * sizeof *faces);
    }
    for (int i = 0; faces && i < shells->count; i++) {
        const condense_fem_sheet *sheet = &shells->sheets[i].given;
        memcpy(faces + corners * *count, sheet->triangles, sheet->count * sizeof(int[3]));
        *count += sheet->count;
    }
    condense_mesh_free_boundary(boundary);
    return faces;
}
