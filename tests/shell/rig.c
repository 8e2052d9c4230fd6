#include "shell/rig.h"

#include <stdlib.h>
#include <string.h>

static void *zeros(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) {
        abort();
    }
    return memory;
}

static void place_vertices(rig *r, uint64_t *seed) {
    const rig_plan *plan = &r->plan;
    for (int v = 0; v < r->count; v++) {
        const int at[2] = {v % r->columns - plan->margin, v / r->columns - plan->margin};
        double *point = r->rest + 3 * v;
        for (int k = 0; k < 2; k++) {
            const bool inner = at[k] > 0 && at[k] < plan->cells[k];
            point[k] = (at[k] + inner * plan->jitter * probe_random(seed)) * plan->size[k] /
                       plan->cells[k];
            r->held[v] |= plan->margin > 0 && !inner;
        }
        r->held[v] |= plan->holds && plan->holds(point);
        r->axes[v] = r->held[v] ? SOLVER_AXIS_X | SOLVER_AXIS_Y | SOLVER_AXIS_Z : 0;
        if (plan->shape) {
            plan->shape(point);
        }
    }
    memcpy(r->x, r->rest, r->count * sizeof(double[3]));
}

static void cut_cell(rig *r, int i, int j, uint64_t *seed) {
    const rig_plan *plan = &r->plan;
    const int ring[4] = {rig_vertex(r, i, j), rig_vertex(r, i + 1, j), rig_vertex(r, i + 1, j + 1),
                         rig_vertex(r, i, j + 1)};
    const int first = plan->diagonals == DIAGONALS_ALTERNATE
                          ? (i + j) & 1
                          : plan->diagonals == DIAGONALS_AT_RANDOM && probe_random(seed) > 0;
    for (int half = 0; half < 2; half++) {
        const int turn = plan->mixed_winding && probe_random(seed) > 0 ? -1 : 1;
        memcpy(r->directions + 3 * r->triangle_count, plan->warp_direction, sizeof(double[3]));
        int *corners = r->triangles + 3 * r->triangle_count++;
        for (int c = 0; c < 3; c++) {
            corners[c] = ring[(first + 2 * half + 1 + turn * (c - 1)) % 4];
        }
    }
}

rig rig_lay_out(rig_plan plan) {
    uint64_t seed = 7;
    rig r = {.plan = plan, .columns = plan.cells[0] + 2 * plan.margin + !plan.ring};
    r.plan.material.size = sizeof plan.material;
    r.count = r.columns * (plan.cells[1] + 2 * plan.margin + 1);
    r.triangles = zeros(r.count, sizeof(int[6]));
    r.directions = zeros(r.count, sizeof(double[6]));
    r.rest = zeros(r.count, sizeof(double[4][3]));
    r.x = r.rest + 3 * r.count;
    r.v = r.x + 3 * r.count;
    r.forces = r.v + 3 * r.count;
    r.axes = zeros(r.count, 2);
    r.held = r.axes + r.count;
    place_vertices(&r, &seed);
    for (int j = -plan.margin; j < plan.cells[1] + plan.margin; j++) {
        for (int i = -plan.margin; i < plan.cells[0] + plan.margin; i++) {
            cut_cell(&r, i, j, &seed);
        }
    }
    return r;
}

condense_fem_sheet rig_sheet(const rig *r) {
    condense_fem_sheet sheet = r->plan.sheet;
    sheet.size = sizeof sheet;
    sheet.count = r->triangle_count;
    sheet.triangles = r->triangles;
    sheet.materials = &r->plan.material;
    sheet.held = r->held;
    sheet.warp_directions = r->directions;
    return sheet;
}

void rig_install(rig *r) {
    const condense_fem_sheet sheet = rig_sheet(r);
    solver_options options = r->plan.options;
    options.size = sizeof options;
    options.threads += options.threads == 0;
    condense_fem *fem = NULL;
    if (condense_fem_create(3, r->count, r->rest, &fem) || condense_fem_add_sheet(fem, &sheet)) {
        fail_msg("%s", condense_fem_message(fem));
    }
    r->fem = fem;
    assert_false(solver_create(3, r->count, NULL, &r->solver) ||
                 solver_set_options(r->solver, &options) ||
                 solver_set_gravity(r->solver, r->plan.gravity) ||
                 condense_fem_attach(r->fem, r->solver, NULL));
}

rig rig_create(rig_plan plan) {
    rig r = rig_lay_out(plan);
    rig_install(&r);
    return r;
}

void rig_destroy(rig *r) {
    solver_destroy(r->solver);
    condense_fem_destroy(r->fem);
    free(r->triangles);
    free(r->directions);
    free(r->rest);
    free(r->axes);
}

solver_stats rig_solve(rig *r, double h) {
    int count = 0, *pins = zeros(r->count, sizeof *pins);
    unsigned char *axes = zeros(r->count, 1);
    for (int v = 0; v < r->count; v++) {
        pins[count] = v;
        axes[count] = r->axes[v];
        count += r->axes[v] != 0;
    }
    const bool refused = solver_set_pins(r->solver, count, pins, axes, NULL) ||
                         solver_set_forces(r->solver, r->forces);
    free(pins);
    free(axes);
    solver_status status;
    solver_stats stats = {.size = sizeof stats};
    if (refused || (h > 0 ? solver_step(r->solver, h, r->x, r->v, &status)
                          : solver_equilibrate(r->solver, r->x, &status))) {
        fail_msg("%s", solver_message(r->solver));
    }
    assert_false(solver_get_stats(r->solver, &stats));
    assert_string_equal(solver_status_name(stats.status), solver_status_name(SOLVER_CONVERGED));
    return stats;
}

double rig_energy(const rig *r) {
    double energy = 0;
    assert_false(condense_fem_energy(r->fem, r->x, &energy));
    return energy;
}

// The products of the triangle's two edges: 11, 12 and 22.
static void find_metric(const double *x, const int *corners, double metric[3]) {
    for (int k = 0; k < 3; k++) {
        const double *a = x + 3 * corners[1 + k / 2], *b = x + 3 * corners[1 + (k + 1) / 2],
                     *o = x + 3 * corners[0];
        metric[k] = (a[0] - o[0]) * (b[0] - o[0]) + (a[1] - o[1]) * (b[1] - o[1]) +
                    (a[2] - o[2]) * (b[2] - o[2]);
    }
}

// The squared stretches s solve det(now - s rest) = 0.
double rig_largest_strain(const rig *r) {
    double largest = 0;
    for (int t = 0; t < r->triangle_count; t++) {
        double A[3], B[3];
        find_metric(r->x, r->triangles + 3 * t, A);
        find_metric(r->rest, r->triangles + 3 * t, B);
        const double rest = B[0] * B[2] - B[1] * B[1], product = (A[0] * A[2] - A[1] * A[1]) / rest;
        const double mean = (A[0] * B[2] + A[2] * B[0] - 2 * A[1] * B[1]) / (2 * rest);
        largest = fmax(largest, mean + sqrt(fmax(mean * mean - product, 0)));
    }
    return sqrt(largest) - 1;
}
