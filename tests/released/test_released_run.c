// A run that 0.1.0 saved goes on, and ends where that release's unbroken run did.
#include "cli/harness.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ARCHIVE SHARED_DIR "/released/0.1.0/stopped_run.tar.gz"

static void a_stopped_run_of_0_1_0_resumes(void **state) {
    (void)state;
    static const char LABEL[] = "The largest displacement is ";
    assert_int_equal(symlink(ARCHIVE, "run.tar.gz"), 0);
    assert_int_equal(system("tar -xzf run.tar.gz"), 0);
    const json_t *saved_step = harness_step("half", 1002);

    harness_expect("run scene.json --out half --every 1000 --resume --animation", 0,
                   "Resuming after step 1002 of 4000");
    const char *output = harness_read("output", NULL), *result = strstr(output, LABEL);
    assert_non_null(strstr(output, "4000 of 4000 steps converged"));
    assert_null(strstr(output, "loads have changed"));
    assert_non_null(result);
    assert_near(strtod(result + strlen(LABEL), NULL), 0.0316761, 3e-6);
    assert_true(json_equal(harness_step("half", 1002), saved_step));
    assert_true(harness_exists("half/frame_1000.vtu") && harness_exists("half/frame_4000.vtu"));
}

int main(void) {
    const struct CMUnitTest tests[] = {HARNESS_TEST(a_stopped_run_of_0_1_0_resumes)};
    return harness_exists(ARCHIVE) ? cmocka_run_group_tests(tests, NULL, NULL) : 77;
}
