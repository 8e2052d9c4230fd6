#include "fem/block.h"

#include <stdlib.h>
#include <string.h>

static int lattice_index(const block *b, const int place[3]) {
    const int *n = b->plan.cells;
    return (place[2] * (2 * n[1] + 1) + place[1]) * (2 * n[0] + 1) + place[0];
}

static block_cells allocate_cells(const block *b) {
    const size_t most = 12 * (size_t)b->plan.cells[0] * b->plan.cells[1] * b->plan.cells[2];
    return (block_cells){0, calloc(most, 1), calloc(most + 1, sizeof(int)),
                         calloc(most * CELL_MAX_NODES, sizeof(int))};
}

void block_release_cells(block_cells *cells) {
    free(cells->kinds);
    free(cells->starts);
    free(cells->nodes);
}

// Makes any vertices that are missing.
static void add_cell(block *b, block_cells *cells, condense_cell_kind kind, int corners[][3]) {
    const cell_layout *layout = cell_layout_of(kind);
    int *nodes = cells->nodes + cells->starts[cells->count];
    for (int a = 0; a < layout->node_count; a++) {
        const unsigned mask = cell_node_mask(layout->shape, a);
        int place[3] = {0};
        for (int i = 0; i < 3; i++) {
            for (int c = 0; c < layout->shape->corner_count; c++) {
                place[i] += mask >> c & 1 ? corners[c][i] : 0;
            }
            place[i] /= __builtin_popcount(mask);
        }
        int *vertex = &b->vertex_at[lattice_index(b, place)];
        if (*vertex == 0) {
            memcpy(b->places[b->count], place, sizeof place);
            *vertex = ++b->count;
        }
        nodes[a] = *vertex - 1;
    }
    cells->kinds[cells->count++] = kind;
    cells->starts[cells->count] = cells->starts[cells->count - 1] + layout->node_count;
}

static condense_cell_kind square_like(condense_cell_kind kind) {
    if (block_dimension(kind) == 2) {
        return kind == CONDENSE_TRIANGLE3 ? CONDENSE_QUAD4 : CONDENSE_QUAD8;
    }
    return CONDENSE_HEX8 + (kind - CONDENSE_WEDGE6);
}

// A triangle or tet walks from the box's lowest corner to its highest, by the axes in some order.
static void fill_box(block *b, const int box[3]) {
    static const int orders[6][3] = {{0, 1, 2}, {1, 0, 2}, {0, 2, 1},
                                     {2, 0, 1}, {1, 2, 0}, {2, 1, 0}};
    const bool square = b->plan.mixed && (box[0] + box[1]) % 2 == 0;
    const condense_cell_kind kind = square ? square_like(b->plan.kind) : b->plan.kind;
    const cell_shape *shape = cell_layout_of(kind)->shape;
    const bool tet = cell_layout_of(kind)->first_order == CONDENSE_TET4;
    const int walked = tet ? 3 : shape->corner_count % 3 == 0 ? 2 : 0;
    for (int piece = 0; piece < (tet ? 6 : walked ? 2 : 1); piece++) {
        int corners[CELL_MAX_CORNERS][3] = {0};
        for (int c = 0; c < shape->corner_count; c++) {
            for (int k = 0; k < 3; k++) {
                const int axis = orders[piece][k];
                const int own = b->plan.mirrored && k < 2 ? 1 - k : k;
                const int step = k < walked ? k < c % (walked + 1) : shape->corners[c][own];
                corners[c][axis] = 2 * (box[axis] + step);
            }
        }
        add_cell(b, &b->cells, kind, corners);
    }
}

static void place_vertices(block *b) {
    uint64_t seed = 1;
    for (int v = 0; v < b->count; v++) {
        double point[3] = {0};
        for (int i = 0; i < 3; i++) {
            const double jitter =
                block_is_on(b, v, ALL_SIDES) ? 0 : b->plan.jitter * probe_random(&seed);
            point[i] = b->plan.lengths[i] * (0.5 * b->places[v][i] + jitter) / b->plan.cells[i];
        }
        if (b->plan.map) {
            b->plan.map(point);
        }
        for (int i = 0; i < b->d; i++) {
            b->rest[v * b->d + i] = b->x[v * b->d + i] = b->targets[v * b->d + i] = point[i];
        }
    }
}

