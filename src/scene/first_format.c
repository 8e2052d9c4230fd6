// Runs of format 1, which 0.1.0 saved, have a fingerprint that also covers the pins and forces as
// that release found them. This finds them again by its rules, to the bit, and must not follow any
// change to the readers.
#include "scene/fingerprint.h"
#include "scene/selection.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_in_box(const json_t *box, const double *point, int dimension) {
    bool inside = true;
    for (int k = 0; box && k < dimension; k++) {
        const double low = json_number_value(json_array_get(json_array_get(box, 0), k));
        const double high = json_number_value(json_array_get(json_array_get(box, 1), k));
        inside &= point[k] >= low - 4 * DBL_EPSILON * fabs(low) &&
                  point[k] <= high + 4 * DBL_EPSILON * fabs(high);
    }
    return inside;
}

static int select_vertices(field entry, const scene_description *scene, int *vertices) {
    const condense_mesh *mesh = scene->mesh;
    const json_t *box = json_object_get(entry.json, "box");
    const field name = field_member(entry, "set");
    const condense_mesh_set *set =
        name.json ? scene_look_up_set(name, mesh->vertex_sets, mesh->vertex_set_count) : NULL;
    int count = 0;
    for (int i = 0; i < (set ? set->count : mesh->vertex_count); i++) {
        const int vertex = set ? set->members[i] : i;
        const double *point = mesh->positions + (size_t)vertex * mesh->dimension;
        if (scene->used[vertex] && is_in_box(box, point, mesh->dimension)) {
            vertices[count++] = vertex;
        }
    }
    return count;
}

// Each coordinate belongs to the first entry that holds it.
static void find_pins(field list, const scene_description *scene, scene_pins *pins) {
    static const char *const LETTERS[] = {"xX", "yY", "zZ"};
    const condense_mesh *mesh = scene->mesh;
    memset(pins->owners, -1, mesh->vertex_count * sizeof *pins->owners);
    for (int index = (int)json_array_size(list.json) - 1; index >= 0; index--) {
        const field entry = field_item(list, index);
        const char *axes = json_string_value(json_object_get(entry.json, "axes"));
        const int count = select_vertices(entry, scene, pins->vertices);
        for (int k = 0; k < 3 && k < mesh->dimension; k++) {
            const bool held = !axes || strpbrk(axes, LETTERS[k]);
            for (int i = 0; held && i < count; i++) {
                pins->owners[pins->vertices[i]][k] = index;
            }
        }
    }
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++) {
        const int *owners = pins->owners[vertex];
        if (owners[0] >= 0 || owners[1] >= 0 || owners[2] >= 0) {
            memmove(pins->owners[pins->count], owners, sizeof *pins->owners);
            pins->vertices[pins->count++] = vertex;
        }
    }
}

// In equal shares.
static void find_forces(field list, const scene_description *scene, int *vertices, double *forces) {
    const int dimension = scene->mesh->dimension;
    for (int index = 0; forces && index < (int)json_array_size(list.json); index++) {
        const field entry = field_item(list, index);
        double total[3];
        field_point(field_member(entry, "force"), dimension, total);
        const int count = select_vertices(entry, scene, vertices);
        for (int i = 0; i < count; i++) {
            for (int k = 0; k < dimension; k++) {
                forces[(size_t)vertices[i] * dimension + k] += total[k] / count;
            }
        }
    }
}

static uint32_t sum_scene(const char *text, const scene_description *scene, const scene_pins *pins,
                          const double *forces) {
    const condense_mesh *mesh = scene->mesh;
    const size_t vector_size = mesh->dimension * sizeof(double);
    uint32_t sum = fingerprint_mix(0, text, strlen(text), 1);
    sum = fingerprint_mix(sum, mesh->positions, mesh->vertex_count, vector_size);
    sum = fingerprint_mix(sum, mesh->elements, mesh->element_count, mesh->corners * sizeof(int));
    sum = fingerprint_mix(sum, scene->material_of, mesh->element_count, sizeof(int));
    sum = fingerprint_mix(sum, pins->vertices, pins->count, sizeof(int));
    sum = fingerprint_mix(sum, pins->owners, pins->count, sizeof *pins->owners);
    return fingerprint_mix(sum, forces, mesh->vertex_count, vector_size);
}

bool scene_recall_first_format(const scene_description *scene, uint32_t *fingerprint,
                               scene_load_sums *loads) {
    const condense_mesh *mesh = scene->mesh;
    scene_message error = {""};
    const field root = {.json = json_loads(scene->keys, JSON_DECODE_INT_AS_REAL, NULL),
                        .error = &error};
    if (!scene->collisions) { // which says what 0.1.0 did without the key
        json_object_del(root.json, "collisions");
    }
    if (json_number_value(json_object_get(root.json, "order")) == 1) { // likewise
        json_object_del(root.json, "order");
    }
    if (json_is_false(json_object_get(root.json, "plane_stress"))) {
        json_object_del(root.json, "plane_stress");
    }
    char *text = json_dumps(root.json, JSON_COMPACT | JSON_SORT_KEYS);
    scene_pins pins = {.vertices = field_allocate(root, mesh->vertex_count, sizeof *pins.vertices),
                       .owners = field_allocate(root, mesh->vertex_count, sizeof *pins.owners)};
    double *forces =
        scene->forces ? field_allocate(root, mesh->vertex_count, mesh->dimension * sizeof(double))
                      : NULL;
    const bool allocated = text && field_ok(root);
    if (allocated) {
        find_forces(field_member(root, "forces"), scene, pins.vertices, forces);
        find_pins(field_member(root, "pins"), scene, &pins);
        *fingerprint = sum_scene(text, scene, &pins, forces);
        *loads = fingerprint_loads(mesh, &pins, forces);
    }
    free(forces);
    free(pins.vertices);
    free(pins.owners);
    free(text);
    json_decref(root.json);
    return allocated;
}
