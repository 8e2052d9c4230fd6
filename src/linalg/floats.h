// Single-precision vectors, for the kernels that compute and apply the packed factor.
#ifndef LINALG_FLOATS_H
#define LINALG_FLOATS_H

#include "simd/lanes.h"
#include "simd/subnormals.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

enum { FLOAT_COUNT = VECTOR_BYTES / 4 };

typedef float floats __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef float loose_floats __attribute__((vector_size(VECTOR_BYTES), aligned(4), may_alias));
typedef int32_t words __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef uint32_t unsigned_words __attribute__((vector_size(VECTOR_BYTES), may_alias));

#define EVERY_OTHER(k) ALTERNATE_LANES(k), ALTERNATE_LANES((k) + FLOAT_COUNT)

// Lane k of the result is the sum of v[k]'s lanes. Overwrites v.
KERNEL floats floats_sums(floats v[FLOAT_COUNT]) {
    UNROLLED for (int level = 1; level <= 4; level++) {
        UNROLLED for (int k = 0; k < FLOAT_COUNT >> level; k++) {
            v[k] = SHUFFLE(words, v[2 * k], v[2 * k + 1], EVERY_OTHER(0)) +
                   SHUFFLE(words, v[2 * k], v[2 * k + 1], EVERY_OTHER(1));
        }
    }
    return v[0];
}

KERNEL words floats_lane_numbers(void) { return (words){EVERY_OTHER(0)} / 2; }

KERNEL floats floats_select(words where, floats yes, floats no) {
    return (floats)((where & (words)yes) | (~where & (words)no));
}

#endif
