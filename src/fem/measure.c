// Stress, volume ratio and energy, in one pass over the elements.
#include "fem/material.h"
#include "fem/stress.h"
#include "space/stress.h"

// Puts each element's mean readings in the place of its first point's.
static void average_points(int point_count, fem_feed *feed) {
    for (int lane = 0; lane < feed->count; lane++) {
        double volume = 0, sums[FEM_READING_VOLUME] = {0};
        for (int q = 0; q < point_count; q++) {
            const double own = feed->readings[q * FEM_READINGS + FEM_READING_VOLUME][lane];
            volume += own;
            for (int k = 0; k < FEM_READING_VOLUME; k++) {
                sums[k] += own * feed->readings[q * FEM_READINGS + k][lane];
            }
        }
        for (int k = 0; k < FEM_READING_VOLUME; k++) {
            feed->readings[k][lane] = sums[k] / volume;
        }
    }
}

static void store_means(const fem_part *part, int first, fem_feed *feed,
                        const condense_fem_readings *to) {
    if (fem_feed_point_count(part) > 1) {
        average_points(fem_feed_point_count(part), feed);
    }
    for (int lane = 0; to->von_mises && lane < feed->count; lane++) {
        double stress[FEM_STRESS_SIZE];
        for (int k = 0; k < FEM_STRESS_SIZE; k++) {
            stress[k] = feed->readings[k][lane];
        }
        to->von_mises[part->places[first + lane]] =
            feed->energy[lane] == INFINITY ? INFINITY : stress_von_mises(stress);
    }
    for (int lane = 0; to->volume_ratios && lane < feed->count; lane++) {
        to->volume_ratios[part->places[first + lane]] =
            feed->readings[FEM_READING_VOLUME_RATIO][lane];
    }
}

static double sum_energies(const fem_feed *feed) {
    double energy = 0;
    for (int lane = 0; lane < feed->count; lane++) {
        energy += feed->energy[lane];
    }
    return energy;
}

// `smoothing` may be NULL. Returns false for lack of memory.
static bool measure_part(const condense_fem *fem, const fem_part *part, const double *x,
                         const condense_fem_readings *to, fem_smoothing *smoothing,
                         double *energy) {
    fem_feed feed;
    for (int first = 0; first < part->term.count; first += feed.count) {
        fem_feed_rows(fem, part, x, first, part->measure, part->term.user, &feed);
        if (smoothing && !fem_smoothing_add(smoothing, part, first, &feed)) {
            return false;
        }
        store_means(part, first, &feed, to);
        *energy += sum_energies(&feed);
    }
    return true;
}

static double passive_energy(const condense_fem *fem, const fem_part *part, const double *x) {
    fem_constants passive = *(const fem_constants *)part->term.user;
    passive.levels = NULL;
    fem_feed feed;
    double energy = 0;
    for (int first = 0; first < part->term.count; first += feed.count) {
        fem_feed_rows(fem, part, x, first, part->term.evaluate,
                      fem_part_is_solid(part) ? &passive : part->term.user, &feed);
        energy += sum_energies(&feed);
    }
    return energy;
}

static void fill_gaps(const condense_fem *fem, double value, double *results) {
    for (int e = 0; results && e < fem->solid_count; e++) {
        if (fem->material_of[e] == FEM_REMOVED) {
            results[e] = value;
        }
    }
}

static solver_error read_all(condense_fem *fem, const double *x, const condense_fem_readings *to,
                             int material) {
    fem_smoothing own, *smoothing = to->stresses ? &own : NULL;
    bool ok = !smoothing || fem_smoothing_start(smoothing, fem, material);
    double total = 0;
    for (int p = 0; p < fem->part_count && ok; p++) {
        const fem_part *part = fem->parts[p];
        const bool measured = part->measure && (to->von_mises || to->volume_ratios || smoothing);
        double energy = 0;
        ok = !measured || measure_part(fem, part, x, to, smoothing, &energy);
        if (to->energy && part->stores_energy) { // a measured one includes any active stress's
            total +=
                measured && !part->constants.form.fibres ? energy : passive_energy(fem, part, x);
        }
    }
    if (smoothing) {
        fem_smoothing_finish(smoothing, ok ? to->stresses : NULL);
    }
    if (!ok) {
        return fem_out_of_memory(fem);
    }
    fill_gaps(fem, 0, to->von_mises);
    fill_gaps(fem, 1, to->volume_ratios);
    if (to->energy) {
        *to->energy = total;
    }
    return SOLVER_OK;
}

solver_error condense_fem_read(condense_fem *fem, const double *x,
                               const condense_fem_readings *readings) {
    condense_fem_readings own;
    solver_error error = fem_check_positions(fem, x);
    error = error ? error : fem_read_struct(fem, "readings", readings, &own, sizeof own);
    return error ? error : read_all(fem, x, &own, CONDENSE_FEM_ALL_MATERIALS);
}

solver_error condense_fem_measure(condense_fem *fem, const double *x, double *von_mises,
                                  double *volume_ratios) {
    const condense_fem_readings to = {
        .size = sizeof to, .von_mises = von_mises, .volume_ratios = volume_ratios};
    return condense_fem_read(fem, x, &to);
}

solver_error condense_fem_stress(condense_fem *fem, const double *x, int material,
                                 double *stresses) {
    solver_error error = fem_check_positions(fem, x);
    if (!error && material != CONDENSE_FEM_ALL_MATERIALS) {
        error = fem_check_material_index(fem, material, fem->material_count);
    }
    if (error || !stresses) {
        return error ? error : fem_fail(fem, SOLVER_BAD_ARGUMENT, "stresses is NULL");
    }
    return read_all(fem, x, &(condense_fem_readings){.stresses = stresses}, material);
}

solver_error condense_fem_energy(condense_fem *fem, const double *x, double *energy) {
    const solver_error error = fem_check_positions(fem, x);
    if (error || !energy) {
        return error ? error : fem_fail(fem, SOLVER_BAD_ARGUMENT, "energy is NULL");
    }
    return read_all(fem, x, &(condense_fem_readings){.energy = energy}, CONDENSE_FEM_ALL_MATERIALS);
}
