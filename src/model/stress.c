#include "model/stress.h"

#include "model/sweep.h"
#include "simd/lanes.h"

typedef struct {
    const bool *wanted;
    double *stress;
} measurement;

static bool touches_wanted(void *data, const element_block *block) {
    const bool *wanted = ((const measurement *)data)->wanted;
    const int *corner = block->vertices, *end = corner + block->t->host.arity * SOLVER_LANES;
    bool any = false;
    for (; corner < end; corner += SOLVER_LANES) {
        UNROLLED for (int lane = 0; lane < SOLVER_LANES; lane++) { any |= wanted[corner[lane]]; }
    }
    return any;
}

static void add_stress(void *data, const element_block *block, int range) {
    (void)range;
    double *stress = ((measurement *)data)->stress;
    for (int corner = 0, k = 0; corner < block->t->host.arity; corner++) {
        double sums[SOLVER_LANES] = {0};
        for (int axis = 0; axis < block->dimension; axis++, k++) {
            const double *forces = block->batch.gradient + k * block->shape.step;
            for (int lane = 0; lane < block->batch.count; lane++) {
                sums[lane] += fabs(forces[lane * block->shape.lane_step]);
            }
        }
        for (int lane = 0; lane < block->batch.count; lane++) {
            stress[block->vertices[corner * SOLVER_LANES + lane]] += sums[lane];
        }
    }
}

bool stress_measure(model *m, const vec4 *x, const bool *wanted, double *stress) {
    memset(stress, 0, m->ctx->vertex_count * sizeof *stress);
    return sweep_run(m, &(sweep){.x = x,
                                 .visit = add_stress,
                                 .data = &(measurement){wanted, stress},
                                 .takes_block = wanted ? touches_wanted : NULL});
}
