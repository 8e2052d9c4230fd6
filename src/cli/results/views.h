// What is made from a run's frames for people to look at.
#ifndef CLI_RESULTS_VIEWS_H
#define CLI_RESULTS_VIEWS_H

#include "cli/results/frame.h"
#include "picture/surface.h"

#define VIEWS_PICTURE "picture.png"
#define VIEWS_ANIMATION "animation.gif"

typedef struct {
    folder *home;
    const scene_description *scene;
    const scene_simulation *simulation;
    frame *current; // of the last step; the animation and the surfaces load others into it
    int last_step;
    const picture_surface *surface; // without corners if there was no memory to find them
    double *points;                 // scratch, as is the next
    float *values;
} views;

bool views_write(views *self, bool animation, bool surfaces);
const char *views_surface_name(int step, char name[FRAME_NAME_SIZE]);

#endif
