#include "scene/fingerprint.h"

#include <string.h>
#include <zlib.h>

uint32_t fingerprint_mix(uint32_t sum, const void *data, size_t count, size_t size) {
    return data ? (uint32_t)crc32_z(sum, data, count * size) : sum;
}

static uint32_t sum_text(const char *text) { return fingerprint_mix(0, text, strlen(text), 1); }

uint32_t fingerprint_mesh(const condense_mesh *mesh) {
    uint32_t sum =
        fingerprint_mix(0, mesh->positions, mesh->vertex_count, mesh->dimension * sizeof(double));
    sum = fingerprint_mix(sum, mesh->plane_stress ? &mesh->thickness : NULL, 1, sizeof(double));
    return fingerprint_mix(sum, mesh->cells.nodes, mesh->cells.starts[mesh->element_count],
                           sizeof(int));
}

void fingerprint_add_mesh(scene_description *scene, field owner, uint32_t checksum) {
    // CRCs are linear, and their sum can miss a swap of two meshes. A product does not.
    scene->fingerprint += checksum * (2 * sum_text(owner.path) + 1);
}

void fingerprint_add_set(scene_description *scene, field name, const condense_mesh_set *set) {
    scene->fingerprint +=
        fingerprint_mix(sum_text(name.path), set->members, set->count, sizeof(int));
}

static void forget_paths(const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_object_del(json_array_get(list, i), "mesh");
    }
}

void fingerprint_add_keys(scene_description *scene, field root) {
    json_object_del(root.json, "mesh");
    json_object_del(root.json, "picture");
    json_object_del(root.json, "modes");
    forget_paths(json_object_get(root.json, "bodies"));
    forget_paths(json_object_get(root.json, "obstacles"));
    // Jansson's own choice of digits differs between its releases.
    scene->keys = json_dumps(root.json, JSON_COMPACT | JSON_SORT_KEYS | JSON_REAL_PRECISION(17));
    if (scene->keys) {
        scene->fingerprint += sum_text(scene->keys);
    } else {
        field_fail(root, "out of memory");
    }
}

scene_load_sums fingerprint_loads(const condense_mesh *mesh, const scene_pins *pins,
                                  const double *forces) {
    enum { BLOCK = 256 };
    scene_load_sums sums = {.pins = fingerprint_mix(0, pins->vertices, pins->count, sizeof(int))};
    sums.pins = fingerprint_mix(sums.pins, pins->owners, pins->count, sizeof *pins->owners);
    const size_t count = forces ? (size_t)mesh->vertex_count * mesh->dimension : 0;
    for (size_t start = 0; start < count; start += BLOCK) {
        float rounded[BLOCK] = {0}; // so that the order of a sum does not count
        for (size_t i = start; i < count && i < start + BLOCK; i++) {
            rounded[i - start] = (float)forces[i];
        }
        sums.forces = fingerprint_mix(sums.forces, rounded, BLOCK, sizeof *rounded);
    }
    return sums;
}
