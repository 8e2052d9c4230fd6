// Where a scene is seen from. Unless it says otherwise, gravity points down, and the body's long
// side is turned to the viewer.
#ifndef PICTURE_CAMERA_H
#define PICTURE_CAMERA_H

#include "picture/raster.h"
#include "scene/scene.h"

typedef struct {
    double axes[3][3];      // right, up, and towards the viewer
    double low[3], high[3]; // of what must be seen, along those axes
    bool flat;              // two dimensions
    // Set by camera_fit:
    double center[3], size; // of the box, in the scene's coordinates
    double zoom, middle[2]; // in pixels
} camera;

// `points` are the vertices' positions, three numbers each.
void camera_aim(camera *self, const scene_description *scene, const double *points);
void camera_include(camera *self, const double point[3], double radius);
// Fits all that was included into a rectangle of pixels.
void camera_fit(camera *self, int left, int top, int width, int height);

// Sets the position and the nearness, which is 0 for a point too near to draw.
raster_vertex camera_project(const camera *self, const double point[3]);
// How brightly a surface with this unit normal is lit, from 0 to 1.
float camera_light(const camera *self, const double normal[3]);
bool camera_faces(const camera *self, const double point[3], const double normal[3]);

#endif
