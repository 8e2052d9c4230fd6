// Pressure that follows the surface.
#include "fem/block.h"
#include "fem/laws.h"
#include <stdlib.h>

static void derivatives_match_differences(void **state) {
    (void)state;
    EACH_KIND(kind) {
        block b =
            block_create((block_plan){kind, .map = block_warp, .material = law_material(0, 0.3)});
        block_add_pressure(&b, ALL_SIDES, 0.7);
        block_disturb(&b, 0.02);
        block_check_terms(&b);
        block_destroy(&b);
    }
}

// Holds it against rigid motion alone, if it shrinks towards the origin.
static void hold_lightly(block *b) {
    b->pinned[block_vertex(b, 0, 0, 0)] = (1U << b->d) - 1;
    b->pinned[block_vertex(b, 1, 0, 0)] = SOLVER_AXIS_Y;
    if (b->d == 3) {
        b->pinned[block_vertex(b, 1, 0, 0)] |= SOLVER_AXIS_Z;
        b->pinned[block_vertex(b, 0, 1, 0)] = SOLVER_AXIS_Z;
    }
}

// The volume falls by about a third, and Cauchy's stress is the pressure whatever the shape.
static void pressure_all_round_is_the_stress_within(void **state) {
    (void)state;
    EACH_KIND(kind) {
        block_plan plan = {kind,
                           {2, 1, 1},
                           .map = block_warp,
                           .mixed = kind == CONDENSE_WEDGE15,
                           .material = law_material(CONDENSE_FEM_MOONEY_RIVLIN, 0.3),
                           .options.tolerance = 1e-7};
        block b = block_create(plan);
        const int solid_terms = condense_fem_term_count(b.fem);
        block_add_pressure(&b, ALL_SIDES, 0.7);
        for (int k = solid_terms; k < condense_fem_term_count(b.fem); k++) {
            assert_null(condense_fem_term(b.fem, k)->update);
        }
        hold_lightly(&b);
        block_solve(&b);
        double *stresses = block_stresses(&b);
        for (int k = 0; k < 6 * b.count; k++) {
            if (k % 6 != 2 || b.d == 3) {
                assert_near(stresses[k], k % 6 < 3 ? -0.7 : 0, 1e-6);
            }
        }
        free(stresses);
        block_destroy(&b);
    }
}

// ---- A balloon ----

static const double WALL = 0.1; // over the inner radius

static void octant(double p[3]) {
    const double radius = 1 + WALL * p[0], longitude = M_PI / 2 * p[1], latitude = M_PI / 2 * p[2];
    p[0] = radius * cos(latitude) * cos(longitude);
    p[1] = radius * cos(latitude) * sin(longitude);
    p[2] = radius * sin(latitude);
}

// In an incompressible sphere it is the integral of W'(s) / (s^3 - 1), over the wall's stretches.
static double balloon_pressure(const condense_fem_material *material, double inner) {
    const double outer = cbrt(1 + (pow(inner, 3) - 1) / pow(1 + WALL, 3)),
                 step = (inner - outer) / 100;
    double pressure = 0;
    for (int k = 0; k < 100; k++) {
        const double low = outer + k * step, high = low + step;
        pressure += (law_energy(material, (double[]){high, high, 1 / (high * high)}) -
                     law_energy(material, (double[]){low, low, 1 / (low * low)})) /
                    (pow(low + step / 2, 3) - 1);
    }
    return pressure;
}

static void balloon_swells_up_to_its_peak(void **state) {
    (void)state;
    const double shares[] = {0.5, 0.9, 0.995};
    for (int model = CONDENSE_FEM_MOONEY_RIVLIN; model <= CONDENSE_FEM_OGDEN; model++) {
        block_plan plan = {CONDENSE_HEX20,
                           {1, 4, 4},
                           .map = octant,
                           .material = law_material(model, 0.4999),
                           .options.tolerance = 1e-6};
        plan.material.c01 = 0.02; // with much more there is no peak
        block b = block_create(plan);
        double peak = 0;
        for (int k = 1; balloon_pressure(&plan.material, 1 + 0.01 * k) > peak; k++) {
            assert_true(k < 100);
            peak = balloon_pressure(&plan.material, 1 + 0.01 * k);
        }
        block_pin(&b, Y_HIGH | Z_HIGH, SOLVER_AXIS_X);
        block_pin(&b, Y_LOW | Z_HIGH, SOLVER_AXIS_Y);
        block_pin(&b, Z_LOW, SOLVER_AXIS_Z);
        block_add_pressure(&b, X_LOW, 0);
        for (int k = 0; k < 3; k++) {
            assert_int_equal(condense_fem_set_pressure(b.fem, 0, shares[k] * peak), SOLVER_OK);
            block_solve(&b);
            const double *at = b.x + 3 * block_vertex(&b, 0, 0.5, 0.5);
            const double radius = hypot(hypot(at[0], at[1]), at[2]);
            assert_near(balloon_pressure(&b.plan.material, radius) / peak, shares[k], 0.003);
            const double lift = shares[k] * peak * M_PI / 4 * radius * radius;
            assert_near(block_reaction(&b, Z_LOW, 2) / lift, -1, 0.003);
        }
        block_destroy(&b);
    }
}

// ---- An open patch ----

