// A static scene of ten-node tets as CalculiX's input, and the figure that both programs report.
#ifndef BENCH_DECK_H
#define BENCH_DECK_H

#include "scene/scene.h"

// The first frequency, or else how far the first probe moves, or else the first pin's force.
typedef enum { DECK_FREQUENCY, DECK_PROBE, DECK_REACTION } deck_figure;

deck_figure deck_figure_of(const scene_description *scene);
void deck_write(const scene_description *scene, const char *path);
// From the .dat file, at the full load. Not a number if CalculiX did not get there.
double deck_read_figure(const scene_description *scene, const char *path);

#endif
