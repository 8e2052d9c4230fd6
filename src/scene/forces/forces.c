// The entries of "forces".
#include "scene/forces/spread.h"
#include "scene/sections.h"

#include <stdlib.h>

static void add_to_others(const double total[3], const double *shares, scene_body *body) {
    const int dimension = body->mesh->dimension;
    scene_description *scene = body->scene;
    if (!scene->forces) {
        scene->forces = field_allocate(body->keys, scene_coordinate_count(scene), sizeof(double));
    }
    for (int vertex = 0; scene->forces && vertex < body->mesh->vertex_count; vertex++) {
        for (int k = 0; k < dimension; k++) {
            scene->forces[(size_t)scene_body_vertex(body, vertex) * dimension + k] +=
                shares[vertex] * total[k];
        }
    }
}

static void keep_apart(field entry, scene_force force, const double *shares, scene_body *body) {
    scene_description *scene = body->scene;
    scene->own_forces =
        field_extend(entry, scene->own_forces, scene->own_force_count, 1, sizeof force);
    if (!field_ok(entry)) {
        return;
    }
    int loaded = 0;
    for (int vertex = 0; vertex < body->mesh->vertex_count; vertex++) {
        loaded += shares[vertex] != 0;
    }
    force.vertices = field_allocate(entry, loaded, sizeof *force.vertices);
    force.shares = field_allocate(entry, loaded, sizeof *force.shares);
    for (int vertex = 0; field_ok(entry) && vertex < body->mesh->vertex_count; vertex++) {
        if (shares[vertex] != 0) {
            force.vertices[force.count] = scene_body_vertex(body, vertex);
            force.shares[force.count++] = shares[vertex];
        }
    }
    scene->own_forces[scene->own_force_count++] = force;
}

// Returns the number of strays.
static int read_force(field entry, const condense_mesh_boundary *boundary, scene_body *body) {
    field_object(entry, FIELD_NAMES("box", "set", "force", "curve"));
    scene_force force = {.curve = scene_read_curve(entry, body->scene)};
    field_vector(field_member(entry, "force"), body->mesh->dimension, force.total);
    const scene_selection selection = scene_select(entry, body);
    double *shares = field_allocate(entry, body->mesh->vertex_count, sizeof *shares);
    const int strays = field_ok(entry) ? spread_force(body->mesh, boundary, &selection, shares) : 0;
    if (strays < 0) {
        field_fail(entry, "out of memory");
    }
    if (field_ok(entry) && force.curve.count > 0) {
        keep_apart(entry, force, shares, body);
    } else if (field_ok(entry)) {
        add_to_others(force.total, shares, body);
    }
    free(shares);
    free(selection.vertices);
    return strays;
}

void scene_read_forces(scene_body *body) {
    const field list = field_member(body->keys, "forces");
    const int entry_count = field_list(list, SCENE_MAX_ENTRIES);
    if (entry_count == 0) {
        return;
    }
    const condense_mesh_boundary *boundary = files_boundary(body->form, list);
    int with_strays[SCENE_MAX_ENTRIES], with_strays_count = 0;
    long long all_strays = 0;
    for (int index = 0; index < entry_count && field_ok(list); index++) {
        const int strays = read_force(field_item(list, index), boundary, body);
        if (strays > 0) {
            with_strays[with_strays_count++] = index;
            all_strays += strays;
        }
    }
    if (all_strays > 0) {
        scene_note(body->scene, body->keys,
                   "vertices in a force's box that lie off the face or the volume that it loads, "
                   "and take none of it: %lld (forces[%s])",
                   all_strays, scene_list_numbers(with_strays, with_strays_count).text);
    }
}
