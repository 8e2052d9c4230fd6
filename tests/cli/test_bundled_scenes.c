// The scenes of examples/scenes converge.
#include "cli/harness.h"

#include <unistd.h>

static void the_bundled_scenes_converge(void **state) {
    (void)state;
    assert_int_equal(symlink(BUNDLED_SCENES, "scenes"), 0);
    harness_expect("run scenes/cantilever.json", 0, "5 of 5 steps converged");
    harness_expect("run scenes/twist.json", 0, "12 of 12 steps converged");
    harness_expect("run scenes/starfish.json --every 100", 0, "80 of 80 steps converged");
    harness_expect("run scenes/toys.json --every 100", 0, "60 of 60 steps converged");
    const json_t *toys = harness_json("out/toys/summary.json");
    assert_int_equal(json_array_size(json_object_get(toys, "notices")), 0);
}

static void the_finger_curls_until_it_presses_on_the_ball(void **state) {
    (void)state;
    assert_int_equal(symlink(BUNDLED_SCENES, "scenes"), 0);
    harness_expect("run scenes/finger.json --out out", 0, "10 of 10 steps converged");
    assert_int_equal(harness_number(harness_step("out", 2), "contacts"), 0);
    const json_t *last = harness_step("out", 10);
    assert_true(harness_probe(last, 0, 2) < -15);
    // The clamp bears what the ball pushes, as the cavity is closed but for the plane of symmetry.
    const double push = harness_obstacle_force(last, 0, 2);
    assert_true(push > 0.01);
    assert_near(harness_reaction(last, 0, 2), -push, 0.01 * push);
}

int main(void) {
    const struct CMUnitTest tests[] = {HARNESS_TEST(the_bundled_scenes_converge),
                                       HARNESS_TEST(the_finger_curls_until_it_presses_on_the_ball)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
