// Each element's stress and volume ratio, and the energy of them all.
#include "fem/feed.h"

// Of the readings before the volume, over the element.
static void find_means(const fem_feed *feed, int point_count, int lane,
                       double means[FEM_READING_VOLUME]) {
    double volume = 0;
    for (int q = 0; q < point_count; q++) {
        volume += feed->readings[q * FEM_READINGS + FEM_READING_VOLUME][lane];
    }
    for (int q = 0; q < point_count; q++) {
        const double share = feed->readings[q * FEM_READINGS + FEM_READING_VOLUME][lane] / volume;
        for (int k = 0; k < FEM_READING_VOLUME; k++) {
            means[k] += share * feed->readings[q * FEM_READINGS + k][lane];
        }
    }
}

static void measure_part(const condense_fem *fem, const fem_part *part, const double *x,
                         double *von_mises, double *volume_ratios) {
    fem_feed feed;
    for (int first = 0; first < part->term.count; first += feed.count) {
        fem_feed_rows(fem, part, x, first, part->measure, part->term.user, &feed);
        for (int lane = 0; lane < feed.count; lane++) {
            const int element = part->places[first + lane];
            double means[FEM_READING_VOLUME] = {0};
            find_means(&feed, fem_feed_point_count(part), lane, means);
            if (von_mises) {
                von_mises[element] =
                    feed.energy[lane] == INFINITY ? INFINITY : fem_von_mises(means);
            }
            if (volume_ratios) {
                volume_ratios[element] = means[FEM_READING_VOLUME_RATIO];
            }
        }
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
    const solver_error error = fem_check_positions(fem, x);
    if (error) {
        return error;
    }
    for (int p = 0; p < fem->part_count; p++) {
        if (fem->parts[p]->measure) {
            measure_part(fem, fem->parts[p], x, von_mises, volume_ratios);
        }
    }
    fill_gaps(fem, 0, von_mises);
    fill_gaps(fem, 1, volume_ratios);
    return SOLVER_OK;
}

static double energy_of(const condense_fem *fem, const fem_part *part, const double *x) {
    fem_constants passive = *(const fem_constants *)part->term.user;
    passive.levels = NULL;
    fem_feed feed;
    double energy = 0;
    for (int first = 0; first < part->term.count; first += feed.count) {
        fem_feed_rows(fem, part, x, first, part->term.evaluate,
                      fem_part_is_solid(part) ? &passive : part->term.user, &feed);
        for (int lane = 0; lane < feed.count; lane++) {
            energy += feed.energy[lane];
        }
    }
    return energy;
}

solver_error condense_fem_energy(condense_fem *fem, const double *x, double *energy) {
    const solver_error error = fem_check_positions(fem, x);
    if (error || !energy) {
        return error ? error : fem_fail(fem, SOLVER_BAD_ARGUMENT, "energy is NULL");
    }
    *energy = 0;
    for (int p = 0; p < fem->part_count; p++) {
        *energy += fem->parts[p]->stores_energy ? energy_of(fem, fem->parts[p], x) : 0;
    }
    return SOLVER_OK;
}
