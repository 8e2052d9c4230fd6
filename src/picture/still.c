#include "picture/still.h"
#include "picture/encode.h"
#include "picture/shown.h"
#include "scene/loads.h"
#include "scene/shell.h"

#include <stdlib.h>

enum { WIDTH = 960, HEIGHT = 640 };

bool still_write(FILE *file, const scene_description *scene, const picture_surface *surface,
                 picture_state state) {
    picture *drawing = picture_create(scene, surface, state, WIDTH, HEIGHT);
    gdImagePtr image = drawing ? picture_draw(drawing, state) : NULL;
    const bool drawn = image && encode_png(file, image);
    picture_free(drawing);
    return drawn;
}

static bool measure_stresses(const scene_simulation *simulation, float *stresses) {
    const scene_description *scene = simulation->scene;
    const size_t elements = scene->mesh->element_count;
    const size_t count = (size_t)scene->mesh->vertex_count * SHOWN_TENSOR;
    double *measures = malloc((3 * elements + count) * sizeof *measures);
    loads_activate(simulation, (double)simulation->step / scene->steps);
    if (!measures) {
        return false;
    }
    const condense_fem_readings readings = {sizeof readings, measures, measures + elements,
                                            .stresses = measures + 2 * elements};
    const bool measured = !shell_measure(scene, simulation->fem, simulation->x, &readings);
    for (size_t i = 0; measured && i < count; i++) {
        stresses[i] = (float)readings.stresses[i];
    }
    free(measures);
    return measured;
}

static bool show_state(const scene_simulation *simulation, double *points, float *values) {
    const condense_mesh *mesh = simulation->scene->mesh;
    const size_t count = mesh->vertex_count;
    double *positions = malloc(3 * count * sizeof(double[3]));
    float *stresses = malloc(count * sizeof(float[SHOWN_TENSOR]));
    const bool shown = positions && stresses && measure_stresses(simulation, stresses);
    if (shown) {
        double *displacements = positions + 3 * count, *velocities = positions + 6 * count;
        for (size_t vertex = 0; vertex < count; vertex++) {
            scene_point(mesh, simulation->x, (int)vertex, positions + 3 * vertex);
            scene_displacement(simulation, (int)vertex, displacements + 3 * vertex);
            scene_point(mesh, simulation->v, (int)vertex, velocities + 3 * vertex);
        }
        const shown_fields fields = {positions, displacements, velocities, stresses};
        shown_points(&fields, simulation->scene, points);
        shown_values(&fields, simulation->scene, values);
    }
    free(positions);
    free(stresses);
    return shown;
}

static bool write_present_state(FILE *file, const scene_simulation *simulation) {
    const scene_description *scene = simulation->scene;
    picture_surface surface = {0};
    int *corners = picture_find_surface(scene, &surface);
    double *points = malloc(scene->mesh->vertex_count * sizeof(double[3]));
    float *values = malloc(scene->mesh->vertex_count * sizeof *values);
    const bool written =
        corners && points && values && show_state(simulation, points, values) &&
        still_write(file, scene, &surface, (picture_state){points, values, simulation->step});
    free(corners);
    free(points);
    free(values);
    return written;
}

char *still_take(const scene_simulation *simulation, size_t *size) {
    char *bytes = NULL;
    FILE *file = open_memstream(&bytes, size);
    if (!file) {
        return NULL;
    }
    const bool written = write_present_state(file, simulation) && !ferror(file);
    if (fclose(file) != 0 || !written) {
        free(bytes);
        return NULL;
    }
    return bytes;
}
