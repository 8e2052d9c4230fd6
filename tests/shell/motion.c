// Sheets in time steps.
#include "shell/rig.h"

#include <string.h>

static const double H = 1.0 / 30;

static rig_plan cotton(int cells) {
    return (rig_plan){.cells = {cells, cells},
                      .size = {1, 1},
                      .diagonals = DIAGONALS_ALTERNATE,
                      .gravity = {0, 0, -9.81},
                      .material = {.young = 8210, .poisson = 0.243, .density = 472.6},
                      .sheet = {.thickness = 3.18e-4, .bending = 10}};
}

static bool is_top_corner(const double point[3]) {
    return point[1] == 1 && (point[0] == 0 || point[0] == 1);
}

static void arch(double point[3]) { point[2] = 0.2 * sin(3 * point[0]); }

// The linear momentum, and then the angular one.
static void find_momenta(const rig *r, double momenta[6]) {
    memset(momenta, 0, sizeof(double[6]));
    for (int k = 0; k < 3 * r->count; k++) {
        const double mass = condense_fem_masses(r->fem)[k / 3], *x = r->x + k - k % 3,
                     *v = r->v + k - k % 3;
        momenta[k % 3] += mass * v[k % 3];
        momenta[3 + k % 3] +=
            mass * (x[(k + 1) % 3] * v[(k + 2) % 3] - x[(k + 2) % 3] * v[(k + 1) % 3]);
    }
}

static void a_free_sheet_keeps_its_momentum(void **state) {
    (void)state;
    rig_plan plan = cotton(10);
    plan.gravity[2] = 0;
    plan.shape = arch;
    plan.material.damping = 0.05;
    plan.sheet.bending = 1e4;
    plan.options.integrator = SOLVER_BDF2;
    rig r = rig_create(plan);
    uint64_t seed = 3;
    for (int v = 0; v < r.count; v++) {
        const double *x = r.rest + 3 * v;
        memcpy(r.v + 3 * v, (double[]){1 - x[1], x[0], x[1] + 0.3 * probe_random(&seed)},
               sizeof(double[3]));
    }
    double before[6], after[6];
    find_momenta(&r, before);
    for (int step = 0; step < 100; step++) {
        rig_solve(&r, 0.005);
    }
    find_momenta(&r, after);
    const double mass = 472.6 * 3.18e-4;
    for (int k = 0; k < 6; k++) {
        assert_near(after[k] / mass, before[k] / mass, k < 3 ? 1e-6 : 1e-3);
    }
    rig_destroy(&r);
}

static void a_hanging_sheet_stays_within_its_strain_limit(void **state) {
    (void)state;
    const double limits[] = {0, 0.0608, 0.01};
    for (int k = 0; k < 3; k++) {
        rig_plan plan = cotton(16);
        plan.holds = is_top_corner;
        plan.sheet.strain_limit = limits[k];
        rig r = rig_create(plan);
        double largest = 0;
        for (int step = 0; step < 40; step++) {
            rig_solve(&r, H);
            largest = fmax(largest, rig_largest_strain(&r));
        }
        assert_true(k == 0 ? largest > 1 : largest > 0.75 * limits[k] && largest <= limits[k]);
        rig_destroy(&r);
    }
}

static void a_sheet_returns_from_past_its_limit(void **state) {
    (void)state;
    rig_plan plan = cotton(8);
    plan.sheet.strain_limit = 0.05;
    rig r = rig_create(plan);
    for (int k = 0; k < 3 * r.count; k++) {
        r.x[k] *= 1.5;
    }
    rig_solve(&r, H);
    assert_true(rig_largest_strain(&r) <= 0.05);
    rig_destroy(&r);
}

// Short steps steer by a tension, long ones by hinges, and Newton's method by neither.
static void guides_do_not_change_the_answer(void **state) {
    (void)state;
    rig rigs[3];
    for (int k = 0; k < 3; k++) {
        rig_plan plan = cotton(24);
        plan.shape = arch;
        plan.holds = is_top_corner;
        plan.sheet.bending = 3000;
        plan.options = (solver_options){.method = k == 2 ? SOLVER_NEWTON : SOLVER_CC,
                                        .threads = k == 1 ? 3 : 1,
                                        .tolerance = 1e-8};
        rigs[k] = rig_create(plan);
        for (int step = 0; step < 6; step++) {
            rig_solve(&rigs[k], step / 2 == 1 ? H : H / 20);
        }
    }
    assert_memory_equal(rigs[0].x, rigs[1].x, rigs[0].count * sizeof(double[3]));
    for (int k = 0; k < 3 * rigs[0].count; k++) {
        assert_near(rigs[0].x[k], rigs[2].x[k], 1e-7);
    }
    for (int k = 0; k < 3; k++) {
        rig_destroy(&rigs[k]);
    }
}

