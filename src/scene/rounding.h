// How far a vertex may lie from where its mesh's author meant it to be.
#ifndef SCENE_ROUNDING_H
#define SCENE_ROUNDING_H

#include "scene/body.h"

// Once the mesh is scaled and `used` is known.
void rounding_start(scene_body *body);
// Once `placing` has then moved it.
void rounding_place(scene_body *body, const scene_motion *placing);

// What the mesher and the file can have added to a coordinate of this value.
double rounding_error(const scene_body *body, double value);

// A vector over the vertices, of how much of that error can be told from the step to the next layer
// of vertices. It is found on the first call. NULL is an error, which goes to `place`.
const double *rounding_limits(field place, scene_body *body);

#endif
