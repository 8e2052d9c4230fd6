#include "picture/shapes.h"
#include "space/vector.h"

#include <string.h>

enum { FEWEST_SECTORS = 8, MOST_SECTORS = 72 };
static const double LARGEST_SAG = 0.15; // of a circle's chord, in pixels

typedef struct {
    condense_collision_pose pose;
    int sectors; // round a sphere or a capsule
    shape_visitor *visit;
    void *data;
} tour;

static shape_vertex posed(const condense_collision_pose *pose, shape_vertex vertex) {
    shape_vertex moved;
    for (int k = 0; k < 3; k++) {
        moved.point[k] = vector_dot(pose->rotation[k], vertex.point) + pose->translation[k];
        moved.normal[k] = vector_dot(pose->rotation[k], vertex.normal);
    }
    return moved;
}

shape_vertex shapes_plane(const scene_obstacle *plane, double progress) {
    const condense_collision_pose pose = scene_pose(&plane->motion, progress);
    shape_vertex vertex;
    memcpy(vertex.point, plane->shape.points[0], sizeof vertex.point);
    memcpy(vertex.normal, plane->shape.normal, sizeof vertex.normal);
    return posed(&pose, vertex);
}

static void visit_triangle(const tour *self, shape_vertex a, shape_vertex b, shape_vertex c) {
    const shape_vertex corners[3] = {posed(&self->pose, a), posed(&self->pose, b),
                                     posed(&self->pose, c)};
    self->visit(self->data, corners);
}

// Corner c is c / 2 along one side and c % 2 along the other.
static void visit_quad(const tour *self, const shape_vertex corners[4]) {
    visit_triangle(self, corners[0], corners[1], corners[3]);
    visit_triangle(self, corners[0], corners[3], corners[2]);
}

// A circle on a ball, at an angle from the pole.
typedef struct {
    const double *center;
    double down;
} ring;

static void visit_band(const tour *self, const double pole[3], double radius, const ring rings[2]) {
    double first[3], second[3];
    vector_frame(pole, first, second);
    shape_vertex corners[4] = {0};
    for (int sector = 0; sector <= self->sectors; sector++) {
        const double around = 2 * M_PI * sector / self->sectors;
        for (int side = 0; side < 2; side++) {
            shape_vertex *next = &corners[2 * side + 1];
            const double down = rings[side].down;
            corners[2 * side] = *next;
            vector_add((double[3]){0}, cos(down), pole, next->normal);
            vector_add(next->normal, sin(down) * cos(around), first, next->normal);
            vector_add(next->normal, sin(down) * sin(around), second, next->normal);
            vector_add(rings[side].center, radius, next->normal, next->point);
        }
        if (sector > 0) {
            visit_quad(self, corners);
        }
    }
}

static void direction_between(const double from[3], const double to[3], double direction[3]) {
    vector_add(to, -1, from, direction);
    if (vector_normalize(direction) == 0) {
        direction[0] = 1;
    }
}

// The rings crowd towards the focus, so that a sphere far larger than the bodies is smooth there.
static void visit_sphere(tour *self, const scene_obstacle *sphere, double progress,
                         const double focus[3]) {
    double center[3], pole[3];
    scene_move(&sphere->motion, progress, sphere->shape.points[0], center);
    self->pose = scene_pose(&(scene_motion){0}, 0);
    direction_between(center, focus, pole);
    const int count = 2 * self->sectors / 3;
    for (int i = 0; i < count; i++) {
        const ring rings[2] = {{center, M_PI * i * i / (count * count)},
                               {center, M_PI * (i + 1) * (i + 1) / (count * count)}};
        visit_band(self, pole, sphere->shape.radius, rings);
    }
}

// The equator comes twice, once for each end.
static ring capsule_ring(const condense_collision_obstacle *capsule, int cap_rings, int index) {
    const int end = index > cap_rings;
    return (ring){capsule->points[end], M_PI / 2 * (index - end) / cap_rings};
}

static void visit_capsule(const tour *self, const condense_collision_obstacle *capsule) {
    double pole[3];
    direction_between(capsule->points[1], capsule->points[0], pole);
    const int cap_rings = self->sectors / 4;
    for (int i = 0; i <= 2 * cap_rings; i++) {
        const ring rings[2] = {capsule_ring(capsule, cap_rings, i),
                               capsule_ring(capsule, cap_rings, i + 1)};
        visit_band(self, pole, capsule->radius, rings);
    }
}

static void visit_box(const tour *self, const condense_collision_obstacle *box) {
    for (int face = 0; face < 6; face++) {
        const int axis = face / 2, high = face % 2, first = (axis + 1) % 3, second = (axis + 2) % 3;
        shape_vertex corners[4] = {0};
        for (int c = 0; c < 4; c++) {
            corners[c].normal[axis] = high ? 1 : -1;
            corners[c].point[axis] = box->points[high][axis];
            corners[c].point[first] = box->points[c / 2][first];
            corners[c].point[second] = box->points[c % 2][second];
        }
        visit_quad(self, corners);
    }
}

// In two dimensions its faces are only the outline of what is drawn.
static void visit_mesh(const tour *self, const scene_obstacle *obstacle, int dimension) {
    const int count = dimension == 3 ? obstacle->shape.face_count : obstacle->triangle_count;
    const int *triangle = dimension == 3 ? obstacle->shape.faces : obstacle->triangles;
    for (int i = 0; i < count; i++, triangle += 3) {
        shape_vertex corners[3] = {0};
        for (int c = 0; c < 3; c++) {
            memcpy(corners[c].point, obstacle->positions + (size_t)triangle[c] * dimension,
                   dimension * sizeof(double));
        }
        vector_triangle_normal(corners[0].point, corners[1].point, corners[2].point,
                               corners[0].normal);
        memcpy(corners[1].normal, corners[0].normal, sizeof corners->normal);
        memcpy(corners[2].normal, corners[0].normal, sizeof corners->normal);
        visit_triangle(self, corners[0], corners[1], corners[2]);
    }
}

void shapes_visit(const scene_description *scene, int index, double progress, const camera *view,
                  shape_visitor *visit, void *data) {
    const scene_obstacle *obstacle = &scene->obstacles[index];
    // With n sectors, a chord sags by r pi^2 / (2 n^2).
    const double sectors = M_PI * sqrt(obstacle->shape.radius * view->zoom / (2 * LARGEST_SAG));
    tour self = {scene_pose(&obstacle->motion, progress),
                 (int)fmin(fmax(sectors, FEWEST_SECTORS), MOST_SECTORS), visit, data};
    switch (obstacle->shape.shape) {
    case CONDENSE_COLLISION_PLANE:
        break;
    case CONDENSE_COLLISION_SPHERE:
        visit_sphere(&self, obstacle, progress, view->center);
        break;
    case CONDENSE_COLLISION_BOX:
        visit_box(&self, &obstacle->shape);
        break;
    case CONDENSE_COLLISION_CAPSULE:
        visit_capsule(&self, &obstacle->shape);
        break;
    case CONDENSE_COLLISION_MESH:
        visit_mesh(&self, obstacle, scene->mesh->dimension);
        break;
    }
}
