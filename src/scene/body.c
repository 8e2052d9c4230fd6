// The bodies, joined into one mesh. A first pass opens their files, a second chooses their
// elements, and a third reads each body's other keys into its part of the scene. A new key needs a
// name in SCENE_BODY_KEYS, and a reader in read_body.
#include "scene/fingerprint.h"
#include "scene/rounding.h"
#include "scene/sections.h"

#include <limits.h>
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

static scene_file *open_file(field keys, scene_description *scene) {
    const field name = field_member(keys, "mesh"), flat = field_member(keys, "flat_elements");
    const bool drop_flat = flat.json && field_choice(flat, FIELD_NAMES("refuse", "drop")) == 1;
    const bool is_shell = field_member(keys, "shell").json;
    scene_file *file = (is_shell ? files_open_sheet : files_open)(scene->files, name);
    if (!file) {
        return NULL;
    }
    const condense_mesh_survey *survey = file->survey;
    if (!is_shell && file->mesh->cell_dimension != file->mesh->dimension) {
        field_fail(name,
                   "%s is a surface, not a solid: fill it with tets, using TetGen or Gmsh, or make "
                   "it a sheet with \"shell\"",
                   file->path);
    } else if (survey->degenerate > 0 && !drop_flat) {
        field_fail(name,
                   "flat elements: %d (numbers %s); mend the mesh, or add \"flat_elements\": "
                   "\"drop\" to the %s",
                   survey->degenerate,
                   scene_list_numbers(survey->degenerate_numbers, survey->degenerate).text,
                   scene->entry_count > 0 ? "body" : "scene");
    }
    return field_ok(name) ? file : NULL;
}

// Whether any of its elements would be too stiff in its material.
static bool locks(const scene_body *body) {
    const scene_description *scene = body->scene;
    const condense_mesh *mesh = body->file->mesh;
    const int *material_of = scene->material_of + body->first.element;
    for (int element = 0; element < mesh->element_count; element++) {
        if (condense_fem_locks(mesh->cells.kinds[element],
                               &scene->materials[material_of[element]])) {
            return true;
        }
    }
    return false;
}

static void choose_elements(scene_body *body, const scene_material *fallback) {
    const field order = field_member(body->keys, "order");
    body->order = order.json ? field_integer(order, 1, 2) : body->scene->as_first_release ? 1 : 0;
    scene_read_materials(body, fallback);
    if (body->order == 2 && scene_body_is_shell(body)) {
        field_fail(order, "a sheet has triangles of order 1");
    }
    if (field_ok(order)) {
        const bool raised = body->order == 0 && !scene_body_is_shell(body) && locks(body);
        body->form = files_form(body->file, raised ? 2 : body->order, order);
    }
}

typedef struct {
    long long nodes; // of all cells
    bool has_groups;
} tally;

static void check_size(field keys, int vertices, int elements) {
    if (vertices > CONDENSE_MESH_MAX_VERTICES || elements > CONDENSE_MESH_MAX_ELEMENTS) {
        field_fail(keys,
                   "the bodies so far have %d vertices and %d elements; the limits are %d and %d",
                   vertices, elements, CONDENSE_MESH_MAX_VERTICES, CONDENSE_MESH_MAX_ELEMENTS);
    }
}

// Counts the next body into the scene's mesh. Until all are counted, `added` starts from 0.
static void count_body(scene_body *body, int index, tally *total) {
    scene_description *scene = body->scene;
    const condense_mesh *own = body->form->mesh;
    condense_mesh *all = scene->mesh;
    const int corners = own->order == 1 ? own->corners : 0;
    all->corners = index == 0 || all->corners == corners ? corners : 0;
    all->order = own->order > all->order ? own->order : all->order;
    all->vertex_count += own->vertex_count;
    total->nodes += own->cells.starts[own->element_count];
    total->has_groups |= own->group_count > 0;
    check_size(body->keys, all->vertex_count, body->first.element + own->element_count);
    if (total->nodes > INT_MAX) {
        field_fail(body->keys, "the elements so far list %lld nodes; the limit is %d", total->nodes,
                   INT_MAX);
    }
    if (scene->entry_count <= 1) {
        all->vertex_sets = own->vertex_sets;
        all->vertex_set_count = own->vertex_set_count;
    }
    scene->offsets[index + 1].added = all->vertex_count - scene->offsets[index + 1].vertex;
}

