// Calls into CHOLMOD and METIS, made so that the host's process is left as it was.
#ifndef LINALG_FOREIGN_H
#define LINALG_FOREIGN_H

#include "base/context.h"
#include <cholmod.h>

typedef SuiteSparse_long cholmod_index;

// Silent, supernodal and LL', so that an indefinite matrix is noticed.
void foreign_start(cholmod_common *common);
// Records why a CHOLMOD call failed, and returns false.
bool foreign_failure(context *ctx, const cholmod_common *common);

// cholmod_l_analyze_p, with METIS kept off the host's rand() sequence.
cholmod_factor *foreign_analyze(cholmod_sparse *pattern, cholmod_index *order,
                                cholmod_common *common);

#endif
