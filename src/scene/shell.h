// Bodies with "shell", which are sheets, and how they sit among the solids.
#ifndef SCENE_SHELL_H
#define SCENE_SHELL_H

#include "scene/scene.h"

// In three dimensions, only a sheet has triangles.
static inline bool shell_has_element(const scene_description *scene, int element) {
    return scene->shells.count > 0 && scene->mesh->cells.kinds[element] == CONDENSE_TRIANGLE3;
}

// Gives the handle the solids, the sheets and what attaches them.
solver_error shell_add_bodies(const scene_description *scene, condense_fem *fem);

// As condense_fem_read, for the scene's elements in their order. It takes no NULL array, and
// `stresses` needs room for a number for each element too.
solver_error shell_measure(const scene_description *scene, condense_fem *fem, const double *x,
                           const condense_fem_readings *to);

// In three dimensions: the facets of the solids' boundary, and then the sheets' triangles. The
// caller frees them; NULL for no memory.
int *shell_list_surface(const scene_description *scene, int *solid_count, int *count);

void shell_free(scene_description *scene); // before its mesh

#endif
