// Vertices of different bodies that lie at one place, as far as the mesh's precision can tell.
#ifndef SCENE_COINCIDENCE_H
#define SCENE_COINCIDENCE_H

#include "scene/body.h"

// For each vertex, one such other vertex or -1. The caller frees the list. NULL is an error, which
// goes to `place`.
int *coincidence_find(field place, scene_body *body, const int *body_of);

#endif
