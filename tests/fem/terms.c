// The kernels against closed forms and finite differences. Runs once for each instruction set.
#include "fem/probe.h"

#include <string.h>

static const double YOUNG = 260, POISSON = 0.3, MU = 100, LAMBDA = 150;

#define EACH_SOLID(d, model)                                                                       \
    for (int d = 2; d <= 3; d++)                          /* NOLINT(bugprone-macro-parentheses) */ \
        for (int model = 0; model < MODEL_COUNT; model++) /* NOLINT(bugprone-macro-parentheses) */

typedef struct {
    probe_result result;
    double von_mises, volume_ratio, volume;
} reading;

static condense_fem *make_solid(int d, int model) {
    return probe_solid(
        d, probe_simplex(d),
        (condense_fem_material){.model = model, .young = YOUNG, .poisson = POISSON, .density = 1});
}

// Stretches the element along the axes, then turns and moves it.
static reading deform(int d, int model, const double *stretches, double angle) {
    double S[3][3] = {{stretches[0]}, {0, stretches[1]}, {0, 0, stretches[2]}}, R[3][3];
    double stretched[12], x[12];
    probe_rotation(d, angle, R);
    probe_transform(d, S, 0, probe_simplex(d), stretched);
    probe_transform(d, R, 0.5, stretched, x);
    condense_fem *fem = make_solid(d, model);
    reading r = {.result = probe_evaluate(&(probe){condense_fem_term(fem, 0), .dimension = d}, x),
                 .volume = condense_fem_masses(fem)[0] * (d + 1)};
    assert_int_equal(condense_fem_measure(fem, x, &r.von_mises, &r.volume_ratio), SOLVER_OK);
    condense_fem_destroy(fem);
    return r;
}

// Each model in terms of its principal stretches; plane strain has s[2] = 1.
static double energy_density(int model, const double *s) {
    const double J = s[0] * s[1] * s[2],
                 shear = MU / 2 * (s[0] * s[0] + s[1] * s[1] + s[2] * s[2] - 3);
    if (model == CONDENSE_FEM_STABLE_NEO_HOOKEAN) {
        return shear - MU * (J - 1) + (LAMBDA + MU) / 2 * (J - 1) * (J - 1);
    }
    if (model == CONDENSE_FEM_NEO_HOOKEAN) {
        return shear - MU * log(J) + LAMBDA / 2 * log(J) * log(J);
    }
    double squares = 0, trace = 0;
    for (int i = 0; i < 3; i++) {
        const double strain = model == CONDENSE_FEM_STVK ? (s[i] * s[i] - 1) / 2 : s[i] - 1;
        squares += strain * strain;
        trace += strain;
    }
    return MU * squares + LAMBDA / 2 * trace * trace;
}

static double von_mises_from_energy(int model, const double *s) {
    double stress[3], sum = 0;
    for (int i = 0; i < 3; i++) {
        double ahead[3] = {s[0], s[1], s[2]}, behind[3] = {s[0], s[1], s[2]};
        ahead[i] *= 1 + 1e-6;
        behind[i] *= 1 - 1e-6;
        stress[i] = (energy_density(model, ahead) - energy_density(model, behind)) / 2e-6 /
                    (model == CONDENSE_FEM_LINEAR ? s[i] : s[0] * s[1] * s[2]);
    }
    for (int i = 0; i < 3; i++) {
        sum += pow(stress[i] - stress[(i + 1) % 3], 2) / 2;
    }
    return sqrt(sum);
}

static void energy_and_stress_match_principal_stretch_formulas(void **state) {
    (void)state;
    uint64_t seed = 1;
    EACH_SOLID(d, model) {
        for (int trial = 0; trial < 200; trial++) {
            double s[3] = {1, 1, 1};
            for (int i = 0; i < d; i++) {
                s[i] = exp(probe_random(&seed) * (trial % 2 ? 0.3 : 3));
            }
            const double angle = model == CONDENSE_FEM_LINEAR ? 0 : 4 * probe_random(&seed);
            const reading r = deform(d, model, s, angle);
            const double energy = energy_density(model, s) * r.volume;
            const double stress = von_mises_from_energy(model, s), J = s[0] * s[1] * s[2];
            assert_near(r.result.energy, energy, 1e-11 * (energy + 1));
            assert_near(r.von_mises, stress, 1e-6 * (stress + YOUNG * (J + 1 / J)));
            assert_near(r.volume_ratio, J, 1e-10 * J);
        }
    }
}

