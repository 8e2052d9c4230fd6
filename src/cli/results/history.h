// The plot of a run's probes and forces against time.
#ifndef CLI_RESULTS_HISTORY_H
#define CLI_RESULTS_HISTORY_H

#include "cli/results/journal.h"

#define HISTORY_PLOT "history.svg"

// Whether the scene has anything to plot.
bool history_is_plotted(const scene_description *scene);
bool history_write(journal *run, const scene_description *scene, const char *scene_path);

#endif
