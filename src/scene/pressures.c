// The entries of "pressures".
#include "scene/sections.h"

#include <stdlib.h>

static bool is_selected(const scene_selection *selection, scene_cell face) {
    bool all = true;
    for (int c = 0; c < face.corners && all; c++) {
        all = bsearch(&face.nodes[c], selection->vertices, selection->count, sizeof(int),
                      scene_compare_vertices);
    }
    return all;
}

static void take_faces(field entry, const scene_body *body, const condense_mesh_boundary *boundary,
                       const scene_selection *selection, condense_fem_pressure *load) {
    size_t count = 0, node_count = 0;
    for (int index = 0; index < boundary->face_count; index++) {
        const scene_cell face = scene_cell_at(&boundary->cells, index);
        const bool selected = is_selected(selection, face);
        count += selected;
        node_count += selected ? face.count : 0;
    }
    if (count == 0) {
        field_fail(entry, "selects %d vertices, but no face of the boundary with all its corners",
                   selection->count);
    }
    load->faces = scene_allocate_cells(entry, count, node_count);
    for (int index = 0; index < boundary->face_count && field_ok(entry); index++) {
        const scene_cell face = scene_cell_at(&boundary->cells, index);
        if (is_selected(selection, face)) {
            scene_body_put_cell(body, &load->faces, (int)load->count++, face);
        }
    }
}

static void select_faces(field entry, scene_body *body, condense_fem_pressure *load) {
    const scene_selection selection = scene_select(entry, body);
    condense_mesh_boundary *of_set = NULL;
    const condense_mesh_boundary *boundary = NULL;
    const condense_mesh_boundary sheet = {.face_count = body->mesh->element_count,
                                          .cells = body->mesh->cells};
    if (field_ok(entry) && scene_body_is_shell(body)) {
        boundary = &sheet;
        load->pressure = -load->pressure; // it pushes towards the front, so that a balloon inflates
    } else if (field_ok(entry) && selection.set) {
        boundary = of_set = condense_mesh_find_set_boundary(body->form->mesh, selection.set);
    } else if (field_ok(entry)) {
        boundary = files_boundary(body->form, entry);
    }
    if (boundary) {
        take_faces(entry, body, boundary, &selection, load);
    } else {
        field_fail(entry, "out of memory");
    }
    if (of_set && of_set->stray_count > 0) {
        scene_note(body->scene, entry,
                   "faces of the set that are not on the boundary, and take no pressure: %d",
                   of_set->stray_count);
    }
    condense_mesh_free_boundary(of_set);
    free(selection.vertices);
}

void scene_read_pressures(scene_body *body) {
    scene_description *scene = body->scene;
    const field list = field_member(body->keys, "pressures");
    const int count = field_list(list, SCENE_MAX_ENTRIES);
    scene->pressures =
        field_extend(list, scene->pressures, scene->pressure_count, count, sizeof(scene_pressure));
    for (int index = 0; index < count && field_ok(list); index++) {
        const field entry = field_item(list, index);
        field_object(entry, FIELD_NAMES("box", "set", "pressure", "curve"));
        scene_pressure *own = &scene->pressures[scene->pressure_count++];
        own->load.size = sizeof own->load;
        own->load.pressure = field_bounded(field_member(entry, "pressure"));
        own->load.thickness = body->thickness;
        own->curve = scene_read_load_curve(entry, scene);
        select_faces(entry, body, &own->load);
    }
}
