// Predicts the next of a series of vectors as a weighted sum of the latest few, with the weights
// that would best have predicted the latest. That follows a few vibrations of any frequency
// exactly, and falls to zero where the series is noise.
#ifndef DRIVER_FORECAST_H
#define DRIVER_FORECAST_H

#include "base/arena.h"
#include "linalg/block.h"

enum { FORECAST_ORDER = 5 };

typedef struct {
    int count;
    vec4 *past[FORECAST_ORDER + 1];                      // newest first
    double dots[FORECAST_ORDER + 1][FORECAST_ORDER + 1]; // of those
} forecast;

bool forecast_init(context *ctx, arena *memory, forecast *f);
// Appends scale (after - before). `before` may be NULL.
void forecast_append(context *ctx, forecast *f, double scale, const vec4 *after,
                     const vec4 *before);
// After the first `count` vectors in `past` have been written by other means.
void forecast_recount(context *ctx, forecast *f, int count);
// Sets a weight for each of the first vectors in `past`, and returns how many.
int forecast_weights(const forecast *f, double weights[FORECAST_ORDER]);

// How far scale (after - before) is from the forecast, over its own size. `scratch` is a vector.
double forecast_miss(context *ctx, const forecast *f, double scale, const vec4 *after,
                     const vec4 *before, vec4 *scratch);

#endif
