// The vertices that an entry picks with "box" and "set".
#ifndef SCENE_SELECTION_H
#define SCENE_SELECTION_H

#include "scene/body.h"

typedef struct {
    int count;
    int *vertices;                // ascending; the caller frees them
    const condense_mesh_set *set; // or NULL
} scene_selection;

// Selecting no vertex is an error, and after any error the count is 0.
scene_selection scene_select(field entry, scene_body *body);

// The group that `name` gives by its name or number, or NULL and an error. Like a selection's set,
// it goes into the scene's fingerprint.
const condense_mesh_set *scene_find_group(field name, scene_body *body);

// The one of `sets` with that name or number, or NULL.
const condense_mesh_set *scene_look_up_set(field name, const condense_mesh_set *sets, int count);

#endif