block block_create(block_plan plan) {
    size_t lattice = 1;
    for (int i = 0; i < 3; i++) {
        plan.cells[i] = plan.cells[i] && i < block_dimension(plan.kind) ? plan.cells[i] : 1;
        plan.lengths[i] = plan.lengths[i] > 0 ? plan.lengths[i] : 1;
        lattice *= 2 * plan.cells[i] + 1;
    }
    plan.material.size = sizeof plan.material;
    plan.options.size = sizeof plan.options;
    plan.options.threads = 1;
    plan.options.max_iterations = plan.options.max_iterations ? plan.options.max_iterations : 1000;
    plan.options.tolerance = plan.options.tolerance > 0 ? plan.options.tolerance : 1e-9;
    block b = {.plan = plan,
               .d = block_dimension(plan.kind),
               .places = calloc(lattice, sizeof *b.places),
               .vertex_at = calloc(lattice, sizeof(int)),
               .rest = calloc(3 * lattice, sizeof(double)),
               .x = calloc(3 * lattice, sizeof(double)),
               .forces = calloc(3 * lattice, sizeof(double)),
               .pinned = calloc(lattice, 1),
               .targets = calloc(3 * lattice, sizeof(double))};
    b.cells = allocate_cells(&b);
    const int *n = plan.cells;
    for (int k = 0; k < n[0] * n[1] * n[2]; k++) {
        fill_box(&b, (int[]){k % n[0], k / n[0] % n[1], k / n[0] / n[1]});
    }
    place_vertices(&b);
    const condense_fem_solid solid = {.size = sizeof solid,
                                      .count = b.cells.count,
                                      .cells = block_view(&b.cells),
                                      .materials = &plan.material};
    condense_fem *fem = NULL;
    assert_int_equal(condense_fem_create(b.d, b.count, b.rest, &fem), SOLVER_OK);
    b.fem = fem;
    if (condense_fem_add_solid(b.fem, &solid)) {
        fail_msg("%s", condense_fem_message(b.fem));
    }
    return b;
}

void block_destroy(block *b) {
    solver_destroy(b->solver);
    condense_fem_destroy(b->fem);
    block_release_cells(&b->cells);
    void *const arrays[] = {b->places, b->vertex_at, b->rest,   b->x,
                            b->forces, b->pinned,    b->targets};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) {
        free(arrays[k]);
    }
}

static unsigned sides_of(const block *b, int vertex) {
    unsigned sides = 0;
    for (int i = 0; i < b->d; i++) {
        const int place = b->places[vertex][i];
        sides |= ((place == 0) + 2U * (place == 2 * b->plan.cells[i])) << 2 * i;
    }
    return sides;
}

bool block_is_on(const block *b, int vertex, unsigned sides) { return sides_of(b, vertex) & sides; }

int block_vertex(const block *b, double x, double y, double z) {
    const int *n = b->plan.cells;
    const int place[] = {(int)lround(2 * n[0] * x), (int)lround(2 * n[1] * y),
                         b->d == 3 ? (int)lround(2 * n[2] * z) : 0};
    const int vertex = b->vertex_at[lattice_index(b, place)] - 1;
    assert_true(vertex >= 0);
    return vertex;
}

static condense_cell_kind face_kind(condense_cell_kind kind, int corner_count) {
    const bool second = cell_layout_of(kind)->first_order != kind;
    if (corner_count < 4) {
        return (corner_count == 2 ? CONDENSE_LINE2 : CONDENSE_TRIANGLE3) + second;
    }
    return CONDENSE_QUAD4 + second + (kind == CONDENSE_WEDGE18 || kind == CONDENSE_HEX27);
}

static bool faces_outwards(int corners[][3], int count, unsigned side) {
    const int axis = __builtin_ctz(side) / 2, p = (axis + 1) % 3, q = (axis + 2) % 3;
    int first[3], second[3];
    for (int i = 0; i < 3; i++) {
        first[i] = corners[1][i] - corners[0][i];
        second[i] = count == 2 ? i == 2 : corners[2][i] - corners[0][i];
    }
    return (first[p] * second[q] > first[q] * second[p]) == (__builtin_ctz(side) % 2 == 1);
}

block_cells block_faces(const block *b, unsigned sides) {
    block_cells faces = allocate_cells(b);
    block same = *b; // which gains no vertex
    for (int e = 0; e < b->cells.count; e++) {
        const cell_shape *shape = cell_layout_of(b->cells.kinds[e])->shape;
        for (int f = 0; f < shape->face_count; f++) {
            int corners[4][3] = {0}, reversed[4][3] = {0}, count = 0;
            unsigned side = sides;
            for (; count < 4 && shape->faces[f][count] >= 0; count++) {
                const int vertex = b->cells.nodes[b->cells.starts[e] + shape->faces[f][count]];
                side &= sides_of(b, vertex);
                memcpy(corners[count], b->places[vertex], sizeof *corners);
                memcpy(reversed[3 - count], b->places[vertex], sizeof *corners);
            }
            if (side) {
                add_cell(&same, &faces, face_kind(b->cells.kinds[e], count),
                         faces_outwards(corners, count, side) ? corners : reversed + 4 - count);
            }
        }
    }
    return faces;
}

void block_pin(block *b, unsigned sides, unsigned axes) {
    for (int v = 0; v < b->count; v++) {
        b->pinned[v] |= block_is_on(b, v, sides) ? axes & ((1U << b->d) - 1) : 0;
    }
}

