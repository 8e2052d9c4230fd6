// The keys "material", "materials" and "plane_stress".
#include "scene/sections.h"

#include <string.h>

#define ELASTIC_KEYS "young", "poisson", "bulk", "c10", "c01", "c20", "c30", "mu", "alpha"
#define MATERIAL_KEYS "model", ELASTIC_KEYS, "density", "damping", "fibre"

static condense_fem_model read_model(field name) {
    enum { MOST_MODELS = 16 };
    const char *names[MOST_MODELS + 1] = {NULL};
    for (int model = 0; model < MOST_MODELS; model++) {
        names[model] = condense_fem_model_name((condense_fem_model)model);
    }
    return (condense_fem_model)field_choice(name, names);
}

// Those of ELASTIC_KEYS that it reads, as a message lists them.
static const char *keys_of(condense_fem_model model) {
    switch (model) {
    case CONDENSE_FEM_MOONEY_RIVLIN:
        return "c10, c01 and bulk";
    case CONDENSE_FEM_YEOH:
        return "c10, c20, c30 and bulk";
    case CONDENSE_FEM_OGDEN:
        return "mu, alpha and bulk";
    default:
        return "young and poisson";
    }
}

static void refuse_other_keys(field entry, condense_fem_model model) {
    for (const char *const *key = FIELD_NAMES(ELASTIC_KEYS); *key; key++) {
        const field value = field_member(entry, *key);
        if (value.json && !strstr(keys_of(model), *key)) {
            field_fail(value, "the model \"%s\" takes %s", condense_fem_model_name(model),
                       keys_of(model));
        }
    }
}

static void read_number(field entry, const char *key, bool needed, double (*read)(field),
                        double *number) {
    const field value = field_member(entry, key);
    if (value.json || needed) {
        *number = read(value);
    }
}

static void read_moduli(field entry, bool needed, condense_fem_material *law) {
    read_number(entry, "young", needed, field_positive, &law->young);
    read_number(entry, "poisson", needed, field_number, &law->poisson);
    if (!(law->poisson > -1 && law->poisson < 0.5)) {
        field_fail(field_member(entry, "poisson"), "must be above -1 and below 0.5, not %g",
                   law->poisson);
    }
}

static void read_ogden_terms(field entry, condense_fem_material *law) {
    const field mu = field_member(entry, "mu"), alpha = field_member(entry, "alpha");
    const int count = field_list(mu, CONDENSE_FEM_OGDEN_TERMS);
    if (count == 0) {
        field_fail(mu, "needs a list of 1 to %d numbers", CONDENSE_FEM_OGDEN_TERMS);
    }
    if (field_list(alpha, CONDENSE_FEM_OGDEN_TERMS) != count) {
        field_fail(alpha, "needs a list of as many numbers as \"mu\" has, which is %d", count);
    }
    for (int i = 0; i < CONDENSE_FEM_OGDEN_TERMS; i++) {
        law->mu[i] = i < count ? field_bounded(field_item(mu, i)) : 0;
        law->alpha[i] = i < count ? field_bounded(field_item(alpha, i)) : 0;
        if (i < count && law->alpha[i] == 0) {
            field_fail(field_item(alpha, i), "must not be zero");
        }
    }
}

static void read_rubber(field entry, bool needed, condense_fem_material *law) {
    const bool ogden = law->model == CONDENSE_FEM_OGDEN;
    read_number(entry, "c10", needed && !ogden, field_bounded, &law->c10);
    read_number(entry, "c01", false, field_bounded, &law->c01);
    read_number(entry, "c20", false, field_bounded, &law->c20);
    read_number(entry, "c30", false, field_bounded, &law->c30);
    if ((needed && ogden) || field_member(entry, "mu").json || field_member(entry, "alpha").json) {
        read_ogden_terms(entry, law);
    }
    read_number(entry, "bulk", needed, field_positive, &law->bulk);
    double shear = 2 * (law->c10 + law->c01);
    for (int i = 0; i < CONDENSE_FEM_OGDEN_TERMS; i++) {
        shear += law->mu[i];
    }
    if (!(shear > 0)) {
        field_fail(entry, "its shear modulus at rest is %g, and must be positive", shear);
    }
}

