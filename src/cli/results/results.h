// Everything that `condense run` keeps in its folder.
#ifndef CLI_RESULTS_RESULTS_H
#define CLI_RESULTS_RESULTS_H

#include "cli/aside.h"
#include "cli/command.h"
#include "cli/results/frame.h"
#include "cli/results/journal.h"
#include "picture/surface.h"

typedef struct {
    const command_arguments *arguments;
    const scene_description *scene;
    scene_message error; // why a call returned false
    folder home;
    journal log;
    frame current;
    picture_surface surface; // found while the solver is set up, in one of the next two
    int *triangles;          // of the surface
    aside finding_boundary;
    int framed_step;   // the latest step with a frame, or -1
    bool begun;        // the folder now holds this run
    double next_index; // when the summary is next brought up to date
} results;

// Checks that the run can use the folder, and changes no file in it. With --resume, it finds the
// step to go on from: `framed_step`, whose frame is then in `current`.
bool results_open(results *self, const command_arguments *arguments,
                  const scene_description *scene);
void results_close(results *self);

// Records the step just taken. The first call replaces an earlier run's files.
bool results_add_step(results *self, const scene_simulation *simulation, const solver_stats *stats);
// Writes the last frame, the summary and the pictures. `error` is why the run failed, or NULL.
bool results_finish(results *self, const scene_simulation *simulation, const char *status,
                    const char *error);
// After a call has failed, says so in the summary if that can still be written.
void results_note_failure(results *self);

#endif
