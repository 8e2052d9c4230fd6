// The bodies, joined into one mesh. A first pass opens their files and counts, and a second reads
// each body's keys into its part of the scene. A new key needs a name in SCENE_BODY_KEYS, and a
// reader in read_body.
#include "scene/fingerprint.h"
#include "scene/rounding.h"
#include "scene/sections.h"

#include <stdlib.h>
#include <string.h>

static const char *const KEYS[] = {"material", SCENE_BODY_KEYS, NULL};

static field keys_of(field root, const scene_description *scene, int index) {
    return scene->entry_count > 0 ? field_item(field_member(root, "bodies"), index) : root;
}

static int count_entries(field root) {
    const field list = field_member(root, "bodies");
    const int count = field_list(list, SCENE_MAX_BODIES);
    if (!list.json) {
        return 0;
    }
    if (count == 0) {
        field_fail(list, "needs at least one entry");
    }
    for (const char *const *key = FIELD_NAMES(SCENE_BODY_KEYS); *key; key++) {
        const field misplaced = field_member(root, *key);
        if (misplaced.json) {
            field_fail(misplaced, "describes one body, so it belongs in an entry of \"bodies\"");
        }
    }
    return count;
}

static scene_file *open_solid(field keys, scene_description *scene) {
    const field name = field_member(keys, "mesh"), flat = field_member(keys, "flat_elements");
    const bool drop_flat = flat.json && field_choice(flat, FIELD_NAMES("refuse", "drop")) == 1;
    scene_file *file = files_open(scene->files, name);
    if (!file) {
        return NULL;
    }
    const condense_mesh_survey *survey = file->survey;
    scene_message list;
    if (file->mesh->corners != file->mesh->dimension + 1) {
        field_fail(name, "%s is a surface, not a solid: fill it with tets, using TetGen or Gmsh",
                   file->path);
    } else if (survey->degenerate > 0 && !drop_flat) {
        field_fail(name,
                   "flat elements: %d (numbers %s); mend the mesh, or add \"flat_elements\": "
                   "\"drop\" to the %s",
                   survey->degenerate,
                   scene_list_numbers(survey->degenerate_numbers, survey->degenerate, &list),
                   scene->entry_count > 0 ? "body" : "scene");
    }
    return field_ok(name) ? file : NULL;
}

// Counts the next body into the scene's mesh, and returns whether it has groups.
static bool count_body(field keys, scene_description *scene) {
    const scene_file *file = open_solid(keys, scene);
    if (!file) {
        return false;
    }
    const condense_mesh *own = file->mesh;
    condense_mesh *all = scene->mesh;
    if (all->dimension != 0 && all->dimension != own->dimension) {
        field_fail(field_member(keys, "mesh"), "%s has %d dimensions, and bodies[0] has %d",
                   file->path, own->dimension, all->dimension);
    }
    all->dimension = own->dimension;
    all->corners = own->corners;
    all->vertex_count += own->vertex_count;
    all->element_count += own->element_count;
    if (all->vertex_count > CONDENSE_MESH_MAX_VERTICES ||
        all->element_count > CONDENSE_MESH_MAX_ELEMENTS) {
        field_fail(keys,
                   "the bodies so far have %d vertices and %d elements; the limits are %d and %d",
                   all->vertex_count, all->element_count, CONDENSE_MESH_MAX_VERTICES,
                   CONDENSE_MESH_MAX_ELEMENTS);
    }
    if (scene->entry_count <= 1) {
        all->vertex_sets = own->vertex_sets;
        all->vertex_set_count = own->vertex_set_count;
    }
    return own->group_count > 0;
}

static void allocate_arrays(field root, bool has_groups, scene_description *scene) {
    condense_mesh *mesh = scene->mesh;
    const size_t vertices = mesh->vertex_count, elements = mesh->element_count;
    mesh->positions = field_allocate(root, vertices, mesh->dimension * sizeof(double));
    mesh->elements = field_allocate(root, elements, mesh->corners * sizeof(int));
    mesh->element_numbers = field_allocate(root, elements, sizeof(int));
    mesh->element_groups = has_groups ? field_allocate(root, elements, sizeof(int)) : NULL;
    scene->used = field_allocate(root, vertices, sizeof *scene->used);
    scene->material_of = field_allocate(root, elements, sizeof *scene->material_of);
    scene->pins.vertices = field_allocate(root, vertices, sizeof *scene->pins.vertices);
    scene->pins.axes = field_allocate(root, vertices, sizeof *scene->pins.axes);
    scene->pins.owners = field_allocate(root, vertices, sizeof *scene->pins.owners);
}

