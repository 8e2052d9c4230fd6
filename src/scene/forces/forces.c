// The entries of "forces".
#include "scene/forces/spread.h"
#include "scene/sections.h"

#include <stdlib.h>

// Returns the number of strays.
static int read_force(field entry, const condense_mesh_boundary *boundary, scene_body *body,
                      double *forces) {
    double total[3];
    field_object(entry, FIELD_NAMES("box", "set", "force"));
    field_vector(field_member(entry, "force"), body->mesh->dimension, total);
    const scene_selection selection = scene_select(entry, body);
    int strays = 0;
    if (selection.count > 0) {
        strays = spread_force(body->mesh, boundary, &selection, total, forces);
    }
    if (strays < 0) {
        field_fail(entry, "out of memory");
    }
    free(selection.vertices);
    return strays;
}

void scene_read_forces(scene_body *body) {
    const field list = field_member(body->keys, "forces");
    const int entry_count = field_list(list, SCENE_MAX_ENTRIES);
    if (entry_count == 0) {
        return;
    }
    double *forces = scene_body_vector(body, &body->scene->forces);
    const condense_mesh_boundary *boundary = files_boundary(body->file, list);
    int with_strays[SCENE_MAX_ENTRIES], with_strays_count = 0;
    long long all_strays = 0;
    for (int index = 0; index < entry_count && field_ok(list); index++) {
        const int strays = read_force(field_item(list, index), boundary, body, forces);
        if (strays > 0) {
            with_strays[with_strays_count++] = index;
            all_strays += strays;
        }
    }
    if (all_strays > 0) {
        scene_message entries;
        scene_note(body->scene, body->keys,
                   "vertices in a force's box that lie off the face or the volume that it loads, "
                   "and take none of it: %lld (forces[%s])",
                   all_strays, scene_list_numbers(with_strays, with_strays_count, &entries));
    }
}
