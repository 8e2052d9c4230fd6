#include "linalg/vector.h"
#include "simd/lanes.h"

// Each loop takes RUN native vectors at a time, which hides the latency of its sums.
enum { RUN = 4, RUN_VERTICES = RUN * LANE_COUNT / 4 };

static void combine(void *data, int part, int begin, int end) {
    (void)part;
    const vector_pass p = *(const vector_pass *)data;
    int v = begin;
    for (; v + RUN_VERTICES <= end; v += RUN_VERTICES) {
        lanes sum[RUN];
        UNROLLED for (int r = 0; r < RUN; r++) {
            sum[r] = p.other ? ((const loose_lanes *)(p.other + v))[r] : (loose_lanes){0};
        }
        for (int k = 0; k < p.count; k++) {
            UNROLLED for (int r = 0; r < RUN; r++) {
                sum[r] += p.weights[k] * ((const loose_lanes *)(p.group[k] + v))[r];
            }
        }
        UNROLLED for (int r = 0; r < RUN; r++) {
            ((loose_lanes *)(p.out + v))[r] = p.scale * sum[r];
        }
    }
    for (; v < end; v++) {
        vec4 sum = p.other ? p.other[v] : (vec4){0};
        for (int k = 0; k < p.count; k++) {
            sum += p.weights[k] * p.group[k][v];
        }
        p.out[v] = p.scale * sum;
    }
}

static void dots(void *data, int part, int begin, int end) {
    const vector_pass p = *(const vector_pass *)data;
    for (int k = 0; k < p.count; k++) {
        lanes sum[RUN] = {0};
        int v = begin;
        for (; v + RUN_VERTICES <= end; v += RUN_VERTICES) {
            UNROLLED for (int r = 0; r < RUN; r++) {
                sum[r] += ((const loose_lanes *)(p.group[k] + v))[r] *
                          ((const loose_lanes *)(p.other + v))[r];
            }
        }
        double dot = lanes_sum((sum[0] + sum[1]) + (sum[2] + sum[3]));
        for (; v < end; v++) {
            dot += vec4_dot(p.group[k][v], p.other[v]);
        }
        p.dots[part][k] = dot;
    }
}

const vector_kernels ISA_NAME(vector_kernels) = {combine, dots};
