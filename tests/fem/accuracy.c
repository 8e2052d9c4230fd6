// The cells against closed forms: order of convergence, bending, and locking.
#include "fem/block.h"
#include "fem/laws.h"
#include <stdlib.h>

static bool is_linear_simplex_or_wedge(condense_cell_kind kind) {
    return kind == CONDENSE_TRIANGLE3 || kind == CONDENSE_TET4 || kind == CONDENSE_WEDGE6;
}

// ---- A thick tube in plane strain, with radii of 1 and 2, under a pressure inside ----

static void quarter_tube(double p[3]) {
    const double radius = 1 + p[0], angle = M_PI / 2 * p[1];
    p[0] = radius * cos(angle);
    p[1] = radius * sin(angle);
}

typedef struct {
    double move, stress; // the worst relative errors of the radial move and the hoop stress
} tube_errors;

// Lame's solution, for mu = 1.
static tube_errors solve_tube(condense_cell_kind kind, int across, double poisson, bool plain) {
    const double p = 1e-6;
    block_plan plan = {kind,
                       {across, 2 * across, 1},
                       {1, 1, 1.0 / across},
                       quarter_tube,
                       .material = law_material(CONDENSE_FEM_LINEAR, poisson),
                       .options.tolerance = 1e-6};
    plan.material.plain = plain;
    block b = block_create(plan);
    block_pin(&b, Y_LOW, SOLVER_AXIS_Y);
    block_pin(&b, Y_HIGH, SOLVER_AXIS_X);
    block_pin(&b, Z_LOW | Z_HIGH, SOLVER_AXIS_Z);
    block_add_pressure(&b, X_LOW, p);
    block_solve(&b);
    double *stresses = block_stresses(&b);
    tube_errors worst = {0};
    for (int v = 0; v < b.count; v++) {
        const double *at = b.rest + v * b.d, *S = stresses + 6 * v, r = hypot(at[0], at[1]);
        const double c = at[0] / r, s = at[1] / r;
        const double move = c * block_move(&b, v, 0) + s * block_move(&b, v, 1);
        const double hoop = s * s * S[0] + c * c * S[1] - 2 * s * c * S[3];
        worst.move = fmax(worst.move, fabs(move / (p / 6 * ((1 - 2 * poisson) * r + 4 / r)) - 1));
        worst.stress = fmax(worst.stress, fabs(hoop / (p / 3 * (1 + 4 / (r * r))) - 1));
    }
    free(stresses);
    block_destroy(&b);
    return worst;
}

// These are the worst nodes' errors on coarse meshes, so they fall a little short of the orders.
static void errors_fall_at_each_kinds_order(void **state) {
    (void)state;
    EACH_KIND(kind) {
        const int order = cell_is_first_order(kind) ? 1 : 2;
        const tube_errors coarse = solve_tube(kind, 4, 0.3, false),
                          fine = solve_tube(kind, 8, 0.3, false);
        assert_true(log2(coarse.move / fine.move) > order + 1 - 0.4);
        assert_true(log2(coarse.stress / fine.stress) > order - 0.3);
    }
}

static void thick_tube_does_not_lock(void **state) {
    (void)state;
    EACH_KIND(kind) {
        const condense_fem_material rubber = law_material(CONDENSE_FEM_OGDEN, 0.4999);
        const tube_errors own = solve_tube(kind, 6, 0.4999, false);
        assert_int_equal(condense_fem_locks(kind, &rubber), own.move > 0.5);
        if (!condense_fem_locks(kind, &rubber)) {
            assert_true(own.move < 0.01 && own.stress < 0.1);
            assert_true(solve_tube(kind, 6, 0.4999, true).stress > 3 * own.stress);
        }
    }
}

static void only_nearly_incompressible_bulk_locks(void **state) {
    (void)state;
    condense_fem_material material = law_material(CONDENSE_FEM_STVK, 0.45);
    assert_false(condense_fem_locks(CONDENSE_TET4, &material));
    material.poisson = 0.451;
    assert_true(condense_fem_locks(CONDENSE_TRIANGLE3, &material));
    material.thickness = 1;
    assert_false(condense_fem_locks(CONDENSE_TRIANGLE3, &material));
}

// ---- Beams ----

