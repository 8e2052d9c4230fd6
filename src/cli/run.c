// condense run: one scene, step after step, into a folder.
#include "cli/processes.h"
#include "cli/results/history.h"
#include "cli/results/modes.h"
#include "cli/results/results.h"

#include <unistd.h>

typedef struct {
    const command_arguments *arguments;
    scene_simulation simulation;
    results kept;
    bool shows_progress;
    bool lacks_modes; // their search did not converge
    int warnings;
    double start, next_progress;
} run;

enum { MOST_WARNINGS = 5 };

static void clear_progress(const run *self) {
    if (self->shows_progress) {
        fputs("\r\033[K", stderr);
    }
}

static int watch_iteration(void *user, const solver_stats *stats, const double *x) {
    (void)x;
    run *self = user;
    if (self->shows_progress && scene_clock() >= self->next_progress) {
        self->next_progress = scene_clock() + 0.1;
        fprintf(stderr, "\rstep %d of %d, iteration %d, residual %.2e, %.1f s\033[K",
                self->simulation.step + 1, self->simulation.scene->steps, stats->iterations,
                stats->residual, scene_clock() - self->start);
    }
    return command_interrupted();
}

static void warn_unconverged(run *self, const solver_stats *stats) {
    if (stats->status != SOLVER_CONVERGED && self->warnings++ < MOST_WARNINGS) {
        clear_progress(self);
        fprintf(stderr,
                "condense: step %d did not converge (%s): residual %.3g after %d iterations\n",
                self->simulation.step, solver_status_name(stats->status), stats->residual,
                stats->iterations);
    }
}

static solver_error set_up(run *self, const scene_description *scene, scene_message *message) {
    scene_simulation *simulation = &self->simulation;
    solver_options options = scene->options;
    options.method = self->kept.log.method;
    solver_error error = scene_start(simulation, scene, &options, message);
    error = error ? error : processes_install(self->arguments, simulation->solver, message);
    if (error) {
        return error;
    }
    solver_set_trace(simulation->solver, watch_iteration, self, 0);
    if (self->kept.framed_step > 0) {
        simulation->step = self->kept.framed_step;
        frame_restore(&self->kept.current, simulation);
        if (!self->arguments->quiet) {
            printf("Resuming after step %d of %d.\n", simulation->step, scene->steps);
        }
        command_note(self->arguments, self->kept.log.notices[JOURNAL_OTHER_LOADS].text);
        command_note(self->arguments, self->kept.log.notices[JOURNAL_NO_COLLISIONS].text);
    }
    if (simulation->step < scene->steps) {
        solver_stats stats = {.size = sizeof stats};
        error = scene_prepare(simulation, message);
        self->kept.log.setup_seconds = simulation->setup_seconds;
        solver_get_stats(simulation->solver, &stats);
        self->kept.log.threads = stats.threads;
    }
    return error;
}

static void print_outcome(const run *self) {
    const journal *log = &self->kept.log;
    const scene_description *scene = self->simulation.scene;
    printf("%d of %d steps converged, with %s on %d elements and %d thread%s.\n",
           log->steps - log->unconverged, scene->steps, SCENE_METHOD_NAMES[log->method],
           scene->mesh->element_count, log->threads, log->threads == 1 ? "" : "s");
    if (log->steps > 0) {
        printf("A step took %.1f iterations and %.2f ms; set-up took %.0f ms, and the whole run "
               "%.2f s.\n",
               log->iterations / log->steps, 1e3 * log->seconds / log->steps,
               1e3 * log->setup_seconds, scene_clock() - self->start);
        printf("The largest displacement is %.6g.\n",
               scene_largest_displacement(&self->simulation));
    }
    const double *frequencies = self->simulation.frequencies;
    for (int mode = 0; frequencies && mode < scene->mode_count; mode++) {
        printf("Mode %d has the frequency %.6g.\n", mode + 1, frequencies[mode]);
    }
    processes_print();
    const bool animated = self->arguments->animation && !command_interrupted();
    printf("Results are in %s: picture.png, %s%s%ssummary.json, and run.pvd for ParaView.\n",
           self->arguments->out, animated ? "animation.gif, " : "",
           history_is_plotted(scene) ? HISTORY_PLOT ", " : "", frequencies ? MODES_FILE ", " : "");
}

static command_status report_write_failure(run *self) {
    clear_progress(self);
    results_note_failure(&self->kept);
    command_report(COMMAND_FAILED, &self->kept.error);
    if (self->kept.framed_step > 0) {
        fprintf(stderr,
                "condense: the frames up to step %d are whole; --resume goes on from there\n",
                self->kept.framed_step);
    }
    return COMMAND_FAILED;
}

