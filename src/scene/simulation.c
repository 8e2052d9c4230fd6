#include "scene/simulation.h"
#include "scene/contact.h"
#include "scene/loads.h"
#include "scene/shell.h"
#include "scene/weight.h"
#include "space/vector.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

// Within a solve pins and obstacles move along straight lines, so a larger turn is split along its
// arc. Splitting a time step changes the integration, and is kept for turns that a chord cannot
// stand for.
static const double LARGEST_STATIC_TURN = 15 * M_PI / 180, LARGEST_DYNAMIC_TURN = 90 * M_PI / 180;

double scene_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double scene_time(const scene_description *scene, int step) {
    return scene->dt > 0 ? step * scene->dt : (double)step / scene->steps;
}

static solver_error from_solver(const scene_simulation *simulation, solver_error error,
                                scene_message *message) {
    if (error) {
        scene_fail(message, "%s", solver_message(simulation->solver));
    }
    return error;
}

static solver_error from_fem(const scene_simulation *simulation, solver_error error,
                             scene_message *message) {
    if (error) {
        scene_fail(message, "%s", condense_fem_message(simulation->fem));
    }
    return error;
}

static solver_error out_of_memory(scene_message *message) {
    scene_fail(message, "out of memory");
    return SOLVER_NO_MEMORY;
}

static solver_error describe_physics(scene_simulation *simulation) {
    const scene_description *scene = simulation->scene;
    const condense_mesh *mesh = scene->mesh;
    solver_error error =
        condense_fem_create(mesh->dimension, mesh->vertex_count, mesh->positions, &simulation->fem);
    error = error ? error : shell_add_bodies(scene, simulation->fem);
    for (int i = 0; i < scene->pressure_count && !error; i++) {
        error = condense_fem_add_pressure(simulation->fem, &scene->pressures[i].load);
    }
    return error;
}

// The library counts the elements of all bodies from 0. A user knows them by their files' numbers.
static void name_element(const scene_description *scene, scene_message *message) {
    static const char PREFIX[] = "element ";
    const scene_message before = *message;
    char *rest = NULL;
    const bool named = strncmp(before.text, PREFIX, strlen(PREFIX)) == 0;
    const long element = named ? strtol(before.text + strlen(PREFIX), &rest, 10) : -1;
    if (element < 0 || element >= scene->mesh->element_count) {
        return;
    }
    const condense_cells *cells = &scene->mesh->cells;
    scene_message body = {"mesh"};
    if (scene->entry_count > 0) {
        body = scene_print("bodies[%d].mesh",
                           scene_body_of(scene, cells->nodes[cells->starts[element]]));
    }
    scene_fail(message, "%s: element %d%s", body.text, scene->mesh->element_numbers[element], rest);
}

// Adds, as one term, the springs that act in this step and did not before.
static solver_error add_springs_through(scene_simulation *simulation, int step,
                                        scene_message *message) {
    const scene_description *scene = simulation->scene;
    if (scene->spring_count == 0) {
        return SOLVER_OK;
    }
    int *ends = malloc(scene->spring_count * sizeof(int[2]));
    double *numbers = malloc(scene->spring_count * sizeof(double[2]));
    solver_error error = ends && numbers ? SOLVER_OK : out_of_memory(message);
    int count = 0;
    for (int i = 0; i < scene->spring_count && !error; i++) {
        const scene_spring *spring = &scene->springs[i];
        if (spring->from_step > simulation->springs_through && spring->from_step <= step) {
            memcpy(ends + 2 * count, spring->ends, sizeof spring->ends);
            numbers[count] = spring->stiffness;
            numbers[scene->spring_count + count++] = spring->length;
        }
    }
    if (count > 0) {
        const condense_fem_springs springs = {.size = sizeof springs,
                                              .count = count,
                                              .ends = ends,
                                              .stiffnesses = numbers,
                                              .lengths = numbers + scene->spring_count};
        const int index = condense_fem_term_count(simulation->fem);
        error = from_fem(simulation, condense_fem_add_springs(simulation->fem, &springs), message);
        error = error
                    ? error
                    : from_solver(simulation,
                                  solver_add_term(simulation->solver,
                                                  condense_fem_term(simulation->fem, index), NULL),
                                  message);
    }
    if (!error) {
        simulation->springs_through = step;
    }
    free(ends);
    free(numbers);
    return error;
}

// Such a scene stays at rest, and needs no solve. It may be free, which statics would refuse.
static bool only_vibrates(const scene_description *scene) {
    return scene->mode_count > 0 && scene->dt == 0 && !loads_act(scene);
}

