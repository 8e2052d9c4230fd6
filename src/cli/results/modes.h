// The file of a run's mode shapes.
#ifndef CLI_RESULTS_MODES_H
#define CLI_RESULTS_MODES_H

#include "cli/results/frame.h"

#define MODES_FILE "modes.vtu"

// `pose` is the frame that the simulation's modes were found about.
bool modes_write(folder *home, const frame *pose, const scene_simulation *simulation);

#endif
