// The bodies as triangles: the solids' boundary and then the sheets or, in two dimensions, the
// elements.
#ifndef PICTURE_SURFACE_H
#define PICTURE_SURFACE_H

#include "scene/scene.h"

typedef struct {
    int count;
    const int *corners;  // three vertices each
    int first_of_sheets; // these are seen from both sides
} picture_surface;

// Returns the corners, for the caller to free, or NULL when out of memory.
int *picture_find_surface(const scene_description *scene, picture_surface *surface);

#endif
