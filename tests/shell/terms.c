// A sheet's energies against closed forms, and their derivatives against finite differences.
#include "shell/rig.h"

#include <stdlib.h>
#include <string.h>

static const condense_fem_material MATERIALS[] = {
    {.young = 3, .poisson = 0.3},
    {.model = CONDENSE_FEM_NEO_HOOKEAN, .young = 3, .poisson = -0.4},
    {.model = CONDENSE_FEM_COROTATED, .young = 3, .poisson = 0.3},
    {.model = CONDENSE_FEM_STVK, .young = 3, .poisson = 0.3},
    {.model = CONDENSE_FEM_MOONEY_RIVLIN, .c10 = 0.3, .c01 = 0.2, .bulk = 1e9},
    {.model = CONDENSE_FEM_YEOH, .c10 = 0.5, .c20 = -0.1, .c30 = 0.05, .bulk = 1e9}};
enum { MATERIAL_COUNT = sizeof MATERIALS / sizeof *MATERIALS };

static void crumple(double point[3]) { point[2] = 0.3 * sin(4 * point[0]) * cos(3 * point[1]); }

static rig_plan irregular_square(condense_fem_material material) {
    return (rig_plan){.cells = {6, 6},
                      .size = {1, 1},
                      .diagonals = DIAGONALS_AT_RANDOM,
                      .jitter = 0.2,
                      .mixed_winding = true,
                      .material = material,
                      .sheet = {.thickness = 0.1}};
}

static void shake(rig *r, double size, uint64_t seed) {
    for (int k = 0; k < 3 * r->count; k++) {
        r->x[k] += size * probe_random(&seed);
    }
}

static void derivatives_match_finite_differences(void **state) {
    (void)state;
    for (int k = 0; k < 2 * MATERIAL_COUNT; k++) {
        rig_plan plan = irregular_square(MATERIALS[k / 2]);
        plan.material.damping = 0.5;
        if (k % 2) {
            plan.shape = crumple;
            plan.sheet =
                (condense_fem_sheet){.thickness = 0.1, .strain_limit = 0.2, .warp = 2, .weft = 1};
            plan.warp_direction[0] = plan.warp_direction[1] = 1;
        }
        rig r = rig_create(plan);
        shake(&r, 0.02, k + 1);
        for (int id = 0; id < condense_fem_term_count(r.fem); id++) {
            double gradient_error = 0, hessian_error = 0;
            if (!(condense_fem_term(r.fem, id)->flags & SOLVER_TERM_GUIDE)) {
                assert_false(solver_check_term(r.solver, id, r.x, &gradient_error, &hessian_error));
            }
            assert_near(gradient_error, 0, 1e-4);
            assert_near(hessian_error, 0, 1e-4);
        }
        rig_destroy(&r);
    }
}

static void rigid_motion_stores_nothing(void **state) {
    (void)state;
    rig_plan plan = irregular_square(MATERIALS[0]);
    plan.shape = crumple;
    rig r = rig_create(plan);
    double R[3][3];
    probe_rotation(3, 2, R);
    for (int k = 0; k < 3 * r.count; k++) {
        const double *from = r.rest + k - k % 3;
        r.x[k] = 1 + R[k % 3][0] * from[0] + R[k % 3][1] * from[1] + R[k % 3][2] * from[2];
    }
    assert_near(rig_energy(&r), 0, 1e-14);
    rig_destroy(&r);
}

static double stretched_energy(rig *r, double along_x, double along_y) {
    for (int v = 0; v < r->count; v++) {
        r->x[3 * v] = along_x * r->rest[3 * v];
        r->x[3 * v + 1] = along_y * r->rest[3 * v + 1];
    }
    return rig_energy(r) / r->plan.sheet.thickness;
}

static void every_law_starts_as_hookes(void **state) {
    (void)state;
    const double strain = 1e-4;
    for (int k = 0; k < MATERIAL_COUNT; k++) {
        rig r = rig_create(irregular_square(MATERIALS[k]));
        const double nu = MATERIALS[k].bulk > 0 ? 0.5 : MATERIALS[k].poisson;
        assert_near(stretched_energy(&r, 1 + strain, 1 - nu * strain) / (strain * strain / 2), 3,
                    3e-3);
        assert_near(stretched_energy(&r, 1 + strain, 1 + strain) / (strain * strain), 3 / (1 - nu),
                    6e-3);
        rig_destroy(&r);
    }
}

