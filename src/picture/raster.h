// Triangles to pixels, with a depth buffer and four samples in each pixel.
#ifndef PICTURE_RASTER_H
#define PICTURE_RASTER_H

#include <gd.h>
#include <stdbool.h>

// A tint is a place on the colour scale, from 0 to RASTER_TOP_TINT, or one of the two after it.
enum { RASTER_TOP_TINT = 255, RASTER_WHITE, RASTER_STONE };

typedef struct {
    float x, y;     // in pixels, y down
    float nearness; // positive; 1 / distance
    float tint;
    float light; // from 0 to 1
} raster_vertex;

typedef struct {
    raster_vertex corners[3];
    int body;         // from 1, or 0 for an obstacle
    bool translucent; // it only half hides the bodies drawn before it
} raster_triangle;

int raster_colour(int tint); // 0xRRGGBB

// Draws on white, over all of a true-colour image. Outlines go round each body. False when out of
// memory.
bool raster_draw(gdImagePtr image, const raster_triangle *triangles, int count, bool outlines);

#endif
