#include "picture/stage.h"
#include "picture/shapes.h"
#include "space/vector.h"

#include <stdlib.h>

enum { TILES = 24, MOST_SHADOWS = 4, POSES_IN_VIEW = 8 };
enum { MOST_CORNERS = 12 }; // of a triangle cut by the six sides of a box, with room for round-off
static const double FLOOR_REACH = 0.75; // in sizes of the view
static const double SOLID_REACH = 3;    // likewise; past the image's edge, and short of the camera
static const float BEHIND_ALL = 0.01F;

void stage_add(stage *self, raster_triangle triangle) {
    const raster_vertex *corners = triangle.corners;
    if (corners[0].nearness <= 0 || corners[1].nearness <= 0 || corners[2].nearness <= 0) {
        return;
    }
    if (self->count == self->capacity) {
        const int capacity = 2 * self->capacity + 4096;
        raster_triangle *grown = realloc(self->triangles, capacity * sizeof *grown);
        if (!grown) {
            self->failed = true;
            return;
        }
        self->triangles = grown;
        self->capacity = capacity;
    }
    self->triangles[self->count++] = triangle;
}

// Corner c is c / 2 along one side and c % 2 along the other.
static void add_quad(stage *self, const raster_vertex corners[4]) {
    stage_add(self, (raster_triangle){.corners = {corners[0], corners[1], corners[3]}});
    stage_add(self, (raster_triangle){.corners = {corners[0], corners[3], corners[2]}});
}

static raster_vertex place(const stage *self, const double point[3], int tint, float light) {
    raster_vertex vertex = camera_project(&self->view, point);
    vertex.tint = (float)tint;
    vertex.light = light;
    if (self->view.flat) {
        vertex.nearness = BEHIND_ALL;
    }
    return vertex;
}

// The point of the plane nearest to `point`.
static void find_foot(const shape_vertex *plane, const double point[3], double foot[3]) {
    double offset[3];
    vector_add(point, -1, plane->point, offset);
    vector_add(point, -vector_dot(offset, plane->normal), plane->normal, foot);
}

static void include_plane(stage *self, const shape_vertex *plane) {
    const double size = self->view.size;
    double foot[3], front[3];
    find_foot(plane, self->view.center, foot);
    if (vector_distance(foot, self->view.center) < size) {
        // With room in front for the shadow.
        vector_add(foot, 0.3 * size, self->view.axes[2], front);
        find_foot(plane, front, front);
        camera_include(&self->view, front, 0.03 * size);
    }
}

typedef struct {
    camera view;
    double farthest; // from its centre
} widening;

static void widen(void *data, const shape_vertex corners[3]) {
    widening *self = data;
    for (int c = 0; c < 3; c++) {
        camera_include(&self->view, corners[c].point, 0);
        self->farthest = fmax(self->farthest, vector_distance(corners[c].point, self->view.center));
    }
}

// One that would make the bodies small is left to reach out of the picture.
static void include_solid(stage *self, const scene_description *scene, int index, double progress) {
    widening wider = {.view = self->view};
    shapes_visit(scene, index, progress, &self->view, widen, &wider);
    if (wider.farthest < 1.5 * self->view.size) {
        self->view = wider.view;
    }
}

void stage_include_obstacles(stage *self, const scene_description *scene, int first_step,
                             int last_step) {
    for (int i = 0; i < scene->obstacle_count; i++) {
        const scene_obstacle *obstacle = &scene->obstacles[i];
        const bool moves = first_step < last_step && scene_is_motion(&obstacle->motion);
        for (int pose = 0; pose <= (moves ? POSES_IN_VIEW : 0); pose++) {
            const double step =
                first_step + (double)(last_step - first_step) * pose / POSES_IN_VIEW;
            if (obstacle->shape.shape == CONDENSE_COLLISION_PLANE) {
                const shape_vertex plane = shapes_plane(obstacle, step / scene->steps);
                include_plane(self, &plane);
            } else {
                include_solid(self, scene, i, step / scene->steps);
            }
        }
    }
}

static void add_half_plane(stage *self, const shape_vertex *plane) {
    const double along[3] = {-plane->normal[1], plane->normal[0], 0}, reach = 3 * self->view.size;
    raster_vertex corners[4];
    for (int c = 0; c < 4; c++) {
        double point[3];
        find_foot(plane, self->view.center, point);
        vector_add(point, c / 2 ? reach : -reach, along, point);
        vector_add(point, c % 2 ? -reach : 0, plane->normal, point);
        corners[c] = place(self, point, RASTER_STONE, 1);
    }
    add_quad(self, corners);
}

// Tiles that fade into the white around them. Seen from behind, they do not hide the body.
static void add_floor(stage *self, const shape_vertex *plane, bool from_behind) {
    const double reach = FLOOR_REACH * self->view.size;
    double foot[3], first[3], second[3];
    find_foot(plane, self->view.center, foot);
    vector_frame(plane->normal, first, second);
    for (int tile = 0; tile < TILES * TILES; tile++) {
        const int row = tile / TILES, column = tile % TILES;
        raster_vertex corners[4];
        for (int c = 0; c < 4; c++) {
            const int i = row + c / 2, j = column + c % 2;
            const double a = 2.0 * i / TILES - 1, b = 2.0 * j / TILES - 1;
            const double strength = fmin(fmax(2 * (1 - sqrt(a * a + b * b)), 0), 1);
            double point[3];
            vector_add(foot, a * reach, first, point);
            vector_add(point, b * reach, second, point);
            corners[c] = place(self, point, RASTER_WHITE,
                               (float)(1 - strength * ((row + column) % 2 ? 0.06 : 0.1)));
            corners[c].nearness = from_behind ? BEHIND_ALL : corners[c].nearness * 0.9998F;
        }
        add_quad(self, corners);
    }
}