static void rubbers_keep_their_volume(void **state) {
    (void)state;
    const double a = 2, b = 1.2, c = 1 / (a * b);
    const double u = a * a + b * b + c * c - 3, w = 1 / (a * a) + 1 / (b * b) + 1 / (c * c) - 3;
    const double expected[] = {0.3 * u + 0.2 * w, 0.5 * u - 0.1 * u * u + 0.05 * u * u * u};
    for (int k = 0; k < 2; k++) {
        rig r = rig_create(irregular_square(MATERIALS[4 + k]));
        assert_near(stretched_energy(&r, a, b), expected[k], 1e-10);
        rig_destroy(&r);
    }
}

static void threads_stiffen_their_own_directions(void **state) {
    (void)state;
    const double strain = 1e-4;
    rig_plan plan = irregular_square((condense_fem_material){.young = 3});
    plan.sheet.warp = 20;
    plan.sheet.weft = 5;
    memcpy(plan.warp_direction, (double[]){0, 2, 1}, sizeof plan.warp_direction);
    rig r = rig_create(plan);
    assert_near(stretched_energy(&r, 1, 1 + strain) / (strain * strain / 2), 3 + 20, 0.02);
    assert_near(stretched_energy(&r, 1 + strain, 1) / (strain * strain / 2), 3 + 5, 0.02);
    rig_destroy(&r);
}

// The triangles at its two ends cannot hold a moment, so the sheet is long.
static void rolling_stores_the_plates_energy(void **state) {
    (void)state;
    const double curvature = 0.1, thickness = 0.01;
    for (int warp = 0; warp <= 6; warp += 6) {
        rig r =
            rig_create((rig_plan){.cells = {100, 2},
                                  .size = {1, 0.02},
                                  .material = {.young = 3},
                                  .warp_direction = {1},
                                  .sheet = {.thickness = thickness, .bending = 7, .warp = warp}});
        for (int v = 0; v < r.count; v++) {
            r.x[3 * v] = sin(curvature * r.rest[3 * v]) / curvature;
            r.x[3 * v + 2] = (1 - cos(curvature * r.rest[3 * v])) / curvature;
        }
        const double D = 7 * (3 + warp) * pow(thickness, 3) / 12;
        assert_near(rig_energy(&r) / (0.02 * D * curvature * curvature / 2), 1, 0.02);
        rig_destroy(&r);
    }
}

// Guides steer the steps, and the host's own questions still get the exact Hessian.
static void products_between_steps_are_exact(void **state) {
    (void)state;
    const double h = 0.1, nudge = 1e-6;
    rig_plan plan = irregular_square((condense_fem_material){.young = 3, .density = 0.01});
    plan.shape = crumple;
    rig r = rig_create(plan);
    const int size = 3 * r.count;
    double *product = calloc(size, sizeof(double[3])),
           *gradients[2] = {product + size, product + 2 * size};
    for (uint64_t round = 1, seed = 1; round <= 2; round++) {
        shake(&r, 0.01, round);
        rig_solve(&r, h);
        for (int k = 0; k < size; k++) {
            r.v[k] = probe_random(&seed);
        }
        assert_false(solver_multiply_hessian(r.solver, h, r.x, r.v, product));
        for (int side = 0; side < 2; side++) {
            for (int k = 0; k < size; k++) {
                r.x[k] += (side ? 2 : -1) * nudge * r.v[k];
            }
            assert_false(solver_evaluate(r.solver, h, r.rest, r.x, NULL, gradients[side]));
        }
        for (int k = 0; k < size; k++) {
            assert_near(product[k], (gradients[1][k] - gradients[0][k]) / (2 * nudge), 1e-6);
            r.v[k] = 0;
        }
    }
    free(product);
    rig_destroy(&r);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(derivatives_match_finite_differences),
                                       cmocka_unit_test(rigid_motion_stores_nothing),
                                       cmocka_unit_test(every_law_starts_as_hookes),
                                       cmocka_unit_test(rubbers_keep_their_volume),
                                       cmocka_unit_test(threads_stiffen_their_own_directions),
                                       cmocka_unit_test(rolling_stores_the_plates_energy),
                                       cmocka_unit_test(products_between_steps_are_exact)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
