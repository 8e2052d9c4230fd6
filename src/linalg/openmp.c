#include "linalg/openmp.h"

#include "base/context.h"
#include <sched.h>

IF_LOADED int omp_get_max_active_levels(void);
IF_LOADED void omp_set_max_active_levels(int levels);
IF_LOADED int omp_get_max_threads(void);
IF_LOADED void omp_set_num_threads(int threads);
IF_LOADED int omp_get_thread_limit(void);
IF_LOADED void omp_set_dynamic(int dynamic);
IF_LOADED int omp_in_parallel(void);
IF_LOADED int kmp_get_blocktime(void);

bool openmp_is_llvms(void) { return kmp_get_blocktime; }

// LLVM's runtime chooses a thread's processors when that thread first asks this.
static int threads_asked_for(void) {
    cpu_set_t before, after;
    if (!openmp_is_llvms() || sched_getaffinity(0, sizeof before, &before) != 0) {
        return omp_get_max_threads();
    }
    const int threads = omp_get_max_threads();
    if (sched_getaffinity(0, sizeof after, &after) == 0 && !CPU_EQUAL(&before, &after)) {
        sched_setaffinity(0, sizeof before, &before);
    }
    return threads;
}

// Both are needed: OpenBLAS cuts its work by the thread count, and CHOLMOD 3 asks for four threads
// regardless.
openmp_settings openmp_serialize(void) {
    openmp_settings hosts = {0};
    if (omp_set_max_active_levels) {
        hosts.threads = threads_asked_for();
        hosts.levels = omp_get_max_active_levels();
        omp_set_num_threads(1);
        omp_set_max_active_levels(0);
    }
    return hosts;
}

void openmp_restore(openmp_settings hosts) {
    if (hosts.threads > 0) {
        omp_set_num_threads(hosts.threads);
    }
    // Before GCC 11 all threads share the levels, so a zero may be another handle's.
    if (hosts.levels > 0) {
        omp_set_max_active_levels(hosts.levels);
    }
}

bool openmp_in_region(void) { return omp_in_parallel && omp_in_parallel(); }

int openmp_guarantee_team(int threads) {
    if (!omp_set_max_active_levels) {
        return threads;
    }
    threads = MIN(threads, omp_get_thread_limit());
    omp_set_num_threads(threads);
    omp_set_dynamic(false);
    if (omp_get_max_active_levels() == 0) {
        omp_set_max_active_levels(1);
    }
    return threads;
}
