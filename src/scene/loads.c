#include "scene/loads.h"

#include <string.h>

static solver_error place_pins(scene_simulation *simulation, double progress) {
    const condense_mesh *mesh = simulation->scene->mesh;
    const scene_pins *pins = &simulation->scene->pins;
    for (int i = 0; i < pins->count; i++) {
        double rest[3], moved[3];
        scene_point(mesh, mesh->positions, pins->vertices[i], rest);
        for (int k = 0, moved_by = -1; k < 3; k++) {
            const int owner = pins->owners[i][k];
            if (owner >= 0 && owner != moved_by) {
                scene_move(&pins->motions[owner], progress, rest, moved);
                moved_by = owner;
            }
            if (k < mesh->dimension) {
                simulation->pin_targets[i * mesh->dimension + k] = owner >= 0 ? moved[k] : rest[k];
            }
        }
    }
    return solver_set_pins(simulation->solver, pins->count, pins->vertices, pins->axes,
                           simulation->pin_targets);
}

solver_error loads_apply(scene_simulation *simulation, double progress) {
    const scene_description *scene = simulation->scene;
    const double share = scene->dt > 0 ? 1 : progress;
    const double gravity[3] = {share * scene->gravity[0], share * scene->gravity[1],
                               share * scene->gravity[2]};
    solver_error error = solver_set_gravity(simulation->solver, gravity);
    if (!error && scene->forces) {
        for (size_t i = 0; i < scene_coordinate_count(scene); i++) {
            simulation->scratch[i] = share * scene->forces[i];
        }
        error = solver_set_forces(simulation->solver, simulation->scratch);
    }
    return error ? error : place_pins(simulation, progress);
}

solver_error loads_sum_reactions(scene_simulation *simulation) {
    const condense_mesh *mesh = simulation->scene->mesh;
    const scene_pins *pins = &simulation->scene->pins;
    const solver_error error = solver_get_reactions(simulation->solver, simulation->scratch);
    memset(simulation->reactions, 0, pins->entry_count * sizeof *simulation->reactions);
    for (int i = 0; i < pins->count && !error; i++) {
        double position[3], reaction[3];
        scene_point(mesh, simulation->x, pins->vertices[i], position);
        scene_point(mesh, simulation->scratch, pins->vertices[i], reaction);
        for (int k = 0; k < 3; k++) {
            if (pins->owners[i][k] >= 0) {
                scene_reaction *total = &simulation->reactions[pins->owners[i][k]];
                total->force[k] += reaction[k];
                total->moment[(k + 1) % 3] += position[(k + 2) % 3] * reaction[k];
                total->moment[(k + 2) % 3] -= position[(k + 1) % 3] * reaction[k];
            }
        }
    }
    return error;
}
