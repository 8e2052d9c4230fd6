// Runs each example as a user would, and checks what it prints against physics.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <condense/mesh.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char output[16384];

static void run(const char *command) {
    FILE *pipe = popen(command, "r");
    assert_non_null(pipe);
    output[fread(output, 1, sizeof output - 1, pipe)] = '\0';
    if (pclose(pipe) != 0) {
        fail_msg("%s failed:\n%s", command, output);
    }
}

static double printed(const char *label) {
    const char *found = strstr(output, label);
    if (!found) {
        fail_msg("no \"%s\" in:\n%s", label, output);
        return NAN;
    }
    return strtod(found + strlen(label), NULL);
}

static void assert_within(double value, double expected, double bound) {
    if (!(fabs(value - expected) <= bound)) {
        fail_msg("%.9g is not within %g of %.9g", value, bound, expected);
    }
}

static void each_spring_carries_the_beads_below_it(void **state) {
    (void)state;
    run("./minimal");
    assert_within(printed("10.0 s: the last bead is"), (3 + 2 + 1) * 9.81 / 100, 1e-4);
}

// The nominal stress along an axis with stretch `own`, while the other axis has stretch `other`.
static double gent_stress(double own, double other) {
    return 1e5 * own / (1 - (own * own + other * other - 2) / 6) +
           (1e6 * log(own * other) - 1e5) / own;
}

static double gent_uniaxial_stress(double stretch) {
    double narrow = 0.01, wide = 1;
    for (int k = 0; k < 60; k++) {
        const double width = (narrow + wide) / 2;
        *(gent_stress(width, stretch) > 0 ? &wide : &narrow) = width;
    }
    return gent_stress(stretch, wide);
}

static void rubber_follows_gents_uniaxial_curve(void **state) {
    (void)state;
    run("./material");
    assert_within(printed("gradient error:"), 0, 1e-6);
    assert_within(printed("Hessian error:"), 0, 1e-6);
    assert_within(printed("force at 1.25 m:") / gent_uniaxial_stress(1.25), 1, 1e-4);
    assert_within(printed("force at 2.50 m:") / gent_uniaxial_stress(2.5), 1, 1e-4);
}

static void cantilever_agrees_with_beam_theory(void **state) {
    (void)state;
    run("./cantilever");
    const double weight = 7800 * 9.81 * 0.1 * 2, rigidity = 200e9 / 0.91 * 1e-3 / 12;
    const double sag = 1e3 * weight * 2 * 2 * 2 / (8 * rigidity);
    // Twelve layers of linear triangles are a little too stiff.
    assert_within(printed("tip sag (mm):") / sag, 0.98, 0.02);
    assert_within(printed("wall force (N):") / weight, 1, 1e-4);
    assert_within(printed("wall moment (N m):") / weight, 1, 1e-4);
}

static void jelly_follows_the_mouse_and_swings_back_with_no_rebuild_in_a_step(void **state) {
    (void)state;
    run("./realtime");
    assert_within(printed("frame 70:"), 0.12, 1e-4);
    assert_true(printed("frame 90:") < -0.01);
    assert_within(printed("frame 240:"), 0, 1e-3);
    assert_within(printed("rebuilds in steps:"), 0, 0);
}

static void table_carries_the_weight_of_the_hanging_cloth(void **state) {
    (void)state;
    run("./cloth cloth.obj");
    assert_within(printed("load on the table:"), 0.2 * 9.81, 0.01);
    // The last vertex on the table is three cells along the diagonal, and the corner five more.
    assert_within(printed("lowest corner:"), 5 * sqrt(2) / 16, 0.02);
    char message[256];
    condense_mesh *saved = condense_mesh_read("cloth.obj", message, sizeof message);
    assert_non_null(saved);
    assert_int_equal(saved->element_count, 2 * 16 * 16);
    condense_mesh_free(saved);
}

static void blocks_rebound_alike_with_every_back_end(void **state) {
    (void)state;
    run("./collision newton");
    const double by_newton = printed("second block:");
    // Between a plastic collision, where both go on at half the speed, and an elastic one.
    assert_true(by_newton > 0.6 && by_newton < 1);
    const char *commands[] = {"./collision", "./collision cd", "./collision jgs2"};
    for (int k = 0; k < 3; k++) {
        run(commands[k]);
        assert_true(printed("closest approach:") > 0.05 && printed("closest approach:") < 1);
        assert_within(printed("first block:") + printed("second block:"), 1, 1e-4);
        assert_within(printed("second block:"), by_newton, 1e-3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_spring_carries_the_beads_below_it),
        cmocka_unit_test(rubber_follows_gents_uniaxial_curve),
        cmocka_unit_test(cantilever_agrees_with_beam_theory),
        cmocka_unit_test(jelly_follows_the_mouse_and_swings_back_with_no_rebuild_in_a_step),
        cmocka_unit_test(table_carries_the_weight_of_the_hanging_cloth),
        cmocka_unit_test(blocks_rebound_alike_with_every_back_end),
    };
    return chdir(EXAMPLES_DIR) != 0 || cmocka_run_group_tests(tests, NULL, NULL);
}