static void inverted_elements_match_the_formulas_or_are_infinite(void **state) {
    (void)state;
    EACH_SOLID(d, model) {
        for (int k = 1; k < 20; k++) {
            const double s[] = {1.1, -0.05 * k, d == 3 ? 1.3 : 1};
            const reading r = deform(d, model, s, model == CONDENSE_FEM_LINEAR ? 0 : k);
            if (model == CONDENSE_FEM_NEO_HOOKEAN) {
                assert_true(r.result.energy == INFINITY);
            } else {
                assert_near(r.result.energy, energy_density(model, s) * r.volume, 1e-9);
            }
            assert_near(r.volume_ratio, s[0] * s[1] * s[2], 1e-12);
        }
    }
}

static void collapsed_elements_have_bounded_derivatives(void **state) {
    (void)state;
    const double shapes[][3] = {{1, 0, 1}, {1, 0, 0}, {0, 0, 0}, {1, -1, 1}, {-1, -1, -1}};
    EACH_SOLID(d, model) {
        for (int k = 0; k < 10 && model != CONDENSE_FEM_NEO_HOOKEAN; k++) {
            const reading r = deform(d, model, shapes[k / 2], k % 2);
            assert_true(isfinite(r.result.energy) && isfinite(r.von_mises));
            for (int i = 0; i < 144; i++) {
                assert_near(r.result.gradient[i / 12], 0, 100 * YOUNG);
                assert_near(r.result.hessian[i / 12][i % 12], 0, 1000 * YOUNG);
            }
        }
    }
}

static void rest_is_free_of_stress_in_any_orientation(void **state) {
    (void)state;
    EACH_SOLID(d, model) {
        for (int angle = 0; angle < (model == CONDENSE_FEM_LINEAR ? 1 : 7); angle++) {
            const reading r = deform(d, model, (double[]){1, 1, 1}, angle);
            assert_near(r.result.energy, 0, 1e-28 * YOUNG);
            assert_near(r.von_mises, 0, 1e-14 * YOUNG);
            for (int i = 0; i < 12; i++) {
                assert_near(r.result.gradient[i], 0, 1e-14 * YOUNG);
            }
        }
    }
}

// Under uniaxial stress the energy density is young strain^2 / 2, and the stress young strain.
static void tiny_strains_give_youngs_modulus_without_cancellation(void **state) {
    (void)state;
    const double strain = 1e-9;
    const double s[] = {1 + strain, 1 - POISSON * strain, 1 - POISSON * strain};
    for (int model = 0; model < MODEL_COUNT; model++) {
        const reading r = deform(3, model, s, model == CONDENSE_FEM_LINEAR ? 0 : 2);
        assert_near(2 * r.result.energy / (r.volume * strain * strain), YOUNG, 1e-5 * YOUNG);
        assert_near(r.von_mises / strain, YOUNG, 1e-5 * YOUNG);
    }
}

static void perturb(int count, const double *from, double amount, uint64_t *seed, double *x) {
    for (int k = 0; k < count; k++) {
        x[k] = from[k] + amount * probe_random(seed);
    }
}

static void solid_derivatives_match_finite_differences(void **state) {
    (void)state;
    uint64_t seed = 2;
    EACH_SOLID(d, model) {
        condense_fem *fem = make_solid(d, model);
        const double most = model == CONDENSE_FEM_NEO_HOOKEAN ? 0.2 : 1.2; // which inverts
        for (int trial = 0; trial < 30; trial++) {
            double x[12];
            perturb(d * (d + 1), probe_simplex(d), most * trial / 30, &seed, x);
            probe_check_derivatives(&(probe){condense_fem_term(fem, 0), .dimension = d}, x);
        }
        condense_fem_destroy(fem);
    }
}

static void winding_and_mixing_materials_change_nothing(void **state) {
    (void)state;
    uint64_t seed = 3;
    EACH_SOLID(d, model) {
        const condense_fem_material materials[] = {
            {sizeof *materials, model, 5, 0, .density = 2},
            {sizeof *materials, model, YOUNG, POISSON, .density = 1}};
        const int tets[] = {0, 1, 2, 3, 1, 0, 2, 3}, triangles[] = {0, 1, 2, 1, 0, 2};
        const condense_fem_solid solid = {sizeof solid, 2, d == 2 ? triangles : tets,
                                          materials,    2, .material_of = (int[]){0, 1}};
        condense_fem *plain = make_solid(d, model), *mixed = make_solid(d, model);
        assert_int_equal(condense_fem_add_solid(mixed, &solid), SOLVER_OK);
        assert_near(condense_fem_masses(mixed)[0], 4 * condense_fem_masses(plain)[0], 1e-15);

        double x[12], swapped[12], stress[3];
        perturb(d * (d + 1), probe_simplex(d), 0.1, &seed, x);
        for (int k = 0; k < d * (d + 1); k++) {
            swapped[k] = x[k < 2 * d ? (k + d) % (2 * d) : k];
        }
        const probe_result expected =
            probe_evaluate(&(probe){condense_fem_term(plain, 0), .dimension = d}, x);
        const probe_result found =
            probe_evaluate(&(probe){condense_fem_term(mixed, 1), d, .element = 1}, swapped);
        assert_near(found.energy, expected.energy, 1e-12);
        assert_near(found.gradient[0], expected.gradient[d], 1e-11);
        assert_int_equal(condense_fem_measure(mixed, x, stress, NULL), SOLVER_OK);
        assert_near(stress[2], stress[0], 1e-11);
        assert_true(stress[1] < stress[0] / 10);
        condense_fem_destroy(plain);
        condense_fem_destroy(mixed);
    }
}

