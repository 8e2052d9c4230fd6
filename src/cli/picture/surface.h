// The bodies as triangles: the solids' boundary and then the sheets or, in two dimensions, the
// elements.
#ifndef CLI_PICTURE_SURFACE_H
#define CLI_PICTURE_SURFACE_H

typedef struct {
    int count;
    const int *corners;  // three vertices each
    int first_of_sheets; // these are seen from both sides
} picture_surface;

#endif
