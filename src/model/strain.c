#include "model/strain.h"

#include "base/tasks.h"

// Each spreads the strain over two more rings of neighbours, so that a region has a smooth border.
enum { SPREADING_ROUNDS = 3 };

typedef struct {
    const model *m;
    const vec4 *before, *after;
    const float *from;
    float *to;
} strain_pass;

static void measure_part(void *data, int part, int begin, int end) {
    (void)part;
    const strain_pass pass = *(const strain_pass *)data;
    const graph *g = &pass.m->material;
    for (int v = begin; v < end; v++) {
        double sum = 0;
        for (int edge = g->start[v]; edge < g->start[v + 1]; edge++) {
            const vec4 was = pass.before[g->neighbour[edge]] - pass.before[v];
            const vec4 is = pass.after[g->neighbour[edge]] - pass.after[v];
            const double first = vec4_dot(was, was), second = vec4_dot(is, is);
            const double strain = (second - first) / (second + first + 1e-200);
            sum += strain * strain;
        }
        pass.to[v] = (float)sum / (float)(g->start[v + 1] - g->start[v]);
    }
}

static void spread_part(void *data, int part, int begin, int end) {
    (void)part;
    const strain_pass pass = *(const strain_pass *)data;
    const graph *g = &pass.m->material;
    for (int v = begin; v < end; v++) {
        float sum = 0;
        for (int edge = g->start[v]; edge < g->start[v + 1]; edge++) {
            sum += pass.from[g->neighbour[edge]];
        }
        pass.to[v] = sum / (float)(g->start[v + 1] - g->start[v]);
    }
}

void strain_measure(const model *m, const vec4 *before, const vec4 *after, float *strain,
                    float *spare) {
    tasks_over_vertices(m->ctx, measure_part, &(strain_pass){m, before, after, NULL, strain});
    for (int round = 0; round < SPREADING_ROUNDS; round++) {
        tasks_over_vertices(m->ctx, spread_part,
                            &(strain_pass){.m = m, .from = strain, .to = spare});
        tasks_over_vertices(m->ctx, spread_part,
                            &(strain_pass){.m = m, .from = spare, .to = strain});
    }
    EACH_PINNED(m, v) { strain[v] = m->fixed[v] == all_axes(m->ctx->dimension) ? 0 : strain[v]; }
}

// A float's leading bits grow as its logarithm does. These are its exponent and four more.
enum { DROPPED_BITS = 19, BINS = 1 << (31 - DROPPED_BITS) };

typedef union {
    float value;
    uint32_t bits;
} float_bits;

float strain_level(const model *m, const float *strain, int count) {
    int tally[BINS] = {0}, bin = BINS - 1;
    for (int v = 0; v < m->ctx->vertex_count; v++) {
        tally[((float_bits){strain[v]}.bits >> DROPPED_BITS) % BINS]++;
    }
    for (; bin > 0 && tally[bin] <= count; bin--) {
        count -= tally[bin];
    }
    return (float_bits){.bits = (((uint32_t)bin + 1) << DROPPED_BITS) - 1}.value;
}
