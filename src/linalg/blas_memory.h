// OpenBLAS works in buffers of 128 MB: one for each call under way, and one for each of its
// threads. It maps them as needed and keeps them for good. When one cannot be had, it tries for
// ever, or in later versions exits. So they are mapped here, beforehand, once there is known to be
// room.
#ifndef LINALG_BLAS_MEMORY_H
#define LINALG_BLAS_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

#define BLAS_BUFFER_BYTES ((size_t)128 << 20)

// Whether the process's limits let it map this much more.
bool blas_has_room(size_t bytes);

// Has OpenBLAS map `wanted` buffers beside those that it holds, of which `mapped` are there, if
// that leaves room for `spare` bytes. No call into BLAS may be under way.
bool blas_map_buffers(int mapped, int wanted, size_t spare);

#endif
