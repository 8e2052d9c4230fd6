// Vectors as wide as the instruction set that this file is compiled for.
#ifndef SIMD_LANES_H
#define SIMD_LANES_H

#include <stdint.h>

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

enum { LANE_COUNT = VECTOR_BYTES / 8 };

typedef double lanes __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef double loose_lanes __attribute__((vector_size(VECTOR_BYTES), aligned(8), may_alias));
typedef int64_t lane_mask __attribute__((vector_size(VECTOR_BYTES), may_alias));

// With a sanitizer's checks in every copy, the unrolled kernels would take minutes to compile.
#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif
#if defined(SANITIZED) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) ||         \
    !defined(__OPTIMIZE__)
#define KERNEL static inline
#define UNROLLED
#else
#define KERNEL static inline __attribute__((always_inline))
#if defined(__clang__)
// Given a count, Clang would unroll each nested loop that often before inlining tells its length.
#define UNROLLED _Pragma("clang loop unroll(full)")
#pragma clang diagnostic ignored "-Wpass-failed" // a loop of unknown length simply stays a loop
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif
#endif

// Picks lanes of a followed by b. `mask` is the integer vector of their shape.
#if defined(__clang__)
#define SHUFFLE(mask, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(mask, a, b, ...) __builtin_shuffle(a, b, (mask){__VA_ARGS__})
#endif

#if VECTOR_BYTES == 64
#define ALTERNATE_LANES(k) (k), (k) + 2, (k) + 4, (k) + 6, (k) + 8, (k) + 10, (k) + 12, (k) + 14
#elif VECTOR_BYTES == 32
#define ALTERNATE_LANES(k) (k), (k) + 2, (k) + 4, (k) + 6
#else
#define ALTERNATE_LANES(k) (k), (k) + 2
#endif

KERNEL void lanes_transpose(lanes v[LANE_COUNT]) {
    UNROLLED for (int level = 0; 1 << level < LANE_COUNT; level++) {
        lanes dealt[LANE_COUNT];
        UNROLLED for (int k = 0; k < LANE_COUNT / 2; k++) {
            dealt[k] = SHUFFLE(lane_mask, v[2 * k], v[2 * k + 1], ALTERNATE_LANES(0));
            dealt[LANE_COUNT / 2 + k] =
                SHUFFLE(lane_mask, v[2 * k], v[2 * k + 1], ALTERNATE_LANES(1));
        }
        UNROLLED for (int k = 0; k < LANE_COUNT; k++) { v[k] = dealt[k]; }
    }
}

KERNEL lanes lanes_of(double value) { return value - (lanes){0}; }

KERNEL lanes lanes_select(lane_mask where, lanes yes, lanes no) {
    return (lanes)((where & (lane_mask)yes) | (~where & (lane_mask)no));
}

KERNEL lanes lanes_abs(lanes a) { return (lanes)((lane_mask)a & INT64_MAX); }

KERNEL lanes lanes_max(lanes a, lanes b) { return lanes_select((lane_mask)(a > b), a, b); }

KERNEL lanes lanes_sqrt(lanes a) {
    lanes root = a;
    for (int k = 0; k < LANE_COUNT; k++) {
        root[k] = __builtin_sqrt(a[k]);
    }
    return root;
}

KERNEL int lanes_any(lane_mask where) {
    int64_t any = 0;
    for (int k = 0; k < LANE_COUNT; k++) {
        any |= where[k];
    }
    return any != 0;
}

KERNEL double lanes_sum(lanes a) {
    double sum = 0;
    for (int k = 0; k < LANE_COUNT; k++) {
        sum += a[k];
    }
    return sum;
}

#endif
