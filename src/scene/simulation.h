// A scene on a solver, one time step or load increment at a time.
#ifndef SCENE_SIMULATION_H
#define SCENE_SIMULATION_H

#include "scene/scene.h"

// What one entry of "pins" puts on the body. The moment is about the origin.
typedef struct {
    double force[3], moment[3];
} scene_reaction;

typedef struct {
    const scene_description *scene; // borrowed
    condense_fem *fem;              // the masses, and the terms added so far
    condense_collision *collision;  // NULL where there is nothing to collide
    solver_handle *solver;
    int step;                        // how many have been taken
    double *x, *v;                   // vectors over the vertices
    double *previous_x, *previous_v; // one step earlier
    double *pin_targets;             // of scene->pins.vertices, in the latest solve
    scene_reaction *reactions;       // of each entry of "pins", after the latest step
    double (*obstacle_forces)[3];    // likewise, of each obstacle on the bodies
    double *frequencies, *shapes;    // NULL until scene_find_modes; a vector for each shape
    scene_message crossings;         // after step 1: the places that started crossed, if any
    double *weight_corrections;      // see weight.h; NULL where there are none
    double *scratch;                 // a vector over the vertices
    double *saved;                   // x and v while a step is under way
    double setup_seconds;            // of scene_start and scene_prepare
    int springs_through;             // springs up to this from_step have been added
} scene_simulation;

// Sets the solver up at rest, without factoring anything. `options` is usually a copy of
// scene->options. After an error too, the caller stops the simulation.
solver_error scene_start(scene_simulation *simulation, const scene_description *scene,
                         const solver_options *options, scene_message *message);
void scene_stop(scene_simulation *simulation);

// Builds the basis, so that the next step does not. To go on from a saved state, first set `step`,
// `x`, `v` and, if scene_needs_history, `previous_x` and `previous_v`.
solver_error scene_prepare(scene_simulation *simulation, scene_message *message);

// Takes a step. The counts and `seconds` in `stats` cover all its solves, and the rest is from the
// last one. After an error or SOLVER_CANCELLED, `step` and the state are as they were.
solver_error scene_advance(scene_simulation *simulation, solver_stats *stats,
                           scene_message *message);

// The scene's modes, about the present pose. They are kept only if the search converges.
solver_error scene_find_modes(scene_simulation *simulation, solver_stats *stats,
                              scene_message *message);

// The time after `step` steps or, in statics, the share of the load.
double scene_time(const scene_description *scene, int step);
void scene_displacement(const scene_simulation *simulation, int vertex, double displacement[3]);
// The largest distance of a vertex from its rest position.
double scene_largest_displacement(const scene_simulation *simulation);
double scene_kinetic_energy(const scene_simulation *simulation);
double scene_elastic_energy(const scene_simulation *simulation);
// Seconds on a monotonic clock.
double scene_clock(void);

#endif
