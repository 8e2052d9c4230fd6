// Guesses what a misspelt name was meant to be.
#ifndef SCENE_SPELLING_H
#define SCENE_SPELLING_H

// One of `names`, which ends with NULL, or NULL if none is near.
const char *spelling_nearest(const char *name, const char *const *names);

#endif
