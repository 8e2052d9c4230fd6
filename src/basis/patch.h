// A low-rank update of the basis, for stiffness that a few vertices have gained since it was built:
// new or much stiffer elements, and new pins. With W selecting their axes, D the added stiffness
// and Z = G W, Woodbury's identity gives (H + W D W')^-1 = G - Z (I + D W' Z)^-1 D Z'.
#ifndef BASIS_PATCH_H
#define BASIS_PATCH_H

#include "model/hessian.h"

struct basis;
typedef struct patch patch;

// NULL when out of memory. The next four take NULL, as a patch that is empty.
patch *patch_create(context *ctx);
void patch_destroy(context *ctx, patch *p);
void patch_forget(patch *p);
bool patch_is_empty(const patch *p);
// Turns z = G q into the updated inverse's answer, in the basis's frame.
void patch_apply(context *ctx, const patch *p, vec4 *z);

// What a scan found.
typedef struct {
    bool fits;      // every gain is now in the patch
    bool softened;  // the host has made elements much softer, or taken them away
    double missing; // stiffness that the patch lacks, in vertices' worth
} patch_report;

// Looks at x for elements of the selected terms that are much stiffer than the basis has them, and
// makes the patch hold those and the new pins, if they fit.
bool patch_scan(struct basis *b, const vec4 *x, patch_report *report);

#endif
