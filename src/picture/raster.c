// The image is drawn in bands of rows, so that the samples stay in the cache.
#include "picture/raster.h"

#include <stdlib.h>

enum { BAND_ROWS = 16, SAMPLES = 4, WHITE = 0xffffff, OUTLINE = 0x1c2430 };

typedef float sample_floats __attribute__((vector_size(SAMPLES * sizeof(float))));
typedef int sample_ints __attribute__((vector_size(SAMPLES * sizeof(int))));

// A rotated grid, which smooths nearly level and nearly upright edges best.
static const sample_floats SAMPLE_X = {0.375F, 0.875F, 0.125F, 0.625F};
static const sample_floats SAMPLE_Y = {0.125F, 0.375F, 0.625F, 0.875F};

typedef struct {
    sample_floats nearness;
    sample_ints ink; // white minus the colour, so that zeroed memory is an empty pixel
    sample_ints body;
} pixel;

typedef struct {
    int left, right, top, bottom; // right and bottom are past the end
} pixel_box;

typedef struct {
    pixel *pixels;
    sample_ints *bodies_above; // of the latest row that was resolved; NULL without outlines
    int width;
    pixel_box box; // its rows, and the columns drawn on so far
    int colours[RASTER_STONE + 1];
} band;

int raster_colour(int tint) {
    static const int SCALE[] = {0x3a6fc4, 0x46b4d6, 0x8fdca6, 0xf9e96f, 0xf9a03f, 0xd5352c};
    if (tint > RASTER_TOP_TINT) {
        return tint == RASTER_WHITE ? WHITE : 0xd8d4cc;
    }
    const int stretches = sizeof SCALE / sizeof *SCALE - 1, span = RASTER_TOP_TINT + 1;
    const int stretch = tint * stretches / span, along = tint * stretches % span;
    int colour = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        const int from = SCALE[stretch] >> shift & 0xff, to = SCALE[stretch + 1] >> shift & 0xff;
        colour |= (from + (to - from) * along / span) << shift;
    }
    return colour;
}

static int least(int a, int b) { return a < b ? a : b; }
static int most(int a, int b) { return a > b ? a : b; }

// Also for a value that is not a number.
static int clamp(float value, int high) {
    return value > 0 ? (value < (float)high ? (int)value : high) : 0;
}

static pixel_box bounds(const raster_triangle *triangle, int width, int height) {
    pixel_box box = {width, 0, height, 0};
    for (const raster_vertex *corner = triangle->corners; corner < triangle->corners + 3;
         corner++) {
        box.left = least(box.left, clamp(corner->x, width));
        box.right = most(box.right, clamp(corner->x + 1, width));
        box.top = least(box.top, clamp(corner->y, height));
        box.bottom = most(box.bottom, clamp(corner->y + 1, height));
    }
    return box;
}

static int ink_at(const band *self, const raster_vertex *corners, float u, float v) {
    const float tint = corners[0].tint + u * (corners[1].tint - corners[0].tint) +
                       v * (corners[2].tint - corners[0].tint);
    const float light = corners[0].light + u * (corners[1].light - corners[0].light) +
                        v * (corners[2].light - corners[0].light);
    const unsigned colour = self->colours[clamp(tint + 0.5F, RASTER_STONE)],
                   level = clamp(256 * light + 0.5F, 256);
    return WHITE ^ (int)(((colour & 0xff00ff) * level >> 8 & 0xff00ff) |
                         ((colour & 0xff00) * level >> 8 & 0xff00));
}

