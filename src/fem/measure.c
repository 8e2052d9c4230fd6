// Stress and volume ratio: feeds the solids' kernels as the solver would.
#include "fem/part.h"

typedef struct {
    _Alignas(64) double x[3 * FEM_MOST_CORNERS][SOLVER_LANES];
    double parameters[FEM_MOST_PARAMETERS][SOLVER_LANES];
    double von_mises[SOLVER_LANES], volume_ratios[SOLVER_LANES];
} packed_batch;

static void gather(const solver_term *term, int dimension, const double *x, int first, int count,
                   packed_batch *packed) {
    for (int lane = 0; lane < SOLVER_LANES; lane++) {
        const size_t e = first + (lane < count ? lane : 0);
        for (int a = 0; a <= dimension; a++) {
            const double *position = x + term->stencils[e * (dimension + 1) + a] * dimension;
            for (int i = 0; i < dimension; i++) {
                packed->x[a * dimension + i][lane] = position[i];
            }
        }
        for (int k = 0; k < term->parameter_count; k++) {
            packed->parameters[k][lane] = term->parameters[e * term->parameter_count + k];
        }
    }
}

static void scatter(const double *values, const int *places, int count, double *results) {
    for (int lane = 0; results && lane < count; lane++) {
        results[places[lane]] = values[lane];
    }
}

static void measure_part(fem_part *part, int dimension, const double *x, double *von_mises,
                         double *volume_ratios) {
    packed_batch packed;
    solver_batch batch = {.size = sizeof batch,
                          .x = packed.x[0],
                          .parameters = packed.parameters[0],
                          .energy = packed.von_mises,
                          .gradient = packed.volume_ratios};
    for (int first = 0; first < part->term.count; first += batch.count) {
        const int left = part->term.count - first;
        batch.count = left < SOLVER_LANES ? left : SOLVER_LANES;
        if (dimension == 3) { // a constant unrolls the loops
            gather(&part->term, 3, x, first, batch.count, &packed);
        } else {
            gather(&part->term, 2, x, first, batch.count, &packed);
        }
        part->measure(part->term.user, &batch);
        scatter(packed.von_mises, part->places + first, batch.count, von_mises);
        scatter(packed.volume_ratios, part->places + first, batch.count, volume_ratios);
    }
}

static void fill_gaps(const condense_fem *fem, double value, double *results) {
    for (int e = 0; results && e < fem->solid_count; e++) {
        if (fem->material_of[e] == FEM_REMOVED) {
            results[e] = value;
        }
    }
}

solver_error condense_fem_measure(condense_fem *fem, const double *x, double *von_mises,
                                  double *volume_ratios) {
    if (!fem || !x) {
        return fem ? fem_fail(fem, SOLVER_BAD_ARGUMENT, "x is NULL") : SOLVER_BAD_ARGUMENT;
    }
    for (int p = 0; p < fem->part_count; p++) {
        if (fem->parts[p]->measure) {
            measure_part(fem->parts[p], fem->dimension, x, von_mises, volume_ratios);
        }
    }
    fill_gaps(fem, 0, von_mises);
    fill_gaps(fem, 1, volume_ratios);
    return SOLVER_OK;
}
