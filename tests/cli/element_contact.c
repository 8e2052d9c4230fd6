// Second-order and hexahedral bodies rest and slide, on a floor and on each other.
#include "cli/harness.h"
#include "cli/suites.h"

#include <math.h>

#define RUN "run scene.json --out out --every 100"
#define SOLID                                                                                      \
    "'material': {'young': 1e7, 'poisson': 0.3, 'density': 1000}, 'time': {'dt': 0.02, 'steps': "  \
    "10}"
#define FLOOR "'obstacles': [{'plane': {'point': [0, 0, 0], 'normal': [0, 0, 1]}, 'friction': %g}]"

static const condense_cell_kind KINDS[] = {CONDENSE_TET10, CONDENSE_HEX8, CONDENSE_HEX20,
                                           CONDENSE_WEDGE15};
static const double SIZES[] = {0.2, 0.2, 0.05}, MASS = 2;
enum { STEPS = 10, KIND_COUNT = sizeof KINDS / sizeof *KINDS };

// Under a gravity of (3, 0, -10), by backward Euler from rest.
static void assert_slid(const json_t *last, double friction) {
    const double expected = fmax(3 - 10 * friction, 0) * 0.02 * 0.02 * STEPS * (STEPS + 1) / 2;
    assert_near(harness_probe(last, 0, 0), expected, 0.02 * expected + 1e-4);
    assert_near(harness_probe(last, 0, 2), 0, 1e-4);
}

static void a_block_sticks_or_slides_on_a_floor(void **state) {
    (void)state;
    for (int i = 0; i < 2 * KIND_COUNT; i++) {
        const double friction = i % 2 ? 0.5 : 0.2;
        harness_write_box("block.vtk", KINDS[i / 2], 2, SIZES);
        harness_scene("{'mesh': 'block.vtk', " SOLID ", 'gravity': [3, 0, -10], 'probes': [[0, 0, "
                      "0]], " FLOOR "}",
                      friction);
        harness_expect(RUN, 0, "");
        const json_t *last = harness_step("out", STEPS);
        assert_slid(last, friction);
        assert_near(harness_obstacle_force(last, 0, 2), 10 * MASS, 0.1);
    }
}

static void a_block_sticks_or_slides_on_one_of_another_kind(void **state) {
    (void)state;
    for (int i = 0; i < 2 * KIND_COUNT; i++) {
        const double friction = i % 2 ? 0.5 : 0.2;
        harness_write_box("block.vtk", KINDS[i / 2], 2, SIZES);
        harness_write_box("base.vtk", KINDS[(i / 2 + 1) % KIND_COUNT], 2,
                          (double[]){0.4, 0.3, 0.05});
        harness_scene("{" SOLID ", 'gravity': [3, 0, -10], 'friction': %g, 'probes': [[0.03, 0.04, "
                      "0.1]], 'bodies': [{'mesh': 'base.vtk'}, {'mesh': 'block.vtk', 'translate': "
                      "[0.03, 0.04, 0.05]}], " FLOOR "}",
                      friction, 1.0);
        harness_expect(RUN, 0, "");
        const json_t *last = harness_step("out", STEPS);
        assert_slid(last, friction);
        assert_near(harness_obstacle_force(last, 0, 2), 10 * 4 * MASS, 0.4);
    }
}

int run_element_contact_tests(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(a_block_sticks_or_slides_on_a_floor),
        HARNESS_TEST(a_block_sticks_or_slides_on_one_of_another_kind)};
    return cmocka_run_group_tests_name("element contact", tests, NULL, NULL);
}
