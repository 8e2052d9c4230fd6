#include "linalg/blas_memory.h"

#include "linalg/openblas.h"
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

bool blas_has_room(size_t bytes) {
    const int hosts_errno = errno;
    void *probe = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (probe != MAP_FAILED) {
        munmap(probe, bytes);
    }
    errno = hosts_errno;
    return probe != MAP_FAILED;
}

// OpenBLAS may start threads as it loads, and each then maps its own buffer when it first runs.
static bool own_threads_may_lack_room(size_t besides) {
    const int count =
        openblas_get_parallel() == OPENBLAS_THREAD ? openblas_get_num_threads() - 1 : 0;
    return count > 0 && !blas_has_room(besides + count * BLAS_BUFFER_BYTES);
}

static void hold_buffers(int count) {
    if (count > 0) {
        void *buffer = blas_memory_alloc(0);
        hold_buffers(count - 1);
        blas_memory_free(buffer);
    }
}

bool blas_map_buffers(int mapped, int wanted, size_t spare) {
    if (!blas_memory_alloc) {
        return true;
    }
    const size_t bytes = (wanted - mapped) * BLAS_BUFFER_BYTES + spare;
    if (mapped == 0 && own_threads_may_lack_room(bytes) && blas_has_room(bytes)) {
        // They go first. Nothing shows when they have, and to join them might take for ever.
        for (struct timespec rest = {.tv_nsec = 100000000}; nanosleep(&rest, &rest) != 0;) {
        }
    }
    if (!blas_has_room(bytes)) {
        return false;
    }
    hold_buffers(wanted);
    return true;
}

static void abandon_own_threads(void) { blas_server_avail = false; }

// OpenBLAS's destructor joins its threads, and one that never gets its buffer would keep the
// process from ending. To abandon them is safe only at exit, so this library then stays loaded
// until that.
__attribute__((constructor)) static void provide_for_exit(void) {
    static const char in_this_library;
    Dl_info library;
    if (&blas_server_avail && own_threads_may_lack_room(0) && dladdr(&in_this_library, &library)) {
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
        atexit(abandon_own_threads);
    }
}
