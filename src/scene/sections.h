// The readers of a scene's sections. Each reports through its field, or its body's.
#ifndef SCENE_SECTIONS_H
#define SCENE_SECTIONS_H

#include "scene/selection.h"

// With "material", the keys that describe a body.
#define SCENE_BODY_KEYS                                                                            \
    "mesh", "scale", "flat_elements", "rotate", "translate", "materials", "velocity",              \
        "angular_velocity", "pins", "forces", "pressures", "order", "plane_stress", "shell",       \
        "attach"

// It makes the scene's mesh, which those after it need.
void scene_read_bodies(field root, scene_description *scene);
void scene_read_obstacles(field list, scene_description *scene);
void scene_read_springs(field list, scene_description *scene);
void scene_read_probes(field list, scene_description *scene);
void scene_read_picture(field keys, scene_description *scene);

typedef struct {
    condense_fem_material law;
    scene_curve activation;
} scene_material;

// Of a body whose file is open. `fallback` has what its "material" leaves out, or is NULL.
void scene_read_materials(scene_body *body, const scene_material *fallback);

// ---- Of a body that has been placed ----

// Adds to scene->bodies.
void scene_find_parts(scene_body *whole, bool give_notice);
scene_launch scene_read_launch(const scene_body *body);
void scene_read_pins(scene_body *body);
void scene_read_forces(scene_body *body);
void scene_read_pressures(scene_body *body);
void scene_read_shell(const scene_body *body);
void scene_read_attachments(scene_body *body, const scene_body *bodies); // among all
// These three come after the last body.
void scene_pack_pins(scene_description *scene);
void scene_anchor_ties(const scene_body *bodies);
void scene_gather_solids(field root, scene_description *scene);

// ---- Keys that several sections have ----

scene_material scene_read_material(field entry, const scene_material *fallback,
                                   scene_description *scene);
scene_motion scene_read_motion(field entry, scene_description *scene);
// The entry's "curve". Without one, a motion grows evenly, and so does a load in statics.
scene_curve scene_read_curve(field entry, scene_description *scene);
scene_curve scene_read_load_curve(field entry, scene_description *scene);
scene_curve scene_default_load_curve(const scene_description *scene);
// Writes the mesh's positions times the entry's "scale", and returns that.
double scene_scale_mesh(field entry, const condense_mesh *mesh, double *positions);

// ---- Notices, each under the path of the body or obstacle that it is about ----

__attribute__((format(printf, 3, 4))) void scene_note(scene_description *scene, field owner,
                                                      const char *format, ...);
// What the file's reader left out, and the mesh's defects. Only its first owner gets them.
void scene_note_file(scene_description *scene, field owner, scene_file *file);

#endif
