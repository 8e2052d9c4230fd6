// The start of five scenes of cloth in contact. With the name of a test, it runs that whole scene.
#include "cli/uncrossed.h"

#include <stdio.h>
#include <string.h>

#define COTTON "'material': {'young': 5000, 'poisson': 0.3, 'density': 200}"

static bool whole_runs;

static void run(int first_steps) { uncrossed_run(whole_runs ? 0 : first_steps, NULL); }

static void twist(void **state) {
    (void)state;
    uncrossed_write(harness_outside_scene("cloth/twist.json"));
    run(40);
}

static void fine_twist(void **state) {
    (void)state;
    uncrossed_write(harness_outside_scene("cloth/fine_twist.json"));
    run(30);
}

static void drape(void **state) {
    (void)state;
    uncrossed_write(harness_outside_scene("cloth/drape.json"));
    run(8);
}

static void skirt(void **state) {
    (void)state;
    harness_scene("{'mesh': '" SHARED_DIR
                  "/meshes/skirt.obj', 'shell': {'thickness': 0.001}, " COTTON
                  ", 'gravity': [0, -9.81, 0], 'friction': 0.2, 'obstacles': [{'plane': {'point': "
                  "[0, -0.12, 0], 'normal': [0, 1, 0]}, 'friction': 0.4}], "
                  "'time': {'dt': 0.0166666667, 'steps': 60}}");
    run(6);
}

static void five_sheets(void **state) {
    (void)state;
    char sheets[2048] = "";
    for (int k = 0; k < 5; k++) {
        snprintf(sheets + strlen(sheets), sizeof sheets - strlen(sheets),
                 ", {'mesh': '" SHARED_DIR "/cloth/sheet32.obj', 'shell': {'thickness': 0.001}, "
                 "'rotate': {'axis': [0, 0, 1], 'center': [0, 0, 0], 'degrees': %d}, "
                 "'translate': [0.1, 0.1, %g]}",
                 17 * k + 5, 0.21 + 0.02 * k);
    }
    harness_write_box("box.vtk", CONDENSE_TET4, 2, (double[]){0.2, 0.2, 0.2});
    harness_scene("{" COTTON ", 'bodies': [{'mesh': 'box.vtk', 'material': {'young': 2e4, "
                  "'poisson': 0.3, 'density': 300}}%s], 'gravity': [0, 0, -9.81], 'friction': 0.3, "
                  "'obstacles': [{'plane': {'point': [0, 0, 0], 'normal': [0, 0, 1]}, "
                  "'friction': 0.4}], 'time': {'dt': 0.0166666667, 'steps': 60}}",
                  sheets);
    run(5);
}

int main(int count, char **words) {
    const struct CMUnitTest tests[] = {HARNESS_TEST(twist), HARNESS_TEST(fine_twist),
                                       HARNESS_TEST(drape), HARNESS_TEST(skirt),
                                       HARNESS_TEST(five_sheets)};
    if (!harness_exists(SHARED_DIR "/cloth")) {
        return 77;
    }
    if (count > 1) {
        whole_runs = true;
        cmocka_set_test_filter(words[1]);
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
