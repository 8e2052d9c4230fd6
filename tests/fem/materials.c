// Each material in simple tension, plane stress, fibres, and crushed corotated elements.
#include "fem/block.h"
#include "fem/laws.h"
#include <stdlib.h>

// Free to narrow.
static void stretch(block *b, double ratio) {
    block_pin(b, X_LOW | X_HIGH, SOLVER_AXIS_X);
    block_pin(b, Y_LOW, SOLVER_AXIS_Y);
    block_pin(b, Z_LOW, SOLVER_AXIS_Z);
    for (int v = 0; v < b->count; v++) {
        b->targets[v * b->d] = ratio * b->rest[v * b->d];
    }
    block_solve(b);
}

// Finds by bisection the narrowing that leaves the sides free, and returns the nominal stress.
static double simple_tension(const condense_fem_material *material, double s[3]) {
    double low = 0.3, high = 1.5;
    for (int k = 0; k < 50; k++) {
        s[1] = s[2] = (low + high) / 2;
        *(law_nominal_stress(material, s, 1) > 0 ? &high : &low) = s[1];
    }
    return law_nominal_stress(material, s, 0);
}

static void check_tension(condense_cell_kind kind, condense_fem_material material, double ratio) {
    double s[3] = {ratio}, von_mises[6], volume_ratios[6];
    const double stress = simple_tension(&material, s),
                 area = block_dimension(kind) == 2 ? 0.25 : 1;
    material.thickness = block_dimension(kind) == 2 ? area : 0;
    block b = block_create((block_plan){kind, .material = material});
    stretch(&b, ratio);
    assert_near(block_reaction(&b, X_HIGH, 0), stress * area, 1e-6);
    assert_near(block_move(&b, block_vertex(&b, 1, 1, 1), 1), s[1] - 1, 1e-7);
    assert_int_equal(condense_fem_measure(b.fem, b.x, von_mises, volume_ratios), SOLVER_OK);
    const double narrowing = material.model == CONDENSE_FEM_LINEAR ? 1 : s[1] * s[2];
    assert_near(von_mises[0], fabs(stress) / narrowing, 1e-5);
    assert_near(volume_ratios[0], s[0] * s[1] * s[2], 1e-7);
    block_destroy(&b);
}

// A sheet in plane stress is in the same state as a block.
static void every_model_has_its_simple_tension(void **state) {
    (void)state;
    EACH_KIND(kind) {
        EACH_MODEL(model) {
            const bool rubber = model >= CONDENSE_FEM_MOONEY_RIVLIN;
            check_tension(kind, law_material(model, 0.3), 0.95);
            check_tension(kind, law_material(model, 0.497), rubber ? 2 : 1.2);
        }
    }
}

static void every_model_has_its_moduli_at_small_strain(void **state) {
    (void)state;
    EACH_MODEL(model) {
        const condense_fem_material material = law_material(model, 0.4);
        double young, poisson, s[3] = {1 + 1e-4};
        assert_int_equal(condense_fem_moduli(&material, &young, &poisson), SOLVER_OK);
        assert_near(young, simple_tension(&material, s) / 1e-4, 1e-3);
        assert_near(poisson, (1 - s[1]) / 1e-4, 1e-3);
    }
    assert_int_equal(condense_fem_moduli(NULL, NULL, NULL), SOLVER_BAD_ARGUMENT);
}

// In plane strain the force would be 230.8.
static void steel_strip_is_in_plane_stress(void **state) {
    (void)state;
    block b =
        block_create((block_plan){CONDENSE_TRIANGLE3,
                                  {10, 2},
                                  {100, 10},
                                  .material = {.young = 210000, .poisson = 0.3, .thickness = 1},
                                  .options.tolerance = 1e-5});
    stretch(&b, 1.0001);
    assert_near(block_reaction(&b, X_HIGH, 0), 210, 0.05);
    block_destroy(&b);
}

// ---- Fibres ----

static condense_fem_material muscle(int axis) {
    condense_fem_material material = law_material(CONDENSE_FEM_NEO_HOOKEAN, 0.45);
    material.fibre[axis] = 2;
    material.fibre_stiffness = 5;
    material.active_stress = 3;
    return material;
}

