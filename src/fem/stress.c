// The stress at the vertices. Each element fits a first-order field to the stress at its points,
// and each vertex takes the mean of those fields there, by volume, for each material apart.
#include "fem/elimination.h"
#include "fem/feed.h"
#include "fem/hourglass.h"
#include "fem/memory.h"
#include "fem/solid.h"

// One material's sum at one vertex. Entry 0 stands for none.
typedef struct {
    int material, next;
    double volume, stress[FEM_STRESS_SIZE];
} tally;

typedef struct {
    const condense_fem *fem;
    int *first; // each vertex's tally
    tally *tallies;
    int count;
} smoothing;

static tally *find_tally(smoothing *s, int vertex, int material) {
    for (int k = s->first[vertex]; k; k = s->tallies[k].next) {
        if (s->tallies[k].material == material) {
            return &s->tallies[k];
        }
    }
    if (!FEM_RESERVE(s->fem, s->tallies, s->count + (size_t)2)) {
        return NULL;
    }
    s->tallies[++s->count] = (tally){.material = material, .next = s->first[vertex]};
    s->first[vertex] = s->count;
    return &s->tallies[s->count];
}

// The weight of each point in each node's value, by least squares. One point fits a constant.
static void find_fit(const fem_rule *rule, double weights[CELL_MAX_NODES][FEM_MOST_POINTS]) {
    const cell_layout *layout = cell_layout_of(rule->kind);
    const int n = rule->point_count > 1 ? layout->shape->corner_count : 0,
              width = n + rule->point_count;
    double system[CELL_MAX_CORNERS * (CELL_MAX_CORNERS + FEM_MOST_POINTS)] = {0};
    double values[CELL_MAX_CORNERS] = {0}, slopes[CELL_MAX_CORNERS][3], place[3];
    for (int q = 0; q < rule->point_count; q++) {
        cell_shape_functions(layout->first_order, rule->points[q], values, slopes);
        for (int row = 0; row < n; row++) {
            system[row * width + n + q] = rule->weights[q] * values[row];
            for (int column = 0; column < n; column++) {
                system[row * width + column] += rule->weights[q] * values[row] * values[column];
            }
        }
    }
    fem_eliminate(n, width, n, system);
    for (int a = 0; a < rule->node_count; a++) {
        cell_node_position(layout->shape, a, place);
        cell_shape_functions(layout->first_order, place, values, slopes);
        for (int q = 0; q < rule->point_count; q++) {
            weights[a][q] = n == 0;
            for (int row = 0; row < n; row++) {
                weights[a][q] += values[row] * system[row * width + n + q];
            }
        }
    }
}

// Adds the hourglass modes' stress, which is a bent cell's own, turned as the cell is: Q S Q'.
static void add_bending(const condense_fem *fem, const fem_part *part, const fem_cell *cell,
                        const fem_feed *feed, int lane, double stresses[][FEM_STRESS_SIZE]) {
    const condense_fem_material *material = &fem->materials[cell->material];
    const fem_rule *rule = part->constants.rule;
    double amplitudes[3 * FEM_MOST_HOURGLASSES], Q[3][3], S[CELL_MAX_CORNERS][3][3];
    for (int k = 0; k < rule->dimension * fem_hourglass_count(rule); k++) {
        amplitudes[k] =
            feed->parameters[FEM_MU][lane] * feed->readings[FEM_READING_AMPLITUDES + k][lane];
    }
    for (int k = 0; k < 9; k++) {
        Q[k / 3][k % 3] = feed->readings[FEM_READING_TURN + k][lane];
    }
    fem_hourglass_stress(fem, rule, cell->nodes, fem_hourglass_ratio(material), amplitudes, S);
    for (int q = 0; q < rule->point_count; q++) {
        S[q][2][2] = material->thickness > 0 ? 0 : S[q][2][2];
        for (int entry = 0; entry < FEM_STRESS_SIZE; entry++) {
            const int i = entry % 3, j = entry < 3 ? i : (i + 1) % 3;
            for (int k = 0; k < 9; k++) {
                stresses[q][entry] += Q[i][k / 3] * S[q][k / 3][k % 3] * Q[j][k % 3];
            }
        }
    }
}

