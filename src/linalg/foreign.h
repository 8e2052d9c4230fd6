// CHOLMOD's settings and failures.
#ifndef LINALG_FOREIGN_H
#define LINALG_FOREIGN_H

#include "base/context.h"
#include <cholmod.h>

typedef SuiteSparse_long cholmod_index;

// Silent, supernodal and LL', so that an indefinite matrix is noticed.
void foreign_start(cholmod_common *common);
// Records why a CHOLMOD call failed, and returns false.
bool foreign_failure(context *ctx, const cholmod_common *common);

#endif