static scene_body open_body(field root, int index, scene_description *scene) {
    const field keys = keys_of(root, scene, index);
    if (scene->entry_count > 0) {
        field_object(keys, KEYS);
    }
    const scene_body body = {.scene = scene,
                             .keys = keys,
                             .entry = scene->entry_count > 0 ? index : -1,
                             .first = scene->offsets[index],
                             .file = open_file(keys, scene)};
    if (!body.file) {
        return body;
    }
    const condense_mesh *own = body.file->mesh;
    condense_mesh *all = scene->mesh;
    if (index > 0 && all->dimension != own->dimension) {
        field_fail(field_member(keys, "mesh"), "%s has %d dimensions, and bodies[0] has %d",
                   body.file->path, own->dimension, all->dimension);
    }
    all->dimension = all->cell_dimension = own->dimension;
    all->element_count += own->element_count;
    scene->offsets[index + 1] = (scene_offsets){.vertex = body.first.vertex + own->vertex_count,
                                                .element = all->element_count};
    check_size(keys, scene->offsets[index + 1].vertex, all->element_count);
    return body;
}

// The materials come before the vertices are counted, since they can call for a higher order.
static tally choose_all_elements(field root, scene_body *bodies, scene_description *scene) {
    const field shared = field_member(root, "material");
    const bool has_fallback = scene->entry_count > 0 && shared.json;
    const scene_material fallback =
        has_fallback ? scene_read_material(shared, NULL, scene) : (scene_material){0};
    scene->material_of = field_allocate(root, scene->mesh->element_count, sizeof(int));
    tally total = {0};
    for (int index = 0; index < scene_body_count(scene) && field_ok(root); index++) {
        choose_elements(&bodies[index], has_fallback ? &fallback : NULL);
        if (field_ok(root)) {
            count_body(&bodies[index], index, &total);
        }
    }
    return total;
}

static void allocate_arrays(field root, tally total, scene_description *scene) {
    condense_mesh *mesh = scene->mesh;
    const size_t vertices = mesh->vertex_count, elements = mesh->element_count;
    mesh->positions = field_allocate(root, vertices, mesh->dimension * sizeof(double));
    mesh->cells = scene_allocate_cells(root, elements, total.nodes);
    mesh->elements = mesh->corners ? (int *)mesh->cells.nodes : NULL;
    mesh->element_numbers = field_allocate(root, elements, sizeof(int));
    mesh->element_groups = total.has_groups ? field_allocate(root, elements, sizeof(int)) : NULL;
    scene->used = field_allocate(root, vertices, sizeof *scene->used);
    scene->launches = field_allocate(root, scene_body_count(scene), sizeof *scene->launches);
    scene->pins.vertices = field_allocate(root, vertices, sizeof *scene->pins.vertices);
    scene->pins.axes = field_allocate(root, vertices, sizeof *scene->pins.axes);
    scene->pins.owners = field_allocate(root, vertices, sizeof *scene->pins.owners);
}

static void copy_elements(scene_body *body) {
    const condense_mesh *own = body->mesh;
    condense_mesh *all = body->scene->mesh;
    const size_t first = body->first.element, count = own->element_count;
    for (int element = 0; element < own->element_count; element++) {
        scene_body_put_cell(body, &all->cells, body->first.element + element,
                            scene_cell_at(&own->cells, element));
    }
    for (int i = 0; i < own->cells.starts[count]; i++) {
        body->used[own->cells.nodes[i]] = true;
    }
    memcpy(all->element_numbers + first, own->element_numbers, count * sizeof(int));
    if (all->element_groups) {
        memcpy(all->element_groups + first, own->element_groups, count * sizeof(int));
    }
}

