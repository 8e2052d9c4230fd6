// Checksums that tell a saved run's scene from another.
#ifndef SCENE_FINGERPRINT_H
#define SCENE_FINGERPRINT_H

#include "scene/field.h"

// Saved runs hold what these four make, so they may never change. They take only what the user's
// files say: nothing that is scaled, selected or spread.
// A mesh, straight from its reader.
uint32_t fingerprint_mesh(const condense_mesh *mesh);
// That checksum, and the body or obstacle that has the mesh.
void fingerprint_add_mesh(scene_description *scene, field owner, uint32_t checksum);
// A group or a set, and the key that names it. The order of the calls does not count.
void fingerprint_add_set(scene_description *scene, field name, const condense_mesh_set *set);
// The scene file. Its layout, the order of its keys and the meshes' paths do not count, nor do the
// keys that only say what to make of the steps.
void fingerprint_add_keys(scene_description *scene, field root);

// `forces` may be NULL.
scene_load_sums fingerprint_loads(const condense_mesh *mesh, const scene_pins *pins,
                                  const double *forces);

// Goes on from the CRC `sum`. NULL adds nothing.
uint32_t fingerprint_mix(uint32_t sum, const void *data, size_t count, size_t size);

#endif
