#include "base/spare.h"

#include "base/quota.h"
#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

// The columns of /proc/self/statm.
enum { MAPPED, RESIDENT, RESIDENT_SHARED, DATA = 5 };

static double bytes_used(int column) {
    return (double)quota_read_number("/proc/self", "statm", column) * (double)sysconf(_SC_PAGESIZE);
}

static double left_under(int resource, int column) {
    struct rlimit limit;
    const bool limited = getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return limited ? (double)limit.rlim_cur - bytes_used(column) : INFINITY;
}

spare_bytes spare_measure(void) {
    const int hosts_errno = errno;
    struct sysinfo machine;
    const double installed = sysinfo(&machine) == 0
                                 ? (double)(machine.totalram + machine.totalswap) * machine.mem_unit
                                 : INFINITY;
    const double own = bytes_used(RESIDENT) - bytes_used(RESIDENT_SHARED);
    const spare_bytes spare = {
        fmax(0, quota_limit_memory("", installed) - own),
        fmax(0, fmin(left_under(RLIMIT_AS, MAPPED), left_under(RLIMIT_DATA, DATA)))};
    errno = hosts_errno;
    return spare;
}
