#include "fem/geometry.h"

#include "fem/memory.h"

// Of the longest edge or diagonal, to the power of the dimension.
static const double FLAT_VOLUME = 1e-12;
// A middle node may be off by this share of its edge. The coarse rule's error is its square.
static const double STRAIGHT = 1e-3;
// Meshers leave curved tets that are pinched near a corner, or just inside out there. One with
// under this share of its mean volume at a point of the fine rule takes the coarse one, as in other
// codes.
static const double PINCHED = 0.05;

static bool prepare_rules(condense_fem *fem, condense_cell_kind kind) {
    if (fem->rules[kind]) {
        return true;
    }
    if (!FEM_RESERVE(fem, fem->rules[kind], 2)) {
        return false;
    }
    fem_rule_fill(kind, false, &fem->rules[kind][false]);
    fem_rule_fill(kind, true, &fem->rules[kind][true]);
    return true;
}

// ---- The map from the reference cell ----

// `slopes` are those of the shape functions at some point, node after node.
static void find_tangents(const condense_fem *fem, const fem_rule *rule, const double *slopes,
                          const int *nodes, fem_vector tangents[3]) {
    const fem_vector origin = vector_load(fem->rest, fem->dimension, nodes[0]);
    tangents[0] = tangents[1] = (fem_vector){{0}};
    tangents[2] = (fem_vector){{0, 0, rule->dimension < 3}};
    for (int a = 1; a < rule->node_count; a++) {
        const fem_vector offset =
            vector_minus(vector_load(fem->rest, fem->dimension, nodes[a]), origin);
        for (int k = 0; k < 3; k++) {
            tangents[k] = vector_add(tangents[k], slopes[3 * a + k], offset);
        }
    }
}

fem_jacobian fem_jacobian_from(const fem_vector tangents[3]) {
    fem_jacobian jacobian = {.determinant =
                                 vector_dot(tangents[0], vector_cross(tangents[1], tangents[2]))};
    for (int k = 0; k < 3; k++) {
        jacobian.tangents[k] = tangents[k];
        jacobian.gradients[k] = vector_scale(
            1 / jacobian.determinant, vector_cross(tangents[(k + 1) % 3], tangents[(k + 2) % 3]));
    }
    return jacobian;
}

fem_jacobian fem_jacobian_at(const condense_fem *fem, const fem_rule *rule, int point,
                             const int *nodes) {
    fem_vector tangents[3];
    find_tangents(fem, rule, (const double *)rule->slopes[point], nodes, tangents);
    return fem_jacobian_from(tangents);
}

fem_vector fem_gradient_of(const fem_jacobian *jacobian, const double slopes[3]) {
    fem_vector gradient = {{0}};
    for (int k = 0; k < 3; k++) {
        gradient = vector_add(gradient, slopes[k], jacobian->gradients[k]);
    }
    return gradient;
}

// ---- Checks ----

solver_error fem_check_kind(condense_fem *fem, const char *name, int index, int kind,
                            fem_dimensions allowed) {
    if (kind >= CELL_KINDS) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                        "%s %d: its kind is %d, which is no condense_cell_kind", name, index, kind);
    }
    const cell_layout *layout = cell_layout_of(kind);
    if (layout->shape->dimension < allowed.least || layout->shape->dimension > allowed.most) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "%s %d is a %s, but its dimension must be %s%d",
                        name, index, layout->name, allowed.least < allowed.most ? "at most " : "",
                        allowed.most);
    }
    return prepare_rules(fem, kind) && prepare_rules(fem, layout->first_order)
               ? SOLVER_OK
               : fem_out_of_memory(fem);
}

static solver_error check_cell(condense_fem *fem, const char *name, const condense_cells *cells,
                               int index, fem_dimensions allowed) {
    const solver_error error = fem_check_kind(fem, name, index, cells->kinds[index], allowed);
    if (error) {
        return error;
    }
    const cell_layout *layout = cell_layout_of(cells->kinds[index]);
    const int start = cells->starts[index], end = cells->starts[index + 1];
    if (start < 0 || (long long)end - start != layout->node_count) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                        "%s %d has the nodes from %d to before %d, but a %s has %d", name, index,
                        start, end, layout->name, layout->node_count);
    }
    return fem_check_stencil(fem, name, index, layout->node_count, cells->nodes + start);
}

