// The triangles of one picture, gathered for drawing.
#ifndef PICTURE_STAGE_H
#define PICTURE_STAGE_H

#include "picture/camera.h"
#include "picture/surface.h"

typedef struct {
    camera view;
    raster_triangle *triangles;
    int count, capacity;
    bool failed; // for want of memory
} stage;

// Leaves out a triangle that comes too near the camera.
void stage_add(stage *self, raster_triangle triangle);

// Widens the view, already fitted to the bodies, to the obstacles near them between two steps.
void stage_include_obstacles(stage *self, const scene_description *scene, int first_step,
                             int last_step);
// After the bodies, and with shadows on the planes.
void stage_add_obstacles(stage *self, const scene_description *scene, int step,
                         const picture_surface *surface, const double *points);

#endif
