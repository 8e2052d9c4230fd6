#include "cli/results/journal.h"
#include "cli/command.h"
#include "cli/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char NAME[] = ".condense-steps";
// It also covers the layout of the frames. A release that changes either must still read the
// earlier ones. Format 1 differs only in its fingerprint, and has no sums of the loads.
enum { FORMAT = 2 };

// NULL at the end, and at a line that was cut short.
static json_t *read_line(FILE *file) {
    char *line = NULL;
    size_t capacity = 0;
    const ssize_t length = getline(&line, &capacity, file);
    json_t *record = length > 0 && line[length - 1] == '\n' ? json_loads(line, 0, NULL) : NULL;
    free(line);
    return record;
}

// Takes the record.
static bool write_line(journal *self, json_t *record) {
    clearerr(self->file);
    const bool written = record && fseeko(self->file, 0, SEEK_END) == 0 &&
                         json_dumpf(record, self->file, JSON_REAL_PRECISION(15)) == 0 &&
                         fputc('\n', self->file) != EOF && fflush(self->file) == 0;
    if (!written) {
        folder_fail(self->home, "write", NAME);
    }
    json_decref(record);
    return written;
}

static void count_step(journal *self, const json_t *record) {
    const char *status = json_string_value(json_object_get(record, "status"));
    self->steps++;
    self->unconverged += !status || strcmp(status, solver_status_name(SOLVER_CONVERGED)) != 0;
    self->iterations += json_number_value(json_object_get(record, "iterations"));
    self->seconds += json_number_value(json_object_get(record, "seconds"));
}

// Leaves the file after the last step counted.
static void count_steps(journal *self, int limit) {
    self->steps = self->unconverged = 0;
    self->iterations = self->seconds = 0;
    rewind(self->file);
    json_decref(read_line(self->file));
    for (json_t *record; self->steps < limit && (record = read_line(self->file));) {
        count_step(self, record);
        json_decref(record);
    }
}

static void note_changed_loads(journal *self, scene_load_sums then, scene_load_sums now) {
    const bool pins = then.pins != now.pins, forces = then.forces != now.forces;
    if (pins || forces) {
        self->notices[JOURNAL_OTHER_LOADS] = scene_print(
            "the run's loads have changed since it began, as this release %s%s%s; leave "
            "out --resume to use the new ones from the start",
            pins ? "pins other vertices" : "", pins && forces ? " and " : "",
            forces ? "spreads the forces differently" : "");
    }
}

static bool check_scene(journal *self, json_t *header, const scene_description *scene) {
    const char *path = self->home->path;
    const json_int_t format = json_integer_value(json_object_get(header, "format"));
    const json_t *fingerprint = json_object_get(header, "fingerprint");
    uint32_t expected = scene->fingerprint;
    scene_load_sums loads = {(uint32_t)json_integer_value(json_object_get(header, "pins")),
                             (uint32_t)json_integer_value(json_object_get(header, "forces"))};
    if (format > FORMAT) {
        return scene_fail(self->home->error, "cannot resume: a later release of condense wrote %s",
                          path);
    }
    if (format == 1 && !scene_recall_first_format(scene, &expected, &loads)) {
        return scene_fail(self->home->error, "out of memory");
    }
    if (!fingerprint || json_integer_value(fingerprint) != expected) {
        return scene_fail(self->home->error,
                          "cannot resume: the scene or its mesh has changed since the run in %s%s; "
                          "leave out --resume to start again",
                          path,
                          format == 1 ? ", or 0.1.0 misread the mesh's elements or sets" : "");
    }
    note_changed_loads(self, loads, scene->loads);
    if (format == 1 && scene->collisions) {
        self->notices[JOURNAL_NO_COLLISIONS] = scene_print(
            "the run began without collisions, which are now on; add \"collisions\": false "
            "to the scene to go on without them");
    }
    return true;
}

static void read_settings(journal *self, json_t *header) {
    const char *method = "";
    json_unpack(header, "{ss sF si}", "method", &method, "setup_seconds", &self->setup_seconds,
                "threads", &self->threads);
    const int found = command_find_method(method);
    self->method = found < 0 ? self->method : (solver_method)found;
    const char *crossings = json_string_value(json_object_get(header, "crossings"));
    self->notices[JOURNAL_CROSSINGS] = scene_print("%s", crossings ? crossings : "");
}

bool journal_is_of_first_release(const char *folder_path) {
    const folder home = {.descriptor = open(folder_path, O_RDONLY | O_DIRECTORY)};
    if (home.descriptor < 0) {
        return false;
    }
    FILE *file = folder_stream(&home, NAME, O_RDONLY, "r");
    json_t *header = file ? read_line(file) : NULL;
    const bool is_first = json_integer_value(json_object_get(header, "format")) == 1;
    json_decref(header);
    if (file) {
        fclose(file);
    }
    close(home.descriptor);
    return is_first;
}

