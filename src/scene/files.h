// The mesh files that a scene names. Each is read once, however many bodies and obstacles use it.
#ifndef SCENE_FILES_H
#define SCENE_FILES_H

#include "scene/field.h"

typedef struct {
    char *path;
    condense_mesh *mesh;              // without its flat elements
    condense_mesh_survey *survey;     // with them
    condense_mesh_boundary *boundary; // NULL until it is needed
    uint32_t checksum;
    bool described; // the notices about it have been given
} scene_file;

// NULL is an error, in all of these. Relative paths start at the folder of `scene_path`.
scene_files *files_create(field place, const char *scene_path);
void files_free(scene_files *files); // takes NULL

// The file that `name` gives. It lasts as long as `files` does.
scene_file *files_open(scene_files *files, field name);
const condense_mesh_boundary *files_boundary(scene_file *file, field place);

#endif