static command_status finish(run *self, solver_error error, const scene_message *cause) {
    const scene_description *scene = self->simulation.scene;
    const bool stepped = self->simulation.step == scene->steps;
    const bool complete =
        stepped && (scene->mode_count == 0 || self->simulation.frequencies || self->lacks_modes);
    const bool converged = self->kept.log.unconverged == 0 && !self->lacks_modes;
    const char *outcome = converged ? "converged" : "not converged";
    scene_message failure;
    if (stepped) {
        scene_fail(&failure, "the modes were not found: %s", cause->text);
    } else {
        scene_fail(&failure, "step %d failed: %s", self->simulation.step + 1, cause->text);
    }
    if (!results_finish(&self->kept, &self->simulation,
                        error      ? "failed"
                        : complete ? outcome
                                   : "interrupted",
                        error ? failure.text : NULL)) {
        return report_write_failure(self);
    }
    if (!self->arguments->quiet) {
        print_outcome(self);
    }
    if (self->kept.log.inverted > 0 && !self->arguments->quiet) {
        fprintf(stderr,
                "condense: warning: inverted elements in the last frame: %d; the model "
                "\"neo-hookean\" does not let elements invert\n",
                self->kept.log.inverted);
    }
    if (error) {
        return command_report(error == SOLVER_NO_MEMORY ? COMMAND_FAILED : COMMAND_NOT_CONVERGED,
                              &failure);
    }
    if (command_interrupted()) {
        fprintf(stderr, "condense: interrupted after step %d; --resume goes on from there\n",
                self->simulation.step);
        return COMMAND_INTERRUPTED;
    }
    return converged ? COMMAND_OK : COMMAND_NOT_CONVERGED;
}

static solver_error find_modes(run *self, scene_message *message) {
    solver_stats stats;
    self->shows_progress = false; // which counts steps
    const solver_error error = scene_find_modes(&self->simulation, &stats, message);
    if (error) {
        return error;
    }
    self->kept.log.threads = stats.threads;
    self->lacks_modes = stats.status != SOLVER_CONVERGED && stats.status != SOLVER_CANCELLED;
    if (self->lacks_modes) {
        fprintf(stderr, "condense: the search for modes did not converge (%s)\n",
                solver_status_name(stats.status));
    }
    return SOLVER_OK;
}

static command_status simulate(run *self, const scene_description *scene) {
    scene_message message = {""};
    solver_error error = set_up(self, scene, &message);
    if (error) {
        return command_report_solver(self->arguments, error, &message);
    }
    while (self->simulation.step < scene->steps && !command_interrupted()) {
        solver_stats stats;
        error = scene_advance(&self->simulation, &stats, &message);
        if (error || stats.status == SOLVER_CANCELLED) {
            break;
        }
        if (self->simulation.step == 1) {
            clear_progress(self);
            command_note(self->arguments, self->simulation.crossings.text);
        }
        warn_unconverged(self, &stats);
        if (!results_add_step(&self->kept, &self->simulation, &stats)) {
            return report_write_failure(self);
        }
    }
    clear_progress(self);
    if (!error && scene->mode_count > 0 && !command_interrupted()) {
        error = find_modes(self, &message);
    }
    if (error && self->simulation.step == 0) {
        return command_report_solver(self->arguments, error, &message);
    }
    return finish(self, error, &message);
}

// A run that 0.1.0 began goes on with the elements that it had. Returns false if there is nothing
// of it to go on from.
static bool run_scene(const command_arguments *arguments, bool as_first_release,
                      command_status *status) {
    run self = {.arguments = arguments,
                .shows_progress = !arguments->quiet && isatty(STDERR_FILENO),
                .start = scene_clock()};
    scene_description *scene = command_read_scene(arguments, as_first_release);
    if (!scene) {
        *status = COMMAND_BAD_INPUT;
        return true;
    }
    command_catch_interrupts();
    const bool opened = results_open(&self.kept, arguments, scene);
    const bool ends = !opened || !as_first_release || self.kept.framed_step > 0;
    if (ends) {
        command_note_scene(arguments, scene);
        *status =
            opened ? simulate(&self, scene) : command_report(COMMAND_BAD_INPUT, &self.kept.error);
    }
    results_close(&self.kept);
    scene_stop(&self.simulation);
    scene_free(scene);
    return ends;
}

command_status command_run(const command_arguments *arguments) {
    command_status status = COMMAND_OK;
    const bool as_first_release = arguments->resume && journal_is_of_first_release(arguments->out);
    if (!run_scene(arguments, as_first_release, &status)) {
        command_arguments afresh = *arguments;
        afresh.resume = false;
        run_scene(&afresh, false, &status);
    }
    return status;
}
