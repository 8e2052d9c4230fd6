// Checksums that tell a saved run's scene from another.
#ifndef SCENE_FINGERPRINT_H
#define SCENE_FINGERPRINT_H

#include "scene/field.h"

// Saved runs hold what these three make, so they may never change. They take only what the user's
// files say: nothing that is scaled, selected or spread.
// The mesh, straight from its reader.
void fingerprint_add_mesh(scene_description *scene);
// A group or a set, and the key that names it. The order of the calls does not count.
void fingerprint_add_set(scene_description *scene, field name, const condense_mesh_set *set);
// The scene file. Its layout, the order of its keys and the mesh's path do not count.
void fingerprint_add_keys(scene_description *scene, field root);

// `forces` may be NULL.
scene_load_sums fingerprint_loads(const condense_mesh *mesh, const scene_pins *pins,
                                  const double *forces);

// Goes on from the CRC `sum`. NULL adds nothing.
uint32_t fingerprint_mix(uint32_t sum, const void *data, size_t count, size_t size);

#endif