static raster_vertex place_shadow(const stage *self, const shape_vertex *plane,
                                  const double point[3]) {
    double foot[3];
    find_foot(plane, point, foot);
    raster_vertex vertex = place(self, foot, RASTER_WHITE, 0.76F);
    vertex.nearness *= 0.9999F; // between the floor and a body lying on it
    return vertex;
}

static void add_body_shadow(stage *self, const shape_vertex *plane, const picture_surface *surface,
                            const double *points) {
    for (int face = 0; face < surface->count; face++) {
        raster_triangle shadow = {0};
        for (int c = 0; c < 3; c++) {
            shadow.corners[c] =
                place_shadow(self, plane, points + 3 * surface->corners[3 * face + c]);
        }
        const raster_vertex *v = shadow.corners;
        if (face >= surface->first_of_sheets ||
            (v[1].x - v[0].x) * (v[2].y - v[0].y) > (v[2].x - v[0].x) * (v[1].y - v[0].y)) {
            stage_add(self, shadow); // one side of a closed surface covers all of its shadow
        }
    }
}

// Cuts off what lies beyond `reach` along `direction` from the view's centre, and returns the
// number of corners left, which is at most one more.
static int clip(const camera *view, const double direction[3], double reach, shape_vertex *polygon,
                int count) {
    shape_vertex whole[MOST_CORNERS];
    double excess[MOST_CORNERS];
    for (int i = 0; i < count; i++) {
        double offset[3];
        whole[i] = polygon[i];
        vector_add(whole[i].point, -1, view->center, offset);
        excess[i] = vector_dot(offset, direction) - reach;
    }
    int kept = 0;
    for (int i = 0; i < count && kept < MOST_CORNERS - 1; i++) {
        const int next = (i + 1) % count;
        if (excess[i] <= 0) {
            polygon[kept++] = whole[i];
        }
        if ((excess[i] <= 0) != (excess[next] <= 0)) {
            double edge[3];
            vector_add(whole[next].point, -1, whole[i].point, edge);
            polygon[kept] = whole[i];
            vector_add(whole[i].point, excess[i] / (excess[i] - excess[next]), edge,
                       polygon[kept++].point);
        }
    }
    return kept;
}

typedef struct {
    stage *set;
    const shape_vertex *floor; // to draw the shadow on, or NULL for the solid itself
    bool translucent;
} solid_pass;

static raster_vertex place_solid(const solid_pass *pass, shape_vertex vertex) {
    const camera *view = &pass->set->view;
    if (pass->floor) {
        return place_shadow(pass->set, pass->floor, vertex.point);
    }
    if (pass->translucent && !camera_faces(view, vertex.point, vertex.normal)) {
        vector_add((double[3]){0}, -1, vertex.normal, vertex.normal);
    }
    return place(pass->set, vertex.point, RASTER_STONE, camera_light(view, vertex.normal));
}

static void add_solid_triangle(void *data, const shape_vertex corners[3]) {
    const solid_pass *pass = data;
    const camera *view = &pass->set->view;
    shape_vertex polygon[MOST_CORNERS] = {corners[0], corners[1], corners[2]};
    int count = 3;
    for (int side = 0; side < 6; side++) {
        double direction[3];
        vector_add((double[3]){0}, side % 2 ? 1 : -1, view->axes[side / 2], direction);
        count = clip(view, direction, SOLID_REACH * view->size, polygon, count);
    }
    raster_triangle fan = {.translucent = pass->translucent};
    for (int i = 0; i < count; i++) {
        fan.corners[i == 0 ? 0 : 1 + i % 2] = place_solid(pass, polygon[i]);
        if (i >= 2) {
            stage_add(pass->set, fan);
        }
    }
}

// Boxes and meshes are often walls and lids, so the bodies show through them.
static void add_solids(stage *self, const scene_description *scene, double progress,
                       const shape_vertex *floor) {
    for (int i = 0; i < scene->obstacle_count; i++) {
        const bool round = scene->obstacles[i].shape.radius > 0;
        solid_pass pass = {self, floor, .translucent = !floor && !round};
        shapes_visit(scene, i, progress, &self->view, add_solid_triangle, &pass);
    }
}

void stage_add_obstacles(stage *self, const scene_description *scene, int step,
                         const picture_surface *surface, const double *points) {
    const double progress = (double)step / scene->steps;
    add_solids(self, scene, progress, NULL);
    for (int i = 0, shadows = 0; i < scene->obstacle_count; i++) {
        if (scene->obstacles[i].shape.shape != CONDENSE_COLLISION_PLANE) {
            continue;
        }
        const shape_vertex plane = shapes_plane(&scene->obstacles[i], progress);
        if (self->view.flat) {
            add_half_plane(self, &plane);
            continue;
        }
        const bool in_front = camera_faces(&self->view, plane.point, plane.normal);
        add_floor(self, &plane, !in_front);
        if (in_front && shadows++ < MOST_SHADOWS) {
            add_body_shadow(self, &plane, surface, points);
            add_solids(self, scene, progress, &plane);
        }
    }
}
