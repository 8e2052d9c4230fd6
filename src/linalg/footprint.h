// Refuses a factor that cannot fit, once its shape is known and before its memory is asked for.
#ifndef LINALG_FOOTPRINT_H
#define LINALG_FOOTPRINT_H

#include "linalg/symbolic.h"

// Before the first numbers of a factor that is packed, or else in doubles.
bool footprint_check(context *ctx, const symbolic *s, bool packs);

#endif
