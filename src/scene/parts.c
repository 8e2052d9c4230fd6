// The separate bodies within one mesh file, and those that touch without being joined.
#include "scene/coincidence.h"
#include "scene/sections.h"
#include "space/vector.h"

#include <stdlib.h>
#include <string.h>

enum { TOUCHES_IN_NOTICE = 3 };

// Leaves each vertex with its body's lowest vertex, and returns the number of bodies.
static int label_bodies(const scene_body *whole, int *body_of) {
    scene_label_bodies(whole->mesh, body_of);
    int count = 0;
    for (int vertex = 0; vertex < whole->mesh->vertex_count; vertex++) {
        count += whole->used[vertex] && body_of[vertex] == vertex;
    }
    return count;
}

static scene_body_name name_body(const condense_mesh *mesh, const int *body_of, int body) {
    size_t element = 0;
    while (body_of[mesh->cells.nodes[mesh->cells.starts[element]]] != body) {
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

static void find_unjoined(scene_body *whole, const int *body_of, scene_bodies *bodies) {
    const condense_mesh *mesh = whole->mesh;
    const field place = whole->keys;
    int *partners = coincidence_find(place, whole, body_of);
    bool *counted = field_allocate(place, mesh->vertex_count, sizeof *counted);
    if (partners && counted) {
        for (int vertex = 0; vertex < mesh->vertex_count; vertex++) {
            if (partners[vertex] >= 0) {
                bodies->coincident_vertices++;
                bodies->unjoined += !counted[body_of[vertex]];
                counted[body_of[vertex]] = true;
            }
        }
        list_touches(mesh, body_of, partners, bodies);
    }
    free(partners);
    free(counted);
}

static scene_message describe_unjoined(const scene_bodies *bodies, int dimension) {
    scene_message notice = scene_print(
        "bodies that touch without being joined: %d, at %d coincident vertices, which the "
        "mesher must merge to join them",
        bodies->unjoined, bodies->coincident_vertices);
    for (int i = 0; i < bodies->touch_count && i < TOUCHES_IN_NOTICE; i++) {
        const scene_touch *touch = &bodies->touches[i];
        const bool more = i + 1 == TOUCHES_IN_NOTICE && i + 1 < bodies->touch_count;
        scene_append(
            &notice,
            "; at %s, the body of element %d around %s meets that of element %d around %s%s",
            scene_print_point(touch->position, dimension).text, touch->bodies[0].element,
            scene_print_point(touch->bodies[0].center, dimension).text, touch->bodies[1].element,
            scene_print_point(touch->bodies[1].center, dimension).text, more ? "; ..." : "");
    }
    return notice;
}

static void add_bodies(scene_bodies *all, const scene_bodies *own, int entry) {
    all->count += own->count;
    all->unjoined += own->unjoined;
    all->coincident_vertices += own->coincident_vertices;
    for (int i = 0; i < own->touch_count && all->touch_count < SCENE_MAX_TOUCHES; i++) {
        all->touches[all->touch_count] = own->touches[i];
        all->touches[all->touch_count++].entry = entry;
    }
}

void scene_find_parts(scene_body *whole, bool give_notice) {
    scene_description *scene = whole->scene;
    const condense_mesh_survey *survey = whole->file->survey;
    if (survey->components == 1 && survey->degenerate == 0) { // flat elements may be all that joins
        scene->bodies.count++;
        return;
    }
    int *body_of = field_allocate(whole->keys, whole->mesh->vertex_count, sizeof *body_of);
    if (!body_of) {
        return;
    }
    scene_bodies own = {.count = label_bodies(whole, body_of)};
    if (own.count > 1) {
        find_unjoined(whole, body_of, &own);
    }
    if (own.count > 1 && give_notice) {
        scene_note(scene, whole->keys, "the mesh has %d bodies, which share no vertex", own.count);
    }
    if (own.unjoined > 0 && give_notice) {
        scene_note(scene, whole->keys, "%s", describe_unjoined(&own, whole->mesh->dimension).text);
    }
    add_bodies(&scene->bodies, &own, whole->entry);
    free(body_of);
}
