// A body while it is read: an entry of "bodies", or the top level of a scene with a "mesh". Its
// readers see its own vertices, elements and sets alone, and write at its offsets in the scene.
#ifndef SCENE_BODY_H
#define SCENE_BODY_H

#include "scene/files.h"

// See scene/rounding.h.
typedef struct {
    double relative, absolute;
    double size, reach; // of the scaled mesh, and its largest coordinate
    double *limits;     // NULL until they are needed
} scene_rounding;

typedef struct {
    scene_description *scene;
    field keys;
    int entry; // of "bodies", or -1
    scene_offsets first;
    scene_file *file;
    const condense_mesh *mesh; // the file's, with the placed positions
    bool *used;                // whether each vertex belongs to an element
    scene_rounding rounding;
} scene_body;

// The body's part of one of the scene's vectors, which is made on the first call. NULL is an error.
static inline double *scene_body_vector(const scene_body *body, double **vector) {
    const condense_mesh *all = body->scene->mesh;
    if (!*vector) {
        *vector = field_allocate(body->keys, all->vertex_count, all->dimension * sizeof(double));
    }
    return *vector ? *vector + (size_t)body->first.vertex * all->dimension : NULL;
}

#endif
