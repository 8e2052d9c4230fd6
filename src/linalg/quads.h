// Moves four floats of each lane's record to and from one vector for each of the four.
#ifndef LINALG_QUADS_H
#define LINALG_QUADS_H

#include "linalg/floats.h"

typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));

// The same pick within each quad of two vectors.
#define QUAD_AT(q, a, b, c, d) (q) + (a), (q) + (b), (q) + (c), (q) + (d)
#if VECTOR_BYTES == 64
#define EACH_QUAD(...)                                                                             \
    QUAD_AT(0, __VA_ARGS__), QUAD_AT(4, __VA_ARGS__), QUAD_AT(8, __VA_ARGS__),                     \
        QUAD_AT(12, __VA_ARGS__)
#elif VECTOR_BYTES == 32
#define EACH_QUAD(...) QUAD_AT(0, __VA_ARGS__), QUAD_AT(4, __VA_ARGS__)
#else
#define EACH_QUAD(...) QUAD_AT(0, __VA_ARGS__)
#endif

KERNEL void quads_transpose(floats v[4]) {
    enum { B = FLOAT_COUNT };
    floats mixed[4];
    UNROLLED for (int k = 0; k < 4; k += 2) {
        mixed[k] = SHUFFLE(words, v[k], v[k + 1], EACH_QUAD(0, B, 1, B + 1));
        mixed[k + 1] = SHUFFLE(words, v[k], v[k + 1], EACH_QUAD(2, B + 2, 3, B + 3));
    }
    UNROLLED for (int k = 0; k < 2; k++) {
        v[2 * k] = SHUFFLE(words, mixed[k], mixed[k + 2], EACH_QUAD(0, 1, B, B + 1));
        v[2 * k + 1] = SHUFFLE(words, mixed[k], mixed[k + 2], EACH_QUAD(2, 3, B + 2, B + 3));
    }
}

// The records of every fourth lane.
KERNEL floats quads_load(const float *const *records, int first) {
    const quad lowest = *(const quad *)(records[0] + first);
#if VECTOR_BYTES == 64
    floats v = _mm512_castps128_ps512(lowest);
    v = _mm512_insertf32x4(v, *(const quad *)(records[4] + first), 1);
    v = _mm512_insertf32x4(v, *(const quad *)(records[8] + first), 2);
    return _mm512_insertf32x4(v, *(const quad *)(records[12] + first), 3);
#elif VECTOR_BYTES == 32
    return _mm256_insertf128_ps(_mm256_castps128_ps256(lowest), *(const quad *)(records[4] + first),
                                1);
#else
    return lowest;
#endif
}

KERNEL void quads_gather(const float *const records[FLOAT_COUNT], int first, floats v[4]) {
    UNROLLED for (int k = 0; k < 4; k++) { v[k] = quads_load(records + k, first); }
    quads_transpose(v);
}

// Of four vectors that have been transposed.
KERNEL quad quads_of_lane(const floats v[4], int lane) {
    return ((const quad *)&v[lane % 4])[lane / 4];
}

#endif
