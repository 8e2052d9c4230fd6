// The host's allocator, for the libraries beside the solver.
#ifndef ABI_HOST_H
#define ABI_HOST_H

#include "abi/sized.h"

#include <condense/solver.h>
#include <stdlib.h>

// `given` may be NULL. Otherwise it has both or neither of `allocate` and `release`.
static inline bool abi_read_host(const solver_host *given, solver_host *host) {
    abi_fault fault;
    *host = (solver_host){0};
    return (!given || abi_read(given, host, sizeof *host, "host", &fault)) &&
           !host->allocate == !host->release;
}

// Zeroed memory, or NULL. The host is asked for a whole number of alignments, as aligned_alloc is.
static inline void *abi_allocate(const solver_host *host, size_t bytes, size_t alignment) {
    bytes = (bytes + alignment - 1) / alignment * alignment;
    if (!host->allocate && alignment <= _Alignof(max_align_t)) {
        return calloc(1, bytes); // which leaves fresh pages untouched
    }
    void *memory = host->allocate ? host->allocate(host->user, bytes, alignment)
                                  : aligned_alloc(alignment, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

static inline void abi_release(const solver_host *host, void *memory) {
    if (host->release) {
        host->release(host->user, memory);
    } else {
        free(memory);
    }
}

#endif
