#include "scene/contact.h"

#include <string.h>

enum { CROSSINGS_IN_NOTICE = 3 };

static solver_error from_collision(const condense_collision *collision, solver_error error,
                                   scene_message *message) {
    if (error) {
        scene_fail(message, "%s", condense_collision_message(collision));
    }
    return error;
}

static solver_error add_surface(const scene_description *scene, condense_collision *collision,
                                scene_message *message) {
    condense_mesh_boundary *boundary = condense_mesh_find_boundary(scene->shells.solids);
    if (!boundary) {
        scene_fail(message, "out of memory");
        return SOLVER_NO_MEMORY;
    }
    condense_collision_surface surface = {.size = sizeof surface,
                                          .count = boundary->facet_count,
                                          .only_obstacles = !scene->collisions,
                                          .faces = boundary->facets,
                                          .friction = scene->friction};
    solver_error error =
        surface.count > 0 ? condense_collision_add_surface(collision, &surface) : SOLVER_OK;
    for (int i = 0; i < scene->shells.count && !error; i++) {
        const condense_fem_sheet *sheet = &scene->shells.sheets[i].given;
        surface.count = sheet->count;
        surface.faces = sheet->triangles;
        surface.thickness = sheet->thickness;
        error = condense_collision_add_surface(collision, &surface);
    }
    condense_mesh_free_boundary(boundary);
    return from_collision(collision, error, message);
}

solver_error contact_install(const scene_description *scene, solver_handle *solver,
                             condense_collision **collision, scene_message *message) {
    const condense_mesh *mesh = scene->mesh;
    if (!scene->collisions && scene->obstacle_count == 0) {
        return SOLVER_OK;
    }
    solver_error error = condense_collision_create(mesh->dimension, mesh->vertex_count,
                                                   mesh->positions, NULL, collision);
    if (error) {
        return from_collision(*collision, error, message);
    }
    error = add_surface(scene, *collision, message);
    if (error) {
        return error;
    }
    for (int i = 0; i < scene->obstacle_count; i++) {
        error = condense_collision_add_obstacle(*collision, &scene->obstacles[i].shape);
        if (error) {
            scene_fail(message, "obstacles[%d]: %s", i, condense_collision_message(*collision));
            return error;
        }
    }
    return from_collision(*collision, condense_collision_install(*collision, solver, NULL),
                          message);
}

solver_error contact_move_obstacles(const scene_description *scene, condense_collision *collision,
                                    double progress, bool jump, scene_message *message) {
    solver_error error = SOLVER_OK;
    for (int i = 0; i < scene->obstacle_count && !error; i++) {
        if (scene_is_motion(&scene->obstacles[i].motion)) {
            condense_collision_pose pose = scene_pose(&scene->obstacles[i].motion, progress);
            pose.jumps = jump;
            error = condense_collision_move_obstacle(collision, i, &pose);
        }
    }
    return from_collision(collision, error, message);
}

solver_error contact_get_forces(const scene_description *scene, condense_collision *collision,
                                double (*forces)[3], scene_message *message) {
    solver_error error = SOLVER_OK;
    for (int i = 0; i < scene->obstacle_count && !error; i++) {
        error = condense_collision_obstacle_force(collision, i, forces[i]);
    }
    return from_collision(collision, error, message);
}

static scene_message name_side(const scene_description *scene, int vertex) {
    if (vertex < 0) {
        return scene_print("obstacles[%d]", -1 - vertex);
    }
    return scene->entry_count > 0 ? scene_print("bodies[%d]", scene_body_of(scene, vertex))
                                  : scene_print("the mesh");
}

void contact_describe_crossings(const scene_description *scene, condense_collision *collision,
                                scene_message *notice) {
    const int count = collision ? condense_collision_crossing_count(collision) : 0;
    if (count == 0) {
        return;
    }
    *notice = scene_print(
        "places where surfaces start crossed, which are ignored until they part: %d", count);
    for (int i = 0; i < count && i < CROSSINGS_IN_NOTICE; i++) {
        condense_collision_crossing crossing = {.size = sizeof crossing};
        condense_collision_get_crossing(collision, i, &crossing);
        const scene_message first = name_side(scene, crossing.vertices[0]),
                            second = name_side(scene, crossing.vertices[1]);
        scene_append(notice, "; at %s, %s crosses %s%s",
                     scene_print_point(crossing.position, scene->mesh->dimension).text, first.text,
                     strcmp(first.text, second.text) == 0 ? "itself" : second.text,
                     i + 1 == CROSSINGS_IN_NOTICE && i + 1 < count ? "; ..." : "");
    }
}
