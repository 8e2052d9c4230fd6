#include "cli/picture/picture.h"
#include "cli/picture/legend.h"
#include "cli/picture/stage.h"
#include "scene/vector.h"
#include "sets/disjoint.h"

#include <stdlib.h>
#include <string.h>

enum { MARGIN = 20 };
static const double CREASE_COSINE = 0.85; // a face further than this from a vertex's normal is flat

// Averages over the faces around a vertex.
typedef struct {
    double normal[3], stress;
    int faces;
    raster_vertex drawn;
} surface_vertex;

struct picture {
    const scene_description *scene;
    const condense_mesh_boundary *surface;
    camera body_view;          // before the obstacles widen it
    int first_step, last_step; // of the states that it holds
    double top_stress;
    int *bodies; // of each vertex, as a partition
    surface_vertex *vertices;
    double (*face_normals)[3];
    stage set;
    gdImagePtr image;
};

static float face_stress(const picture *self, picture_state state, int face) {
    return state.stresses[self->surface->elements ? self->surface->elements[face] : face];
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

// A few elements at a pin's edge carry many times the stress of the rest. A scale that reached them
// would leave the body one colour, so it ends where 98% of the surface does.
static double typical_high_stress(const picture *self, picture_state state) {
    enum { MOST_SAMPLES = 2048 };
    float samples[MOST_SAMPLES] = {0};
    const int faces = self->surface->face_count,
              count = faces < MOST_SAMPLES ? faces : MOST_SAMPLES;
    for (int i = 0; i < count; i++) {
        samples[i] = fmaxf(face_stress(self, state, (int)((long long)i * faces / count)), 0);
    }
    qsort(samples, count, sizeof *samples, compare_floats);
    return samples[count * 98 / 100];
}

void picture_include(picture *self, picture_state state) {
    for (int vertex = 0; vertex < self->scene->mesh->vertex_count; vertex++) {
        if (self->scene->used[vertex]) {
            camera_include(&self->body_view, state.points + 3 * vertex, 0);
        }
    }
    self->top_stress = fmax(self->top_stress, typical_high_stress(self, state));
    self->first_step = state.step < self->first_step ? state.step : self->first_step;
    self->last_step = state.step > self->last_step ? state.step : self->last_step;
}

picture *picture_create(const scene_description *scene, const condense_mesh_boundary *surface,
                        picture_state state, int width, int height) {
    picture *self = malloc(sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (picture){
        .scene = scene,
        .surface = surface,
        .first_step = state.step,
        .bodies = malloc(scene->mesh->vertex_count * sizeof *self->bodies),
        .image = gdImageCreateTrueColor(width, height),
        .top_stress = 1e-9 * scene->materials[0].young, // so that round-off is not shown as stress
        .vertices = malloc(scene->mesh->vertex_count * sizeof *self->vertices),
        .face_normals = malloc((surface->face_count + 1) * sizeof *self->face_normals)};
    if (!self->image || !self->bodies || !self->vertices || !self->face_normals) {
        picture_free(self);
        return NULL;
    }
    set_label_cells(self->bodies, scene->mesh->vertex_count, surface->faces, surface->face_count,
                    3);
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
    for (int face = 0; face < self->surface->face_count; face++) {
        const int *corners = self->surface->faces + 3 * face;
        double *normal = self->face_normals[face];
        vector_triangle_normal(state.points + 3 * corners[0], state.points + 3 * corners[1],
                               state.points + 3 * corners[2], normal);
        for (int c = 0; c < 3; c++) {
            surface_vertex *vertex = &self->vertices[corners[c]];
            vector_add(vertex->normal, 1, normal, vertex->normal);
            vertex->stress += face_stress(self, state, face);
            vertex->faces++;
        }
    }
}

static void add_bodies(picture *self, picture_state state, double top_stress) {
    const camera *view = &self->set.view;
    average_over_faces(self, state);
    for (int i = 0; i < self->scene->mesh->vertex_count; i++) {
        surface_vertex *vertex = &self->vertices[i];
        if (vertex->faces > 0) {
            const double share = vertex->stress / vertex->faces / top_stress;
            vector_normalize(vertex->normal);
            vertex->drawn = camera_project(view, state.points + 3 * i);
            vertex->drawn.tint = (float)(RASTER_TOP_TINT * (share < 1 ? share : 1));
            vertex->drawn.light = camera_light(view, vertex->normal);
        }
    }
    for (int face = 0; face < self->surface->face_count; face++) {
        const int *corners = self->surface->faces + 3 * face;
        const double *normal = self->face_normals[face];
        if (!view->flat && !camera_faces(view, state.points + 3 * corners[0], normal)) {
            continue;
        }
        raster_triangle triangle = {.body = 1 + self->bodies[corners[0]]};
        for (int c = 0; c < 3; c++) {
            const surface_vertex *vertex = &self->vertices[corners[c]];
            triangle.corners[c] = vertex->drawn;
            if (vector_dot(vertex->normal, normal) < CREASE_COSINE) {
                triangle.corners[c].light = camera_light(view, normal);
            }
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
    const double top_stress = legend_round_up(self->top_stress);
    fit_view(self);
    self->set.count = 0;
    add_bodies(self, state, top_stress);
    stage_add_obstacles(&self->set, self->scene, state.step, self->surface, state.points);
    if (self->set.failed || !raster_draw(self->image, self->set.triangles, self->set.count,
                                         self->scene->bodies.count > 1)) {
        return NULL;
    }
    float peak = 0;
    for (int element = 0; element < self->scene->mesh->element_count; element++) {
        peak = state.stresses[element] > peak ? state.stresses[element] : peak;
    }
    legend_draw(self->image, self->scene, state.step, top_stress, peak);
    return self->image;
}