static void fibres_pull_along_their_length(void **state) {
    (void)state;
    const struct {
        int axis;
        double ratio, activation, extra;
    } cases[] = {
        {0, 1.3, 0, 5 * 0.3}, {0, 0.9, 0, 0}, {1, 1.3, 0, 0}, {0, 0.9, 0.5, 0.5 * 3 * 0.9}};
    EACH_KIND(kind) {
        for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
            block_plan plan = {kind, .material = muscle(cases[k].axis)};
            plan.material.thickness = block_dimension(kind) == 2;
            block b = block_create(plan);
            double s[3] = {cases[k].ratio}, energy;
            const double passive = simple_tension(&plan.material, s);
            assert_int_equal(condense_fem_set_activation(b.fem, 0, cases[k].activation), SOLVER_OK);
            stretch(&b, s[0]);
            assert_near(block_reaction(&b, X_HIGH, 0), passive + cases[k].extra, 1e-6);
            assert_int_equal(condense_fem_energy(b.fem, b.x, &energy), SOLVER_OK);
            assert_near(energy, law_energy(&plan.material, s) + (k == 0 ? 2.5 * 0.3 * 0.3 : 0),
                        1e-8);
            double with_ratios, ratios[6]; // which come from a pass that sees the activation
            const condense_fem_readings both = {sizeof both, .volume_ratios = ratios,
                                                .energy = &with_ratios};
            assert_true(b.cells.count <= 6);
            assert_int_equal(condense_fem_read(b.fem, b.x, &both), SOLVER_OK);
            assert_near(with_ratios, energy, 1e-12);
            assert_near(ratios[0], s[0] * s[1] * s[2], 1e-6);
            block_destroy(&b);
        }
    }
}

// Two unit squares of two materials, with their own fibres, stretched by a tenth along x.
static void stress_is_smoothed_within_each_material(void **state) {
    (void)state;
    const double rest[] = {0, 0, 1, 0, 2, 0, 0, 1, 1, 1, 2, 1};
    const double x[] = {0, 0, 1.1, 0, 2.2, 0, 0, 1, 1.1, 1, 2.2, 1};
    condense_fem_material materials[] = {muscle(1), muscle(0)};
    const condense_fem_solid solid = {sizeof solid,
                                      2,
                                      .materials = materials,
                                      .material_count = 2,
                                      .material_of = (int[]){0, 1},
                                      .cells = {(unsigned char[]){CONDENSE_QUAD4, CONDENSE_QUAD4},
                                                (int[]){0, 4, 8}, (int[]){0, 1, 4, 3, 1, 2, 5, 4}},
                                      .fibres = (double[]){1, 0, 0, 1}};
    condense_fem *fem = NULL;
    assert_int_equal(condense_fem_create(2, 6, rest, &fem), SOLVER_OK);
    assert_int_equal(condense_fem_add_solid(fem, &solid), SOLVER_OK);
    const double slack = law_nominal_stress(materials, (double[]){1.1, 1, 1}, 0),
                 taut = slack + 0.5;
    const double expected[3][3] = {{taut, taut, slack}, {taut, taut, 0}, {0, slack, slack}};
    for (int material = CONDENSE_FEM_ALL_MATERIALS; material < 2; material++) {
        double stresses[6][6];
        assert_int_equal(condense_fem_stress(fem, x, material, (double *)stresses), SOLVER_OK);
        for (int v = 0; v < 6; v++) {
            assert_near(stresses[v][0], expected[material + 1][v % 3], 1e-8);
        }
    }
    condense_fem_destroy(fem);
}

