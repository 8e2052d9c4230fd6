// A model of some of another's vertices. It has every element that touches them, and those
// elements' other vertices as fixed ones, so the two energies differ by a constant.
#ifndef MODEL_EXCERPT_H
#define MODEL_EXCERPT_H

#include "model/model.h"

typedef struct {
    context ctx; // on the whole's threads
    arena memory;
    const model *whole;
    unsigned term_version;
    int free_count;
    int *source;          // the whole's vertex for each, in the order of the excerpt's host
    int *place;           // the reverse, or -1
    unsigned char *fixed; // the whole's fixed axes, when it was made
} excerpt;

// Takes the vertices whose `score` is above `least`, and their neighbours. Afterwards the caller
// makes an empty model in `ctx`, for excerpt_fill.
bool excerpt_choose(const model *whole, const float *score, float least, excerpt *out);
bool excerpt_fill(excerpt *e, const vec4 *x, model *part);

static inline bool excerpt_frees(const excerpt *e, int vertex) {
    return e->place[vertex] >= 0 && e->place[vertex] < e->free_count;
}

// False once the whole's terms or pins have changed.
bool excerpt_is_current(const excerpt *e);

// Brings `part` up to date with the whole's solve, and copies its share of x and dx.
void excerpt_read(const excerpt *e, model *part, const vec4 *x, const vec4 *dx, vec4 *own_x,
                  vec4 *own_dx);
// Changes dx so that x + dx has the excerpt's free axes at `position`.
void excerpt_write(const excerpt *e, const model *part, const vec4 *position, const vec4 *x,
                   vec4 *dx);

#endif
