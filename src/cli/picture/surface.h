// The bodies as triangles: their boundary or, in two dimensions, their elements.
#ifndef CLI_PICTURE_SURFACE_H
#define CLI_PICTURE_SURFACE_H

typedef struct {
    int count;
    const int *corners; // three vertices each
} picture_surface;

#endif
