// What a picture shows of a frame, by the scene's "picture".
#ifndef CLI_RESULTS_SHOWN_H
#define CLI_RESULTS_SHOWN_H

#include "cli/results/frame.h"

// Writes three numbers and one for each vertex.
void shown_points(const frame *from, const scene_description *scene, double *points);
void shown_values(const frame *from, const scene_description *scene, float *values);

#endif
