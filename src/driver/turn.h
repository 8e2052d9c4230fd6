// Steps that turn. A straight step stretches a body that should turn, by half the angle squared,
// and in a stiff body that costs more energy than the step gains. So the step's rigid part, fitted
// by mass, is taken as a true rotation. With r a vertex's offset from the centre and e the rest of
// its move, the share s of the step takes it to
//     centre + s translation + exp(s spin) (r + s e).
#ifndef DRIVER_TURN_H
#define DRIVER_TURN_H

#include "driver/engine.h"

// Finds whether the model has inertia and its pins leave it a way to turn, which sets `may_turn`.
// Where there are contacts, each body turns by itself, and so does each of model/pieces.h's pieces.
bool turn_prepare(engine *e);

// Finds each body's rigid part of a move from `now`, within what the pins allow.
void turn_fit(engine *e, const vec4 *move);
// The stretch of a straight step through this angle: its energy over that of the turn's own
// inertia.
static inline double turn_stretch(const turning_body *body, double angle) {
    return angle * angle * body->stiffness_ratio;
}

// Sets `chord` to where the share `s` of `move` ends up, less `now`. A body that is marked
// `rigid` takes the rigid part alone. One with no spin goes straight.
void turn_bend(const engine *e, const vec4 *move, double s, vec4 *chord);

// NOLINTBEGIN(bugprone-macro-parentheses): the name is declared here
#define EACH_TURNING_BODY(e, body)                                                                 \
    for (turning_body *body = (e)->bodies.at; body != list_end((e)->bodies); body++)
// NOLINTEND(bugprone-macro-parentheses)

#endif
