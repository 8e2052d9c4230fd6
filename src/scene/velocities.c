// The keys "velocity" and "angular_velocity".
#include "scene/sections.h"
#include "space/vector.h"

static void read_rate(field value, int dimension, const scene_description *scene, double rate[3]) {
    if (value.json) {
        field_vector(value, dimension, rate);
    }
    if (scene->dt == 0 && vector_dot(rate, rate) > 0) {
        field_fail(value, "has no meaning in a static scene");
    }
}

scene_launch scene_read_launch(const scene_body *body) {
    const int dimension = body->mesh->dimension;
    const field angular = field_member(body->keys, "angular_velocity");
    scene_launch launch = {0};
    read_rate(field_member(body->keys, "velocity"), dimension, body->scene, launch.velocity);
    read_rate(angular, 3, body->scene, launch.spin);
    if (dimension == 2 && (launch.spin[0] != 0 || launch.spin[1] != 0)) {
        field_fail(angular, "must lie along z, as the mesh is two-dimensional");
    }
    return launch;
}

// Adds the masses of some vertices, and their moments about the origin.
static void weigh(const condense_mesh *mesh, const double *masses, int from, int to, double *mass,
                  double moment[3]) {
    for (int vertex = from; vertex < to; vertex++) {
        double point[3];
        scene_point(mesh, mesh->positions, vertex, point);
        vector_add(moment, masses[vertex], point, moment);
        *mass += masses[vertex];
    }
}

static void set_going(const scene_description *scene, const scene_launch *launch,
                      const double center[3], int from, int to, double *velocities) {
    const condense_mesh *mesh = scene->mesh;
    for (int vertex = from; vertex < to; vertex++) {
        double arm[3], turning[3]; // v = velocity + spin x arm
        scene_point(mesh, mesh->positions, vertex, arm);
        vector_add(arm, -1, center, arm);
        vector_cross(launch->spin, arm, turning);
        for (int k = 0; k < 3 && k < mesh->dimension && scene->used[vertex]; k++) {
            velocities[(size_t)vertex * mesh->dimension + k] = launch->velocity[k] + turning[k];
        }
    }
}

void scene_starting_velocities(const scene_description *scene, const double *masses,
                               double *velocities) {
    for (int body = 0; body < scene_body_count(scene); body++) {
        const scene_offsets first = scene->offsets[body], end = scene->offsets[body + 1];
        double mass = 0, moment[3] = {0}, center[3];
        weigh(scene->mesh, masses, first.vertex, end.vertex, &mass, moment);
        weigh(scene->mesh, masses, first.added, end.added, &mass, moment);
        vector_add((double[3]){0}, mass > 0 ? 1 / mass : 0, moment, center);
        set_going(scene, &scene->launches[body], center, first.vertex, end.vertex, velocities);
        set_going(scene, &scene->launches[body], center, first.added, end.added, velocities);
    }
    const int dimension = scene->mesh->dimension;
    for (int i = 0; i < scene->pins.count; i++) {
        for (int k = 0; k < dimension; k++) {
            if (scene->pins.axes[i] & 1U << k) {
                velocities[(size_t)scene->pins.vertices[i] * dimension + k] = 0;
            }
        }
    }
}
