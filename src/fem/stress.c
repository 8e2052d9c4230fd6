#include "fem/stress.h"

#include "fem/elimination.h"
#include "fem/hourglass.h"
#include "fem/memory.h"
#include "fem/solid.h"
#include "space/stress.h"

// One material's sum at one vertex. It is unused while it has no volume.
typedef struct fem_tally {
    double stress[FEM_STRESS_SIZE], volume;
    int material, next; // 0 ends a vertex's list
} tally;

bool fem_smoothing_start(fem_smoothing *s, const condense_fem *fem, int material) {
    *s = (fem_smoothing){.fem = fem, .material = material, .count = fem->vertex_count};
    return FEM_RESERVE(fem, s->tallies, s->count);
}

static inline tally *find_tally(fem_smoothing *s, int vertex, int material) {
    int k = vertex;
    while (s->tallies[k].material != material && s->tallies[k].volume != 0) {
        if (!s->tallies[k].next) {
            if (!FEM_RESERVE(s->fem, s->tallies, s->count + (size_t)1)) {
                return NULL;
            }
            s->tallies[k].next = s->count++;
        }
        k = s->tallies[k].next;
    }
    s->tallies[k].material = material;
    return &s->tallies[k];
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

static bool add_fit(fem_smoothing *s, const fem_part *part, int row, const fem_feed *feed,
                    int lane) {
    const fem_cell cell = fem_row_cell(s->fem, part, row);
    const int point_count = part->constants.rule->point_count;
    double stresses[FEM_MOST_POINTS][FEM_STRESS_SIZE];
    const double volume = read_element(s->fem, part, &cell, feed, lane, stresses);
    for (int a = 0; a < s->rule->node_count; a++) {
        tally *restrict sum = find_tally(s, cell.nodes[a], cell.material);
        if (!sum) {
            return false;
        }
        sum->volume += volume;
        for (int q = 0; q < point_count; q++) {
            for (int k = 0; k < FEM_STRESS_SIZE; k++) {
                sum->stress[k] += volume * s->weights[a][q] * stresses[q][k];
            }
        }
    }
    return true;
}

// The same for an element of one point, which gives all its nodes the same.
static bool add_constant(fem_smoothing *s, const fem_part *part, int row, const fem_feed *feed,
                         int lane) {
    const fem_cell cell = fem_row_cell(s->fem, part, row);
    const double volume = feed->readings[FEM_READING_VOLUME][lane];
    double stress[FEM_STRESS_SIZE];
    for (int k = 0; k < FEM_STRESS_SIZE; k++) {
        stress[k] = volume * feed->readings[k][lane];
    }
    for (int a = 0; a < part->term.arity; a++) {
        tally *sum = find_tally(s, cell.nodes[a], cell.material);
        if (!sum) {
            return false;
        }
        sum->volume += volume;
        for (int k = 0; k < FEM_STRESS_SIZE; k++) {
            sum->stress[k] += stress[k];
        }
    }
    return true;
}

bool fem_smoothing_add(fem_smoothing *s, const fem_part *part, int first, const fem_feed *feed) {
    if (s->rule != part->constants.rule) {
        s->rule = part->constants.rule;
        find_fit(s->rule, s->weights);
    }
    bool ok = true;
    for (int lane = 0, row = first; lane < feed->count && ok; lane++, row++) {
        if (s->material == CONDENSE_FEM_ALL_MATERIALS ||
            s->material == s->fem->material_of[part->places[row]]) {
            ok = s->rule->point_count == 1 ? add_constant(s, part, row, feed, lane)
                                           : add_fit(s, part, row, feed, lane);
        }
    }
    return ok;
}

static void take_highest(const fem_smoothing *s, int vertex, double *stress) {
    const tally *highest = &s->tallies[vertex];
    for (int t = highest->next; t; t = s->tallies[t].next) {
        const tally *other = &s->tallies[t];
        if (!(stress_von_mises(other->stress) / other->volume <=
              stress_von_mises(highest->stress) / highest->volume)) {
            highest = other;
        }
    }
    const double scale = highest->volume != 0 ? 1 / highest->volume : 0;
    for (int k = 0; k < FEM_STRESS_SIZE; k++) {
        stress[k] = scale * highest->stress[k];
    }
}

void fem_smoothing_finish(fem_smoothing *s, double *stresses) {
    for (int v = 0; stresses && v < s->fem->vertex_count; v++) {
        take_highest(s, v, stresses + (size_t)v * FEM_STRESS_SIZE);
    }
    FEM_RELEASE(s->fem, s->tallies);
}
