// Loads and pins over the course of a run. After an error, see solver_message.
#ifndef SCENE_LOADS_H
#define SCENE_LOADS_H

#include "scene/simulation.h"

// Whether anything could move a body from its rest pose in statics.
bool loads_act(const scene_description *scene);
// Sets them to what they are when `progress`, from 0 to 1, of the run has passed.
solver_error loads_apply(scene_simulation *simulation, double progress);
// Sets the fibres' activations alone, on which the stress that is measured depends.
void loads_activate(const scene_simulation *simulation, double progress);
// Fills in simulation->reactions, from the latest solve.
solver_error loads_sum_reactions(scene_simulation *simulation);

#endif
