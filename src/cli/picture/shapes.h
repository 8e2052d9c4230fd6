// An obstacle as triangles, at its pose in one frame.
#ifndef CLI_PICTURE_SHAPES_H
#define CLI_PICTURE_SHAPES_H

#include "scene/scene.h"

typedef struct {
    double point[3], normal[3]; // the normal has length 1, and may point to either side of a mesh
} shape_vertex;

typedef void shape_visitor(void *data, const shape_vertex corners[3]);

// A point of a plane and its normal, when `progress` of the run has passed.
shape_vertex shapes_plane(const scene_obstacle *plane, double progress);
// The triangles of the scene's obstacle `index`. A plane has none, and a sphere's are finest
// towards `focus`.
void shapes_visit(const scene_description *scene, int index, double progress, const double focus[3],
                  shape_visitor *visit, void *data);

#endif
