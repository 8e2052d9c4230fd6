// The keys "velocity" and "angular_velocity".
#include "scene/sections.h"
#include "scene/vector.h"

// Returns the element's volume, but for a factor that all elements share.
static double measure_element(const condense_mesh *mesh, int element, double middle[3]) {
    double corners[4][3] = {{0}}, edges[3][3] = {{0}, {0}, {0, 0, 1}}, normal[3];
    for (int c = 0; c < mesh->corners; c++) {
        scene_point(mesh, mesh->positions, mesh->elements[(size_t)element * mesh->corners + c],
                    corners[c]);
        vector_add(middle, 1.0 / mesh->corners, corners[c], middle);
        if (c > 0) {
            vector_add(corners[c], -1, corners[0], edges[c - 1]);
        }
    }
    vector_cross(edges[0], edges[1], normal);
    return fabs(vector_dot(normal, edges[2]));
}

static void find_center_of_mass(const scene_body *body, double center[3]) {
    const scene_description *scene = body->scene;
    double total = 0, moment[3] = {0};
    for (int element = 0; element < body->mesh->element_count; element++) {
        const int material = scene->material_of[body->first.element + element];
        double middle[3] = {0};
        const double mass =
            scene->materials[material].density * measure_element(body->mesh, element, middle);
        vector_add(moment, mass, middle, moment);
        total += mass;
    }
    vector_add((double[3]){0}, 1 / total, moment, center);
}

// Returns whether the key is there, and not zero.
static bool read_rate(field value, int dimension, const scene_description *scene, double rate[3]) {
    if (value.json) {
        field_vector(value, dimension, rate);
    }
    const bool moves = rate[0] != 0 || rate[1] != 0 || rate[2] != 0;
    if (moves && scene->dt == 0) {
        field_fail(value, "has no meaning in a static scene");
    }
    return moves;
}

void scene_read_velocities(scene_body *body) {
    const condense_mesh *mesh = body->mesh;
    const field angular = field_member(body->keys, "angular_velocity");
    double linear[3] = {0}, spin[3] = {0}, center[3] = {0};
    const bool slides =
        read_rate(field_member(body->keys, "velocity"), mesh->dimension, body->scene, linear);
    const bool spins = read_rate(angular, 3, body->scene, spin);
    if (mesh->dimension == 2 && (spin[0] != 0 || spin[1] != 0)) {
        field_fail(angular, "must lie along z, as the mesh is two-dimensional");
    }
    if (!field_ok(angular) || !(slides || spins)) {
        return;
    }
    if (spins) {
        find_center_of_mass(body, center);
    }
    double *velocities = scene_body_vector(body, &body->scene->velocities);
    for (int vertex = 0; velocities && vertex < mesh->vertex_count; vertex++) {
        double arm[3], turning[3]; // v = linear + spin x arm
        scene_point(mesh, mesh->positions, vertex, arm);
        vector_add(arm, -1, center, arm);
        vector_cross(spin, arm, turning);
        for (int k = 0; k < 3 && k < mesh->dimension && body->used[vertex]; k++) {
            velocities[(size_t)vertex * mesh->dimension + k] = linear[k] + turning[k];
        }
    }
}
