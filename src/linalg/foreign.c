#include "linalg/foreign.h"

#include <pthread.h>

// METIS draws on the process's rand(), so handles take turns at it.
static pthread_mutex_t metis_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_metis(void) { pthread_mutex_lock(&metis_lock); }
static void unlock_metis(void) { pthread_mutex_unlock(&metis_lock); }

// A fork takes a turn too, so that the child gets a free lock and the host's rand().
__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(lock_metis, unlock_metis, unlock_metis);
}

void foreign_start(cholmod_common *common) {
    cholmod_l_start(common);
    common->print = 0;
    common->supernodal = CHOLMOD_SUPERNODAL;
    common->final_ll = true;
    common->quick_return_if_not_posdef = true;
    common->useGPU = 0;
    // METIS prints and may abort when memory runs out, so CHOLMOD first checks that there is room.
    common->metis_memory = 2;
}

bool foreign_failure(context *ctx, const cholmod_common *common) {
    if (common->status == CHOLMOD_TOO_LARGE) {
        return FAIL(ctx, SOLVER_TOO_LARGE, "the factor is too large for CHOLMOD");
    }
    return FAIL(ctx, SOLVER_NO_MEMORY, "out of memory in CHOLMOD (status %d)", common->status);
}

cholmod_factor *foreign_analyze(cholmod_sparse *pattern, cholmod_index *order,
                                cholmod_common *common) {
    int32_t state[32];
    lock_metis();
    char *host_state = initstate(1, (char *)state, sizeof state);
    cholmod_factor *analysis = cholmod_l_analyze_p(pattern, order, NULL, 0, common);
    setstate(host_state);
    unlock_metis();
    return analysis;
}
