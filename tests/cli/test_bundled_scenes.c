// The scenes of examples/scenes converge, and have nothing to give notice of.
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

int main(void) {
    const struct CMUnitTest tests[] = {HARNESS_TEST(the_bundled_scenes_converge)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
