#include "cli/results/views.h"
#include "cli/command.h"
#include "cli/picture/encode.h"
#include "cli/picture/picture.h"
#include "cli/results/shown.h"

#include <math.h>
#include <stdlib.h>

enum { PICTURE_WIDTH = 960, PICTURE_HEIGHT = 640, ANIMATION_WIDTH = 720, ANIMATION_HEIGHT = 480 };
enum { MOST_ANIMATION_FRAMES = 200 };

static bool out_of_memory(const views *self) {
    return scene_fail(self->home->error, "out of memory");
}

static picture_state state_of(const views *self, int step) {
    frame_complete(self->current, self->simulation);
    shown_points(self->current, self->scene, self->points);
    shown_values(self->current, self->scene, self->values);
    return (picture_state){self->points, self->values, step};
}

static bool write_picture(views *self) {
    FILE *file = folder_begin(self->home);
    if (!file) {
        return false;
    }
    const picture_state state = state_of(self, self->last_step);
    picture *drawing =
        picture_create(self->scene, self->surface, state, PICTURE_WIDTH, PICTURE_HEIGHT);
    gdImagePtr image = drawing ? picture_draw(drawing, state) : NULL;
    const bool drawn = image && encode_png(file, image);
    picture_free(drawing);
    if (drawn) {
        return folder_commit(self->home, file, VIEWS_PICTURE);
    }
    folder_abandon(self->home, file);
    return out_of_memory(self);
}

// Loads the next frame of the animation, which leaves some out of a long run.
static bool load_next(views *self, int *step) {
    const int stride = (self->last_step + MOST_ANIMATION_FRAMES) / MOST_ANIMATION_FRAMES;
    if (*step >= self->last_step || command_interrupted()) {
        return false;
    }
    *step = *step < 0 ? 0 : (int)fmin(*step + stride, self->last_step);
    while (*step <= self->last_step && !frame_load(self->current, self->home, *step)) {
        ++*step;
    }
    return *step <= self->last_step;
}

static bool draw_animation(views *self, picture *drawing, FILE *file) {
    int count = 0;
    for (int step = -1; load_next(self, &step); count++) {
        picture_include(drawing, state_of(self, step));
    }
    // Real time, as far as viewers keep up with it and eyes can follow it, and a pause at the end.
    const double seconds = scene_time(self->scene, self->last_step) / fmax(count - 1, 1);
    const int centiseconds = (int)fmin(fmax(round(100 * seconds), 3), 20), pause = 100;
    bool drawn = true;
    for (int step = -1, index = 0; drawn && load_next(self, &step); index++) {
        gdImagePtr image = picture_draw(drawing, state_of(self, step));
        drawn = image && encode_gif_frame(file, image, index == 0,
                                          step == self->last_step ? pause : centiseconds);
    }
    return drawn && encode_gif_end(file);
}

static bool write_animation(views *self) {
    FILE *file = folder_begin(self->home);
    if (!file) {
        return false;
    }
    picture *drawing = picture_create(self->scene, self->surface, state_of(self, self->last_step),
                                      ANIMATION_WIDTH, ANIMATION_HEIGHT);
    const bool drawn = drawing && draw_animation(self, drawing, file);
    picture_free(drawing);
    if (drawn && !command_interrupted()) {
        return folder_commit(self->home, file, VIEWS_ANIMATION);
    }
    folder_abandon(self->home, file);
    return drawn || out_of_memory(self);
}

const char *views_surface_name(int step, char name[FRAME_NAME_SIZE]) {
    snprintf(name, FRAME_NAME_SIZE, "surface_%04d.obj", step);
    return name;
}

static void write_solid_faces(const views *self, const int *numbers, FILE *file) {
    const int *face = self->surface->corners;
    for (int i = 0; i < self->surface->first_of_sheets; i++, face += 3) {
        fprintf(file, "f %d %d %d\n", numbers[face[0]], numbers[face[1]], numbers[face[2]]);
    }
}

