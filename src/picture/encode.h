// True-colour images as PNG and animated GIF. Each returns false when out of memory; the caller
// checks the stream for errors.
#ifndef PICTURE_ENCODE_H
#define PICTURE_ENCODE_H

#include <gd.h>
#include <stdbool.h>

bool encode_png(FILE *file, gdImagePtr image);
bool encode_gif_frame(FILE *file, gdImagePtr image, bool first, int centiseconds);
bool encode_gif_end(FILE *file);

#endif
