// The key "shell", and the sheets that it makes.
#include "scene/sections.h"
#include "scene/shell.h"
#include "space/vector.h"

#include <stdlib.h>
#include <string.h>

static double read_or(field keys, const char *key, double (*read)(field), double fallback) {
    const field value = field_member(keys, key);
    return value.json ? read(value) : fallback;
}

// The direction in which u grows while v stays, times a number.
static void follow_texture(const condense_mesh *mesh, size_t triangle, double direction[3]) {
    const double *uv = mesh->texture + 6 * triangle;
    for (int c = 0; c < 3; c++) {
        const double weight = uv[2 * ((c + 1) % 3) + 1] - uv[2 * ((c + 2) % 3) + 1];
        vector_add(direction, weight, mesh->positions + 3 * mesh->elements[3 * triangle + c],
                   direction);
    }
}

static double *read_warp_directions(field keys, const condense_mesh *mesh) {
    const field axis = field_member(keys, "warp_direction");
    double along[3] = {0};
    if (axis.json) {
        field_direction(axis, 3, along);
    } else if (!mesh->texture) {
        field_fail(
            keys,
            "\"warp\" and \"weft\" need a \"warp_direction\", or a mesh with texture coordinates");
    }
    double *directions = field_allocate(keys, mesh->element_count, sizeof along);
    for (size_t t = 0; field_ok(keys) && t < (size_t)mesh->element_count; t++) {
        memcpy(directions + 3 * t, along, sizeof along);
        if (!axis.json && mesh->texture) {
            follow_texture(mesh, t, directions + 3 * t);
        }
    }
    return directions;
}

static void check_materials(const scene_body *body, const condense_fem_sheet *sheet) {
    for (int m = 0; m < sheet->material_count; m++) {
        const condense_fem_material *law = &body->scene->materials[body->first_material + m];
        if (law->model == CONDENSE_FEM_LINEAR || law->model == CONDENSE_FEM_OGDEN) {
            field_fail(field_member(body->keys, "shell"), "a sheet cannot have the model \"%s\"",
                       condense_fem_model_name(law->model));
        } else if (law->fibre_stiffness > 0 || law->active_stress > 0) {
            field_fail(field_member(body->keys, "shell"),
                       "a sheet has \"warp\" and \"weft\" in place of a \"fibre\"");
        }
    }
}

static void keep_texture(const scene_body *body) {
    scene_shells *shells = &body->scene->shells;
    if (!shells->texture) {
        shells->texture =
            field_allocate(body->keys, body->scene->mesh->element_count, sizeof(double[6]));
    }
    if (shells->texture) {
        memcpy(shells->texture + 6 * (size_t)body->first.element, body->mesh->texture,
               body->mesh->element_count * sizeof(double[6]));
    }
}

void scene_read_shell(const scene_body *body) {
    scene_description *scene = body->scene;
    scene_shells *shells = &scene->shells;
    const field keys = field_member(body->keys, "shell");
    if (!keys.json) {
        return;
    }
    field_object(keys, FIELD_NAMES("thickness", "bending", "strain_limit", "warp", "weft",
                                   "warp_direction"));
    shells->sheets = field_extend(keys, shells->sheets, shells->count, 1, sizeof *shells->sheets);
    int *material_of =
        field_ok(keys) ? field_allocate(keys, body->mesh->element_count, sizeof(int)) : NULL;
    if (!material_of) {
        return;
    }
    const int first = body->first.element;
    scene_sheet *own = &shells->sheets[shells->count++];
    condense_fem_sheet *sheet = &own->given;
    *own = (scene_sheet){.first_element = first};
    *sheet = (condense_fem_sheet){
        .size = sizeof *sheet,
        .count = body->mesh->element_count,
        .material_count = 1 + field_list(field_member(body->keys, "materials"), SCENE_MAX_ENTRIES),
        .triangles = scene->mesh->cells.nodes + scene->mesh->cells.starts[first],
        .materials = scene->materials + body->first_material,
        .material_of = material_of};
    sheet->thickness = field_positive(field_member(keys, "thickness"));
    sheet->bending = read_or(keys, "bending", field_not_negative, 1);
    sheet->no_bending = sheet->bending == 0;
    sheet->strain_limit = read_or(keys, "strain_limit", field_positive, 0);
    sheet->warp = read_or(keys, "warp", field_not_negative, 0);
    sheet->weft = read_or(keys, "weft", field_not_negative, 0);
    if (sheet->warp > 0 || sheet->weft > 0 || field_member(keys, "warp_direction").json) {
        sheet->warp_directions = read_warp_directions(keys, body->mesh);
    }
    for (int t = 0; t < sheet->count; t++) {
        material_of[t] = scene->material_of[first + t] - body->first_material;
    }
    check_materials(body, sheet);
    if (body->mesh->texture) {
        own->textured = true;
        keep_texture(body);
    }
}

void scene_gather_solids(field root, scene_description *scene) {
    scene_shells *shells = &scene->shells;
    const condense_mesh *all = scene->mesh;
    shells->solids = scene->mesh;
    shells->solid_material_of = scene->material_of;
    condense_mesh *solids = shells->count > 0 ? field_allocate(root, 1, sizeof *solids) : NULL;
    if (!solids) {
        return;
    }
    *(shells->solids = solids) = *all;
    shells->held = field_allocate(root, all->vertex_count, sizeof *shells->held);
    solids->element_count = solids->corners = 0;
    solids->elements = solids->element_numbers = solids->element_groups = NULL;
    solids->cells =
        scene_allocate_cells(root, all->element_count, all->cells.starts[all->element_count]);
    shells->solid_material_of = field_allocate(root, all->element_count, sizeof(int));
    for (int element = 0; element < all->element_count && field_ok(root); element++) {
        if (!shell_has_element(scene, element)) {
            shells->solid_material_of[solids->element_count] = scene->material_of[element];
            scene_put_cell(&solids->cells, solids->element_count++,
                           scene_cell_at(&all->cells, element));
        }
    }
    for (int i = 0; i < scene->pins.count && field_ok(root); i++) {
        shells->held[scene->pins.vertices[i]] =
            scene->pins.axes[i] == (SOLVER_AXIS_X | SOLVER_AXIS_Y | SOLVER_AXIS_Z);
    }
}

void shell_free(scene_description *scene) {
    scene_shells *shells = &scene->shells;
    for (int i = 0; i < shells->count; i++) {
        free((void *)shells->sheets[i].given.material_of);
        free((void *)shells->sheets[i].given.warp_directions);
    }
    if (shells->solids && shells->solids != scene->mesh) {
        scene_free_cells(&shells->solids->cells);
        free(shells->solids);
        free(shells->solid_material_of);
    }
    free(shells->sheets);
    free(shells->held);
    free(shells->texture);
    free(shells->ties);
    free(shells->tie_stiffnesses);
}