// Finds the stress at each point of the part's rule, and returns the element's volume.
static double read_element(const condense_fem *fem, const fem_part *part, const fem_cell *cell,
                           const fem_feed *feed, int lane, double stresses[][FEM_STRESS_SIZE]) {
    const int read = fem_feed_point_count(part);
    double volume = 0;
    for (int q = 0; q < part->constants.rule->point_count; q++) {
        const int first = q < read ? q * FEM_READINGS : 0;
        volume += q < read ? feed->readings[first + FEM_READING_VOLUME][lane] : 0;
        for (int k = 0; k < FEM_STRESS_SIZE; k++) {
            stresses[q][k] = feed->readings[first + k][lane];
        }
    }
    if (part->constants.form.scheme == FEM_MEAN_GRADIENT) {
        add_bending(fem, part, cell, feed, lane, stresses);
    }
    return volume;
}

static void add_fit(tally *restrict sum, double volume, int count, const double *weights,
                    double stresses[][FEM_STRESS_SIZE]) {
    sum->volume += volume;
    for (int q = 0; q < count; q++) {
        const double weight = volume * weights[q];
        for (int k = 0; k < FEM_STRESS_SIZE; k++) {
            sum->stress[k] += weight * stresses[q][k];
        }
    }
}

static bool add_part(smoothing *s, const fem_part *part, const double *x, int material) {
    const fem_rule *rule = part->constants.rule;
    double weights[CELL_MAX_NODES][FEM_MOST_POINTS], stresses[FEM_MOST_POINTS][FEM_STRESS_SIZE];
    fem_feed feed;
    find_fit(rule, weights);
    for (int row = 0; row < part->term.count; row++) {
        if (row % SOLVER_LANES == 0) {
            fem_feed_rows(s->fem, part, x, row, part->measure, part->term.user, &feed);
        }
        const fem_cell cell = fem_row_cell(s->fem, part, row);
        if (material != CONDENSE_FEM_ALL_MATERIALS && material != cell.material) {
            continue;
        }
        const double volume =
            read_element(s->fem, part, &cell, &feed, row % SOLVER_LANES, stresses);
        for (int a = 0; a < rule->node_count; a++) {
            tally *sum = find_tally(s, cell.nodes[a], cell.material);
            if (!sum) {
                return false;
            }
            add_fit(sum, volume, rule->point_count, weights[a], stresses);
        }
    }
    return true;
}

static void take_highest(const smoothing *s, int vertex, double *stress) {
    double highest = -1;
    memset(stress, 0, FEM_STRESS_SIZE * sizeof *stress);
    for (int t = s->first[vertex]; t; t = s->tallies[t].next) {
        const tally *sum = &s->tallies[t];
        const double own = fem_von_mises(sum->stress) / sum->volume;
        for (int k = 0; !(own <= highest) && k < FEM_STRESS_SIZE; k++) {
            stress[k] = sum->stress[k] / sum->volume;
        }
        highest = fmax(highest, own);
    }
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
    smoothing s = {.fem = fem};
    bool ok = FEM_RESERVE(fem, s.first, fem->vertex_count) &&
              FEM_RESERVE(fem, s.tallies, fem->vertex_count + (size_t)2);
    for (int p = 0; p < fem->part_count && ok; p++) {
        ok = !fem->parts[p]->measure || add_part(&s, fem->parts[p], x, material);
    }
    for (int v = 0; v < fem->vertex_count && ok; v++) {
        take_highest(&s, v, stresses + (size_t)v * FEM_STRESS_SIZE);
    }
    FEM_RELEASE(fem, s.first, s.tallies);
    return ok ? SOLVER_OK : fem_out_of_memory(fem);
}
