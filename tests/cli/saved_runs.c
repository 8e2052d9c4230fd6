// Runs that earlier releases saved still resume, and only with their own scene and mesh.
#include "cli/harness.h"
#include "cli/suites.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define RUN "run scene.json --out out"
#define SCENE(keys) "{" RUBBER ", 'time': {'dt': 0.01, 'steps': 2}, " keys "}"
#define PULL "'force': [1, -0.3, 0]"
#define SPREADS "this release spreads the forces differently"

// The bar in floats, with its far end as a set.
static void write_floats(int first_in_set, double length) {
    condense_mesh *mesh = condense_mesh_grid(3, (int[]){10, 2, 2}, (double[]){length, 0.2, 0.2});
    bool marked[99];
    for (int i = 0; i < 3 * 99; i++) {
        mesh->positions[i] = (float)mesh->positions[i];
        marked[i / 3] = i / 3 % 11 == 10 && i / 3 >= first_in_set;
    }
    harness_write_mesh("floats.msh", mesh, 9, marked);
    condense_mesh_free(mesh);
}

// With the fingerprints that 0.1.0 wrote for them.
static const struct {
    const char *scene;
    unsigned fingerprint;
    const char *note;
} FIRST_FORMAT[] = {
    {SCENE("'mesh': 'bar.msh', 'gravity': [0, 0, -9.81], 'materials': [{'group': 'hard', 'young': "
           "3e6}], 'pins': [{" LEFT_END ", 'axes': 'Zx'}, {'box': [[0, 0, 0], [0.1, 1, 0]]}]"),
     3317596963U, NULL},
    {SCENE("'mesh': 'bar.msh', 'forces': [{'box': [[1, 0, 0], [1, 0.1, 0]], " PULL "}]"),
     2258838450U, NULL},
    {SCENE("'mesh': 'sheet.msh', 'scale': 3, 'pins': [{'box': [[0.3, 0], [0.3, 1]]}], 'forces': "
           "[{'box': [[3, 0], [3, 1]], " PULL "}, {'box': [[2, 0], [3, 0]], " PULL "}]"),
     591977535U, SPREADS},
    {SCENE("'mesh': 'floats.msh', 'pins': [{'box': [[0, 0, 0], [0, 0.2, 0.2]]}], 'gravity': [0, 0, "
           "-1]"),
     565128124U, "this release pins other vertices;"},
    {SCENE("'mesh': 'floats.msh', 'pins': [{'box': [[0, 0, 0], [0, 0.2, 0.2]]}], 'forces': "
           "[{" HARNESS_SET ", " PULL "}]"),
     3627224399U, "pins other vertices and spreads the forces"}};

// Leaves a run that stopped after its first step, with these keys in its journal's first line.
static void stop_run_with(const char *keys) {
    harness_expect(RUN, 0, "");
    const char *steps = strchr(harness_read("out/.condense-steps", NULL), '\n');
    harness_write("out/.condense-steps",
                  "{%s, 'method': 'cc', 'setup_seconds': 0.5, 'threads': 1}%s", keys, steps);
    assert_int_equal(unlink("out/frame_0002.vtu"), 0);
}

static void stop_first_format_run(int index) {
    char keys[64];
    snprintf(keys, sizeof keys, "'format': 1, 'fingerprint': %u", FIRST_FORMAT[index].fingerprint);
    harness_scene("%s", FIRST_FORMAT[index].scene);
    stop_run_with(keys);
}

static void assert_resumes(const char *note) {
    harness_expect(RUN " --resume", 0, "Resuming after step 1 of 2");
    const char *texts[] = {harness_read("output", NULL), harness_read("out/summary.json", NULL)};
    for (int i = 0; i < 2; i++) {
        assert_int_equal(strstr(texts[i], note ? note : "loads have changed") != NULL,
                         note != NULL);
    }
}

static void a_run_of_format_1_resumes_and_says_if_its_loads_differ(void **state) {
    (void)state;
    write_floats(0, 1);
    for (int i = 0; i < (int)(sizeof FIRST_FORMAT / sizeof *FIRST_FORMAT); i++) {
        stop_first_format_run(i);
        assert_resumes(FIRST_FORMAT[i].note);
        harness_expect(RUN " --resume", 0, "2 of 2 steps converged");
    }
}

