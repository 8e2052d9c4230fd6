// The keys "material" and "materials".
#include "scene/sections.h"

static condense_fem_model read_model(field name) {
    enum { MOST_MODELS = 16 };
    const char *names[MOST_MODELS + 1] = {NULL};
    for (int model = 0; model < MOST_MODELS; model++) {
        names[model] = condense_fem_model_name((condense_fem_model)model);
    }
    return (condense_fem_model)field_choice(name, names);
}

// What an override leaves out stays as `material` has it.
static void read_material(field entry, bool is_override, condense_fem_material *material) {
    const field model = field_member(entry, "model"), young = field_member(entry, "young");
    const field poisson = field_member(entry, "poisson"), density = field_member(entry, "density");
    const field damping = field_member(entry, "damping");
    if (model.json) {
        material->model = read_model(model);
    }
    if (young.json || !is_override) {
        material->young = field_positive(young);
    }
    if (poisson.json || !is_override) {
        material->poisson = field_number(poisson);
    }
    if (!(material->poisson > -1 && material->poisson < 0.5)) {
        field_fail(poisson, "must be above -1 and below 0.5, not %g", material->poisson);
    }
    if (density.json || !is_override) {
        material->density = field_positive(density);
    }
    if (damping.json) {
        material->damping = field_not_negative(damping);
    }
}

#define MATERIAL_KEYS "model", "young", "poisson", "density", "damping"

condense_fem_material scene_read_material(field entry, const condense_fem_material *fallback) {
    condense_fem_material material = {.size = sizeof material};
    if (fallback) {
        material = *fallback;
    }
    if (entry.json || !fallback) {
        field_object(entry, FIELD_NAMES(MATERIAL_KEYS));
        read_material(entry, fallback != NULL, &material);
    }
    return material;
}

void scene_read_materials(scene_body *body, const condense_fem_material *fallback) {
    scene_description *scene = body->scene;
    const field list = field_member(body->keys, "materials");
    const int first = scene->material_count, count = 1 + field_list(list, SCENE_MAX_ENTRIES);
    scene->materials = field_extend(list, scene->materials, first, count, sizeof *scene->materials);
    if (!field_ok(list)) {
        return;
    }
    scene->material_count += count;
    condense_fem_material *materials = scene->materials + first;
    int *material_of = scene->material_of + body->first.element;
    materials[0] = scene_read_material(field_member(body->keys, "material"), fallback);
    for (int element = 0; element < body->mesh->element_count; element++) {
        material_of[element] = first;
    }

    const condense_mesh_set *groups[1 + SCENE_MAX_ENTRIES];
    for (int m = 1; m < count && field_ok(list); m++) {
        const field entry = field_item(list, m - 1), name = field_member(entry, "group");
        field_object(entry, FIELD_NAMES("group", MATERIAL_KEYS));
        materials[m] = materials[0];
        read_material(entry, true, &materials[m]);
        groups[m] = scene_find_group(name, body);
        for (int earlier = 1; earlier < m; earlier++) {
            if (groups[earlier] == groups[m]) {
                field_fail(name, "materials[%d] already has this group", earlier - 1);
            }
        }
        for (int i = 0; groups[m] && i < groups[m]->count; i++) {
            material_of[groups[m]->members[i]] = first + m;
        }
    }
}
