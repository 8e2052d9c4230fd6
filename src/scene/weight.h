// Second-order cells share out their weight in another way than their masses.
#ifndef SCENE_WEIGHT_H
#define SCENE_WEIGHT_H

#include "scene/scene.h"

// A vector over the vertices. Its entries, times gravity along their axes, are the forces that make
// up the difference. The caller frees it; NULL for no memory.
double *weight_find_corrections(const scene_description *scene, condense_fem *fem);

static inline bool weight_needs_corrections(const scene_description *scene) {
    const double *g = scene->gravity;
    return scene->mesh->order == 2 && (g[0] != 0 || g[1] != 0 || g[2] != 0);
}

#endif
