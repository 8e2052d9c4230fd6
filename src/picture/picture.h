// A shaded picture of the bodies, coloured by a field, with the obstacles and a colour bar.
#ifndef PICTURE_PICTURE_H
#define PICTURE_PICTURE_H

#include "picture/surface.h"
#include "scene/scene.h"

#include <gd.h>

typedef struct picture picture;

typedef struct {
    const double *points; // three numbers for each vertex
    const float *values;  // of the field, at each vertex
    int step;
} picture_state;

// Frames the view and the colour scale for `state`. NULL when out of memory.
picture *picture_create(const scene_description *scene, const picture_surface *surface,
                        picture_state state, int width, int height);
void picture_free(picture *self); // takes NULL

// Widens the view and the scale to hold another state too.
void picture_include(picture *self, picture_state state);
// The image is the picture's own, and lasts until the next call. NULL when out of memory.
gdImagePtr picture_draw(picture *self, picture_state state);

#endif
