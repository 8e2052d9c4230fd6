#include "fem/hourglass.h"

#include "fem/elimination.h"
#include "fem/geometry.h"

enum { MOST_POINTS = CELL_MAX_CORNERS, MOST_FIELDS = 7, MOST_SIZE = 3 * MOST_FIELDS };

// A field is a function over the cell, which moves it along each axis by an amplitude of its own.
// The incompatible ones come first, and the hourglass modes last.
typedef struct {
    const fem_rule *rule;
    int incompatible_count, field_count;
    fem_jacobian jacobians[MOST_POINTS];
    double volume, volumes[MOST_POINTS];
    fem_vector mean_gradients[CELL_MAX_CORNERS];
    double modes[FEM_MOST_HOURGLASSES][CELL_MAX_CORNERS];
    fem_vector gradients[MOST_POINTS][MOST_FIELDS]; // each with a mean of zero
    double stiffness[MOST_SIZE * MOST_SIZE];        // with the incompatible fields eliminated
} bending;

static void find_means(const condense_fem *fem, const int *nodes, bending *b) {
    const fem_rule *rule = b->rule;
    for (int q = 0; q < rule->point_count; q++) {
        b->jacobians[q] = fem_jacobian_at(fem, rule, q, nodes);
        b->volume += b->volumes[q] = rule->weights[q] * fabs(b->jacobians[q].determinant);
    }
    for (int q = 0; q < rule->point_count; q++) {
        for (int a = 0; a < rule->node_count; a++) {
            b->mean_gradients[a] =
                vector_add(b->mean_gradients[a], b->volumes[q] / b->volume,
                           fem_gradient_of(&b->jacobians[q], rule->slopes[q][a]));
        }
    }
}

// Whether the cell's own shape functions hold the product of the reference axes in this mask.
static bool has_product(const fem_rule *rule, unsigned axes) {
    return __builtin_popcount(axes & ((1U << rule->simplex_axes) - 1)) <= 1;
}

// Each incompatible field is the product of two reference axes, from the middle. Its gradient is
// taken with the cell's mean Jacobian, and scaled so that an even stress does no work on it.
static void add_incompatible_fields(bending *b) {
    const fem_rule *rule = b->rule;
    const double share = 1.0 / rule->point_count; // the points weigh the same
    fem_vector tangents[3] = {0};
    double middle[3] = {0};
    for (int q = 0; q < rule->point_count; q++) {
        for (int k = 0; k < 3; k++) {
            tangents[k] = vector_add(tangents[k], share, b->jacobians[q].tangents[k]);
            middle[k] += share * rule->points[q][k];
        }
    }
    const fem_jacobian mean = fem_jacobian_from(tangents);
    for (int i = 0; i < rule->dimension; i++) {
        for (int j = 0; j <= i; j++) {
            if (i != j && has_product(rule, 1U << i | 1U << j)) {
                continue;
            }
            for (int q = 0; q < rule->point_count; q++) {
                double slopes[3] = {0};
                slopes[i] = rule->points[q][j] - middle[j];
                slopes[j] = rule->points[q][i] - middle[i];
                b->gradients[q][b->field_count] =
                    vector_scale(share * b->volume / b->volumes[q], fem_gradient_of(&mean, slopes));
            }
            b->incompatible_count = ++b->field_count;
        }
    }
}

// Gram and Schmidt's step, twice over so that a thin cell keeps its digits.
static void orthonormalise(int size, int last, double vectors[][CELL_MAX_CORNERS]) {
    for (int step = 0; step <= 2 * last; step++) {
        const bool normalises = step == 2 * last;
        const double *other = vectors[normalises ? last : step % last];
        double overlap = 0;
        for (int a = 0; a < size; a++) {
            overlap += vectors[last][a] * other[a];
        }
        for (int a = 0; a < size; a++) {
            vectors[last][a] = normalises ? vectors[last][a] / sqrt(overlap)
                                          : vectors[last][a] - overlap * other[a];
        }
    }
}

// What is left of each product of reference axes, at the corners, once the affine part is out.
static void find_modes(const condense_fem *fem, const int *nodes, bending *b) {
    const int d = fem->dimension, n = b->rule->node_count;
    const cell_shape *shape = cell_layout_of(b->rule->kind)->shape;
    double vectors[CELL_MAX_CORNERS][CELL_MAX_CORNERS];
    int count = 0;
    for (; count <= d; count++) {
        for (int a = 0; a < n; a++) {
            vectors[count][a] = count == 0 ? 1
                                           : fem->rest[nodes[a] * d + count - 1] -
                                                 fem->rest[nodes[0] * d + count - 1];
        }
        orthonormalise(n, count, vectors);
    }
    for (unsigned axes = 0; axes < 1U << d; axes++) {
        if (__builtin_popcount(axes) < 2 || !has_product(b->rule, axes)) {
            continue;
        }
        for (int a = 0; a < n; a++) {
            vectors[count][a] = 1;
            for (int k = 0; k < d; k++) {
                vectors[count][a] *= axes >> k & 1 ? shape->corners[a][k] - 0.5 : 1;
            }
        }
        orthonormalise(n, count, vectors);
        memcpy(b->modes[count - d - 1], vectors[count], n * sizeof(double));
        count++;
    }
}

