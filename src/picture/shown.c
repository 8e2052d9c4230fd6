#include "picture/shown.h"
#include "space/stress.h"
#include "space/vector.h"

void shown_points(const shown_fields *from, const scene_description *scene, double *points) {
    for (size_t i = 0; i < (size_t)scene->mesh->vertex_count * 3; i++) {
        points[i] = from->positions[i] + (scene->picture.deformation - 1) * from->displacements[i];
    }
}

static double value_at(const shown_fields *from, scene_picture_field field, size_t vertex) {
    double stress[SHOWN_TENSOR];
    for (int k = 0; k < SHOWN_TENSOR; k++) {
        stress[k] = from->stresses[SHOWN_TENSOR * vertex + k];
    }
    switch (field) {
    case SCENE_FIELD_VON_MISES:
        return stress_von_mises(stress);
    case SCENE_FIELD_DISPLACEMENT:
        return vector_length(from->displacements + 3 * vertex);
    case SCENE_FIELD_VELOCITY:
        return vector_length(from->velocities + 3 * vertex);
    case SCENE_FIELD_PRESSURE:
        return -(stress[0] + stress[1] + stress[2]) / 3;
    default:
        return stress[field - SCENE_FIELD_STRESS];
    }
}

void shown_values(const shown_fields *from, const scene_description *scene, float *values) {
    for (int vertex = 0; vertex < scene->mesh->vertex_count; vertex++) {
        values[vertex] = (float)value_at(from, scene->picture.field, vertex);
    }
}