solver_error fem_check_cells(condense_fem *fem, const char *name, long long count,
                             const condense_cells *cells, fem_dimensions allowed) {
    if (count > 0 && !(cells && cells->kinds && cells->starts && cells->nodes)) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                        "the %s count is %lld, but the kinds, starts or nodes are NULL", name,
                        count);
    }
    solver_error error = fem_check_count(fem, name, count);
    for (int index = 0; index < count && !error; index++) {
        error = check_cell(fem, name, cells, index, allowed);
    }
    return error;
}

static double longest_chord(const condense_fem *fem, const cell_shape *shape, const int *nodes) {
    double square = 0;
    for (int a = 0; a < shape->corner_count; a++) {
        for (int b = 0; b < a; b++) {
            const fem_vector chord = vector_minus(vector_load(fem->rest, fem->dimension, nodes[a]),
                                                  vector_load(fem->rest, fem->dimension, nodes[b]));
            square = vector_dot(chord, chord) > square ? vector_dot(chord, chord) : square;
        }
    }
    return sqrt(square);
}

// The volume that the cell would have if it were everywhere as at one point: the least, the most
// and the mean. They are negative for one winding.
typedef struct {
    double least, most, mean;
} volumes;

static volumes survey(const condense_fem *fem, const fem_rule *rule, const int *nodes) {
    volumes v = {INFINITY, -INFINITY, 0};
    double whole = 0;
    for (int q = 0; q < rule->point_count; q++) {
        whole += rule->weights[q];
    }
    for (int q = 0; q < rule->point_count; q++) {
        const double determinant = fem_jacobian_at(fem, rule, q, nodes).determinant;
        v.least = fmin(v.least, whole * determinant);
        v.most = fmax(v.most, whole * determinant);
        v.mean += rule->weights[q] * determinant;
    }
    return v;
}

static double determinant_from(const condense_fem *fem, const fem_rule *rule, const double *slopes,
                               const int *nodes) {
    fem_vector tangents[3];
    find_tangents(fem, rule, slopes, nodes, tangents);
    return fem_jacobian_from(tangents).determinant;
}

// At first order the mean slopes are those in the middle, where a cell has no volume if one of its
// faces has made half a turn against the opposite one.
static double determinant_in_middle(const condense_fem *fem, const fem_rule *rule,
                                    const int *nodes) {
    double slopes[3 * CELL_MAX_CORNERS] = {0};
    for (int q = 0; q < rule->point_count; q++) {
        for (int k = 0; k < 3 * rule->node_count; k++) {
            slopes[k] += rule->slopes[q][k / 3][k % 3] / rule->point_count;
        }
    }
    return determinant_from(fem, rule, slopes, nodes);
}

// A middle node that has gone right through its cell turns all of it over but a thin layer at some
// nodes. A sound cell can also be wound against its corners, if it is thin and curved.
static bool is_turned_over(const condense_fem *fem, const fem_rule *rule, const int *nodes,
                           double sign, double flat) {
    const cell_layout *layout = cell_layout_of(rule->kind);
    if (sign * survey(fem, &fem->rules[layout->first_order][false], nodes).mean > 0) {
        return false;
    }
    bool turned = false;
    for (int a = 0; a < rule->node_count && !turned; a++) {
        double place[3], values[CELL_MAX_NODES], slopes[CELL_MAX_NODES][3] = {0};
        cell_node_position(layout->shape, a, place);
        cell_shape_functions(rule->kind, place, values, slopes);
        turned = sign * determinant_from(fem, rule, (const double *)slopes, nodes) < -flat;
    }
    return turned;
}

// For a cell whose Jacobian has this sign at all the rule's points.
static bool hides_tangle(const condense_fem *fem, const fem_rule *rule, const int *nodes,
                         double sign, double flat) {
    if (!cell_is_first_order(rule->kind)) {
        return is_turned_over(fem, rule, nodes, sign, flat);
    }
    return rule->point_count > 1 && sign * determinant_in_middle(fem, rule, nodes) <= flat;
}

