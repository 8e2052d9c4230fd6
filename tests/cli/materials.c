// The keys of rubbers and fibres mean what Abaqus and the docs say.
#include "cli/harness.h"
#include "cli/suites.h"

#include <math.h>

#define RUN "run scene.json --out out"
#define ROLLERS                                                                                    \
    "{" LEFT_END ", 'axes': 'x'}, {'box': [[0, 0, 0], [1, 0, 1]], 'axes': 'y'}, {'box': [[0, 0, "  \
    "0], [1, 1, 0]], 'axes': 'z'}"

// The nominal stresses of incompressible rubbers, stretched to 1.5.
static void rubbers_in_simple_tension(void **state) {
    (void)state;
    const double s = 1.5, arm = 2 * (s - 1 / (s * s)), excess = s * s + 2 / s - 3;
    const struct {
        const char *keys;
        double stress;
    } CASES[] = {{"'mooney-rivlin', 'c10': 0.3, 'c01': 0.1", arm * (0.3 + 0.1 / s)},
                 {"'yeoh', 'c10': 0.3, 'c20': -0.02, 'c30': 0.01",
                  arm * (0.3 - 2 * 0.02 * excess + 3 * 0.01 * excess * excess)},
                 {"'ogden', 'mu': [0.5, 0.1], 'alpha': [3, -2]",
                  2 * 0.5 / 3 * (pow(s, 2) - pow(s, -2.5)) - 0.1 * (pow(s, -3) - 1)}};
    harness_write_box("cube.vtk", CONDENSE_HEX8, 2, (double[]){1, 1, 1});
    for (int i = 0; i < 3; i++) {
        harness_scene("{'mesh': 'cube.vtk', 'material': {'model': %s, 'bulk': 2000, 'density': 1}, "
                      "'static': {'steps': 2}, 'pins': [{" RIGHT_END ", 'axes': 'x', 'translate': "
                      "[0.5, 0, 0]}, " ROLLERS "]}",
                      CASES[i].keys);
        harness_expect(RUN, 0, "");
        assert_near(harness_reaction(harness_step("out", 2), 0, 0), CASES[i].stress, 1e-3);
    }
}

// Two halves in series, with the moduli 3000 and 1000.
static void a_group_may_take_another_kind_of_model(void **state) {
    (void)state;
    harness_scene("{'mesh': 'bar.msh', 'material': {'model': 'mooney-rivlin', 'c10': 750, 'bulk': "
                  "1000, 'density': 1}, 'materials': [{'group': 'hard', 'model': 'stvk', 'young': "
                  "1000, 'poisson': 0}], 'static': {}, 'pins': [{" RIGHT_END
                  ", 'translate': [1e-5, "
                  "0, 0]}, {" LEFT_END "}]}");
    harness_expect(RUN, 0, "");
    assert_near(harness_reaction(harness_step("out", 1), 0, 0), 1e-5 * 0.04 * 1500, 1e-7);
}

static void fibres_stiffen_and_pull_by_their_curve(void **state) {
    (void)state;
    static const double ACTIVATIONS[] = {0.5, 1, 0.5, 0};
    harness_scene(
        "{'mesh': 'bar.msh', 'material': {'young': 1000, 'poisson': 0, 'density': 1, "
        "'fibre': {'direction': [2, 0, 0], 'stiffness': 4000, 'active_stress': 1, 'curve': "
        "[[0, 0], [0.5, 1], [1, 0]]}}, 'static': {'steps': 4}, 'pins': [{" RIGHT_END
        ", 'translate': [1e-4, 0, 0], 'curve': [[0, 1]]}, {" LEFT_END "}]}");
    harness_expect(RUN, 0, "");
    for (int step = 1; step <= 4; step++) {
        assert_near(harness_reaction(harness_step("out", step), 0, 0) / 0.04,
                    5000 * 1e-4 + ACTIVATIONS[step - 1], 1e-3);
    }
    size_t count = 0;
    assert_near(harness_array("out", 0, "stress", &count)[0], 0, 1e-9);
    assert_near(harness_array("out", 2, "stress", &count)[0], 1.5, 1e-3);
}

int run_material_tests(void) {
    const struct CMUnitTest tests[] = {HARNESS_TEST(rubbers_in_simple_tension),
                                       HARNESS_TEST(a_group_may_take_another_kind_of_model),
                                       HARNESS_TEST(fibres_stiffen_and_pull_by_their_curve)};
    return cmocka_run_group_tests_name("materials", tests, NULL, NULL);
}
