// Which vertices are coupled. The material graph has the pairs that make up the bodies. The
// Hessian's pattern also has the pairs of passing terms, but only once they have stiffness, and it
// may keep pairs that have gone.
#ifndef MODEL_PATTERN_H
#define MODEL_PATTERN_H

#include "model/sweep.h"

bool pattern_update_material(model *m);
// Makes the pattern hold every pair that has stiffness in this sweep, and finds the terms' slots.
bool pattern_update(model *m, const vec4 *x, const vec4 *start);
// The graph that a factor's order should follow.
const graph *pattern_for_ordering(const model *m);
// The pairs of every element, idle or not.
bool pattern_of_all_terms(model *m, graph *out);
// Numbers the material's connected parts.
bool pattern_find_bodies(model *m);

#endif