static void add_hourglass_fields(bending *b) {
    const fem_rule *rule = b->rule;
    for (int m = 0; m < fem_hourglass_count(rule); m++, b->field_count++) {
        for (int q = 0; q < rule->point_count; q++) {
            fem_vector *sum = &b->gradients[q][b->field_count];
            for (int a = 0; a < rule->node_count; a++) {
                const fem_vector own = fem_gradient_of(&b->jacobians[q], rule->slopes[q][a]);
                *sum = vector_add(*sum, b->modes[m][a], vector_minus(own, b->mean_gradients[a]));
            }
        }
    }
}

// Hooke's law with mu = 1: K_fi,gj = integral of ratio f_i g_j + f_j g_i + (f . g) delta_ij
static void find_stiffness(bending *b, double ratio) {
    const int d = b->rule->dimension, size = d * b->field_count;
    for (int f = 0; f < b->field_count; f++) {
        for (int g = 0; g <= f; g++) {
            double moments[3][3] = {0};
            for (int q = 0; q < b->rule->point_count; q++) {
                for (int k = 0; k < 9; k++) {
                    moments[k / 3][k % 3] +=
                        b->volumes[q] * b->gradients[q][f].at[k / 3] * b->gradients[q][g].at[k % 3];
                }
            }
            const double trace = moments[0][0] + moments[1][1] + moments[2][2];
            for (int k = 0; k < d * d; k++) {
                const int i = k / d, j = k % d, row = f * d + i, column = g * d + j;
                b->stiffness[row * size + column] = b->stiffness[column * size + row] =
                    ratio * moments[i][j] + moments[j][i] + (i == j ? trace : 0);
            }
        }
    }
    fem_eliminate(size, size, d * b->incompatible_count, b->stiffness);
}

static void analyse(const condense_fem *fem, const int *nodes, double ratio, bending *b) {
    find_means(fem, nodes, b);
    add_incompatible_fields(b);
    find_modes(fem, nodes, b);
    add_hourglass_fields(b);
    find_stiffness(b, ratio);
}

int fem_hourglass_parameter_count(const fem_rule *rule) {
    const int amplitudes = rule->dimension * fem_hourglass_count(rule);
    return 1 + (rule->node_count - 1) * rule->node_count + amplitudes * (amplitudes + 1) / 2;
}

void fem_hourglass_pack(const condense_fem *fem, const fem_rule *rule, const int *nodes,
                        double thickness, double ratio, double *parameters) {
    bending b = {.rule = rule};
    analyse(fem, nodes, ratio, &b);
    const int d = rule->dimension, size = d * b.field_count, first = d * b.incompatible_count;
    *parameters++ = thickness * b.volume;
    for (int k = 0; k < rule->node_count - 1; k++) {
        for (int a = 0; a < rule->node_count; a++) {
            *parameters++ = k < d ? b.mean_gradients[a].at[k] : b.modes[k - d][a];
        }
    }
    for (int row = first; row < size; row++) {
        for (int column = first; column <= row; column++) {
            *parameters++ = thickness * b.stiffness[row * size + column];
        }
    }
}

void fem_hourglass_stress(const condense_fem *fem, const fem_rule *rule, const int *nodes,
                          double ratio, const double *amplitudes, double stresses[][3][3]) {
    bending b = {.rule = rule};
    analyse(fem, nodes, ratio, &b);
    const int d = rule->dimension, size = d * b.field_count, first = d * b.incompatible_count;
    memset(stresses, 0, rule->point_count * sizeof *stresses);
    for (int row = 0; row < size; row++) {
        double amplitude = row < first ? 0 : amplitudes[row - first];
        for (int column = first; row < first && column < size; column++) {
            amplitude -= b.stiffness[row * size + column] * amplitudes[column - first];
        }
        for (int q = 0; q < rule->point_count; q++) {
            const fem_vector slope = vector_scale(amplitude, b.gradients[q][row / d]);
            for (int k = 0; k < 3; k++) {
                stresses[q][row % d][k] += slope.at[k];
                stresses[q][k][row % d] += slope.at[k];
                stresses[q][k][k] += ratio * slope.at[row % d];
            }
        }
    }
}
