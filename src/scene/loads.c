#include "scene/loads.h"
#include "space/vector.h"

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

static solver_error set_forces(scene_simulation *simulation, const double gravity[3],
                               double progress) {
    const scene_description *scene = simulation->scene;
    const double *corrections = simulation->weight_corrections;
    if (!scene->forces && scene->own_force_count == 0 && !corrections) {
        return SOLVER_OK;
    }
    const size_t dimension = scene->mesh->dimension;
    const double common = scene_share(&scene->forces_curve, progress);
    double *forces = simulation->scratch;
    for (size_t i = 0; i < scene_coordinate_count(scene); i++) {
        forces[i] = scene->forces ? common * scene->forces[i] : 0;
    }
    for (int entry = 0; entry < scene->own_force_count; entry++) {
        const scene_force *force = &scene->own_forces[entry];
        const double share = scene_share(&force->curve, progress);
        for (int i = 0; i < force->count; i++) {
            for (size_t k = 0; k < dimension; k++) {
                forces[force->vertices[i] * dimension + k] +=
                    share * force->shares[i] * force->total[k];
            }
        }
    }
    for (size_t i = 0; corrections && i < scene_coordinate_count(scene); i++) {
        forces[i] += corrections[i] * gravity[i % dimension];
    }
    return solver_set_forces(simulation->solver, forces);
}

// The scene's reader has bounded these values, so the library takes them.
static void set_pressures(scene_simulation *simulation, double progress) {
    const scene_description *scene = simulation->scene;
    for (int i = 0; i < scene->pressure_count; i++) {
        const scene_pressure *own = &scene->pressures[i];
        condense_fem_set_pressure(simulation->fem, i,
                                  scene_share(&own->curve, progress) * own->load.pressure);
    }
}

void loads_activate(const scene_simulation *simulation, double progress) {
    const scene_description *scene = simulation->scene;
    for (int i = 0; i < scene->material_count; i++) {
        if (scene->materials[i].active_stress != 0) {
            condense_fem_set_activation(simulation->fem, i,
                                        scene_share(&scene->activations[i], progress));
        }
    }
}

bool loads_act(const scene_description *scene) {
    bool act = vector_dot(scene->gravity, scene->gravity) > 0 || scene->forces ||
               scene->own_force_count > 0 || scene->pressure_count > 0 ||
               scene->obstacle_count > 0 || scene->spring_count > 0;
    for (int i = 0; i < scene->pins.entry_count; i++) {
        act |= scene_is_motion(&scene->pins.motions[i]);
    }
    for (int i = 0; i < scene->material_count; i++) {
        act |= scene->materials[i].active_stress != 0;
    }
    return act;
}

solver_error loads_apply(scene_simulation *simulation, double progress) {
    const scene_description *scene = simulation->scene;
    const double share = scene_share(&scene->gravity_curve, progress);
    const double gravity[3] = {share * scene->gravity[0], share * scene->gravity[1],
                               share * scene->gravity[2]};
    solver_error error = solver_set_gravity(simulation->solver, gravity);
    error = error ? error : set_forces(simulation, gravity, progress);
    set_pressures(simulation, progress);
    loads_activate(simulation, progress);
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
