#include "model/energy_kernels.h"

#include "simd/lanes.h"

enum { RUN = 64 }; // vertices whose square roots are taken together

static void move(void *data, int part, int begin, int end) {
    const evaluation e = *(const evaluation *)data;
    vec4 *to = e.it->x;
    double reach = 0;
    for (int v = begin; v < end; v++) {
        const vec4 x = e.dx ? e.x[v] + e.alpha * e.dx[v] : e.x[v];
        const double square = vec4_dot(x, x);
        reach = MAX(reach, square);
        to[v] = x;
        e.g[v] = (vec4){0};
    }
    e.sums[part].reach = sqrt(reach);
}

// Squared lengths, for each vertex of a run.
typedef struct {
    _Alignas(64) double unbalanced[RUN];
    double internal[RUN];
    double allowance[RUN]; // not squared
} run_sizes;

KERNEL vec4 finish_run(const evaluation *e, int first, int count, run_sizes *sizes) {
    const model *m = e->m;
    const vec4 *restrict x = e->it->x + first, *restrict predicted = m->predicted + first,
                         *restrict load = m->load + first;
    const double *restrict mass = m->mass + first, *restrict stiffness = m->stiffness + first;
    const unsigned char *fixed = m->fixed + first;
    const double weight = m->weight, allowance = e->allowance;
    vec4 *restrict gradient = e->g + first, energy = {0};
    for (int k = 0; k < count; k++) {
        const vec4 lag = x[k] - predicted[k], inertia = weight * mass[k] * lag,
                   internal = gradient[k];
        vec4 g = internal + inertia - load[k];
        energy += (0.5 * inertia - load[k]) * lag;
        sizes->internal[k] = vec4_dot(internal, internal);
        if (fixed[k]) {
            e->it->reaction[first + k] = vec4_only(g, fixed[k]);
            g = vec4_without(g, fixed[k]);
        }
        gradient[k] = g;
        sizes->unbalanced[k] = vec4_dot(g, g);
        sizes->allowance[k] = allowance * stiffness[k];
    }
    return energy;
}

static void finish(void *data, int part, int begin, int end) {
    const evaluation *e = data;
    vec4 energy = {0};
    lanes squares = {0}, total = {0}, excess = {0}, acting = {0};
    for (int first = begin; first < end; first += RUN) {
        const int count = MIN(RUN, end - first);
        run_sizes sizes;
        if (count < RUN) {
            sizes = (run_sizes){0};
        }
        energy += finish_run(e, first, count, &sizes);
        for (int k = 0; k < count; k += LANE_COUNT) {
            const lanes square = *(lanes *)(sizes.unbalanced + k), length = lanes_sqrt(square);
            squares += square;
            total += length;
            excess += lanes_max(length - *(lanes *)(sizes.allowance + k), lanes_of(0));
            acting += lanes_sqrt(*(lanes *)(sizes.internal + k));
        }
    }
    partial_sums *sums = &e->sums[part];
    sums->energy = energy[0] + energy[1] + energy[2];
    sums->square = lanes_sum(squares);
    sums->total = lanes_sum(total);
    sums->excess = lanes_sum(excess);
    sums->acting = lanes_sum(acting);
}

const energy_kernels ISA_NAME(energy_kernels) = {move, finish};
