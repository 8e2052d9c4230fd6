#include "linalg/foreign.h"

void foreign_start(cholmod_common *common) {
    cholmod_l_start(common);
    common->print = 0;
    common->supernodal = CHOLMOD_SUPERNODAL;
    common->final_ll = true;
    common->quick_return_if_not_posdef = true;
    common->useGPU = 0;
}

bool foreign_failure(context *ctx, const cholmod_common *common) {
    if (common->status == CHOLMOD_TOO_LARGE) {
        return FAIL(ctx, SOLVER_TOO_LARGE, "the factor is too large for CHOLMOD");
    }
    return FAIL(ctx, SOLVER_NO_MEMORY, "out of memory in CHOLMOD (status %d)", common->status);
}
