// Arrays from the host's allocator, which know their own room.
#ifndef FEM_MEMORY_H
#define FEM_MEMORY_H

#include "fem/handle.h"

// Makes an array, which starts as NULL, hold at least `count` entries. It keeps its contents, and
// new room is zero. After a failure it is as it was.
// NOLINTNEXTLINE(bugprone-sizeof-expression): arrays of pointers are meant
#define FEM_RESERVE(fem, array, count) fem_reserve(fem, &(array), count, sizeof *(array))
bool fem_reserve(const condense_fem *fem, void *array_address, size_t count, size_t size);

// Any of the arrays may be NULL, or be the handle.
#define FEM_RELEASE(fem, ...)                                                                      \
    fem_release((fem)->host, sizeof(void *[]){__VA_ARGS__} / sizeof(void *),                       \
                (void *[]){__VA_ARGS__})
void fem_release(solver_host host, size_t count, void *const *arrays);

#endif