// Its length is 20 times its depth, and it has two layers of cells five times as long as they are
// deep.
static block cantilever(condense_cell_kind kind, int model, double poisson, int along) {
    block_plan plan = {kind,
                       {along, 2, 2},
                       {20, 1, 1},
                       .material = law_material(model, poisson),
                       .options.tolerance = 1e-6};
    plan.material.thickness = block_dimension(kind) == 2 ? 1 : 0;
    block b = block_create(plan);
    block_pin(&b, X_LOW, SOLVER_AXIS_X);
    b.pinned[block_vertex(&b, 0, 0.5, 0.5)] = b.d == 2 ? 3 : ALL_AXES;
    b.pinned[block_vertex(&b, 0, 0, 0.5)] |= b.d == 2 ? 0 : SOLVER_AXIS_Z;
    return b;
}

static void two_layers_bend_rightly(void **state) {
    (void)state;
    const double force = 1e-6, lever = 10;
    EACH_KIND(kind) {
        for (int k = 0; k < 2 && !is_linear_simplex_or_wedge(kind); k++) {
            block b = cantilever(kind, CONDENSE_FEM_LINEAR, k ? 0.4999 : 0.3, 8);
            block_add_traction(&b, X_HIGH, 1, force);
            block_solve(&b);
            double *stresses = block_stresses(&b);
            const double sag = 4 * force * 20 * 20 * 20 / b.plan.material.young;
            assert_near(block_move(&b, block_vertex(&b, 1, 0.5, 0.5), 1) / sag, 1, 0.01);
            assert_near(stresses[6 * block_vertex(&b, 0.5, 0, 0.5)] / (6 * force * lever), 1, 0.04);
            free(stresses);
            block_destroy(&b);
        }
    }
}

// A strip 100 times as long as it is thick, in one layer. With no Poisson ratio it is Euler's beam.
static void thin_plate_sinks_under_its_weight(void **state) {
    (void)state;
    const condense_cell_kind kinds[] = {CONDENSE_TET10, CONDENSE_WEDGE15, CONDENSE_HEX8,
                                        CONDENSE_HEX20};
    const double gravity[] = {0, 0, -9810}, young = 210000, density = 7.85e-9;
    for (int k = 0; k < 4; k++) {
        block b = block_create((block_plan){kinds[k],
                                            {20, 2, 1},
                                            {100, 10, 1},
                                            .material = {.young = young, .density = density},
                                            .options.tolerance = 1e-5});
        block_pin(&b, X_LOW, ALL_AXES);
        assert_int_equal(condense_fem_correct_gravity(b.fem, gravity, b.forces), SOLVER_OK);
        block_install(&b);
        assert_int_equal(solver_set_gravity(b.solver, gravity), SOLVER_OK);
        block_solve(&b);
        const double sag = 1.5 * density * gravity[2] * 1e8 / young;
        assert_near(block_move(&b, block_vertex(&b, 1, 0.5, 0), 2) / sag, 1, 0.01);
        block_destroy(&b);
    }
}

// Bisshopp and Drucker's elastica, for P L^2 / (E I) = 5.
static void two_layers_follow_the_elastica(void **state) {
    (void)state;
    const condense_cell_kind kinds[] = {CONDENSE_QUAD4, CONDENSE_HEX8, CONDENSE_TET10};
    for (int k = 0; k < 3; k++) {
        block b = cantilever(kinds[k], CONDENSE_FEM_STABLE_NEO_HOOKEAN, 0.3, 16);
        block_add_traction(&b, X_HIGH, 1, 5 * b.plan.material.young / 12 / 400);
        block_solve(&b);
        const int tip = block_vertex(&b, 1, 0.5, 0.5);
        assert_near(block_move(&b, tip, 0) / 20, -0.38763, 0.002);
        assert_near(block_move(&b, tip, 1) / 20, 0.71379, 0.004);
        block_destroy(&b);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_fall_at_each_kinds_order),
        cmocka_unit_test(thick_tube_does_not_lock),
        cmocka_unit_test(only_nearly_incompressible_bulk_locks),
        cmocka_unit_test(thin_plate_sinks_under_its_weight),
        cmocka_unit_test(two_layers_bend_rightly),
        cmocka_unit_test(two_layers_follow_the_elastica),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
