// One state as a PNG file.
#ifndef PICTURE_STILL_H
#define PICTURE_STILL_H

#include "picture/picture.h"
#include "scene/simulation.h"

// False when out of memory. The caller checks the stream for errors.
bool still_write(FILE *file, const scene_description *scene, const picture_surface *surface,
                 picture_state state);
// The file's bytes for the present state, which the caller frees. NULL when out of memory.
char *still_take(const scene_simulation *simulation, size_t *size);

#endif
