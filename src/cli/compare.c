// condense compare: every method on one scene, each within the same time.
#include "cli/compare.h"
#include "cli/processes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    compare_entry *entry;
    double start, deadline;
    bool traced; // the first solve is over
} watch;

static const char OUT_OF_TIME[] = "out of time";

static bool must_stop(const watch *self) {
    return scene_clock() > self->deadline || command_interrupted();
}

static int watch_iteration(void *user, const solver_stats *stats, const double *x) {
    (void)x;
    watch *self = user;
    compare_entry *entry = self->entry;
    self->traced |= stats->iterations < entry->trace_count;
    if (!self->traced && entry->trace_count < COMPARE_MOST_TRACED) {
        const int point = entry->trace_count++;
        entry->trace_iterations[point] = point;
        entry->trace_seconds[point] = point > 0 ? scene_clock() - self->start : NAN;
        entry->trace_residuals[point] = stats->residual;
    }
    return must_stop(self);
}

static void note_step(compare_entry *entry, const scene_simulation *simulation,
                      const solver_stats *stats) {
    entry->iterations += stats->iterations;
    entry->factorizations += stats->factorizations;
    entry->seconds += stats->seconds;
    entry->residual = stats->residual;
    entry->attempted++;
    if (stats->status != SOLVER_CONVERGED) {
        entry->status =
            stats->status == SOLVER_CANCELLED ? OUT_OF_TIME : solver_status_name(stats->status);
        return;
    }
    entry->step_seconds[entry->converged] = stats->seconds;
    entry->displacements[entry->converged++] = scene_largest_displacement(simulation);
}

// A method stops at its first step that does not converge: after it, its steps are other problems.
static solver_error race(compare_entry *entry, const scene_description *scene,
                         const command_arguments *arguments, scene_message *message) {
    scene_simulation simulation;
    solver_options options = scene->options;
    options.method = entry->method;
    watch watching = {.entry = entry};
    solver_error error = scene_start(&simulation, scene, &options, message);
    error = error ? error : processes_install(arguments, simulation.solver, message);
    error = error ? error : solver_set_trace(simulation.solver, watch_iteration, &watching, 0);
    error = error ? error : scene_prepare(&simulation, message);
    entry->setup_seconds = simulation.setup_seconds;
    watching.start = scene_clock();
    watching.deadline = watching.start + arguments->seconds;
    entry->status = solver_status_name(SOLVER_CONVERGED);
    while (!error && entry->converged == entry->attempted && simulation.step < scene->steps) {
        if (must_stop(&watching)) {
            entry->status = OUT_OF_TIME;
            break;
        }
        solver_stats stats;
        error = scene_advance(&simulation, &stats, message);
        if (!error) {
            note_step(entry, &simulation, &stats);
        }
    }
    if (error) {
        entry->status = solver_error_name(error);
    }
    if (entry->method == SOLVER_NEWTON) { // the first
        command_note(arguments, simulation.crossings.text);
    }
    scene_stop(&simulation);
    return error;
}

static command_status race_all(compare_entry entries[], const scene_description *scene,
                               const command_arguments *arguments) {
    static const solver_method ORDER[COMPARE_METHODS] = {SOLVER_NEWTON, SOLVER_CC, SOLVER_JGS2,
                                                         SOLVER_CD};
    command_status status = COMMAND_OK;
    for (int i = 0; i < COMPARE_METHODS && !command_interrupted(); i++) {
        compare_entry *entry = &entries[i];
        scene_message message;
        entry->method = ORDER[i];
        entry->step_seconds = calloc(scene->steps, sizeof(double[2]));
        if (!entry->step_seconds) {
            return command_out_of_memory();
        }
        entry->displacements = entry->step_seconds + scene->steps;
        const solver_error error = race(entry, scene, arguments, &message);
        if (error && i == 0 && entry->attempted == 0) {
            return command_report_solver(arguments, error, &message);
        }
        if (!arguments->quiet) {
            compare_print_row(entries, i, scene);
        }
        if (error) {
            scene_message failure;
            scene_fail(&failure, "%s: %s", SCENE_METHOD_NAMES[entry->method], message.text);
            command_report(COMMAND_NOT_CONVERGED, &failure);
        }
        status = entry->converged < scene->steps ? COMMAND_NOT_CONVERGED : status;
    }
    return command_interrupted() ? COMMAND_INTERRUPTED : status;
}

static command_status compare_into(folder *home, const scene_description *scene,
                                   const command_arguments *arguments) {
    compare_entry *entries = calloc(COMPARE_METHODS, sizeof *entries);
    if (!entries) {
        return command_out_of_memory();
    }
    command_status status = race_all(entries, scene, arguments);
    if (status <= COMMAND_NOT_CONVERGED) {
        if (!compare_write_report(home, entries, scene, arguments->input)) {
            status = command_report(COMMAND_FAILED, home->error);
        } else if (!arguments->quiet) {
            printf("Results are in %s: %s and %s.\n", home->path, COMPARE_TABLE, COMPARE_PLOT);
        }
    }
    for (int i = 0; i < COMPARE_METHODS; i++) {
        free(entries[i].step_seconds);
    }
    free(entries);
    return status;
}

static bool is_report(const char *name, const void *data) {
    (void)data;
    return strcmp(name, COMPARE_TABLE) == 0 || strcmp(name, COMPARE_PLOT) == 0;
}

command_status command_compare(const command_arguments *arguments) {
    scene_description *scene = command_read_scene(arguments, false);
    if (!scene) {
        return COMMAND_BAD_INPUT;
    }
    command_note_scene(arguments, scene);
    command_catch_interrupts();
    scene_message message;
    folder home;
    const bool usable =
        folder_open(&home, arguments->out, &message) && folder_reserve(&home, is_report, NULL);
    const command_status status = usable ? compare_into(&home, scene, arguments)
                                         : command_report(COMMAND_BAD_INPUT, &message);
    folder_close(&home);
    scene_free(scene);
    return status;
}
