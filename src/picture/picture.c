#include "picture/picture.h"
#include "picture/legend.h"
#include "picture/stage.h"
#include "sets/disjoint.h"
#include "space/vector.h"

#include <stdlib.h>
#include <string.h>

enum { MARGIN = 20 };
static const double CREASE_COSINE = 0.85; // a face further than this from a vertex's normal is flat
// A sheet is lit more harshly, which shows its folds, and its back is darker.
static const float SHEET_CONTRAST = 1.7F, BACK_SHADE = 0.8F;

// Averages over the faces around a vertex.
typedef struct {
    double normal[3];
    int faces;
    raster_vertex drawn;
} surface_vertex;

struct picture {
    const scene_description *scene;
    const picture_surface *surface;
    camera body_view;          // before the obstacles widen it
    int first_step, last_step; // of the states that it holds
    double low, high;          // of the field, in those
    int *bodies;               // of each vertex, as a partition
    surface_vertex *vertices;
    double (*face_normals)[3];
    stage set;
    gdImagePtr image;
};

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

// A few elements at a pin's edge carry many times the stress of the rest. A scale that reached them
// would leave the body one colour, so it leaves out a little of the surface at each end.
static void include_values(picture *self, picture_state state) {
    enum { MOST_SAMPLES = 4096, PERCENT_LEFT_OUT = 2 };
    float samples[MOST_SAMPLES] = {0};
    const long long corners = 3LL * self->surface->count;
    const int count = corners < MOST_SAMPLES ? (int)corners : MOST_SAMPLES;
    for (int i = 0; i < count; i++) {
        const float value = state.values[self->surface->corners[i * corners / count]];
        samples[i] = isfinite(value) ? value : 0;
    }
    qsort(samples, count, sizeof *samples, compare_floats);
    const int left_out = scene_shows_stress(self->scene) ? count * PERCENT_LEFT_OUT / 100 : 0;
    self->low = fmin(self->low, samples[left_out]);
    self->high = fmax(self->high, samples[count - 1 - left_out]);
}

void picture_include(picture *self, picture_state state) {
    for (int vertex = 0; vertex < self->scene->mesh->vertex_count; vertex++) {
        if (self->scene->used[vertex]) {
            camera_include(&self->body_view, state.points + 3 * vertex, 0);
        }
    }
    include_values(self, state);
    self->first_step = state.step < self->first_step ? state.step : self->first_step;
    self->last_step = state.step > self->last_step ? state.step : self->last_step;
}

picture *picture_create(const scene_description *scene, const picture_surface *surface,
                        picture_state state, int width, int height) {
    picture *self = malloc(sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (picture){.scene = scene,
                      .surface = surface,
                      .first_step = state.step,
                      .bodies = malloc(scene->mesh->vertex_count * sizeof *self->bodies),
                      .image = gdImageCreateTrueColor(width, height),
                      .vertices = malloc(scene->mesh->vertex_count * sizeof *self->vertices),
                      .face_normals = malloc((surface->count + 1) * sizeof *self->face_normals)};
    if (!self->image || !self->bodies || !self->vertices || !self->face_normals) {
        picture_free(self);
        return NULL;
    }
    set_label_cells(self->bodies, scene->mesh->vertex_count, surface->corners, surface->count, 3);
    camera_aim(&self->body_view, scene, state.points);
    picture_include(self, state);
    return self;
}

void picture_free(picture *self) {
    if (!self) {
        return;
    }
    if (self->image) {
        gdImageDestroy(self->image);
    }
    free(self->bodies);
    free(self->vertices);
    free(self->face_normals);
    free(self->set.triangles);
    free(self);
}

static void average_over_faces(picture *self, picture_state state) {
    memset(self->vertices, 0, self->scene->mesh->vertex_count * sizeof *self->vertices);
    for (int face = 0; face < self->surface->count; face++) {
        const int *corners = self->surface->corners + 3 * face;
        double *normal = self->face_normals[face];
        vector_triangle_normal(state.points + 3 * corners[0], state.points + 3 * corners[1],
                               state.points + 3 * corners[2], normal);
        for (int c = 0; c < 3; c++) {
            surface_vertex *vertex = &self->vertices[corners[c]];
            vector_add(vertex->normal, 1, normal, vertex->normal);
            vertex->faces++;
        }
    }
}

static void add_bodies(picture *self, picture_state state, legend_scale scale) {
    const camera *view = &self->set.view;
    average_over_faces(self, state);
    for (int i = 0; i < self->scene->mesh->vertex_count; i++) {
        surface_vertex *vertex = &self->vertices[i];
        if (vertex->faces > 0) {
            const double share = (state.values[i] - scale.low) / (scale.high - scale.low);
            vector_normalize(vertex->normal);
            vertex->drawn = camera_project(view, state.points + 3 * i);
            vertex->drawn.tint = (float)(RASTER_TOP_TINT * fmin(fmax(share, 0), 1));
        }
    }
    for (int face = 0; face < self->surface->count; face++) {
        const int *corners = self->surface->corners + 3 * face;
        const double *normal = self->face_normals[face];
        const bool back = !view->flat && !camera_faces(view, state.points + 3 * corners[0], normal);
        const bool in_sheet = face >= self->surface->first_of_sheets;
        if (back && !in_sheet) {
            continue;
        }
        raster_triangle triangle = {.body = 1 + self->bodies[corners[0]]};
        for (int c = 0; c < 3; c++) {
            const surface_vertex *vertex = &self->vertices[corners[c]];
            const bool creased = vector_dot(vertex->normal, normal) < CREASE_COSINE;
            double seen[3];
            vector_add((double[3]){0}, back ? -1 : 1, creased ? normal : vertex->normal, seen);
            triangle.corners[c] = vertex->drawn;
            const float light = camera_light(view, seen),
                        harsh = 1 - SHEET_CONTRAST * (1 - fminf(light, 1));
            triangle.corners[c].light = in_sheet ? (back ? BACK_SHADE : 1) * harsh : light;
        }
        stage_add(&self->set, triangle);
    }
}

static void fit_view(picture *self) {
    const int width = gdImageSX(self->image) - LEGEND_WIDTH - MARGIN;
    const int height = gdImageSY(self->image) - LEGEND_CAPTION_HEIGHT - MARGIN;
    self->set.view = self->body_view;
    camera_fit(&self->set.view, MARGIN, MARGIN, width, height);
    stage_include_obstacles(&self->set, self->scene, self->first_step, self->last_step);
    camera_fit(&self->set.view, MARGIN, MARGIN, width, height);
}

gdImagePtr picture_draw(picture *self, picture_state state) {
    const legend_scale scale = legend_choose_scale(self->scene, self->low, self->high);
    fit_view(self);
    self->set.count = 0;
    add_bodies(self, state, scale);
    stage_add_obstacles(&self->set, self->scene, state.step, self->surface, state.points);
    if (self->set.failed || !raster_draw(self->image, self->set.triangles, self->set.count,
                                         self->scene->bodies.count > 1)) {
        return NULL;
    }
    legend_scale extremes = {INFINITY, -INFINITY};
    for (int vertex = 0; vertex < self->scene->mesh->vertex_count; vertex++) {
        if (self->scene->used[vertex]) {
            extremes.low = fmin(extremes.low, state.values[vertex]);
            extremes.high = fmax(extremes.high, state.values[vertex]);
        }
    }
    legend_draw(self->image, self->scene, state.step, scale, extremes);
    return self->image;
}
