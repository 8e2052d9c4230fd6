// The rule for public structs that start with `size`, for every library. The host's struct may be
// an older version's, and so shorter, or a newer version's, and so longer.
//
// Padding holds anything, so a struct that the host fills has none at its end, where a later field
// could fall, and a later field brings none, which an older library would take for a setting.
#ifndef ABI_SIZED_H
#define ABI_SIZED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define ABI_SIZE_THROUGH(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))
#define ABI_ENDS_WITH(type, field)                                                                 \
    _Static_assert(sizeof(type) == ABI_SIZE_THROUGH(type, field), #type " must end with " #field)

enum { ABI_MOST_BYTES = 4096 }; // more is a size that was never set

// Why a struct was refused.
typedef struct {
    char text[128];
} abi_fault;

// The size of the host's struct, or 0 after a fault.
static inline size_t abi_host_size(const void *host, const char *name, abi_fault *fault) {
    if (!host) {
        (void)snprintf(fault->text, sizeof fault->text, "%s is NULL", name);
        return 0;
    }
    const size_t size = *(const size_t *)host;
    if (size == 0 || size > ABI_MOST_BYTES || size % sizeof size != 0) {
        (void)snprintf(fault->text, sizeof fault->text,
                       "%s: its size is %zu; set it to sizeof the struct", name, size);
        return 0;
    }
    return size;
}

// Copies the host's struct, with its `size`. Fields that it lacks are zero, and those that `own`
// lacks must be.
static inline bool abi_read(const void *host, void *own, size_t own_size, const char *name,
                            abi_fault *fault) {
    const size_t size = abi_host_size(host, name, fault);
    memset(own, 0, own_size);
    if (size == 0) {
        return false;
    }
    for (size_t k = own_size; k < size; k++) {
        if (((const char *)host)[k] != 0) {
            (void)snprintf(fault->text, sizeof fault->text,
                           "%s sets a field that version %s does not have", name, CONDENSE_VERSION);
            return false;
        }
    }
    memcpy(own, host, size < own_size ? size : own_size);
    return true;
}

// Fills the host's struct, which keeps its `size`. Fields that `own` lacks are zero.
static inline bool abi_write(void *host, const void *own, size_t own_size, const char *name,
                             abi_fault *fault) {
    const size_t size = abi_host_size(host, name, fault);
    if (size == 0) {
        return false;
    }
    memset(host, 0, size);
    memcpy(host, own, size < own_size ? size : own_size);
    memcpy(host, &size, sizeof size);
    return true;
}

#endif
