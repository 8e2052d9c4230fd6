#include "picture/shown.h"
#include "space/vector.h"

void shown_points(const shown_fields *from, const scene_description *scene, double *points) {
    for (size_t i = 0; i < (size_t)scene->mesh->vertex_count * 3; i++) {
        points[i] = from->positions[i] + (scene->picture.deformation - 1) * from->displacements[i];
    }
}

static double von_mises(const float stress[SHOWN_TENSOR]) {
    double sum = 0;
    for (int k = 0; k < 3; k++) {
        const double difference = (double)stress[k] - stress[(k + 1) % 3], shear = stress[3 + k];
        sum += difference * difference / 2 + 3 * shear * shear;
    }
    return sqrt(sum);
}

static double value_at(const shown_fields *from, scene_picture_field field, size_t vertex) {
    const float *stress = from->stresses + SHOWN_TENSOR * vertex;
    switch (field) {
    case SCENE_FIELD_VON_MISES:
        return von_mises(stress);
    case SCENE_FIELD_DISPLACEMENT:
        return vector_length(from->displacements + 3 * vertex);
    case SCENE_FIELD_VELOCITY:
        return vector_length(from->velocities + 3 * vertex);
    case SCENE_FIELD_PRESSURE:
        return -((double)stress[0] + stress[1] + stress[2]) / 3;
    default:
        return stress[field - SCENE_FIELD_STRESS];
    }
}

void shown_values(const shown_fields *from, const scene_description *scene, float *values) {
    for (int vertex = 0; vertex < scene->mesh->vertex_count; vertex++) {
        values[vertex] = (float)value_at(from, scene->picture.field, vertex);
    }
}