// The pressure on an arc has the moment p chord^2 / 2 about its end, so a strip of unit length can
// be followed from its free end. `load` is p L^3 / (E I).
static void find_curled_tip(double load, double tip[2]) {
    enum { STEPS = 10000 };
    double x = 0, y = 0, angle = 0;
    for (int k = 0; k < STEPS; k++) {
        angle += load * (x * x + y * y) / 2 / STEPS;
        x += cos(angle) / STEPS;
        y += sin(angle) / STEPS;
    }
    tip[0] = cos(angle) * x + sin(angle) * y;
    tip[1] = sin(angle) * x - cos(angle) * y;
}

// This load has no energy. The tip turns by 95 degrees.
static void strip_curls_under_the_true_follower_load(void **state) {
    (void)state;
    const condense_cell_kind kinds[] = {CONDENSE_QUAD4, CONDENSE_TRIANGLE6, CONDENSE_HEX20};
    const double length = 100, load = 10;
    for (int k = 0; k < 3; k++) {
        block_plan plan = {kinds[k],
                           {40},
                           {length, 1, 4},
                           .material = law_material(CONDENSE_FEM_STVK, 0),
                           .options.tolerance = 1e-6};
        plan.material.thickness = k < 2 ? 4 : 0;
        plan.options.method = k == 0 ? SOLVER_NEWTON : SOLVER_CC;
        block b = block_create(plan);
        const double pressure = load * plan.material.young / 12 / pow(length, 3);
        block_pin(&b, X_LOW, ALL_AXES);
        block_add_pressure(&b, Y_LOW, pressure);
        block_solve(&b);
        double expected[2];
        find_curled_tip(load, expected);
        const double *tip = b.x + b.d * block_vertex(&b, 1, 0, 0);
        assert_near(tip[0] / length, expected[0], 0.01);
        assert_near(tip[1] / length, expected[1], 0.01);
        // Whatever the shape, the whole load is the pressure on the chord.
        const double whole = 4 * pressure * length;
        const double bound = plan.options.tolerance * length * whole; // the clamp's couple acts too
        assert_near(block_reaction(&b, X_LOW, 0), whole * tip[1] / length, bound);
        assert_near(block_reaction(&b, X_LOW, 1), -whole * tip[0] / length, bound);
        block_destroy(&b);
    }
}

// Cauchy's stress on a bar's axis is the pressure on its end, which narrows or swells.
static void pressure_on_a_bars_end_is_its_stress(void **state) {
    (void)state;
    for (int k = 0; k < 2; k++) {
        const double pressure = k ? 0.3 : -0.5;
        block b =
            block_create((block_plan){CONDENSE_HEX20,
                                      {4, 2, 2},
                                      {k ? 1 : 8},
                                      .material = law_material(CONDENSE_FEM_MOONEY_RIVLIN, 0.45),
                                      .options.tolerance = 1e-5});
        block_pin(&b, X_LOW, SOLVER_AXIS_X);
        b.pinned[block_vertex(&b, 0, 0, 0)] = ALL_AXES;
        b.pinned[block_vertex(&b, 0, 1, 0)] |= SOLVER_AXIS_Z;
        block_add_pressure(&b, X_HIGH, pressure);
        block_solve(&b);
        double *stresses = block_stresses(&b);
        assert_near(stresses[6 * block_vertex(&b, 0.5, 0.5, 0.5)], -pressure, 1e-4);
        free(stresses);
        block_destroy(&b);
    }
}

// A free cube is pushed along by one face, with a pressure that changes at each step.
static void changing_pressure_keeps_the_basis(void **state) {
    (void)state;
    block b = block_create((block_plan){
        CONDENSE_TET10, {3, 3, 3}, .material = law_material(0, 0.3), .options.tolerance = 1e-6});
    block_add_pressure(&b, X_LOW, 0);
    block_install(&b);
    const double h = 0.1, *masses = condense_fem_masses(b.fem);
    double *v = calloc(3 * (size_t)b.count, sizeof *v), impulse = 0, momentum = 0;
    for (int step = 0; step < 20; step++) {
        const double pressure = 1e-4 * (1 + sin(step));
        solver_stats stats = {.size = sizeof stats};
        assert_int_equal(condense_fem_set_pressure(b.fem, 0, pressure), SOLVER_OK);
        assert_int_equal(solver_step(b.solver, h, b.x, v, &stats.status), SOLVER_OK);
        assert_int_equal(solver_get_stats(b.solver, &stats), SOLVER_OK);
        assert_int_equal(stats.status, SOLVER_CONVERGED);
        assert_int_equal(stats.factorizations, step == 0);
        impulse += h * pressure;
    }
    for (int k = 0; k < b.count; k++) {
        momentum += masses[k] * v[3 * k];
    }
    assert_near(momentum / impulse, 1, 1e-3);
    free(v);
    block_destroy(&b);
}

// An argument picks tests by name, with * as a wildcard.
int main(int argc, char **argv) {
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(derivatives_match_differences),
        cmocka_unit_test(pressure_all_round_is_the_stress_within),
        cmocka_unit_test(balloon_swells_up_to_its_peak),
        cmocka_unit_test(strip_curls_under_the_true_follower_load),
        cmocka_unit_test(pressure_on_a_bars_end_is_its_stress),
        cmocka_unit_test(changing_pressure_keeps_the_basis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