// Scales the file's positions, turns them and shifts them.
static void place(scene_body *body) {
    const condense_mesh *mesh = body->mesh;
    scene_scale_mesh(body->keys, body->form->mesh, mesh->positions);
    rounding_start(body);
    const scene_motion placing = scene_read_motion(body->keys, body->scene);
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

static void copy_vertices(const scene_body *body) {
    const size_t dimension = body->mesh->dimension;
    for (int own = 0; own < body->mesh->vertex_count; own++) {
        const int vertex = scene_body_vertex(body, own);
        memcpy(body->scene->mesh->positions + vertex * dimension,
               body->mesh->positions + own * dimension, dimension * sizeof(double));
        body->scene->used[vertex] = body->used[own];
    }
}

static void read_body(const scene_body *bodies, int index) {
    scene_body body = bodies[index];
    scene_description *scene = body.scene;
    condense_mesh mesh = *body.form->mesh;
    mesh.positions = field_allocate(body.keys, mesh.vertex_count, mesh.dimension * sizeof(double));
    body.used = field_allocate(body.keys, mesh.vertex_count, sizeof *body.used);
    body.mesh = &mesh;
    const bool first_use = !body.file->described;
    fingerprint_add_mesh(scene, body.keys, body.file->checksum);
    scene_note_file(scene, body.keys, body.file);
    if (first_use && body.order == 0 && body.form->mesh != body.file->mesh) {
        scene_note(scene, body.keys,
                   "first-order elements of this shape would lock in this material, and are raised "
                   "to second order; \"order\": 1 keeps them");
    }
    if (field_ok(body.keys)) {
        copy_elements(&body);
        place(&body);
        copy_vertices(&body);
    }
    if (field_ok(body.keys)) {
        scene_find_parts(&body, first_use);
        scene->launches[index] = scene_read_launch(&body);
        scene_read_shell(&body);
        scene_read_attachments(&body, bodies);
        scene_read_pins(&body);
        scene_read_forces(&body);
        scene_read_pressures(&body);
    }
    free(mesh.positions);
    free(body.used);
    free(body.rounding.limits);
}

void scene_read_bodies(field root, scene_description *scene) {
    scene->entry_count = count_entries(root);
    const int count = scene_body_count(scene);
    scene->mesh = field_allocate(root, 1, sizeof *scene->mesh);
    scene->offsets = field_allocate(root, count + 1, sizeof *scene->offsets);
    scene_body *bodies = field_allocate(root, count, sizeof *bodies);
    for (int index = 0; index < count && field_ok(root); index++) {
        bodies[index] = open_body(root, index, scene);
    }
    const tally total = field_ok(root) ? choose_all_elements(root, bodies, scene) : (tally){0};
    if (field_ok(root)) {
        for (int index = 0; index <= count; index++) {
            scene->offsets[index].added += scene->offsets[count].vertex;
        }
        for (int index = 0; index < count; index++) {
            bodies[index].first = scene->offsets[index];
        }
        allocate_arrays(root, total, scene);
    }
    for (int index = 0; index < count && field_ok(root); index++) {
        read_body(bodies, index);
    }
    if (field_ok(root)) {
        scene_pack_pins(scene);
        scene_gather_solids(root, scene);
        scene_anchor_ties(bodies);
    }
    free(bodies);
}

int scene_body_of(const scene_description *scene, int vertex) {
    const scene_offsets *offsets = scene->offsets;
    const bool added = vertex >= offsets[0].added;
    int body = 0;
    while (vertex >= (added ? offsets[body + 1].added : offsets[body + 1].vertex)) {
        body++;
    }
    return body;
}