solver_error fem_check_shape(condense_fem *fem, int element, condense_cell_kind kind,
                             const int *nodes, double *volume) {
    const int d = fem->dimension;
    const fem_rule *rule = &fem->rules[kind][false];
    const volumes v = survey(fem, rule, nodes);
    *volume = fabs(v.mean);
    if (!isfinite(v.mean)) {
        return fem_fail(fem, SOLVER_NOT_FINITE,
                        "element %d: a rest position is not finite, or too large", element);
    }
    const double edge = longest_chord(fem, cell_layout_of(kind)->shape, nodes);
    const double flat = FLAT_VOLUME * edge * edge * (d == 3 ? edge : 1);
    if ((v.least > flat || v.most < -flat) &&
        !hides_tangle(fem, rule, nodes, copysign(1, v.mean), flat)) {
        return SOLVER_OK;
    }
    if (v.least >= -flat && v.most <= flat) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                        "element %d is flat: its %s is %g, and its longest edge %g", element,
                        d == 2 ? "area" : "volume", *volume, edge);
    }
    return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                    "element %d is tangled: part of this %s is flat or inside out. Check the order "
                    "of its nodes, and how far its edges curve",
                    element, cell_layout_of(kind)->name);
}

static bool is_curved(const condense_fem *fem, condense_cell_kind kind, const int *nodes) {
    const cell_layout *layout = cell_layout_of(kind);
    bool curved = false;
    for (int a = layout->shape->corner_count; a < layout->node_count; a++) {
        const unsigned mask = cell_node_mask(layout->shape, a);
        if (__builtin_popcount(mask) == 2) {
            const int first = __builtin_ctz(mask), second = __builtin_ctz(mask & (mask - 1));
            const fem_vector from = vector_load(fem->rest, fem->dimension, nodes[first]);
            const fem_vector edge =
                vector_minus(vector_load(fem->rest, fem->dimension, nodes[second]), from);
            curved |= vector_distance(vector_load(fem->rest, fem->dimension, nodes[a]),
                                      vector_add(from, 0.5, edge)) > STRAIGHT * vector_length(edge);
        }
    }
    return curved;
}

bool fem_needs_fine_rule(const condense_fem *fem, condense_cell_kind kind, const int *nodes) {
    if (kind != CONDENSE_TET10 || !is_curved(fem, kind, nodes)) {
        return false;
    }
    const volumes v = survey(fem, &fem->rules[kind][true], nodes);
    return fmin(v.least / v.mean, v.most / v.mean) > PINCHED;
}

// ---- Shares ----

// Integrates each shape function, or its square. Returns the length, area or volume.
static double integrate(const condense_fem *fem, condense_cell_kind kind, const int *nodes,
                        bool squared, double *integrals) {
    const fem_rule *rule = &fem->rules[kind][true];
    double whole = 0;
    memset(integrals, 0, rule->node_count * sizeof *integrals);
    for (int q = 0; q < rule->point_count; q++) {
        fem_vector t[3];
        find_tangents(fem, rule, (const double *)rule->slopes[q], nodes, t);
        const fem_vector span = rule->dimension == 1 ? t[0] : vector_cross(t[0], t[1]);
        const double own =
            rule->weights[q] * (rule->dimension == fem->dimension && fem->dimension > 1
                                    ? fabs(vector_dot(span, t[2]))
                                    : vector_length(span));
        whole += own;
        for (int a = 0; a < rule->node_count; a++) {
            integrals[a] += own * rule->values[q][a] * (squared ? rule->values[q][a] : 1);
        }
    }
    return whole;
}

void fem_find_shares(const condense_fem *fem, condense_cell_kind kind, const int *nodes,
                     double *shares) {
    integrate(fem, kind, nodes, false, shares);
}

// At second order the shares are not all positive, so the diagonal of the consistent mass is scaled
// to the whole (Hinton, Rock and Zienkiewicz, 1976).
void fem_find_lumps(const condense_fem *fem, condense_cell_kind kind, const int *nodes,
                    double *lumps) {
    const double volume = integrate(fem, kind, nodes, !cell_is_first_order(kind), lumps);
    const int count = cell_layout_of(kind)->node_count;
    double sum = 0;
    for (int a = 0; a < count && !cell_is_first_order(kind); a++) {
        sum += lumps[a];
    }
    for (int a = 0; a < count && sum > 0; a++) {
        lumps[a] *= volume / sum;
    }
}
