// The colour bar and the caption of a picture.
#ifndef PICTURE_LEGEND_H
#define PICTURE_LEGEND_H

#include "scene/scene.h"

#include <gd.h>

enum { LEGEND_WIDTH = 130, LEGEND_CAPTION_HEIGHT = 36 }; // at the right, and at the bottom

typedef struct {
    double low, high;
} legend_scale;

// The scene's own, or round numbers that hold `low`, zero and `high`.
legend_scale legend_choose_scale(const scene_description *scene, double low, double high);
// `extremes` are those of the field in this step.
void legend_draw(gdImagePtr image, const scene_description *scene, int step, legend_scale scale,
                 legend_scale extremes);

#endif
