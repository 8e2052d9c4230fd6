#include "cli/uncrossed.h"

#include "collision/crossing.h"
#include "scene/shell.h"
#include "space/vector.h"

#include <stdlib.h>

static int count_crossings(const scene_description *scene, const double *x) {
    int solid_count, count, crossings;
    if (scene->mesh->dimension == 2) {
        condense_mesh_boundary *edges = condense_mesh_find_boundary(scene->mesh);
        crossings = crossing_count(2, x, edges->facet_count, edges->facets, NULL);
        condense_mesh_free_boundary(edges);
    } else {
        int *triangles = shell_list_surface(scene, &solid_count, &count);
        crossings = crossing_count(3, x, count, triangles, NULL);
        free(triangles);
    }
    return crossings;
}

void uncrossed_assert(const scene_description *scene, int step, const double *x) {
    const int crossings = count_crossings(scene, x);
    if (crossings > 0) {
        fail_msg("step %d ends with %d crossings", step, crossings);
    }
    for (int i = 0; i < scene->obstacle_count; i++) {
        const condense_collision_obstacle *shape = &scene->obstacles[i].shape;
        for (int vertex = 0; vertex < scene->mesh->vertex_count; vertex++) {
            double offset[3];
            scene_point(scene->mesh, x, vertex, offset);
            vector_add(offset, -1, shape->points[0], offset);
            const double height = shape->shape == CONDENSE_COLLISION_PLANE
                                      ? vector_dot(offset, shape->normal)
                                      : sqrt(vector_dot(offset, offset)) - shape->radius;
            assert_true(!scene->used[vertex] || height >= 0);
        }
    }
}

void uncrossed_run(int steps, step_check *check) {
    const scene_description *scene = harness_load("scene.json");
    scene_simulation simulation;
    scene_message message = {""};
    size_t contacts = 0;
    if (scene_start(&simulation, scene, &scene->options, &message) ||
        scene_prepare(&simulation, &message)) {
        fail_msg("%s", message.text);
    }
    while (simulation.step < (steps ? steps : scene->steps)) {
        solver_stats stats;
        if (scene_advance(&simulation, &stats, &message) || stats.status != SOLVER_CONVERGED) {
            fail_msg("after step %d: %s %s", simulation.step, solver_status_name(stats.status),
                     message.text);
        }
        uncrossed_assert(scene, simulation.step, simulation.x);
        if (check) {
            check(&simulation);
        }
        contacts += stats.contacts;
    }
    assert_true(contacts > 0);
    scene_stop(&simulation);
}