static void copy_elements(scene_body *body) {
    const condense_mesh *own = body->mesh;
    condense_mesh *all = body->scene->mesh;
    const size_t first = body->first.element, count = own->element_count;
    for (size_t i = 0; i < count * own->corners; i++) {
        all->elements[first * own->corners + i] = body->first.vertex + own->elements[i];
        body->used[own->elements[i]] = true;
    }
    memcpy(all->element_numbers + first, own->element_numbers, count * sizeof(int));
    if (all->element_groups) {
        memcpy(all->element_groups + first, own->element_groups, count * sizeof(int));
    }
}

// Scales the file's positions, turns them and shifts them.
static void place(scene_body *body) {
    const condense_mesh *mesh = body->mesh;
    scene_scale_mesh(body->keys, body->file->mesh, mesh->positions);
    rounding_start(body);
    const scene_motion placing = scene_read_motion(body->keys, mesh->dimension);
    if (!scene_is_motion(&placing)) {
        return;
    }
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++) {
        double scaled[3], placed[3];
        scene_point(mesh, mesh->positions, vertex, scaled);
        scene_move(&placing, 1, scaled, placed);
        memcpy(mesh->positions + (size_t)vertex * mesh->dimension, placed,
               mesh->dimension * sizeof(double));
    }
    rounding_place(body, &placing);
}

static void read_body(field root, int index, const condense_fem_material *fallback,
                      scene_description *scene) {
    const field keys = keys_of(root, scene, index);
    scene_file *file = files_open(scene->files, field_member(keys, "mesh"));
    const scene_offsets first = scene->offsets[index];
    condense_mesh mesh = *file->mesh;
    mesh.positions = scene->mesh->positions + (size_t)first.vertex * mesh.dimension;
    scene_body body = {.scene = scene,
                       .keys = keys,
                       .entry = scene->entry_count > 0 ? index : -1,
                       .first = first,
                       .file = file,
                       .mesh = &mesh,
                       .used = scene->used + first.vertex};
    const bool first_use = !file->described;
    fingerprint_add_mesh(scene, keys, file->checksum);
    scene_note_file(scene, keys, file);
    copy_elements(&body);
    place(&body);
    if (field_ok(keys)) {
        scene_find_parts(&body, first_use);
        scene_read_materials(&body, fallback);
        scene_read_velocities(&body);
        scene_read_pins(&body);
        scene_read_forces(&body);
    }
    free(body.rounding.limits);
}

void scene_read_bodies(field root, scene_description *scene) {
    scene->entry_count = count_entries(root);
    const int count = scene->entry_count > 0 ? scene->entry_count : 1;
    scene->mesh = field_allocate(root, 1, sizeof *scene->mesh);
    scene->offsets = field_allocate(root, count + 1, sizeof *scene->offsets);
    bool has_groups = false;
    for (int index = 0; index < count && field_ok(root); index++) {
        const field keys = keys_of(root, scene, index);
        if (scene->entry_count > 0) {
            field_object(keys, KEYS);
        }
        has_groups |= count_body(keys, scene);
        scene->offsets[index + 1] =
            (scene_offsets){scene->mesh->vertex_count, scene->mesh->element_count};
    }
    if (!field_ok(root)) {
        return;
    }
    allocate_arrays(root, has_groups, scene);

    const field shared = field_member(root, "material");
    const bool has_fallback = scene->entry_count > 0 && shared.json;
    const condense_fem_material fallback =
        has_fallback ? scene_read_material(shared, NULL) : (condense_fem_material){0};
    for (int index = 0; index < count && field_ok(root); index++) {
        read_body(root, index, has_fallback ? &fallback : NULL, scene);
    }
    if (field_ok(root)) {
        scene_pack_pins(scene);
    }
}
