#include "fem/memory.h"

#include "abi/host.h"
#include <stdint.h>

// Lies before each array.
typedef struct {
    _Alignas(max_align_t) size_t bytes;
} header;

static header *header_of(void *array) { return (header *)array - 1; }

static void *allocate(const solver_host *host, size_t bytes) {
    header *block = abi_allocate(host, sizeof(header) + bytes, _Alignof(header));
    if (!block) {
        return NULL;
    }
    block->bytes = bytes;
    return block + 1;
}

bool fem_reserve(const condense_fem *fem, void *array_address, size_t count, size_t size) {
    void *old;
    memcpy(&old, array_address, sizeof old);
    const size_t held = old ? header_of(old)->bytes : 0;
    if (count > SIZE_MAX / 4 / size) {
        return false;
    }
    if (old && count * size <= held) {
        return true;
    }
    void *larger = allocate(&fem->host, count * size + held / 2);
    if (!larger) {
        return false;
    }
    if (old) {
        memcpy(larger, old, held);
    }
    memcpy(array_address, &larger, sizeof larger);
    FEM_RELEASE(fem, old);
    return true;
}

void fem_release(solver_host host, size_t count, void *const *arrays) {
    for (size_t k = 0; k < count; k++) {
        if (arrays[k]) {
            abi_release(&host, header_of(arrays[k]));
        }
    }
}
