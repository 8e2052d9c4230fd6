// The record of a run, from which its summary is made and from which it resumes. It is one line of
// JSON about the run and one for each step, kept on disk so that a long run's memory stays flat.
#ifndef CLI_RESULTS_JOURNAL_H
#define CLI_RESULTS_JOURNAL_H

#include "cli/results/folder.h"
#include "scene/simulation.h"

typedef enum {
    JOURNAL_OTHER_LOADS,   // the run began under them
    JOURNAL_NO_COLLISIONS, // it began before there were any
    JOURNAL_CROSSINGS,     // the places that started crossed
    JOURNAL_NOTICES
} journal_notice;

typedef struct {
    folder *home;
    FILE *file;
    solver_method method;
    double setup_seconds;
    int steps, unconverged, threads;
    double iterations, seconds;             // of all steps
    int inverted;                           // elements, in the latest frame
    const double *frequencies;              // borrowed, once they have been found
    scene_message notices[JOURNAL_NOTICES]; // each may be empty
} journal;

// Whether the folder holds the journal of a run that 0.1.0 began.
bool journal_is_of_first_release(const char *folder_path);
// Reads an earlier run's journal, if there is one; `steps` stays 0 otherwise. Fails if that run
// had another scene.
bool journal_read(journal *self, const scene_description *scene);
// Forgets all steps after the first `steps`.
bool journal_cut(journal *self, int steps);
// Starts a new journal after the first step, with the method and set-up time in `self`.
bool journal_start(journal *self, const scene_simulation *simulation);
bool journal_append(journal *self, const scene_simulation *simulation, const solver_stats *stats,
                    double elastic_energy);
// Prints the steps as the items of a JSON list.
void journal_print_steps(journal *self, FILE *to);
void journal_visit_steps(journal *self, void (*visit)(void *data, int index, const json_t *record),
                         void *data);
void journal_close(journal *self);

#endif
