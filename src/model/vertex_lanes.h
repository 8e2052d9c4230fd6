// Moves a vector's worth of vertices to and from one vector for each axis.
#ifndef MODEL_VERTEX_LANES_H
#define MODEL_VERTEX_LANES_H

#include "linalg/block.h"
#include "simd/lanes.h"

#if VECTOR_BYTES == 64
#include <immintrin.h>

// A vector holds two vertices, which are two lanes apart.
KERNEL void gather_group(const vec4 *x, const int *vertex, lanes axes[3]) {
    lanes two[4];
    UNROLLED for (int k = 0; k < 4; k++) {
        const int *pair = vertex + k / 2 * 4 + k % 2;
        two[k] = _mm512_insertf64x4(_mm512_castpd256_pd512(x[pair[0]]), x[pair[2]], 1);
    }
    const lanes low_xz = _mm512_unpacklo_pd(two[0], two[1]),
                high_xz = _mm512_unpacklo_pd(two[2], two[3]);
    axes[0] = _mm512_shuffle_f64x2(low_xz, high_xz, 0x88);
    axes[1] = _mm512_shuffle_f64x2(_mm512_unpackhi_pd(two[0], two[1]),
                                   _mm512_unpackhi_pd(two[2], two[3]), 0x88);
    axes[2] = _mm512_shuffle_f64x2(low_xz, high_xz, 0xDD);
}

KERNEL void scatter_group(const lanes axes[3], const int *vertex, vec4 *g) {
    UNROLLED for (int odd = 0; odd < 2; odd++) {
        const lanes xy =
            odd ? _mm512_unpackhi_pd(axes[0], axes[1]) : _mm512_unpacklo_pd(axes[0], axes[1]);
        const lanes z =
            odd ? _mm512_unpackhi_pd(axes[2], (lanes){0}) : _mm512_unpacklo_pd(axes[2], (lanes){0});
        const lanes low = SHUFFLE(lane_mask, xy, z, 0, 1, 8, 9, 2, 3, 10, 11);
        const lanes high = SHUFFLE(lane_mask, xy, z, 4, 5, 12, 13, 6, 7, 14, 15);
        g[vertex[odd]] += _mm512_castpd512_pd256(low);
        g[vertex[odd + 2]] += _mm512_extractf64x4_pd(low, 1);
        g[vertex[odd + 4]] += _mm512_castpd512_pd256(high);
        g[vertex[odd + 6]] += _mm512_extractf64x4_pd(high, 1);
    }
}
#elif VECTOR_BYTES == 32

// A vector holds one vertex.
KERNEL void gather_group(const vec4 *x, const int *vertex, lanes axes[3]) {
    lanes all[4] = {x[vertex[0]], x[vertex[1]], x[vertex[2]], x[vertex[3]]};
    lanes_transpose(all);
    UNROLLED for (int axis = 0; axis < 3; axis++) { axes[axis] = all[axis]; }
}

KERNEL void scatter_group(const lanes axes[3], const int *vertex, vec4 *g) {
    lanes each[4] = {axes[0], axes[1], axes[2], {0}};
    lanes_transpose(each);
    UNROLLED for (int k = 0; k < 4; k++) { g[vertex[k]] += each[k]; }
}
#else

KERNEL void gather_group(const vec4 *x, const int *vertex, lanes axes[3]) {
    UNROLLED for (int axis = 0; axis < 3; axis++) {
        lanes values = {0};
        UNROLLED for (int k = 0; k < LANE_COUNT; k++) { values[k] = x[vertex[k]][axis]; }
        axes[axis] = values;
    }
}

KERNEL void scatter_group(const lanes axes[3], const int *vertex, vec4 *g) {
    UNROLLED for (int k = 0; k < LANE_COUNT; k++) {
        g[vertex[k]] += (vec4){axes[0][k], axes[1][k], axes[2][k], 0};
    }
}
#endif

#endif
