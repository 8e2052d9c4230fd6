// The stress on a sheet's two faces: the membrane's, less or plus that of the bending moment.
#include "fem/feed.h"
#include "fem/memory.h"
#include "fem/shell/sheet.h"
#include "space/stress.h"

// One vertex's sum, by volume.
typedef struct {
    double volume, stress[FEM_STRESS_SIZE];
} tally;

typedef struct {
    const condense_fem *fem;
    const double *x;
    fem_vector *bending; // each triangle's stress from that, on its back: S_11, S_22 and S_12
    tally *tallies;
    double *von_mises, *volume_ratios;
} measurement;

static void read_plate(measurement *m, const fem_part *part, int row, const fem_feed *feed) {
    const int t = part->sheet_places[row];
    for (int k = 0; k < PLATE_ROWS; k++) {
        m->bending[t] = vector_add(m->bending[t], feed->readings[k][row % SOLVER_LANES],
                                   m->fem->sheet_records[t].row_stresses[k]);
    }
}

// Cauchy's stress, F S F' / J.
static void push_forward(const fem_feed *feed, int lane, fem_vector S, double J,
                         double stress[FEM_STRESS_SIZE]) {
    const double(*F)[SOLVER_LANES] = feed->readings + MEMBRANE_READING_AXES;
    for (int entry = 0; entry < FEM_STRESS_SIZE; entry++) {
        const int i = entry % 3, j = entry < 3 ? i : (i + 1) % 3;
        stress[entry] = (F[i][lane] * (S.at[0] * F[j][lane] + S.at[2] * F[3 + j][lane]) +
                         F[3 + i][lane] * (S.at[2] * F[j][lane] + S.at[1] * F[3 + j][lane])) /
                        J;
    }
}

static void read_membrane(measurement *m, const fem_part *part, int row, const fem_feed *feed) {
    const int t = part->sheet_places[row], lane = row % SOLVER_LANES;
    const double volume = m->fem->sheet_records[t].volume;
    // The thickness goes by a power of the area, which is right at small strain and for a rubber.
    const double thinning =
        feed->parameters[MEMBRANE_LAMBDA][lane] / (2 * feed->parameters[MEMBRANE_MU][lane]);
    const double J = pow(feed->readings[MEMBRANE_READING_AREA][lane], 1 - thinning);
    fem_vector S;
    for (int k = 0; k < 3; k++) {
        S.at[k] = feed->readings[MEMBRANE_READING_STRESS + k][lane] / volume;
    }
    double front[FEM_STRESS_SIZE], back[FEM_STRESS_SIZE];
    push_forward(feed, lane, vector_add(S, -1, m->bending[t]), J, front);
    push_forward(feed, lane, vector_add(S, 1, m->bending[t]), J, back);
    if (m->von_mises) {
        m->von_mises[t] = fmax(stress_von_mises(front), stress_von_mises(back));
    }
    if (m->volume_ratios) {
        m->volume_ratios[t] = J;
    }
    for (int a = 0; a < 3; a++) {
        tally *sum = &m->tallies[fem_row_stencil(part, row)[a]];
        sum->volume += volume;
        for (int k = 0; k < FEM_STRESS_SIZE; k++) {
            sum->stress[k] += volume * front[k];
        }
    }
}

static void read_parts(measurement *m, bool membranes) {
    fem_feed feed;
    for (int p = 0; p < m->fem->part_count; p++) {
        const fem_part *part = m->fem->parts[p];
        const bool wanted = part->measure_sheet && (part->term.arity == 3) == membranes;
        for (int row = 0; wanted && row < part->term.count; row++) {
            if (row % SOLVER_LANES == 0) {
                fem_feed_rows(m->fem, part, m->x, row, part->measure_sheet, part->term.user, &feed);
            }
            (membranes ? read_membrane : read_plate)(m, part, row, &feed);
        }
    }
}

solver_error condense_fem_measure_sheets(condense_fem *fem, const double *x, double *von_mises,
                                         double *volume_ratios, double *stresses) {
    const solver_error error = fem_check_positions(fem, x);
    if (error) {
        return error;
    }
    measurement m = {.fem = fem, .x = x};
    m.von_mises = von_mises;
    m.volume_ratios = volume_ratios;
    const bool ok = FEM_RESERVE(fem, m.bending, fem->sheet_triangle_count) &&
                    FEM_RESERVE(fem, m.tallies, fem->vertex_count);
    if (ok) {
        read_parts(&m, false);
        read_parts(&m, true);
    }
    for (size_t v = 0; ok && stresses && v < (size_t)fem->vertex_count; v++) {
        for (int k = 0; m.tallies[v].volume > 0 && k < FEM_STRESS_SIZE; k++) {
            stresses[FEM_STRESS_SIZE * v + k] = m.tallies[v].stress[k] / m.tallies[v].volume;
        }
    }
    FEM_RELEASE(fem, m.bending, m.tallies);
    return ok ? SOLVER_OK : fem_out_of_memory(fem);
}
