#include "cli/results/history.h"
#include "cli/text.h"
#include "plot/plot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A long run is cut into stretches, each drawn by its lowest and its highest value.
enum { KINDS = 3, MOST_OF_A_KIND = 6, MOST_PANELS = KINDS * MOST_OF_A_KIND, STRETCHES = 1000 };
enum { MOST_MARKED_STEPS = 30 };

static const struct {
    const char *key, *name, *quantity;
} KIND[KINDS] = {{"probes", "Probe", "Displacement"},
                 {"reactions", "Pin", "Reaction"},
                 {"obstacle_forces", "Obstacle", "Force"}};

typedef struct {
    int count;
    double times[2 * STRETCHES], values[2 * STRETCHES];
} line;

typedef struct {
    int kind, index;
    char title[32];
    line lines[3];
    plot_series series[3];
} chart;

typedef struct {
    int dimension, stride, chart_count;
    chart charts[MOST_PANELS];
} history;

static int count_of(const scene_description *scene, int kind) {
    return (int[KINDS]){scene->probe_count, scene->pins.entry_count, scene->obstacle_count}[kind];
}

bool history_is_plotted(const scene_description *scene) {
    return count_of(scene, 0) + count_of(scene, 1) + count_of(scene, 2) > 0;
}

// `earlier` steps of this stretch have been added. It keeps two points, in the order of their
// times.
static void add_point(line *self, int earlier, double time, double value) {
    if (earlier >= 2) {
        double *times = self->times + self->count - 2, *values = self->values + self->count - 2;
        if (value >= fmin(values[0], values[1]) && value <= fmax(values[0], values[1])) {
            return;
        }
        const int farther = fabs(values[1] - value) > fabs(values[0] - value);
        times[0] = times[farther];
        values[0] = values[farther];
        self->count--;
    }
    self->times[self->count] = time;
    self->values[self->count++] = value;
}

static void add_step(void *data, int index, const json_t *record) {
    history *self = data;
    const double time = json_number_value(json_object_get(record, "time"));
    for (chart *own = self->charts; own < self->charts + self->chart_count; own++) {
        const json_t *vector =
            json_array_get(json_object_get(record, KIND[own->kind].key), own->index);
        for (int k = 0; k < self->dimension; k++) {
            const json_t *number = json_array_get(vector, k);
            add_point(&own->lines[k], index % self->stride, time,
                      json_is_number(number) ? json_number_value(number) : NAN);
        }
    }
}

static plot_panel make_panel(chart *own, const scene_description *scene) {
    static const char *const AXES[] = {"x", "y", "z"};
    snprintf(own->title, sizeof own->title, "%s %d", KIND[own->kind].name, own->index);
    for (int k = 0; k < 3; k++) {
        const line *points = &own->lines[k];
        own->series[k] = (plot_series){.label = AXES[k],
                                       .style = (plot_style)k, // lines often coincide
                                       .markers = points->count <= MOST_MARKED_STEPS,
                                       .count = points->count,
                                       .x = points->times,
                                       .y = points->values};
    }
    return (plot_panel){own->title,
                        {.label = scene->dt > 0 ? "Time" : "Share of the load"},
                        {.label = KIND[own->kind].quantity},
                        scene->mesh->dimension,
                        own->series};
}

static char *draw(history *self, const scene_description *scene, const char *scene_path,
                  size_t *size) {
    plot_panel panels[MOST_PANELS];
    for (int i = 0; i < self->chart_count; i++) {
        panels[i] = make_panel(&self->charts[i], scene);
    }
    json_t *title = text_string(basename(scene_path));
    char *svg = plot_svg(&(plot_figure){.title = json_string_value(title),
                                        .panel_count = self->chart_count,
                                        .panels = panels},
                         size);
    json_decref(title);
    return svg;
}

bool history_write(journal *run, const scene_description *scene, const char *scene_path) {
    history *self = calloc(1, sizeof *self);
    if (!self) {
        return scene_fail(run->home->error, "out of memory");
    }
    self->dimension = scene->mesh->dimension;
    self->stride = run->steps / STRETCHES + 1;
    for (int kind = 0; kind < KINDS; kind++) {
        for (int index = 0; index < count_of(scene, kind) && index < MOST_OF_A_KIND; index++) {
            self->charts[self->chart_count].kind = kind;
            self->charts[self->chart_count++].index = index;
        }
    }
    journal_visit_steps(run, add_step, self);
    size_t size = 0;
    char *svg = draw(self, scene, scene_path, &size);
    const bool written = svg ? folder_write(run->home, HISTORY_PLOT, svg, size)
                             : scene_fail(run->home->error, "out of memory");
    free(svg);
    free(self);
    return written;
}