static void draw_triangle(band *self, const raster_triangle *triangle, pixel_box box) {
    const raster_vertex *corners = triangle->corners;
    const sample_ints see_through =
        triangle->translucent ? (sample_ints){-1, 0, 0, -1} : (sample_ints){0};
    // Points are corner 0 + u (corner 1 - corner 0) + v (corner 2 - corner 0).
    const float x1 = corners[1].x - corners[0].x, y1 = corners[1].y - corners[0].y;
    const float x2 = corners[2].x - corners[0].x, y2 = corners[2].y - corners[0].y;
    const float area = x1 * y2 - x2 * y1, slack = 1e-4F; // closes cracks between neighbours
    if (area == 0) {
        return;
    }
    const float scale = 1 / area, nearer1 = corners[1].nearness - corners[0].nearness,
                nearer2 = corners[2].nearness - corners[0].nearness;
    for (int row = most(box.top, self->box.top); row < least(box.bottom, self->box.bottom); row++) {
        const sample_floats y = SAMPLE_Y + ((float)row - corners[0].y);
        pixel *pixels = self->pixels + (size_t)(row - self->box.top) * self->width;
        for (int column = box.left; column < box.right; column++) {
            const sample_floats x = SAMPLE_X + ((float)column - corners[0].x);
            const sample_floats u = (x * y2 - y * x2) * scale, v = (y * x1 - x * y1) * scale;
            const sample_floats nearness = corners[0].nearness + u * nearer1 + v * nearer2;
            pixel *here = &pixels[column];
            const sample_ints seen = (u >= -slack) & (v >= -slack) & (u + v <= 1 + slack) &
                                     (nearness > here->nearness) &
                                     ~(see_through & (here->body != 0));
            const int mask = (seen[0] & 1) | (seen[1] & 2) | (seen[2] & 4) | (seen[3] & 8);
            if (mask) {
                const int sample = __builtin_ctz(mask);
                here->ink =
                    (here->ink & ~seen) | (ink_at(self, corners, u[sample], v[sample]) & seen);
                if (!triangle->translucent) {
                    here->body = (here->body & ~seen) | (triangle->body & seen);
                }
                here->nearness = (sample_floats)(((sample_ints)here->nearness & ~seen) |
                                                 ((sample_ints)nearness & seen));
            }
        }
    }
    self->box.left = least(self->box.left, box.left);
    self->box.right = most(self->box.right, box.right);
}

// Darkens each sample whose body is not that of the same sample to its left, or above it.
static void outline_row(band *self, pixel *pixels) {
    for (int column = 0; column < self->width; column++) {
        pixel *here = &pixels[column];
        const sample_ints left = pixels[column > 0 ? column - 1 : 0].body;
        const sample_ints edge = (here->body != left) | (here->body != self->bodies_above[column]);
        here->ink = (here->ink & ~edge) | ((WHITE ^ OUTLINE) & edge);
        self->bodies_above[column] = here->body;
    }
    self->box.left = 0;
    self->box.right = self->width;
}

// Averages the samples into the image, and empties them.
static void resolve(band *self, gdImagePtr image) {
    for (int row = self->box.top; row < self->box.bottom; row++) {
        pixel *pixels = self->pixels + (size_t)(row - self->box.top) * self->width;
        int *colours = image->tpixels[row];
        if (self->bodies_above) {
            outline_row(self, pixels);
        }
        for (int column = 0; column < self->width; column++) {
            colours[column] = WHITE;
        }
        for (int column = self->box.left; column < self->box.right; column++) {
            const sample_ints outer = pixels[column].ink & 0xff00ff,
                              green = pixels[column].ink & 0xff00;
            colours[column] ^= ((outer[0] + outer[1] + outer[2] + outer[3]) / SAMPLES & 0xff00ff) |
                               ((green[0] + green[1] + green[2] + green[3]) / SAMPLES & 0xff00);
            pixels[column] = (pixel){{0}, {0}, {0}};
        }
    }
}

bool raster_draw(gdImagePtr image, const raster_triangle *triangles, int count, bool outlines) {
    const int width = gdImageSX(image), height = gdImageSY(image);
    band current = {.pixels = calloc((size_t)width * BAND_ROWS, sizeof(pixel)),
                    .bodies_above = outlines ? calloc(width, sizeof(sample_ints)) : NULL,
                    .width = width};
    pixel_box *boxes = malloc((count + 1) * sizeof *boxes);
    const bool allocated = current.pixels && boxes && (current.bodies_above || !outlines);
    for (int tint = 0; tint <= RASTER_STONE; tint++) {
        current.colours[tint] = raster_colour(tint);
    }
    for (int i = 0; allocated && i < count; i++) {
        boxes[i] = bounds(&triangles[i], width, height);
    }
    for (int top = 0; allocated && top < height; top += BAND_ROWS) {
        current.box = (pixel_box){width, 0, top, least(top + BAND_ROWS, height)};
        for (int i = 0; i < count; i++) {
            if (boxes[i].top < current.box.bottom && boxes[i].bottom > top) {
                draw_triangle(&current, &triangles[i], boxes[i]);
            }
        }
        resolve(&current, image);
    }
    free(current.pixels);
    free(current.bodies_above);
    free(boxes);
    return allocated;
}