solver_error scene_start(scene_simulation *simulation, const scene_description *scene,
                         const solver_options *options, scene_message *message) {
    enum { VECTORS = 8 };
    const double start = scene_clock();
    const size_t size = scene_coordinate_count(scene);
    double *vectors = calloc(VECTORS * size, sizeof *vectors);
    *simulation =
        (scene_simulation){.scene = scene,
                           .x = vectors,
                           .springs_through = -1,
                           .reactions = calloc(scene->pins.entry_count + 1, sizeof(scene_reaction)),
                           .obstacle_forces = calloc(scene->obstacle_count + 1, sizeof(double[3]))};
    if (!vectors || !simulation->reactions || !simulation->obstacle_forces) {
        return out_of_memory(message);
    }
    simulation->v = vectors + size;
    simulation->previous_x = vectors + 2 * size;
    simulation->previous_v = vectors + 3 * size;
    simulation->pin_targets = vectors + 4 * size;
    simulation->scratch = vectors + 5 * size;
    simulation->saved = vectors + 6 * size;

    solver_error error = from_fem(simulation, describe_physics(simulation), message);
    if (error) {
        name_element(scene, message);
        return error;
    }
    if (weight_needs_corrections(scene)) {
        simulation->weight_corrections = weight_find_corrections(scene, simulation->fem);
        if (!simulation->weight_corrections) {
            return out_of_memory(message);
        }
    }
    memcpy(simulation->x, scene->mesh->positions, size * sizeof(double));
    scene_starting_velocities(scene, condense_fem_masses(simulation->fem), simulation->v);
    error =
        solver_create(scene->mesh->dimension, scene->mesh->vertex_count, NULL, &simulation->solver);
    error = error ? error : solver_set_options(simulation->solver, options);
    error = error ? error : condense_fem_install(simulation->fem, simulation->solver);
    error = error ? error : loads_apply(simulation, 0);
    error = from_solver(simulation, error, message);
    if (!error && !only_vibrates(scene)) {
        error = contact_install(scene, simulation->solver, &simulation->collision, message);
    }
    simulation->setup_seconds = scene_clock() - start;
    return error;
}

void scene_stop(scene_simulation *simulation) {
    solver_destroy(simulation->solver);
    condense_collision_destroy(simulation->collision);
    condense_fem_destroy(simulation->fem);
    free(simulation->x);
    free(simulation->weight_corrections);
    free(simulation->frequencies);
    free(simulation->reactions);
    free(simulation->obstacle_forces);
    *simulation = (scene_simulation){0};
}

// How far it turns in the next step.
static double next_turn(const scene_simulation *simulation, const scene_motion *motion) {
    const double step = simulation->step, steps = simulation->scene->steps;
    return fabs(motion->radians * (scene_share(&motion->curve, (step + 1) / steps) -
                                   scene_share(&motion->curve, step / steps)));
}

static int solves_in_next_step(const scene_simulation *simulation) {
    const scene_description *scene = simulation->scene;
    const double largest = scene->dt > 0 ? LARGEST_DYNAMIC_TURN : LARGEST_STATIC_TURN;
    double radians = 0;
    for (int i = 0; i < scene->pins.entry_count; i++) {
        radians = fmax(radians, next_turn(simulation, &scene->pins.motions[i]));
    }
    for (int i = 0; i < scene->obstacle_count; i++) {
        radians = fmax(radians, next_turn(simulation, &scene->obstacles[i].motion));
    }
    return (int)fmax(1, ceil(radians / largest - 1e-6));
}

// Puts the obstacles where the latest step left them.
static solver_error recall_obstacles(scene_simulation *simulation, scene_message *message) {
    const scene_description *scene = simulation->scene;
    return contact_move_obstacles(scene, simulation->collision,
                                  (double)simulation->step / scene->steps, true, message);
}

// The state one step back, which a handle lacks after a jump.
static solver_error recall_history(scene_simulation *simulation) {
    const scene_description *scene = simulation->scene;
    return simulation->step > 0 && scene_needs_history(scene)
               ? solver_set_history(simulation->solver, scene->dt, simulation->previous_x,
                                    simulation->previous_v)
               : SOLVER_OK;
}

solver_error scene_prepare(scene_simulation *simulation, scene_message *message) {
    const scene_description *scene = simulation->scene;
    const double start = scene_clock();
    solver_error error = add_springs_through(simulation, simulation->step + 1, message);
    error = error ? error : recall_obstacles(simulation, message);
    if (error || only_vibrates(scene)) {
        return error;
    }
    error = loads_apply(simulation, (double)simulation->step / scene->steps);
    error = error ? error
                  : solver_prepare(simulation->solver, scene->dt / solves_in_next_step(simulation),
                                   simulation->x);
    error = error ? error : recall_history(simulation);
    simulation->setup_seconds += scene_clock() - start;
    return from_solver(simulation, error, message);
}

