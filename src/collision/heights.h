// Vectors of eight floats, for kernels.
#ifndef COLLISION_HEIGHTS_H
#define COLLISION_HEIGHTS_H

#include "collision/kernels.h"
#include "simd/lanes.h"

#include <string.h>
#if defined(__SSE2__)
#include <immintrin.h>
#endif

typedef int32_t signs __attribute__((vector_size(sizeof(heights)), may_alias));

#if defined(__AVX2__)
KERNEL heights lower(heights a, heights b) { return _mm256_min_ps(a, b); }
KERNEL heights higher(heights a, heights b) { return _mm256_max_ps(a, b); }
KERNEL uint32_t negatives(signs a) { return _mm256_movemask_ps((heights)a); }
#else
KERNEL heights pick(signs where, heights yes, heights no) {
    return (heights)((where & (signs)yes) | (~where & (signs)no));
}
KERNEL heights lower(heights a, heights b) { return pick((signs)(a - b) >> 31, a, b); }
KERNEL heights higher(heights a, heights b) { return pick((signs)(a - b) >> 31, b, a); }
KERNEL uint32_t negatives(signs a) {
#if defined(__SSE2__)
    __m128 halves[2];
    memcpy(halves, &a, sizeof a);
    return _mm_movemask_ps(halves[0]) | _mm_movemask_ps(halves[1]) << 4;
#else
    uint32_t mask = 0;
    for (int k = 0; k < DIRECTIONS; k++) {
        mask |= (uint32_t)(a[k] < 0) << k;
    }
    return mask;
#endif
}
#endif

// Which of eight points in a row are p or q.
KERNEL uint32_t matching(const int *points, int p, int q) {
    signs row;
    memcpy(&row, points, sizeof row);
    return negatives((((row ^ p) - 1) | ((row ^ q) - 1)) & ~row);
}

#endif
