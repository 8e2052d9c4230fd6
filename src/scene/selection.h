// The vertices that an entry picks with "box" and "set".
#ifndef SCENE_SELECTION_H
#define SCENE_SELECTION_H

#include "scene/field.h"

typedef struct {
    int count;
    int *vertices;                // ascending; the caller frees them
    const condense_mesh_set *set; // or NULL
} scene_selection;

// Selecting no vertex is an error, and after any error the count is 0.
scene_selection scene_select(field entry, scene_description *scene);

// The one of `sets` that `name` gives by its name or number, or NULL and an error.
const condense_mesh_set *scene_find_set(field name, const char *kind, const condense_mesh_set *sets,
                                        int count);

#endif
