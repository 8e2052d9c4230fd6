// The mesh files that a scene names. Each is read once, however many bodies and obstacles use it.
#ifndef SCENE_FILES_H
#define SCENE_FILES_H

#include "scene/field.h"

// A file's mesh with elements of one order.
typedef struct {
    condense_mesh *mesh;
    condense_mesh_boundary *boundary; // NULL until it is needed
} scene_form;

typedef struct scene_file {
    char *path;
    condense_mesh *mesh;          // without its flat elements
    condense_mesh_survey *survey; // with them
    scene_form forms[3];          // by order, made when needed; the first has `mesh` itself
    uint32_t checksum;
    bool described;           // the notices about it have been given
    struct scene_file *sheet; // see files_open_sheet; it borrows `path` and `survey`
} scene_file;

// NULL is an error, in all of these. Relative paths start at the folder of `scene_path`.
// `given` may be NULL, and must last for as long as files are opened.
scene_files *files_create(field place, const char *scene_path, const scene_given_mesh *given);
void files_free(scene_files *files); // takes NULL

// The file that `name` gives. It lasts as long as `files` does.
scene_file *files_open(scene_files *files, field name);
// The same, with its mesh as sheet_mesh_create makes it.
scene_file *files_open_sheet(scene_files *files, field name);
// `order` is 1, 2, or 0 for the file's own.
scene_form *files_form(scene_file *file, int order, field place);
const condense_mesh_boundary *files_boundary(scene_form *form, field place);

#endif
