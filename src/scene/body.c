// The body: its mesh and its materials.
#include "scene/fingerprint.h"
#include "scene/rounding.h"
#include "scene/sections.h"

#include <stdlib.h>
#include <string.h>

const char *scene_list_numbers(const int *numbers, int count, scene_message *list) {
    enum { MOST_LISTED = 20 };
    size_t length = 0;
    list->text[0] = '\0';
    for (int i = 0; i < count && i < MOST_LISTED; i++) {
        const char *after = i == count - 1 ? "" : i == MOST_LISTED - 1 ? ", ..." : ", ";
        length +=
            snprintf(list->text + length, sizeof list->text - length, "%d%s", numbers[i], after);
    }
    return list->text;
}

const char *scene_notice(const scene_description *scene, int index) {
    const int own = index - scene->mesh->notice_count;
    if (own < 0) {
        return scene->mesh->notices[index];
    }
    return own < scene->notice_count ? scene->notices[own].text : NULL;
}

static condense_mesh *open_mesh(field name, const char *scene_path) {
    const char *relative = field_text(name), *slash = strrchr(scene_path, '/');
    const int folder_length = slash && relative[0] != '/' ? (int)(slash + 1 - scene_path) : 0;
    char *path = NULL;
    if (!field_ok(name) || asprintf(&path, "%.*s%s", folder_length, scene_path, relative) < 0) {
        field_fail(name, "out of memory");
        return NULL;
    }
    scene_message cause;
    condense_mesh *mesh = condense_mesh_read(path, cause.text, sizeof cause.text);
    if (!mesh) {
        field_fail(name, "%s", cause.text);
    } else if (mesh->corners != mesh->dimension + 1) {
        field_fail(name, "%s is a surface, not a solid: fill it with tets, using TetGen or Gmsh",
                   path);
    }
    free(path);
    return mesh;
}

static void handle_defects(field name, bool drop_flat, scene_description *scene) {
    condense_mesh_survey *survey = condense_mesh_take_survey(scene->mesh);
    if (!survey) {
        field_fail(name, "out of memory");
        return;
    }
    scene_message list;
    if (survey->folded > 0) {
        scene_fail(
            scene_new_notice(scene),
            "folded elements, which overlap their neighbours and count as solid: %d (numbers %s)",
            survey->folded, scene_list_numbers(survey->folded_numbers, survey->folded, &list));
    }
    const int flat = survey->degenerate;
    scene->bodies.count = flat == 0 ? survey->components : 0; // flat elements may be all that joins
    scene_list_numbers(survey->degenerate_numbers, flat, &list);
    if (flat == scene->mesh->element_count) {
        field_fail(name, "no element has any volume");
    } else if (flat > 0 && !drop_flat) {
        field_fail(name,
                   "flat elements: %d (numbers %s); mend the mesh, or add \"flat_elements\": "
                   "\"drop\" to the scene",
                   flat, list.text);
    } else if (flat > 0 && condense_mesh_drop_degenerate(scene->mesh) < 0) {
        field_fail(name, "out of memory");
    } else if (flat > 0) {
        scene_fail(scene_new_notice(scene), "flat elements dropped: %d (numbers %s)", flat,
                   list.text);
    }
    condense_mesh_free_survey(survey);
}

void scene_read_mesh(field root, const char *scene_path, scene_description *scene) {
    const field name = field_member(root, "mesh"), scale = field_member(root, "scale");
    const field flat = field_member(root, "flat_elements");
    const double factor = scale.json ? field_positive(scale) : 1;
    const bool drop_flat = flat.json && field_choice(flat, FIELD_NAMES("refuse", "drop")) == 1;
    condense_mesh *mesh = scene->mesh = open_mesh(name, scene_path);
    if (!mesh || !field_ok(root)) {
        return;
    }
    fingerprint_add_mesh(scene);
    for (size_t i = 0; i < (size_t)mesh->vertex_count * mesh->dimension; i++) {
        mesh->positions[i] *= factor;
    }
    handle_defects(name, drop_flat, scene);
    scene->used = field_allocate(name, mesh->vertex_count, sizeof *scene->used);
    if (!field_ok(root)) {
        return;
    }
    for (size_t i = 0; i < (size_t)mesh->element_count * mesh->corners; i++) {
        scene->used[mesh->elements[i]] = true;
    }
    rounding_start(scene);
    if (scene->bodies.count != 1) {
        scene_find_bodies(name, scene);
    }
}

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

void scene_read_materials(field root, scene_description *scene) {
    const condense_mesh *mesh = scene->mesh;
    const field base = field_member(root, "material"), list = field_member(root, "materials");
    scene->material_count = 1 + field_list(list, SCENE_MAX_ENTRIES);
    scene->materials = field_allocate(base, scene->material_count, sizeof *scene->materials);
    scene->material_of = field_allocate(base, mesh->element_count, sizeof *scene->material_of);
    if (!field_object(base, FIELD_NAMES(MATERIAL_KEYS))) {
        return;
    }
    scene->materials[0].size = sizeof scene->materials[0];
    read_material(base, false, &scene->materials[0]);

    const condense_mesh_set *groups[1 + SCENE_MAX_ENTRIES] = {NULL};
    for (int m = 1; m < scene->material_count && field_ok(root); m++) {
        const field entry = field_item(list, m - 1), name = field_member(entry, "group");
        field_object(entry, FIELD_NAMES("group", MATERIAL_KEYS));
        scene->materials[m] = scene->materials[0];
        read_material(entry, true, &scene->materials[m]);
        groups[m] = scene_find_group(name, scene);
        for (int earlier = 1; earlier < m; earlier++) {
            if (groups[earlier] == groups[m]) {
                field_fail(name, "materials[%d] already has this group", earlier - 1);
            }
        }
        for (int i = 0; groups[m] && i < groups[m]->count; i++) {
            scene->material_of[groups[m]->members[i]] = m;
        }
    }
}
