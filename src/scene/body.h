// A body while it is read: an entry of "bodies", or the top level of a scene with a "mesh". Its
// readers see its own vertices, elements and sets alone, and write at its offsets in the scene.
#ifndef SCENE_BODY_H
#define SCENE_BODY_H

#include "scene/cell.h"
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
    int first_material;
    scene_file *file;
    int order;                 // that the scene asks for, or 0
    double thickness;          // in plane stress, or 0
    scene_form *form;          // of the file, with the elements that are solved
    const condense_mesh *mesh; // the form's, with the placed positions
    bool *used;                // whether each vertex belongs to an element
    scene_rounding rounding;
} scene_body;

static inline bool scene_body_is_shell(const scene_body *body) {
    return body->file->mesh->cell_dimension < body->file->mesh->dimension;
}

// The scene's number for one of the body's vertices.
static inline int scene_body_vertex(const scene_body *body, int vertex) {
    const int added = vertex - body->file->mesh->vertex_count;
    return added < 0 ? body->first.vertex + vertex : body->first.added + added;
}

// Writes one of the body's cells at `index` in a list of the scene's.
static inline void scene_body_put_cell(const scene_body *body, const condense_cells *cells,
                                       int index, scene_cell cell) {
    int *nodes = scene_put_cell(cells, index, cell);
    for (int i = 0; i < cell.count; i++) {
        nodes[i] = scene_body_vertex(body, nodes[i]);
    }
}

#endif
