// A model of some of another's vertices. It has every material element that touches them, and those
// elements' other vertices as fixed ones, so the two energies differ by a constant. Of passing
// terms it has the elements that lie within it. It has no term with an update callback, which must
// see each move before it is evaluated there.
#ifndef MODEL_SUBDOMAIN_H
#define MODEL_SUBDOMAIN_H

#include "model/model.h"

typedef struct {
    model m;
    context ctx; // on the whole's threads
    arena memory;
    const model *whole;
    unsigned material_edits, term_version; // the whole's, when it last took its terms
    int *own_of;                           // each of the host's vertices; -1 outside
    int *source;                           // the whole's vertex for each
    bool *frees;                           // each of the whole's vertices
    unsigned char *fixed;                  // the whole's fixed axes, when it was made
} subdomain;

// False while a term that it would lack exerts a force at x, or one needs all its elements at once.
bool subdomain_is_possible(model *whole, const vec4 *x, bool *possible);

// Of the vertices whose `score` is above `least`, at the whole's positions x. After a failure too,
// the caller releases it, and the error is in either context.
bool subdomain_init(subdomain *s, const model *whole, const vec4 *x, const float *score,
                    float least);
void subdomain_release(subdomain *s);

// False once the whole's material or pins have changed.
bool subdomain_is_current(const subdomain *s);

// Brings it up to date with the whole's solve, and copies its share of x and dx.
bool subdomain_read(subdomain *s, const vec4 *x, const vec4 *dx, vec4 *own_x, vec4 *own_dx);
// Changes dx so that x + dx has the subdomain's free axes at `position`.
void subdomain_write(const subdomain *s, const vec4 *position, const vec4 *x, vec4 *dx);

#endif