// Solves for the loads at `progress`, and adds the work to `total`.
static solver_error solve(scene_simulation *simulation, double h, double progress,
                          solver_stats *total) {
    solver_stats stats = {.size = sizeof stats};
    solver_status status = SOLVER_UNFINISHED;
    solver_error error = loads_apply(simulation, progress);
    if (!error) {
        error = h > 0 ? solver_step(simulation->solver, h, simulation->x, simulation->v, &status)
                      : solver_equilibrate(simulation->solver, simulation->x, &status);
    }
    error = error ? error : solver_get_stats(simulation->solver, &stats);
    stats.iterations += total->iterations;
    stats.evaluations += total->evaluations;
    stats.factorizations += total->factorizations;
    stats.local_iterations += total->local_iterations;
    stats.basis_updates += total->basis_updates;
    stats.parts = total->parts + (stats.parts > 1 ? stats.parts : 1);
    // A part of a time step that failed spoils the rest. An equilibrium stands on its own.
    const bool spoiled = h > 0 && total->status != SOLVER_CONVERGED && status == SOLVER_CONVERGED;
    stats.status = spoiled ? total->status : status;
    *total = stats;
    return error;
}

static solver_error solve_in_parts(scene_simulation *simulation, solver_stats *stats,
                                   scene_message *message) {
    const scene_description *scene = simulation->scene;
    const int parts = solves_in_next_step(simulation);
    for (int part = 1; part <= parts && stats->status != SOLVER_CANCELLED; part++) {
        const double progress = (simulation->step + (double)part / parts) / scene->steps;
        solver_error error =
            contact_move_obstacles(scene, simulation->collision, progress, false, message);
        error = error ? error
                      : from_solver(simulation,
                                    solve(simulation, scene->dt / parts, progress, stats), message);
        if (error) {
            return error;
        }
        if (simulation->step == 0 && part == 1) {
            contact_describe_crossings(scene, simulation->collision, &simulation->crossings);
        }
    }
    return SOLVER_OK;
}

solver_error scene_advance(scene_simulation *simulation, solver_stats *stats,
                           scene_message *message) {
    const scene_description *scene = simulation->scene;
    const double start = scene_clock();
    const size_t state_size = 2 * scene_coordinate_count(scene) * sizeof(double); // v follows x
    *stats = (solver_stats){.size = sizeof *stats, .status = SOLVER_CONVERGED};
    memcpy(simulation->saved, simulation->x, state_size);
    solver_error error = add_springs_through(simulation, simulation->step + 1, message);
    if (only_vibrates(scene)) {
        stats->parts = 1;
    } else if (!error) {
        error = solve_in_parts(simulation, stats, message);
        error = error ? error : from_solver(simulation, loads_sum_reactions(simulation), message);
    }
    error = error ? error
                  : contact_get_forces(scene, simulation->collision, simulation->obstacle_forces,
                                       message);
    if (error || stats->status == SOLVER_CANCELLED) {
        memcpy(simulation->x, simulation->saved, state_size);
        recall_obstacles(simulation, message);
    } else {
        double *unused = simulation->previous_x;
        simulation->previous_x = simulation->saved;
        simulation->previous_v = simulation->saved + scene_coordinate_count(scene);
        simulation->saved = unused;
        simulation->step++;
    }
    stats->seconds = scene_clock() - start;
    return error;
}

solver_error scene_find_modes(scene_simulation *simulation, solver_stats *stats,
                              scene_message *message) {
    const scene_description *scene = simulation->scene;
    const size_t count = scene->mode_count;
    solver_error error = add_springs_through(simulation, simulation->step, message);
    if (error) {
        return error;
    }
    double *numbers = malloc(count * (1 + scene_coordinate_count(scene)) * sizeof *numbers);
    if (!numbers) {
        return out_of_memory(message);
    }
    const solver_modes modes = {.size = sizeof modes,
                                .count = scene->mode_count,
                                .frequencies = numbers,
                                .shapes = numbers + count};
    solver_status status = SOLVER_UNFINISHED;
    error = loads_apply(simulation, (double)simulation->step / scene->steps);
    error = error ? error : solver_find_modes(simulation->solver, simulation->x, &modes, &status);
    *stats = (solver_stats){.size = sizeof *stats};
    error = error ? error : solver_get_stats(simulation->solver, stats);
    stats->status = status;
    if (!error && status == SOLVER_CONVERGED) {
        simulation->frequencies = modes.frequencies;
        simulation->shapes = modes.shapes;
    } else {
        free(numbers);
    }
    return from_solver(simulation, error, message);
}
