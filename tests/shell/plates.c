// Static bending, against plate theory, the elastica, and Sze, Liu and Lo, "Popular benchmark
// problems for geometric nonlinear analysis of shells" (2004).
#include "shell/rig.h"

#include <stdlib.h>

static void assert_share(const char *what, double found, double expected, double tolerance) {
    print_message("%s: %.5g for %.5g (%+.2f%%)\n", what, found, expected,
                  100 * (found / expected - 1));
    assert_near(found / expected, 1, tolerance);
}

static double moved(const rig *r, int vertex, int axis) {
    return r->x[3 * vertex + axis] - r->rest[3 * vertex + axis];
}

// The strips have one more cell, which the clamp holds.
enum { STRIP_CELLS = 50 };

static bool is_in_clamp(const double point[3]) { return point[0] < 1.001; }

static rig create_strip(double width, double thickness, condense_fem_material material,
                        double unit) {
    rig r = rig_lay_out((rig_plan){.cells = {STRIP_CELLS + 1, 4},
                                   .size = {STRIP_CELLS + 1, width / unit},
                                   .diagonals = DIAGONALS_ALTERNATE,
                                   .holds = is_in_clamp,
                                   .material = material,
                                   .sheet = {.thickness = thickness}});
    for (int k = 0; k < 3 * r.count; k++) {
        r.x[k] = r.rest[k] = unit * (r.rest[k] - (k % 3 == 0));
    }
    rig_install(&r);
    return r;
}

static void a_strip_droops_as_the_elastica(void **state) {
    (void)state;
    const double gammas[] = {1, 10, 100}, slopes[] = {0.12456, 1.0668, 5.8881};
    const double thickness = 1e-3, young = 1e7, D = young * pow(thickness, 3) / 12;
    rig r = create_strip(0.08, thickness, (condense_fem_material){.young = young, .density = 1000},
                         1.0 / STRIP_CELLS);
    for (int k = 0; k < 3; k++) {
        assert_false(
            solver_set_gravity(r.solver, (double[]){0, 0, -gammas[k] * D / (1000 * thickness)}));
        rig_solve(&r, 0);
        const double *tip = r.x + 3 * rig_vertex(&r, STRIP_CELLS + 1, 2);
        assert_share("drop over reach", -tip[2] / tip[0], slopes[k], 0.01);
    }
    rig_destroy(&r);
}

static void szes_cantilever_bends_under_its_end_shear(void **state) {
    (void)state;
    rig r = create_strip(1, 0.1, (condense_fem_material){.young = 1.2e6}, 10.0 / STRIP_CELLS);
    for (int j = 0; j <= 4; j++) {
        r.forces[3 * rig_vertex(&r, STRIP_CELLS + 1, j) + 2] = j % 4 ? 1 : 0.5;
    }
    rig_solve(&r, 0);
    const int tip = rig_vertex(&r, STRIP_CELLS + 1, 2);
    assert_share("shortening", -moved(&r, tip, 0), 3.286, 0.005);
    assert_share("deflection", moved(&r, tip, 2), 6.698, 0.005);

    // Near the clamp the moment is the load times its arm, and compresses the upper face.
    double *von_mises = calloc(r.triangle_count + 6 * r.count, sizeof(double)),
           *stresses = von_mises + r.triangle_count;
    assert_false(condense_fem_measure_sheets(r.fem, r.x, von_mises, NULL, stresses));
    const int near = rig_vertex(&r, 3, 2);
    const double stress = 6 * 4 * (r.x[3 * tip] - r.x[3 * near]) / (0.1 * 0.1);
    assert_share("stress", -stresses[6 * near] - stresses[6 * near + 2], stress, 0.02);
    assert_share("von Mises",
                 (von_mises[2 * (STRIP_CELLS + 1) + 5] + von_mises[2 * (STRIP_CELLS + 1) + 6]) / 2,
                 stress, 0.03);
    free(von_mises);
    rig_destroy(&r);
}

