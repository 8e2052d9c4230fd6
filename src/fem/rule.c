#include "fem/rule.h"

#include <string.h>

// Points of a simplex: every way to give `odd` of the barycentric coordinates what is left when the
// others are `common`. The weight is each point's share of the simplex.
typedef struct {
    int odd;
    double common, weight;
} orbit;

enum { MOST_ORBITS = 3 };
typedef enum { DEGREE_1, DEGREE_2, DEGREE_4, DEGREE_COUNT } degree; // at least

// Gauss's rules on a line, Strang and Fix's on a triangle, and Keast's and Walkington's on a tet.
static const orbit ORBITS[3][DEGREE_COUNT][MOST_ORBITS] = {
    {{{0, 0.5, 1}},
     {{1, 0.21132486540518711775, 0.5}},
     {{0, 0.5, 4.0 / 9}, {1, 0.11270166537925831148, 5.0 / 18}}},
    {{{0, 1.0 / 3, 1}},
     {{1, 1.0 / 6, 1.0 / 3}},
     {{1, 0.44594849091596488632, 0.22338158967801146570},
      {1, 0.09157621350977074346, 0.10995174365532186764}}},
    {{{0, 0.25, 1}},
     {{1, 0.13819660112501051518, 0.25}},
     {{1, 0.31088591926330060980, 0.11268792571801585080},
      {1, 0.09273525031089122640, 0.07349304311636194954},
      {2, 0.04550370412564964949, 0.04254602077708146644}}}};

// Multiplies the rule so far by one on a simplex of `count` more axes.
static void extend(fem_rule *rule, int first_axis, int count, degree exactness) {
    const double volume = count == 3 ? 1.0 / 6 : 1.0 / count;
    const int before = rule->point_count;
    double weights[FEM_MOST_POINTS];
    memcpy(weights, rule->weights, sizeof weights);
    rule->point_count = 0;
    for (int k = 0; k < MOST_ORBITS; k++) {
        const orbit o = ORBITS[count - 1][exactness][k];
        const double odd = o.odd ? (1 - (count + 1 - o.odd) * o.common) / o.odd : 0;
        for (unsigned mask = 0; o.weight > 0 && mask < 2U << count; mask++) {
            for (int q = 0; __builtin_popcount(mask) == o.odd && q < before; q++) {
                double *point = rule->points[rule->point_count];
                memmove(point, rule->points[q], first_axis * sizeof *point);
                for (int axis = 0; axis < count; axis++) {
                    point[first_axis + axis] = mask >> axis & 1 ? odd : o.common;
                }
                rule->weights[rule->point_count++] = weights[q] * o.weight * volume;
            }
        }
    }
}

static degree degree_of(condense_cell_kind kind, bool fine) {
    if (cell_is_first_order(kind)) {
        return cell_is_simplex(kind) ? DEGREE_1 : DEGREE_2;
    }
    return cell_is_simplex(kind) && !fine ? DEGREE_2 : DEGREE_4;
}

void fem_rule_fill(condense_cell_kind kind, bool fine, fem_rule *rule) {
    const cell_layout *layout = cell_layout_of(kind);
    *rule = (fem_rule){.kind = kind,
                       .dimension = layout->shape->dimension,
                       .simplex_axes = cell_simplex_axes(kind),
                       .node_count = layout->node_count,
                       .point_count = 1,
                       .weights = {1}};
    extend(rule, 0, rule->simplex_axes, degree_of(kind, fine));
    for (int axis = rule->simplex_axes; axis < rule->dimension; axis++) {
        extend(rule, axis, 1, degree_of(kind, fine));
    }
    for (int q = 0; q < rule->point_count; q++) {
        cell_shape_functions(kind, rule->points[q], rule->values[q], rule->slopes[q]);
    }
}
