// Natural frequencies, and the integrator that keeps a vibration going.
#include "cli/harness.h"
#include "cli/suites.h"

#include <math.h>
#include <unistd.h>

#define RUN "run scene.json --out out"
// Waves cross it in a unit of time.
#define ROD                                                                                        \
    "'mesh': 'rod.vtk', 'material': {'model': 'stvk', 'young': 4, 'poisson': 0, 'density': 4}"
#define ALONG_X "{'box': [[0, 0], [1, 1]], 'axes': 'y'}"

static void write_rod(double width) {
    harness_write_box("rod.vtk", CONDENSE_QUAD9, 12, (double[]){1, width, 0});
}

static void a_held_rod_and_a_free_one_have_their_frequencies(void **state) {
    (void)state;
    write_rod(0.1);
    harness_scene("{" ROD ", 'static': {}, 'modes': 2, 'pins': [{" LEFT_END "}, " ALONG_X "]}");
    harness_expect(RUN, 0, "Mode 1 has the frequency 0.25");
    assert_near(harness_frequency("out", 1), 0.75, 1e-3);
    assert_true(harness_exists("out/modes.vtu"));

    write_rod(0.01);
    harness_scene("{" ROD ", 'static': {}, 'modes': 4}");
    harness_expect(RUN, 0, "");
    const double bending = 22.3733 * 0.01 / sqrt(12) / (2 * M_PI);
    for (int mode = 0; mode < 4; mode++) {
        assert_near(harness_frequency("out", mode), mode < 3 ? 0 : bending, 0.01 * bending);
    }
}

// Stretched by 1%, it is a string: f = sqrt(stress / density) / 2, with the second Piola stress.
static void modes_are_those_of_the_last_pose_and_can_be_added_later(void **state) {
    (void)state;
    harness_write_box("rod.vtk", CONDENSE_QUAD9, 100, (double[]){1, 0.002, 0});
    for (int modes = 0; modes <= 1; modes++) {
        harness_scene("{" ROD ", 'static': {'steps': 2}, 'modes': %d, 'pins': [{" LEFT_END
                      "}, {" RIGHT_END ", 'translate': [0.01, 0]}]}",
                      modes);
        harness_expect(RUN " --resume", 0, modes ? "Resuming after step 2" : "");
    }
    const double stiff_end = 0.002 / sqrt(12 * 0.01); // each shortens it by sqrt(E I / tension)
    assert_near(harness_frequency("out", 0), sqrt(0.01005) / 2 / (1 - 2 * stiff_end), 2e-4);
}

static void modes_that_do_not_converge_are_not_given(void **state) {
    (void)state;
    harness_scene("{" BAR ", 'static': {}, 'modes': 8}");
    harness_expect(RUN, 0, "");
    harness_scene("{" BAR ", 'static': {}, 'modes': 8, 'max_iterations': 1}");
    harness_expect(RUN, 1, "the search for modes did not converge (iteration limit)");
    const json_t *summary = harness_json("out/summary.json");
    assert_string_equal(harness_text(summary, "status"), "not converged");
    assert_true(harness_number(summary, "threads") >= 1);
    assert_null(json_object_get(summary, "frequencies"));
    assert_false(harness_exists("out/modes.vtu"));
}

static double energy_at(int step) {
    const json_t *record = harness_step("out", step);
    return harness_number(record, "kinetic_energy") + harness_number(record, "elastic_energy");
}

static void newmark_keeps_the_energy_also_when_resumed(void **state) {
    (void)state;
    write_rod(0.1);
    harness_scene("{" ROD ", 'time': {'dt': 0.02, 'steps': 200, 'integrator': 'newmark'}, 'pins': "
                  "[{" LEFT_END "}, " ALONG_X "], 'gravity': {'acceleration': [0.001, 0], 'curve': "
                  "[[0, 0], [0.5, 1], [1, 0]]}, 'probes': [[1, 0]]}");
    harness_expect(RUN " --every 100", 0, "");
    const double unbroken = harness_probe(harness_step("out", 200), 0, 0);
    assert_true(energy_at(50) > 0);
    assert_near(energy_at(200), energy_at(50), 0.005 * energy_at(50));
    assert_int_equal(unlink("out/frame_0200.vtu"), 0);
    harness_expect(RUN " --every 100 --resume", 0, "Resuming after step 100");
    assert_near(harness_probe(harness_step("out", 200), 0, 0), unbroken, 1e-5 * fabs(unbroken));
}

int run_vibration_tests(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(a_held_rod_and_a_free_one_have_their_frequencies),
        HARNESS_TEST(modes_are_those_of_the_last_pose_and_can_be_added_later),
        HARNESS_TEST(modes_that_do_not_converge_are_not_given),
        HARNESS_TEST(newmark_keeps_the_energy_also_when_resumed)};
    return cmocka_run_group_tests_name("vibrations", tests, NULL, NULL);
}
