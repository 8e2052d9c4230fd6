// The readers of a scene's sections. Each reports through its field, and all but the first need the
// mesh.
#ifndef SCENE_SECTIONS_H
#define SCENE_SECTIONS_H

#include "scene/selection.h"

void scene_read_mesh(field root, const char *scene_path, scene_description *scene);
void scene_read_materials(field root, scene_description *scene);
void scene_read_pins(field list, scene_description *scene);
void scene_read_forces(field list, scene_description *scene);
void scene_read_obstacles(field list, scene_description *scene);
void scene_read_springs(field list, scene_description *scene);

// Fills in scene->bodies, and gives notice of several.
void scene_find_bodies(field place, scene_description *scene);

// Room for a notice. Each kind of notice is given at most once.
static inline scene_message *scene_new_notice(scene_description *scene) {
    return &scene->notices[scene->notice_count++];
}

#endif