bool journal_read(journal *self, const scene_description *scene) {
    self->file = folder_stream(self->home, NAME, O_RDWR, "r+");
    if (!self->file) {
        return errno == ENOENT || folder_fail(self->home, "read", NAME);
    }
    json_t *header = read_line(self->file);
    const bool matches = !header || check_scene(self, header, scene);
    if (header && matches) {
        read_settings(self, header);
        count_steps(self, scene->steps);
    }
    json_decref(header);
    return matches;
}

bool journal_cut(journal *self, int steps) {
    count_steps(self, steps);
    const off_t end = ftello(self->file);
    return (fflush(self->file) == 0 && ftruncate(fileno(self->file), end) == 0) ||
           folder_fail(self->home, "write", NAME);
}

bool journal_start(journal *self, const scene_simulation *simulation) {
    const scene_description *scene = simulation->scene;
    journal_close(self);
    *self = (journal){.home = self->home,
                      .method = self->method,
                      .setup_seconds = self->setup_seconds,
                      .threads = self->threads};
    self->notices[JOURNAL_CROSSINGS] = simulation->crossings;
    unlinkat(self->home->descriptor, NAME, 0);
    self->file = folder_stream(self->home, NAME, O_RDWR | O_CREAT | O_EXCL, "r+");
    if (!self->file) {
        return folder_fail(self->home, "write", NAME);
    }
    return write_line(
        self, json_pack("{si sI sI sI ss sf si ss}", "format", FORMAT, "fingerprint",
                        (json_int_t)scene->fingerprint, "pins", (json_int_t)scene->loads.pins,
                        "forces", (json_int_t)scene->loads.forces, "method",
                        SCENE_METHOD_NAMES[self->method], "setup_seconds", self->setup_seconds,
                        "threads", self->threads, "crossings", simulation->crossings.text));
}

bool journal_append(journal *self, const scene_simulation *simulation, const solver_stats *stats,
                    double elastic_energy) {
    json_t *forces = json_array(), *moments = json_array();
    for (int entry = 0; entry < simulation->scene->pins.entry_count; entry++) {
        json_array_append_new(forces, text_vector(simulation->reactions[entry].force));
        json_array_append_new(moments, text_vector(simulation->reactions[entry].moment));
    }
    json_t *obstacle_forces = json_array();
    for (int i = 0; i < simulation->scene->obstacle_count; i++) {
        json_array_append_new(obstacle_forces, text_vector(simulation->obstacle_forces[i]));
    }
    json_t *probes = json_array();
    for (int i = 0; i < simulation->scene->probe_count; i++) {
        double displacement[3];
        scene_displacement(simulation, simulation->scene->probes[i], displacement);
        json_array_append_new(probes, text_vector(displacement));
    }
    json_t *record =
        json_pack("{si sf ss si si so so si so so so sI so so so sf}", "step", simulation->step,
                  "time", scene_time(simulation->scene, simulation->step), "status",
                  solver_status_name(stats->status), "parts", (int)stats->parts, "iterations",
                  stats->iterations, "residual", text_number(stats->residual), "relative_residual",
                  text_number(stats->relative_residual), "factorizations", stats->factorizations,
                  "reactions", forces, "moments", moments, "obstacle_forces", obstacle_forces,
                  "contacts", (json_int_t)stats->contacts, "probes", probes, "kinetic_energy",
                  text_number(scene_kinetic_energy(simulation)), "elastic_energy",
                  text_number(elastic_energy), "seconds", stats->seconds);
    const bool written = write_line(self, json_incref(record));
    if (written) {
        count_step(self, record);
    }
    json_decref(record);
    return written;
}

void journal_print_steps(journal *self, FILE *to) {
    char *line = NULL;
    size_t capacity = 0;
    rewind(self->file);
    for (int step = 0; step <= self->steps; step++) {
        const ssize_t length = getline(&line, &capacity, self->file);
        if (step > 0 && length > 0) {
            fprintf(to, "%s\n    %.*s", step > 1 ? "," : "", (int)length - 1, line);
        }
    }
    free(line);
}

void journal_visit_steps(journal *self, void (*visit)(void *data, int index, const json_t *record),
                         void *data) {
    rewind(self->file);
    json_decref(read_line(self->file));
    json_t *record = NULL;
    for (int index = 0; index < self->steps && (record = read_line(self->file)); index++) {
        visit(data, index, record);
        json_decref(record);
    }
}

void journal_close(journal *self) {
    if (self->file) {
        fclose(self->file);
        self->file = NULL;
    }
}
