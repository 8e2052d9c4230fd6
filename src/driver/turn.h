// Steps that turn. A straight step stretches a body that should turn, by half the angle squared,
// and in a stiff body that costs more energy than the step gains. So the step's rigid part, fitted
// by mass, is taken as a true rotation. With r a vertex's offset from the centre and e the rest of
// its move, the share s of the step takes it to
//     centre + s translation + exp(s spin) (r + s e).
#ifndef DRIVER_TURN_H
#define DRIVER_TURN_H

#include "driver/engine.h"

// Whether the model has inertia and its pins leave it a way to turn.
bool turn_is_possible(const engine *e);

// The rigid part of a move from `now`, within what the pins allow.
screw turn_fit(const engine *e, const vec4 *move);
// The stretch of a straight step through this angle: its energy over that of the turn's own
// inertia.
double turn_stretch(const engine *e, double angle);

// Sets `chord` to where the share `s` of `move` ends up, less `now`. With no `move`, it is the
// rigid part alone.
void turn_bend(const engine *e, const screw *turn, const vec4 *move, double s, vec4 *chord);

#endif
