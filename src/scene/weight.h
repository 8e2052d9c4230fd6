// Second-order cells share out their weight in another way than their masses.
#ifndef SCENE_WEIGHT_H
#define SCENE_WEIGHT_H

#include "scene/scene.h"

// A vector over the vertices. Its entries, times gravity along their axes, are the forces that make
// up the difference. The caller frees it; NULL for no memory.
double *weight_find_corrections(const scene_description *scene, condense_fem *fem);

// Zeroes a vector where the weight goes by the masses alone. False for no memory.
bool weight_leave_out_free_axes(const scene_description *scene, double *vector);

// Also without gravity, which Python may set later.
static inline bool weight_needs_corrections(const scene_description *scene) {
    return scene->mesh->order == 2;
}

#endif