static void damping_is_stiffness_times_rate_and_ignores_rigid_motion(void **state) {
    (void)state;
    uint64_t seed = 4;
    for (int d = 2; d <= 3; d++) {
        const double *rest = probe_simplex(d);
        condense_fem *fem = probe_solid(
            d, rest, (condense_fem_material){.young = YOUNG, .poisson = POISSON, .damping = 0.03});
        const probe elastic = {condense_fem_term(fem, 0), .dimension = d};
        probe viscous = {condense_fem_term(fem, 1), d, .start = rest, .time_step = 0.01};
        assert_near(probe_evaluate(&viscous, rest).hessian[3][0],
                    3 * probe_evaluate(&elastic, rest).hessian[3][0], 1e-11);

        double start[12], x[12], R[3][3];
        perturb(d * (d + 1), rest, 0.3, &seed, start);
        viscous.start = start;
        probe_check_derivatives(&viscous, rest);
        probe_rotation(d, 2, R);
        probe_transform(d, R, 3, start, x);
        assert_near(probe_evaluate(&viscous, x).energy, 0, 1e-26);
        viscous.time_step = 0;
        assert_near(probe_evaluate(&viscous, rest).energy, 0, 0);
        condense_fem_destroy(fem);
    }
}

static void bars_and_springs_follow_hookes_law(void **state) {
    (void)state;
    const double offsets[][3] = {{7}, {4.2, 5.6}, {2, 3, 6}}; // each 7 long
    const int ends[] = {0, 1, 0, 1};
    uint64_t seed = 5;
    for (int d = 1; d <= 3; d++) {
        double rest[6] = {0}, x[6] = {0};
        memcpy(rest + d, offsets[d - 1], d * sizeof *rest);
        condense_fem *fem = NULL;
        assert_int_equal(condense_fem_create(d, 2, rest, &fem), SOLVER_OK);
        const condense_fem_bars bars = {sizeof bars, 1, ends, 14, 3, 2};
        condense_fem_springs springs = {sizeof springs, 1, ends, (double[]){6}, NULL};
        assert_int_equal(condense_fem_add_bars(fem, &bars), SOLVER_OK);
        assert_int_equal(condense_fem_add_springs(fem, &springs), SOLVER_OK);
        springs.lengths = (double[]){0};
        assert_int_equal(condense_fem_add_springs(fem, &springs), SOLVER_OK);
        assert_near(condense_fem_masses(fem)[1], 21, 1e-13);
        for (int t = 0; t < 3; t++) {
            const probe link = {condense_fem_term(fem, t), .dimension = d};
            for (int k = 0; k < 2 * d; k++) {
                x[k] = -rest[k]; // turned round, which only a linear bar minds
            }
            assert_near(probe_evaluate(&link, x).energy, ((double[]){588, 0, 147})[t], 1e-11);
            const probe_result met = probe_evaluate(&link, (double[6]){0});
            assert_near(met.energy, t < 2 ? 147 : 0, 1e-11);
            assert_true(t > 1 ? met.hessian[d - 1][d - 1] == 6 : met.gradient[0] > 0);
            perturb(2 * d, rest, 2, &seed, x);
            probe_check_derivatives(&link, x);
        }
        condense_fem_destroy(fem);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(energy_and_stress_match_principal_stretch_formulas),
        cmocka_unit_test(inverted_elements_match_the_formulas_or_are_infinite),
        cmocka_unit_test(collapsed_elements_have_bounded_derivatives),
        cmocka_unit_test(rest_is_free_of_stress_in_any_orientation),
        cmocka_unit_test(tiny_strains_give_youngs_modulus_without_cancellation),
        cmocka_unit_test(solid_derivatives_match_finite_differences),
        cmocka_unit_test(winding_and_mixing_materials_change_nothing),
        cmocka_unit_test(damping_is_stiffness_times_rate_and_ignores_rigid_motion),
        cmocka_unit_test(bars_and_springs_follow_hookes_law),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
