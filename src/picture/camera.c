#include "picture/camera.h"
#include "space/vector.h"

#include <string.h>

static const double TURN = 28 * M_PI / 180, ELEVATION = 22 * M_PI / 180;
static const double DISTANCE = 4; // in sizes of what is seen

static void choose_up(const scene_description *scene, double up[3]) {
    const double origin[3] = {0};
    memcpy(up, scene->picture.up, sizeof(double[3]));
    if (vector_normalize(up) == 0) {
        vector_add(origin, -1, scene->gravity, up);
    }
    for (int i = 0; vector_normalize(up) == 0 && i < scene->obstacle_count; i++) {
        memcpy(up, scene->obstacles[i].shape.normal, sizeof(double[3]));
    }
    if (vector_normalize(up) == 0) {
        up[scene->mesh->dimension - 1] = 1;
    }
}

// The level direction in which the body spreads most, as an angle from `first` towards `second`.
static double widest_angle(const scene_description *scene, const double *points,
                           const double first[3], const double second[3]) {
    double count = 0, a = 0, b = 0, aa = 0, bb = 0, ab = 0;
    for (int vertex = 0; vertex < scene->mesh->vertex_count; vertex++) {
        if (scene->used[vertex]) {
            double offset[3];
            vector_add(points + 3 * vertex, -1, points + 3 * scene->mesh->cells.nodes[0], offset);
            const double p = vector_dot(offset, first), q = vector_dot(offset, second);
            count++;
            a += p;
            b += q;
            aa += p * p;
            bb += q * q;
            ab += p * q;
        }
    }
    aa -= a * a / count;
    bb -= b * b / count;
    ab -= a * b / count;
    // A round body has no long side. The bias keeps noise from choosing one, or from choosing an
    // end.
    return 0.5 * atan2(2 * ab + 1e-2 * (aa + bb), aa - bb + 0.1 * (aa + bb));
}

void camera_aim(camera *self, const scene_description *scene, const double *points) {
    *self = (camera){.low = {INFINITY, INFINITY, INFINITY},
                     .high = {-INFINITY, -INFINITY, -INFINITY},
                     .flat = scene->mesh->dimension == 2};
    double *right = self->axes[0], *up = self->axes[1], *toward = self->axes[2];
    choose_up(scene, up);
    if (self->flat) {
        toward[2] = 1;
        vector_cross(up, toward, right);
        return;
    }
    double first[3], second[3], level[3];
    vector_frame(up, first, second);
    const double *from = scene->picture.from;
    if (vector_dot(from, from) > 0) {
        const bool from_above = fabs(vector_dot(from, up)) > SCENE_PARALLEL_COSINE;
        memcpy(toward, from, sizeof(double[3]));
        vector_cross(from_above ? second : up, toward, right);
        vector_normalize(right);
        vector_cross(toward, right, up);
        return;
    }
    const double angle = widest_angle(scene, points, first, second) + TURN;
    for (int k = 0; k < 3; k++) {
        right[k] = cos(angle) * first[k] + sin(angle) * second[k];
    }
    vector_cross(right, up, level);
    for (int k = 0; k < 3; k++) {
        toward[k] = cos(ELEVATION) * level[k] + sin(ELEVATION) * up[k];
    }
    vector_cross(toward, right, up);
}

void camera_include(camera *self, const double point[3], double radius) {
    for (int k = 0; k < 3; k++) {
        const double along = vector_dot(point, self->axes[k]);
        self->low[k] = along - radius < self->low[k] ? along - radius : self->low[k];
        self->high[k] = along + radius > self->high[k] ? along + radius : self->high[k];
    }
}

void camera_fit(camera *self, int left, int top, int width, int height) {
    double extent[3];
    vector_add(self->high, -1, self->low, extent);
    self->size = vector_distance(self->high, self->low);
    memset(self->center, 0, sizeof self->center);
    for (int k = 0; k < 3; k++) {
        vector_add(self->center, (self->low[k] + self->high[k]) / 2, self->axes[k], self->center);
    }
    // Perspective enlarges the front of the box most.
    const double front = self->flat ? 1 : 1 - extent[2] / (2 * DISTANCE * self->size);
    self->zoom = front * fmin(width / extent[0], height / extent[1]);
    self->middle[0] = left + width / 2.0;
    self->middle[1] = top + height / 2.0;
}

raster_vertex camera_project(const camera *self, const double point[3]) {
    double offset[3];
    vector_add(point, -1, self->center, offset);
    const double distance =
        self->flat ? 1 : 1 - vector_dot(offset, self->axes[2]) / (DISTANCE * self->size);
    if (!(distance > 0.1)) {
        return (raster_vertex){0};
    }
    const double nearness = 1 / distance, zoom = self->zoom * nearness;
    return (raster_vertex){.x = (float)(self->middle[0] + zoom * vector_dot(offset, self->axes[0])),
                           .y = (float)(self->middle[1] - zoom * vector_dot(offset, self->axes[1])),
                           .nearness = (float)nearness};
}

float camera_light(const camera *self, const double normal[3]) {
    if (self->flat) {
        return 1;
    }
    // A lamp over the viewer's left shoulder, and a weaker one at the viewer's eye. No surface is
    // so dark that its colour could be taken for another of the scale.
    const double facing = vector_dot(normal, self->axes[2]);
    const double lamp = -0.42 * vector_dot(normal, self->axes[0]) +
                        0.68 * vector_dot(normal, self->axes[1]) + 0.6 * facing;
    return (float)(0.77 + 0.17 * lamp + 0.09 * fabs(facing));
}

bool camera_faces(const camera *self, const double point[3], const double normal[3]) {
    double sight[3];
    vector_add(self->center, DISTANCE * self->size, self->axes[2], sight);
    vector_add(sight, -1, point, sight);
    return vector_dot(sight, normal) > 0;
}