static void a_run_of_format_1_goes_on_with_or_without_collisions(void **state) {
    (void)state;
    stop_first_format_run(0);
    assert_resumes("began without collisions");
    stop_first_format_run(0);
    harness_scene("{'collisions': false, %s", FIRST_FORMAT[0].scene + 1);
    assert_resumes(NULL);
    assert_null(strstr(harness_read("output", NULL), "collisions"));
}

// 0.1.0 solved both as one plain triangle in plane strain, and moved its corner by 0.000216171.
static void a_run_of_format_1_keeps_the_elements_that_it_began_with(void **state) {
    (void)state;
    static const char SCENE[] = "{'mesh': 'one.inp', 'material': {'young': 1e6, 'poisson': 0.49, "
                                "'density': 1000}, 'time': {'dt': 0.01, 'steps': 2}, 'gravity': "
                                "[10, 0], 'pins': [{'set': 'SIDE'}]%s}";
    static const char PLAIN[] = ", 'order': 1, 'plane_stress': false";
    static const char *const RUNS[][2] = {
        {"4,0.5,0\n5,0.5,0.5\n6,0,0.5\n*ELEMENT,TYPE=CPS6\n1,1,2,3,4,5,6\n*NSET,NSET=SIDE\n1,6,3",
         "'format': 1, 'fingerprint': 3637568258"},
        {"*ELEMENT,TYPE=CPE3\n1,1,2,3\n*NSET,NSET=SIDE\n1,3",
         "'format': 1, 'fingerprint': 472520352"}};
    for (int i = 0; i < 4; i++) {
        harness_write("one.inp", "*NODE\n1,0,0\n2,1,0\n3,0,1\n%s\n", RUNS[i / 2][0]);
        harness_scene(SCENE, PLAIN);
        stop_run_with(RUNS[i / 2][1]);
        harness_scene(SCENE, i % 2 ? PLAIN : "");
        assert_resumes(NULL);
        assert_non_null(strstr(harness_read("output", NULL), "displacement is 0.000216171"));
    }
    harness_scene(SCENE, "");
    assert_int_equal(unlink("out/frame_0001.vtu") + unlink("out/frame_0002.vtu"), 0);
    harness_expect(RUN " --resume", 0, "raised to second order"); // there is nothing to go on from
}

static void a_changed_scene_mesh_or_set_is_refused_in_either_format(void **state) {
    (void)state;
    for (int format = 1; format <= 2; format++) {
        write_floats(0, 1);
        stop_first_format_run(4);
        if (format == 2) {
            harness_expect(RUN, 0, "");
        }
        write_floats(11, 1);
        harness_expect(RUN " --resume", 2, "has changed");
        write_floats(0, 1.000001);
        harness_expect(RUN " --resume", 2, "has changed");
        write_floats(0, 1);
        harness_scene("%s", FIRST_FORMAT[3].scene);
        harness_expect(RUN " --resume", 2, "has changed");
        harness_scene("%s", FIRST_FORMAT[4].scene);
        harness_expect(RUN " --resume", 0, "Resuming");
    }
}

// The fingerprint is one that saved runs hold. No change to the scene's readers may alter it.
static void a_run_of_format_2_resumes_whatever_its_loads_were(void **state) {
    (void)state;
    write_floats(0, 1);
    harness_scene(SCENE("'mesh': 'floats.msh', 'scale': 0.1, 'materials': [{'group': 2, 'young': "
                        "3e6}], 'pins': [{" LEFT_END "}], 'forces': [{" HARNESS_SET ", " PULL
                        "}]"));
    harness_expect(RUN, 0, "");
    assert_int_equal(unlink("out/frame_0002.vtu"), 0);
    assert_resumes(NULL);
    stop_run_with("'format': 2, 'fingerprint': 2462534675, 'pins': 0, 'forces': 0");
    assert_resumes("pins other vertices and spreads the forces");
    stop_run_with("'format': 3");
    harness_expect(RUN " --resume", 2, "a later release");
}

int run_saved_run_tests(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(a_run_of_format_1_resumes_and_says_if_its_loads_differ),
        HARNESS_TEST(a_run_of_format_1_goes_on_with_or_without_collisions),
        HARNESS_TEST(a_run_of_format_1_keeps_the_elements_that_it_began_with),
        HARNESS_TEST(a_changed_scene_mesh_or_set_is_refused_in_either_format),
        HARNESS_TEST(a_run_of_format_2_resumes_whatever_its_loads_were)};
    return cmocka_run_group_tests_name("saved runs", tests, NULL, NULL);
}