// Where damping outweighs inertia, a deflection shrinks by 1 + h / damping in each step.
static void damping_relaxes_bending_and_stretch_alike(void **state) {
    (void)state;
    for (int axis = 0; axis < 3; axis += 2) {
        rig r = rig_create((rig_plan){
            .cells = {8, 8},
            .size = {1, 1},
            .margin = 1,
            .sheet = {.thickness = 0.01},
            .material = {.young = 1e9, .poisson = 0.3, .density = 1e-3, .damping = 0.4}});
        const int middle = 3 * rig_vertex(&r, 4, 4) + axis;
        r.forces[middle] = axis == 0 ? 10 : 0.01;
        rig_solve(&r, 0);
        const double deflection = r.x[middle] - r.rest[middle];
        r.forces[middle] = 0;
        rig_solve(&r, 0.1);
        assert_near((r.x[middle] - r.rest[middle]) / deflection, 0.8, 1e-3);
        rig_destroy(&r);
    }
}

static void slivers_swing_with_the_rest(void **state) {
    (void)state;
    rig_plan plan = cotton(12);
    plan.holds = is_top_corner;
    plan.mixed_winding = true;
    rig r = rig_lay_out(plan);
    // Needles, where two vertices nearly meet, and caps, where one nearly lies on a diagonal.
    for (int k = 2; k < 10; k += 3) {
        const double gap = (1 - pow(0.3, k)) / 12;
        r.rest[3 * rig_vertex(&r, k, 3)] += gap;
        r.rest[3 * rig_vertex(&r, k, 7 + k % 2)] += gap / 2;
        r.rest[3 * rig_vertex(&r, k, 7 + k % 2) + 1] += gap / 2;
    }
    memcpy(r.x, r.rest, r.count * sizeof(double[3]));
    rig_install(&r);
    int iterations = 0;
    for (int step = 0; step < 15; step++) {
        iterations += rig_solve(&r, H).iterations;
    }
    assert_true(iterations < 15 * 40);
    assert_true(r.x[3 * rig_vertex(&r, 6, 0) + 2] < -0.8);
    rig_destroy(&r);
}

static bool is_in_floor(const double point[3]) { return point[1] < 0.15; }

// The first two rows lie flat, and the rest stand on the line between them.
static void stand_up(double point[3]) {
    point[2] = fmax(point[1] - 0.2, 0);
    point[1] = point[1] > 0.25 ? 0.1 : point[1];
}

// A rib on a held floor is a cantilever, which a force at its end deflects by P L^3 / 3 D.
static void a_third_face_on_an_edge_is_joined_stiffly(void **state) {
    (void)state;
    enum { ROWS = 22 };
    rig r = rig_lay_out((rig_plan){.cells = {1, ROWS},
                                   .size = {0.1, 0.1 * ROWS},
                                   .shape = stand_up,
                                   .holds = is_in_floor,
                                   .material = {.young = 12e6},
                                   .sheet = {.thickness = 0.01}});
    for (int k = 12; k < 18; k++) {
        r.triangles[k] -= r.triangles[k] / 2 == 2 ? 2 : 0;
    }
    for (int i = 0; i < 2; i++) {
        r.axes[rig_vertex(&r, i, 2)] = 7;
        r.forces[3 * rig_vertex(&r, i, ROWS) + 1] = 5e-5;
    }
    rig_install(&r);
    rig_solve(&r, 0);
    assert_near((r.x[3 * rig_vertex(&r, 0, ROWS) + 1] - 0.1) / (1e-4 * 8 / (3 * 0.1)), 1, 0.02);
    rig_destroy(&r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_free_sheet_keeps_its_momentum),
        cmocka_unit_test(a_hanging_sheet_stays_within_its_strain_limit),
        cmocka_unit_test(a_sheet_returns_from_past_its_limit),
        cmocka_unit_test(guides_do_not_change_the_answer),
        cmocka_unit_test(damping_relaxes_bending_and_stretch_alike),
        cmocka_unit_test(slivers_swing_with_the_rest),
        cmocka_unit_test(a_third_face_on_an_edge_is_joined_stiffly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
