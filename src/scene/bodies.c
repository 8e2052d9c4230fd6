// The mesh's separate bodies, and those that touch without being joined.
#include "scene/coincidence.h"
#include "scene/partition.h"
#include "scene/sections.h"
#include "scene/vector.h"

#include <stdlib.h>
#include <string.h>

enum { TOUCHES_IN_NOTICE = 3 };

// Leaves each vertex with its body's lowest vertex, and returns the number of bodies.
static int label_bodies(const scene_description *scene, int *body_of) {
    const condense_mesh *mesh = scene->mesh;
    partition_start(body_of, mesh->vertex_count);
    for (size_t element = 0; element < (size_t)mesh->element_count; element++) {
        const int *corners = mesh->elements + element * mesh->corners;
        for (int i = 1; i < mesh->corners; i++) {
            partition_join(body_of, corners[0], corners[i]);
        }
    }
    int count = 0;
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++) {
        body_of[vertex] = partition_root(body_of, vertex);
        count += scene->used[vertex] && body_of[vertex] == vertex;
    }
    return count;
}

static scene_body_name name_body(const condense_mesh *mesh, const int *body_of, int body) {
    size_t element = 0;
    while (body_of[mesh->elements[element * mesh->corners]] != body) {
        element++;
    }
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int vertex = body; vertex < mesh->vertex_count; vertex++) {
        if (body_of[vertex] == body) {
            double point[3];
            scene_point(mesh, mesh->positions, vertex, point);
            vector_enclose(point, low, high);
        }
    }
    scene_body_name name = {.element = mesh->element_numbers[element]};
    for (int k = 0; k < 3; k++) {
        name.center[k] = (low[k] + high[k]) / 2;
    }
    return name;
}

// The first few pairs of bodies, each at the first of its coincident vertices.
static void list_touches(const condense_mesh *mesh, const int *body_of, const int *partners,
                         scene_bodies *bodies) {
    int pairs[SCENE_MAX_TOUCHES][2];
    for (int vertex = 0; vertex < mesh->vertex_count && bodies->touch_count < SCENE_MAX_TOUCHES;
         vertex++) {
        if (partners[vertex] < 0) {
            continue;
        }
        const int own = body_of[vertex], other = body_of[partners[vertex]];
        const int pair[2] = {own < other ? own : other, own < other ? other : own};
        bool listed = false;
        for (int i = 0; i < bodies->touch_count; i++) {
            listed |= memcmp(pairs[i], pair, sizeof pair) == 0;
        }
        if (!listed) {
            memcpy(pairs[bodies->touch_count], pair, sizeof pair);
            scene_touch *touch = &bodies->touches[bodies->touch_count++];
            touch->bodies[0] = name_body(mesh, body_of, pair[0]);
            touch->bodies[1] = name_body(mesh, body_of, pair[1]);
            scene_point(mesh, mesh->positions, vertex, touch->position);
        }
    }
}

static void find_unjoined(field place, const int *body_of, scene_description *scene) {
    const condense_mesh *mesh = scene->mesh;
    int *partners = coincidence_find(place, scene, body_of);
    bool *counted = field_allocate(place, mesh->vertex_count, sizeof *counted);
    if (partners && counted) {
        for (int vertex = 0; vertex < mesh->vertex_count; vertex++) {
            if (partners[vertex] >= 0) {
                scene->bodies.coincident_vertices++;
                scene->bodies.unjoined += !counted[body_of[vertex]];
                counted[body_of[vertex]] = true;
            }
        }
        list_touches(mesh, body_of, partners, &scene->bodies);
    }
    free(partners);
    free(counted);
}

static const char *print_point(const double point[3], int dimension, scene_message *text) {
    scene_fail(text, dimension == 3 ? "[%.7g, %.7g, %.7g]" : "[%.7g, %.7g]", point[0], point[1],
               point[2]);
    return text->text;
}

static void note_unjoined(const scene_bodies *bodies, int dimension, scene_message *notice) {
    scene_fail(notice,
               "bodies that touch without being joined: %d, at %d coincident vertices, which the "
               "mesher must merge to join them",
               bodies->unjoined, bodies->coincident_vertices);
    for (int i = 0; i < bodies->touch_count && i < TOUCHES_IN_NOTICE; i++) {
        const scene_touch *touch = &bodies->touches[i];
        const scene_message before = *notice;
        scene_message points[3];
        const bool more = i + 1 == TOUCHES_IN_NOTICE && i + 1 < bodies->touch_count;
        scene_fail(
            notice,
            "%s; at %s, the body of element %d around %s meets that of element %d "
            "around %s%s",
            before.text, print_point(touch->position, dimension, &points[0]),
            touch->bodies[0].element, print_point(touch->bodies[0].center, dimension, &points[1]),
            touch->bodies[1].element, print_point(touch->bodies[1].center, dimension, &points[2]),
            more ? "; ..." : "");
    }
}

void scene_find_bodies(field place, scene_description *scene) {
    int *body_of = field_allocate(place, scene->mesh->vertex_count, sizeof *body_of);
    if (!body_of) {
        return;
    }
    scene->bodies.count = label_bodies(scene, body_of);
    if (scene->bodies.count > 1) {
        scene_fail(scene_new_notice(scene), "the mesh has %d bodies, which share no vertex",
                   scene->bodies.count);
        find_unjoined(place, body_of, scene);
    }
    if (scene->bodies.unjoined > 0) {
        note_unjoined(&scene->bodies, scene->mesh->dimension, scene_new_notice(scene));
    }
    free(body_of);
}
