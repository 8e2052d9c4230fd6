// Weight and inertia cancel in a fall only if both go by the masses. So in time steps, a body's
// weight goes by its cells' shapes only along the axes on which pins hold it.
#include "scene/weight.h"
#include "scene/cell.h"

#include <stdlib.h>

bool weight_leave_out_free_axes(const scene_description *scene, double *vector) {
    if (scene->dt == 0) {
        return true;
    }
    const condense_mesh *mesh = scene->mesh;
    int *body_of = malloc(mesh->vertex_count * sizeof *body_of);
    unsigned char *held = calloc(mesh->vertex_count, sizeof *held);
    const bool ok = body_of && held;
    if (ok) {
        scene_label_bodies(mesh, body_of);
        for (int i = 0; i < scene->pins.count; i++) {
            held[body_of[scene->pins.vertices[i]]] |= scene->pins.axes[i];
        }
        for (size_t i = 0; i < scene_coordinate_count(scene); i++) {
            vector[i] *= held[body_of[i / mesh->dimension]] >> i % mesh->dimension & 1;
        }
    }
    free(body_of);
    free(held);
    return ok;
}

double *weight_find_corrections(const scene_description *scene, condense_fem *fem) {
    double *corrections = calloc(scene_coordinate_count(scene), sizeof *corrections);
    if (!corrections) {
        return NULL;
    }
    condense_fem_correct_gravity(fem, (const double[]){1, 1, 1}, corrections);
    if (!weight_leave_out_free_axes(scene, corrections)) {
        free(corrections);
        return NULL;
    }
    return corrections;
}
