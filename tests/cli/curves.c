// Loads and motions follow their curves, and the summary follows probes and energies.
#include "cli/harness.h"
#include "cli/suites.h"

#include <stdlib.h>
#include <string.h>

#define RUN "run scene.json --out out"
#define LINEAR_BAR                                                                                 \
    "'mesh': 'bar.msh', 'material': {'model': 'linear', 'young': 1e6, 'poisson': 0, 'density': "   \
    "1000}, 'tolerance': 1e-9"
#define THERE_AND_BACK "'curve': [[0.25, 0], [0.5, 1], [0.75, -0.5]]"

static const double STIFFNESS = 1e6 * 0.04, MASS = 1000 * 0.04; // of the bar, along x
static const double SHARES[] = {0, 0, 0.5, 1, 0.25, -0.5, -0.5, -0.5};

static void a_pin_follows_its_curve_and_the_bar_stores_its_work(void **state) {
    (void)state;
    harness_scene("{" LINEAR_BAR ", 'static': {'steps': 8}, 'probes': [[2, 0, 0], [0.51, 0.1, "
                  "0.1]], 'pins': [{" LEFT_END "}, {" RIGHT_END
                  ", 'translate': [0.01, 0, 0], " THERE_AND_BACK "}]}");
    harness_expect(RUN, 0, "");
    for (int step = 1; step <= 8; step++) {
        const json_t *record = harness_step("out", step);
        const double stretch = 0.01 * SHARES[step - 1];
        assert_near(harness_probe(record, 0, 0), stretch, 1e-14);
        assert_near(harness_probe(record, 1, 0), stretch / 2, 1e-9);
        assert_near(harness_reaction(record, 1, 0), STIFFNESS * stretch, 1e-5);
        assert_near(harness_number(record, "elastic_energy"), STIFFNESS * stretch * stretch / 2,
                    1e-8);
        assert_true(harness_number(record, "kinetic_energy") == 0);
    }
}

static void each_load_follows_its_own_curve(void **state) {
    (void)state;
    harness_scene("{" LINEAR_BAR ", 'static': {'steps': 8}, 'pins': [{" LEFT_END "}], 'forces': "
                  "[{" RIGHT_END ", 'force': [8, 0, 0]}, {" RIGHT_END
                  ", 'force': [0, 3, 0], " THERE_AND_BACK
                  "}], 'gravity': {'acceleration': [0, 0, 0.1], 'curve': [[0, 2], [1, 0]]}}");
    harness_expect(RUN, 0, "");
    for (int step = 1; step <= 8; step++) {
        const json_t *record = harness_step("out", step);
        assert_near(harness_reaction(record, 0, 0), -step, 1e-6);
        assert_near(harness_reaction(record, 0, 1), -3 * SHARES[step - 1], 1e-6);
        assert_near(harness_reaction(record, 0, 2), -0.1 * MASS * (2 - step / 4.0), 1e-6);
    }
}

// Backward Euler adds h f(t) to the momentum in each step.
static void a_curve_in_time_gives_its_impulse(void **state) {
    (void)state;
    harness_scene("{" LINEAR_BAR ", 'time': {'dt': 0.5, 'steps': 6}, 'forces': [{'box': [[0, 0, "
                  "0], [1, 1, 1]], 'force': [40, 0, 0], 'curve': [[0, 0], [1, 1], [2, 0]]}]}");
    harness_expect(RUN, 0, "");
    assert_near(harness_number(harness_step("out", 6), "kinetic_energy"), 40 * 40 / (2 * MASS),
                1e-6);
}

static void an_obstacle_presses_and_lets_go(void **state) {
    (void)state;
    harness_scene("{" LINEAR_BAR ", 'static': {'steps': 4}, 'pins': [{" LEFT_END "}], "
                  "'obstacles': [{'plane': {'point': [1, 0, 0], 'normal': [-1, 0, 0]}, "
                  "'translate': [-0.01, 0, 0], 'curve': [[0, 0], [0.5, 1], [1, -1]]}]}");
    harness_expect(RUN, 0, "");
    assert_near(harness_obstacle_force(harness_step("out", 2), 0, 0), -0.01 * STIFFNESS, 1);
    assert_near(harness_obstacle_force(harness_step("out", 4), 0, 0), 0, 0);
}

static void only_the_steps_that_turn_far_are_split(void **state) {
    (void)state;
    harness_scene("{" BAR ", 'static': {'steps': 2}, 'probes': [[1, 0, 0]], 'pins': [{" LEFT_END
                  ", 'rotate': {'axis': [0, 0, 1], 'center': [0, 0, 0], 'degrees': 90}, 'curve': "
                  "[[0.5, 0], [1, 1]]}]}");
    harness_expect(RUN, 0, "");
    assert_int_equal(harness_number(harness_step("out", 1), "parts"), 1);
    assert_int_equal(harness_number(harness_step("out", 2), "parts"), 6);
    assert_near(harness_probe(harness_step("out", 2), 0, 1), 1, 1e-4);
}

static void the_plot_has_each_probe_and_pin_and_the_name_as_text(void **state) {
    (void)state;
    harness_write("<b>&#u\001.json", "{" HANGING_BAR ", 'probes': [[1, 0, 0], [0.5, 0, 0]], "
                                     "'time': {'dt': 0.01, 'steps': 3}}");
    harness_expect("run <b>&#u\001.json --out out", 0, "history.svg");
    // PLplot writes each letter by its number.
    char text[4096] = "", *end = text;
    for (const char *place = harness_read("out/history.svg", NULL);
         (place = strstr(place, "&#x")) && end < text + sizeof text - 1; place++) {
        *end++ = (char)strtol(place + 3, NULL, 16);
    }
    assert_non_null(strstr(text, "<b>&#u?.json"));
    assert_non_null(strstr(text, "Probe 1"));
    assert_non_null(strstr(text, "Pin 0"));

    harness_scene("{" BAR ", 'time': {'dt': 0.01, 'steps': 1}}");
    harness_expect(RUN, 0, "");
    assert_false(harness_exists("out/history.svg"));
}

int run_curve_tests(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(a_pin_follows_its_curve_and_the_bar_stores_its_work),
        HARNESS_TEST(each_load_follows_its_own_curve),
        HARNESS_TEST(a_curve_in_time_gives_its_impulse),
        HARNESS_TEST(an_obstacle_presses_and_lets_go),
        HARNESS_TEST(only_the_steps_that_turn_far_are_split),
        HARNESS_TEST(the_plot_has_each_probe_and_pin_and_the_name_as_text)};
    return cmocka_run_group_tests_name("curves", tests, NULL, NULL);
}
