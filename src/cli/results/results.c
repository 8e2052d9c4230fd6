#include "cli/results/results.h"
#include "cli/results/history.h"
#include "cli/results/index.h"
#include "cli/results/modes.h"
#include "cli/results/views.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef const char *name_maker(int step, char name[FRAME_NAME_SIZE]);

// The step whose file has this name, or -1.
static int step_of(const char *name, name_maker *make_name) {
    const char *digits = strchr(name, '_');
    const long step = digits ? strtol(digits + 1, NULL, 10) : -1;
    char expected[FRAME_NAME_SIZE];
    return step >= 0 && step <= INT_MAX && strcmp(name, make_name((int)step, expected)) == 0
               ? (int)step
               : -1;
}

static bool is_index(const char *name) {
    return strcmp(name, INDEX_SUMMARY) == 0 || strcmp(name, INDEX_COLLECTION) == 0;
}

static bool will_be_written(const char *name, const void *data) {
    const results *self = data;
    const int frame_step = step_of(name, frame_name),
              surface_step = step_of(name, views_surface_name);
    return is_index(name) || strcmp(name, VIEWS_PICTURE) == 0 ||
           (history_is_plotted(self->scene) && strcmp(name, HISTORY_PLOT) == 0) ||
           (self->scene->mode_count > 0 && strcmp(name, MODES_FILE) == 0) ||
           (frame_step > self->framed_step && frame_step <= self->scene->steps) ||
           (self->arguments->animation && strcmp(name, VIEWS_ANIMATION) == 0) ||
           (self->arguments->surfaces && surface_step >= 0 && surface_step <= self->scene->steps);
}

// What an earlier run left that does not belong to the part of it that this run keeps.
static bool is_stale(const char *name, const void *data) {
    const results *self = data;
    const bool view = strcmp(name, VIEWS_PICTURE) == 0 || strcmp(name, VIEWS_ANIMATION) == 0 ||
                      strcmp(name, HISTORY_PLOT) == 0;
    return step_of(name, frame_name) > self->framed_step || strcmp(name, MODES_FILE) == 0 ||
           step_of(name, views_surface_name) > self->framed_step ||
           (view && self->framed_step < self->scene->steps) ||
           (is_index(name) && self->framed_step < 0);
}

static void note_frame(results *self, int step) {
    self->framed_step = step;
    self->log.inverted = frame_count_inverted(&self->current);
}

static bool find_resume_point(results *self) {
    if (!journal_read(&self->log, self->scene)) {
        return false;
    }
    int step = self->log.steps;
    while (step > 0 && !frame_load(&self->current, &self->home, step)) {
        step--;
    }
    if (step == 0) {
        self->log.method = self->scene->options.method;
        return true;
    }
    note_frame(self, step);
    const int asked = self->arguments->method;
    return asked < 0 || asked == (int)self->log.method ||
           scene_fail(&self->error, "cannot resume with --method %s: the run in %s used %s",
                      SCENE_METHOD_NAMES[asked], self->home.path,
                      SCENE_METHOD_NAMES[self->log.method]);
}

static void *find_boundary(void *data) {
    results *self = data;
    self->triangles = picture_find_surface(self->scene, &self->surface);
    return NULL;
}

bool results_open(results *self, const command_arguments *arguments,
                  const scene_description *scene) {
    *self = (results){.arguments = arguments,
                      .scene = scene,
                      .framed_step = -1,
                      .log = {.home = &self->home, .method = scene->options.method}};
    self->finding_boundary = aside_start(scene->options.threads != 1, find_boundary, self);
    return (frame_create(&self->current, scene) || scene_fail(&self->error, "out of memory")) &&
           folder_open(&self->home, arguments->out, &self->error) &&
           (!arguments->resume || find_resume_point(self)) &&
           folder_reserve(&self->home, will_be_written, self);
}

void results_close(results *self) {
    aside_wait(&self->finding_boundary);
    free(self->triangles);
    journal_close(&self->log);
    folder_close(&self->home);
    frame_free(&self->current);
}

static bool write_frame(results *self, const scene_simulation *simulation, int step) {
    if (!frame_save(&self->current, &self->home, simulation, step)) {
        return false;
    }
    note_frame(self, step);
    return true;
}

// It waits for the first step, so that a scene that cannot start destroys no earlier results.
static bool begin(results *self, const scene_simulation *simulation) {
    if (self->begun) {
        return true;
    }
    const bool fresh = self->framed_step < 0;
    // In this order, a kill never leaves one run's journal with another's frames.
    self->begun = folder_clear(&self->home, is_stale, self) &&
                  (fresh ? journal_start(&self->log, simulation)
                         : journal_cut(&self->log, self->framed_step));
    self->next_index = fresh ? scene_clock() + 1 : 0;
    return self->begun && (!fresh || write_frame(self, simulation, 0));
}

// About once a second, and less often when that would take a noticeable share of the time.
static bool refresh_index(results *self) {
    const double start = scene_clock();
    if (start < self->next_index) {
        return true;
    }
    const bool written = index_write(&self->log, self->scene, "running", NULL);
    self->next_index = start + fmax(1, 50 * (scene_clock() - start));
    return written;
}

bool results_add_step(results *self, const scene_simulation *simulation,
                      const solver_stats *stats) {
    const int step = simulation->step;
    const bool framed = step % self->arguments->every == 0 || step == self->scene->steps;
    self->log.threads = stats->threads;
    if (!begin(self, simulation) || (framed && !write_frame(self, simulation, step))) {
        return false;
    }
    const double energy = framed ? self->current.elastic_energy : scene_elastic_energy(simulation);
    return journal_append(&self->log, simulation, stats, energy) && refresh_index(self);
}

bool results_finish(results *self, const scene_simulation *simulation, const char *status,
                    const char *error) {
    aside_wait(&self->finding_boundary);
    views made = {.home = &self->home,
                  .scene = self->scene,
                  .simulation = simulation,
                  .current = &self->current,
                  .surface = &self->surface,
                  .last_step = simulation->step};
    self->log.frequencies = simulation->frequencies;
    return begin(self, simulation) &&
           (self->framed_step == simulation->step ||
            write_frame(self, simulation, simulation->step)) &&
           (!simulation->frequencies || modes_write(&self->home, &self->current, simulation)) &&
           index_write(&self->log, self->scene, status, error) &&
           (!history_is_plotted(self->scene) ||
            history_write(&self->log, self->scene, self->arguments->input)) &&
           views_write(&made, self->arguments->animation, self->arguments->surfaces);
}

void results_note_failure(results *self) {
    const scene_message cause = self->error;
    if (self->begun) {
        index_write(&self->log, self->scene, "failed", cause.text);
    }
    self->error = cause;
}