static void changing_activation_keeps_the_basis(void **state) {
    (void)state;
    block_plan plan = {
        CONDENSE_TET4, {8, 4, 4}, {2}, .material = muscle(0), .options.tolerance = 1e-5};
    plan.material.fibre_stiffness = 0;
    block b = block_create(plan);
    block_pin(&b, X_LOW, ALL_AXES);
    block_install(&b);
    double *v = calloc(3 * (size_t)b.count, sizeof *v);
    int factorizations = 0;
    for (int step = 0; step < 30; step++) {
        solver_stats stats = {.size = sizeof stats};
        assert_int_equal(condense_fem_set_activation(b.fem, 0, 0.003 * step), SOLVER_OK);
        assert_int_equal(solver_step(b.solver, 0.2, b.x, v, &stats.status), SOLVER_OK);
        assert_int_equal(solver_get_stats(b.solver, &stats), SOLVER_OK);
        assert_int_equal(stats.status, SOLVER_CONVERGED);
        factorizations += stats.factorizations;
    }
    assert_true(factorizations <= 3);
    assert_true(block_move(&b, block_vertex(&b, 1, 0.5, 0.5), 0) < -0.1);
    free(v);
    block_destroy(&b);
}

// ---- Corotated elements whose rotation is close to ambiguous ----

static void corotated_is_exact_and_smooth_near_its_crease(void **state) {
    (void)state;
    const condense_fem_material material = law_material(CONDENSE_FEM_COROTATED, 0.45);
    uint64_t seed = 5;
    for (int k = 0; k < 60; k++) {
        // A long element has the crease rounded. A short one does not, and keeps its energy.
        const bool long_one = k % 2;
        const double second = 0.4 + 0.3 * probe_random(&seed), gap = pow(0.1, 1.4 + k % 5);
        const double s[] = {long_one ? 5 : 2, second, gap - second};
        double U[3][3], V[3][3], F[3][3] = {0}, x[12];
        probe_rotation(3, 3 * probe_random(&seed), U);
        probe_rotation(3, 3 * probe_random(&seed), V);
        for (int n = 0; n < 27; n++) {
            F[n / 9][n / 3 % 3] += U[n / 9][n % 3] * s[n % 3] * V[n / 3 % 3][n % 3];
        }
        const double rest[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1};
        condense_fem *fem = probe_solid(3, rest, material);
        const probe p = {condense_fem_term(fem, 0), .dimension = 3};
        probe_transform(3, F, 0, rest, x);
        if (long_one) {
            probe_check_derivatives(&p, x);
        } else {
            assert_near(6 * probe_evaluate(&p, x).energy, law_energy(&material, s), 1e-12);
        }
        condense_fem_destroy(fem);
    }
}

// One cube is pulled until it is a line, and another falls through its own base.
static void crushed_corotated_body_converges(void **state) {
    (void)state;
    const block_plan plan = {CONDENSE_TET4,
                             {4, 4, 4},
                             .material = law_material(CONDENSE_FEM_COROTATED, 0.45),
                             .options = {.tolerance = 1e-5, .max_iterations = 300}};
    block pulled = block_create(plan), crushed = block_create(plan);
    block_pin(&pulled, X_LOW | X_HIGH, ALL_AXES);
    for (int ratio = 2; ratio <= 5; ratio++) {
        stretch(&pulled, ratio);
    }
    block_pin(&crushed, Y_LOW, ALL_AXES);
    block_install(&crushed);
    assert_int_equal(solver_set_gravity(crushed.solver, (double[]){0, -30, 0}), SOLVER_OK);
    double *v = calloc(3 * (size_t)crushed.count, sizeof *v);
    for (int step = 0; step < 20; step++) {
        solver_status status;
        assert_int_equal(solver_step(crushed.solver, 0.1, crushed.x, v, &status), SOLVER_OK);
        assert_int_equal(status, SOLVER_CONVERGED);
    }
    assert_true(block_move(&crushed, block_vertex(&crushed, 0.5, 1, 0.5), 1) < -1);
    free(v);
    block_destroy(&pulled);
    block_destroy(&crushed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_model_has_its_simple_tension),
        cmocka_unit_test(every_model_has_its_moduli_at_small_strain),
        cmocka_unit_test(steel_strip_is_in_plane_stress),
        cmocka_unit_test(fibres_pull_along_their_length),
        cmocka_unit_test(stress_is_smoothed_within_each_material),
        cmocka_unit_test(changing_activation_keeps_the_basis),
        cmocka_unit_test(corotated_is_exact_and_smooth_near_its_crease),
        cmocka_unit_test(crushed_corotated_body_converges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