void block_add_pressure(block *b, unsigned sides, double pressure) {
    block_cells faces = block_faces(b, sides);
    const condense_fem_pressure load = {sizeof load, faces.count, block_view(&faces), pressure,
                                        b->plan.material.thickness};
    assert_int_equal(condense_fem_add_pressure(b->fem, &load), SOLVER_OK);
    block_release_cells(&faces);
}

void block_add_traction(block *b, unsigned sides, int axis, double traction) {
    block_cells faces = block_faces(b, sides);
    const condense_cells view = block_view(&faces);
    double *shares = calloc(faces.starts[faces.count] + 1, sizeof *shares);
    assert_int_equal(condense_fem_shares(b->fem, faces.count, &view, shares), SOLVER_OK);
    for (int k = 0; k < faces.starts[faces.count]; k++) {
        b->forces[faces.nodes[k] * b->d + axis] += traction * shares[k];
    }
    free(shares);
    block_release_cells(&faces);
}

void block_install(block *b) {
    if (!b->solver) {
        assert_int_equal(solver_create(b->d, b->count, NULL, &b->solver), SOLVER_OK);
        assert_int_equal(solver_set_options(b->solver, &b->plan.options), SOLVER_OK);
        assert_int_equal(b->plan.attached ? condense_fem_attach(b->fem, b->solver, NULL)
                                          : condense_fem_install(b->fem, b->solver),
                         SOLVER_OK);
    }
    int *vertices = calloc(b->count, sizeof *vertices), count = 0;
    unsigned char *axes = calloc(b->count, 1);
    double *targets = calloc(3 * (size_t)b->count, sizeof *targets);
    for (int v = 0; v < b->count; v++) {
        if (b->pinned[v]) {
            memcpy(targets + count * b->d, b->targets + v * b->d, b->d * sizeof *targets);
            axes[count] = b->pinned[v];
            vertices[count++] = v;
        }
    }
    assert_int_equal(solver_set_pins(b->solver, count, vertices, axes, targets), SOLVER_OK);
    assert_int_equal(solver_set_forces(b->solver, b->forces), SOLVER_OK);
    free(vertices);
    free(axes);
    free(targets);
}

solver_stats block_solve(block *b) {
    block_install(b);
    solver_stats stats = {.size = sizeof stats};
    if (solver_equilibrate(b->solver, b->x, &stats.status)) {
        fail_msg("%s: %s", cell_layout_of(b->plan.kind)->name, solver_message(b->solver));
    }
    assert_int_equal(solver_get_stats(b->solver, &stats), SOLVER_OK);
    if (stats.status != SOLVER_CONVERGED) {
        fail_msg("%s of %s: %s after %d iterations", cell_layout_of(b->plan.kind)->name,
                 condense_fem_model_name(b->plan.material.model), solver_status_name(stats.status),
                 stats.iterations);
    }
    return stats;
}

double block_move(const block *b, int vertex, int axis) {
    return b->x[vertex * b->d + axis] - b->rest[vertex * b->d + axis];
}

double block_reaction(const block *b, unsigned sides, int axis) {
    double *reactions = calloc(3 * (size_t)b->count, sizeof *reactions), sum = 0;
    assert_int_equal(solver_get_reactions(b->solver, reactions), SOLVER_OK);
    for (int v = 0; v < b->count; v++) {
        sum += block_is_on(b, v, sides) ? reactions[v * b->d + axis] : 0;
    }
    free(reactions);
    return sum;
}

double *block_stresses(const block *b) {
    double *stresses = calloc(6 * (size_t)b->count, sizeof *stresses);
    assert_int_equal(condense_fem_stress(b->fem, b->x, CONDENSE_FEM_ALL_MATERIALS, stresses),
                     SOLVER_OK);
    return stresses;
}

void block_warp(double p[3]) {
    const double x = p[0], y = p[1], z = p[2];
    p[0] += 0.2 * x * y + 0.1 * y * y + 0.15 * x * y * z;
    p[1] += 0.1 * x * x - 0.15 * y * z + 0.1 * x * y;
    p[2] += 0.1 * x * z + 0.1 * x * y;
}

void block_disturb(block *b, double amount) {
    uint64_t seed = 7;
    for (int k = 0; k < b->count * b->d; k++) {
        b->x[k] = b->rest[k] * (k % b->d == 0 ? 1.2 : 0.9) + amount * probe_random(&seed);
    }
}

void block_check_terms(block *b) {
    block_install(b);
    for (int id = 0; id < condense_fem_term_count(b->fem); id++) {
        double gradient, hessian;
        assert_int_equal(solver_check_term(b->solver, id, b->x, &gradient, &hessian), SOLVER_OK);
        if (!(gradient < 1e-6 && hessian < 1e-6)) {
            fail_msg("%s of %s, term %d: errors of %g and %g", cell_layout_of(b->plan.kind)->name,
                     condense_fem_model_name(b->plan.material.model), id, gradient, hessian);
        }
    }
}
