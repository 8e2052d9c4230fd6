// An obstacle as triangles, at its pose in one frame.
#ifndef PICTURE_SHAPES_H
#define PICTURE_SHAPES_H

#include "picture/camera.h"

typedef struct {
    double point[3], normal[3]; // the normal has length 1, and may point to either side of a mesh
} shape_vertex;

typedef void shape_visitor(void *data, const shape_vertex corners[3]);

// A point of a plane and its normal, when `progress` of the run has passed.
shape_vertex shapes_plane(const scene_obstacle *plane, double progress);
// The triangles of the scene's obstacle `index`, as fine as a fitted view needs. A plane has none.
void shapes_visit(const scene_description *scene, int index, double progress, const camera *view,
                  shape_visitor *visit, void *data);

#endif