static void read_fibre(field fibre, scene_description *scene, scene_material *material) {
    condense_fem_material *law = &material->law;
    field_object(fibre, FIELD_NAMES("direction", "stiffness", "active_stress", "curve"));
    field_direction(field_member(fibre, "direction"), scene->mesh->dimension, law->fibre);
    law->fibre_stiffness = law->active_stress = 0;
    read_number(fibre, "stiffness", false, field_not_negative, &law->fibre_stiffness);
    read_number(fibre, "active_stress", false, field_not_negative, &law->active_stress);
    material->activation = scene_read_load_curve(fibre, scene);
}

// What an override leaves out stays as `material` has it, but for the constants of a model that
// takes other keys.
static void read_material(field entry, bool is_override, scene_description *scene,
                          scene_material *material) {
    const field name = field_member(entry, "model"), fibre = field_member(entry, "fibre");
    const condense_fem_material before = material->law;
    condense_fem_material *law = &material->law;
    law->model = name.json ? read_model(name) : before.model;
    const bool afresh = !is_override || strcmp(keys_of(law->model), keys_of(before.model)) != 0;
    if (afresh) {
        law->young = law->poisson = law->bulk = law->c10 = law->c01 = law->c20 = law->c30 = 0;
        memset(law->mu, 0, sizeof law->mu);
    }
    refuse_other_keys(entry, law->model);
    if (strstr(keys_of(law->model), "bulk")) {
        read_rubber(entry, afresh, law);
    } else {
        read_moduli(entry, afresh, law);
    }
    read_number(entry, "density", !is_override, field_positive, &law->density);
    read_number(entry, "damping", false, field_not_negative, &law->damping);
    if (fibre.json) {
        read_fibre(fibre, scene, material);
    }
}

scene_material scene_read_material(field entry, const scene_material *fallback,
                                   scene_description *scene) {
    scene_material material = {.law = {.size = sizeof material.law}};
    if (fallback) {
        material = *fallback;
    }
    if (entry.json || !fallback) {
        field_object(entry, FIELD_NAMES(MATERIAL_KEYS));
        read_material(entry, fallback != NULL, scene, &material);
    }
    return material;
}

// Of plane stress, or 0.
static double read_thickness(const scene_body *body) {
    const field keys = field_member(body->keys, "plane_stress");
    const condense_mesh *mesh = body->file->mesh;
    if (json_is_false(keys.json) || (!keys.json && body->scene->as_first_release)) {
        return 0;
    }
    if (!keys.json) {
        return !mesh->plane_stress ? 0 : mesh->thickness > 0 ? mesh->thickness : 1;
    }
    if (mesh->dimension != 2) {
        field_fail(keys, "is for a plane mesh, and %s has 3 dimensions", body->file->path);
    }
    field_object(keys, FIELD_NAMES("thickness"));
    return field_positive(field_member(keys, "thickness"));
}

static void keep(scene_material material, scene_description *scene, int index) {
    scene->materials[index] = material.law;
    scene->activations[index] = material.activation;
}

void scene_read_materials(scene_body *body, const scene_material *fallback) {
    scene_description *scene = body->scene;
    const condense_mesh *mesh = body->file->mesh;
    const field list = field_member(body->keys, "materials");
    const int first = scene->material_count, count = 1 + field_list(list, SCENE_MAX_ENTRIES);
    scene->materials = field_extend(list, scene->materials, first, count, sizeof *scene->materials);
    scene->activations = field_extend(list, scene->activations, first, count, sizeof(scene_curve));
    if (!field_ok(list)) {
        return;
    }
    body->first_material = first;
    scene->material_count += count;
    int *material_of = scene->material_of + body->first.element;
    scene_material whole =
        scene_read_material(field_member(body->keys, "material"), fallback, scene);
    whole.law.thickness = body->thickness = read_thickness(body);
    whole.law.plain = body->order == 1;
    keep(whole, scene, first);
    for (int element = 0; element < mesh->element_count; element++) {
        material_of[element] = first;
    }

    const condense_mesh_set *groups[1 + SCENE_MAX_ENTRIES];
    for (int m = 1; m < count && field_ok(list); m++) {
        const field entry = field_item(list, m - 1), name = field_member(entry, "group");
        field_object(entry, FIELD_NAMES("group", MATERIAL_KEYS));
        scene_material other = whole;
        read_material(entry, true, scene, &other);
        keep(other, scene, first + m);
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