// The largest deflection over q a^4 / D. The border is clamped, or else rests on supports.
static double deflect_plate(rig_plan plan, int cells, bool clamped) {
    const double thickness = 0.01, young = 1e9, nu = 0.3, load = 1e-3;
    plan.cells[0] = plan.cells[1] = cells;
    plan.size[0] = plan.size[1] = 1;
    plan.margin = clamped;
    plan.material = (condense_fem_material){.young = young, .poisson = nu, .density = 1};
    plan.sheet.thickness = thickness;
    plan.gravity[2] = load / thickness;
    rig r = rig_create(plan);
    for (int k = 0; k <= cells; k++) {
        r.axes[rig_vertex(&r, k, 0)] = r.axes[rig_vertex(&r, k, cells)] =
            r.axes[rig_vertex(&r, 0, k)] = r.axes[rig_vertex(&r, cells, k)] = 7;
    }
    rig_solve(&r, 0);
    double largest = 0;
    for (int v = 0; v < r.count; v++) {
        largest = fmax(largest, moved(&r, v, 2));
    }
    rig_destroy(&r);
    return largest * young * pow(thickness, 3) / (12 * (1 - nu * nu)) / load;
}

static void a_plate_converges_on_any_mesh(void **state) {
    (void)state;
    const rig_plan meshes[] = {
        {.diagonals = DIAGONALS_ALIKE},
        {.diagonals = DIAGONALS_ALTERNATE},
        {.diagonals = DIAGONALS_AT_RANDOM, .jitter = 0.25, .mixed_winding = true}};
    for (int k = 0; k < 3; k++) {
        assert_share("clamped, 20 cells", deflect_plate(meshes[k], 20, true), 0.0012653, 0.05);
        assert_share("clamped, 40 cells", deflect_plate(meshes[k], 40, true), 0.0012653, 0.015);
        assert_share("supported", deflect_plate(meshes[k], 32, false), 0.0040624, 0.015);
    }
}

// x goes round, and y from the equator to the hole, in degrees.
static void onto_hemisphere(double point[3]) {
    const double longitude = point[0] * M_PI / 180, latitude = point[1] * M_PI / 180;
    point[0] = 10 * cos(latitude) * cos(longitude);
    point[1] = 10 * cos(latitude) * sin(longitude);
    point[2] = 10 * sin(latitude);
}

static void szes_hemisphere_is_pinched(void **state) {
    (void)state;
    enum { QUARTER = 32, INCREMENTS = 2 };
    rig r = rig_create((rig_plan){.cells = {4 * QUARTER, QUARTER},
                                  .size = {360, 72},
                                  .ring = true,
                                  .shape = onto_hemisphere,
                                  .diagonals = DIAGONALS_ALTERNATE,
                                  .material = {.young = 6.825e7, .poisson = 0.3},
                                  .sheet = {.thickness = 0.04}});
    int loaded[4];
    for (int k = 0; k < 4; k++) {
        loaded[k] = rig_vertex(&r, k * QUARTER, 0);
        r.axes[loaded[k]] = k % 2 ? SOLVER_AXIS_X : SOLVER_AXIS_Y | SOLVER_AXIS_Z;
    }
    r.axes[rig_vertex(&r, 0, QUARTER)] = SOLVER_AXIS_Y;
    for (int increment = 1; increment <= INCREMENTS; increment++) {
        for (int k = 0; k < 4; k++) {
            r.forces[3 * loaded[k] + k % 2] = (k % 3 ? -400.0 : 400.0) * increment / INCREMENTS;
        }
        rig_solve(&r, 0);
    }
    assert_share("outward", moved(&r, loaded[0], 0), 4.067, 0.03);
    assert_share("inward", -moved(&r, loaded[1], 1), 8.178, 0.03);
    rig_destroy(&r);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_strip_droops_as_the_elastica),
                                       cmocka_unit_test(szes_cantilever_bends_under_its_end_shear),
                                       cmocka_unit_test(a_plate_converges_on_any_mesh),
                                       cmocka_unit_test(szes_hemisphere_is_pinched)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
