// The balance of energy over a time step that has been solved. It began with the velocities
// `v_start`, and ends with those in the engine's `spare`.
#ifndef DRIVER_GAIN_H
#define DRIVER_GAIN_H

#include "driver/engine.h"

// Whether it gains more than is `allowed`, and than the solve's own error.
bool gain_exceeds(engine *e, const vec4 *v_start, double allowed, bool *gains);
double gain_energy_in_play(const engine *e, const vec4 *v_start);
// Newmark's scheme loses so little that the energy of smooth motion wavers, by up to this much.
double gain_waver(const engine *e, const vec4 *v_start);

#endif
