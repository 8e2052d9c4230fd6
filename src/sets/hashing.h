// Multiplicative hashing, for tables of 2^k slots with linear probing.
#ifndef SETS_HASHING_H
#define SETS_HASHING_H

#include <stddef.h>
#include <stdint.h>

// Odd multipliers whose products have well-mixed upper halves. The first is 2^64 / the golden
// ratio.
#define HASH_FACTOR UINT64_C(0x9E3779B97F4A7C15)
#define HASH_OTHER_FACTOR UINT64_C(0xC2B2AE3D27D4EB4F)

static inline uint32_t hash_ints(const int *values, int count) {
    uint64_t hash = 0;
    for (int k = 0; k < count; k++) {
        hash = (hash + (uint32_t)values[k]) * HASH_FACTOR;
    }
    return (uint32_t)(hash >> 32);
}

// The least power of two that is at least `wanted`, and at least 16.
static inline size_t hash_slot_count(size_t wanted) {
    size_t count = 16;
    while (count < wanted) {
        count *= 2;
    }
    return count;
}

#endif
