// What a picture shows of a state, by the scene's "picture".
#ifndef PICTURE_SHOWN_H
#define PICTURE_SHOWN_H

#include "scene/scene.h"

enum { SHOWN_TENSOR = 6 };

// Each has three numbers for each vertex, but for the stress, which has SHOWN_TENSOR.
typedef struct {
    const double *positions, *displacements, *velocities;
    const float *stresses;
} shown_fields;

// These write three numbers and one for each vertex.
void shown_points(const shown_fields *from, const scene_description *scene, double *points);
void shown_values(const shown_fields *from, const scene_description *scene, float *values);

#endif