// Each vertex has a place in the texture under its own number. A corner on a seam adds another.
static void write_sheet_faces(const views *self, const int *numbers, FILE *file) {
    const scene_shells *shells = &self->scene->shells;
    const float(*of_vertices)[2] = self->current->arrays[FRAME_TEXTURE];
    const float(*of_corners)[2] = self->current->arrays[FRAME_CORNER_TEXTURE];
    int place_count = 0;
    for (int vertex = 0; of_vertices && vertex < self->scene->mesh->vertex_count; vertex++) {
        if (numbers[vertex]) {
            fprintf(file, "vt %.7g %.7g\n", of_vertices[vertex][0], of_vertices[vertex][1]);
            place_count++;
        }
    }
    for (int k = 0; k < shells->count; k++) {
        const scene_sheet *sheet = &shells->sheets[k];
        for (size_t t = 0; t < (size_t)sheet->given.count; t++) {
            const int *face = sheet->given.triangles + 3 * t;
            int places[3] = {0};
            for (int c = 0; sheet->textured && of_vertices && c < 3; c++) {
                const float *own = of_corners[3 * (sheet->first_element + t) + c],
                            *usual = of_vertices[face[c]];
                const bool on_seam = own[0] != usual[0] || own[1] != usual[1];
                if (on_seam) {
                    fprintf(file, "vt %.7g %.7g\n", own[0], own[1]);
                }
                places[c] = on_seam ? ++place_count : numbers[face[c]];
            }
            fputc('f', file);
            for (int c = 0; c < 3; c++) {
                fprintf(file, places[c] ? " %d/%d" : " %d", numbers[face[c]], places[c]);
            }
            fputc('\n', file);
        }
    }
}

// `numbers` holds each vertex's number in the file, from 1, or 0 for one inside the body.
static bool write_surface(views *self, const int *numbers, int step) {
    FILE *file = folder_begin(self->home);
    if (!file) {
        return false;
    }
    const double *points = self->current->arrays[FRAME_POINTS];
    fprintf(file, "# condense surface, step %d\no body\n", step);
    for (int vertex = 0; vertex < self->scene->mesh->vertex_count; vertex++, points += 3) {
        if (numbers[vertex]) {
            fprintf(file, "v %.9g %.9g %.9g\n", points[0], points[1], points[2]);
        }
    }
    write_solid_faces(self, numbers, file);
    write_sheet_faces(self, numbers, file);
    char name[FRAME_NAME_SIZE];
    return folder_commit(self->home, file, views_surface_name(step, name));
}

static bool write_surfaces(views *self) {
    const int vertex_count = self->scene->mesh->vertex_count;
    int *numbers = calloc(vertex_count, sizeof *numbers);
    if (!numbers) {
        return out_of_memory(self);
    }
    for (size_t i = 0; i < (size_t)self->surface->count * 3; i++) {
        numbers[self->surface->corners[i]] = 1;
    }
    for (int vertex = 0, count = 0; vertex < vertex_count; vertex++) {
        numbers[vertex] = numbers[vertex] ? ++count : 0;
    }
    bool written = true;
    for (int step = 0; step <= self->last_step && written && !command_interrupted(); step++) {
        written =
            !frame_load(self->current, self->home, step) || write_surface(self, numbers, step);
    }
    free(numbers);
    return written;
}

bool views_write(views *self, bool animation, bool surfaces) {
    const size_t count = self->scene->mesh->vertex_count;
    self->points = malloc(count * sizeof(double[3]));
    self->values = malloc(count * sizeof *self->values);
    const bool written = self->surface->corners && self->points && self->values
                             ? write_picture(self) && (!animation || write_animation(self)) &&
                                   (!surfaces || write_surfaces(self))
                             : out_of_memory(self);
    free(self->points);
    free(self->values);
    return written;
}
