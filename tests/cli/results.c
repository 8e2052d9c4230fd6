// The output folder: what is in it after a run, an interruption, a failure or another run.
#include "cli/harness.h"
#include "cli/suites.h"
#include "scene/simulation.h"

#include <gd.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define RUN "run scene.json --out out"
#define SWING(steps) "{" HANGING_BAR ", 'time': {'dt': 0.01, 'steps': " #steps "}}"

static size_t steps_in_summary(const char *status) {
    const json_t *summary = harness_json("out/summary.json");
    assert_string_equal(harness_text(summary, "status"), status);
    return json_array_size(json_object_get(summary, "steps"));
}

static void assert_same_frames(const char *folder, const char *other, int step) {
    size_t count = 0;
    const double *found = harness_array(folder, step, "Points", &count);
    const double *expected = harness_array(other, step, "Points", &count);
    for (size_t i = 0; i < count; i++) {
        assert_near(found[i], expected[i], 1e-7);
    }
}

static void the_summary_describes_each_step(void **state) {
    (void)state;
    harness_scene(SWING(3));
    harness_expect(RUN " --method newton --threads 1 --quiet", 0, "");
    assert_string_equal(harness_read("output", NULL), "");
    const json_t *summary = harness_json("out/summary.json"), *step = harness_step("out", 3);
    assert_int_equal(steps_in_summary("converged"), 3);
    assert_string_equal(harness_text(summary, "method"), "newton");
    assert_int_equal(harness_number(summary, "threads"), 1);
    assert_true(harness_number(summary, "setup_seconds") > 0);
    assert_string_equal(harness_text(step, "status"), "converged");
    assert_int_equal(harness_number(step, "parts"), 1);
    assert_true(harness_number(step, "iterations") >= 1 &&
                harness_number(step, "factorizations") >= 1);
    assert_true(harness_number(step, "residual") < 0.01 && harness_number(step, "seconds") > 0);
    assert_non_null(
        strstr(harness_read("out/run.pvd", NULL), "\"0.03\" part=\"0\" file=\"frame_0003.vtu\""));
}

static void an_iteration_cap_exits_with_1_and_still_writes(void **state) {
    (void)state;
    harness_scene("{" HANGING_BAR
                  ", 'time': {'dt': 1, 'steps': 2}, 'max_iterations': 1, 'force_tolerance': 1e-9}");
    harness_expect(RUN, 1, "step 1 did not converge");
    assert_int_equal(steps_in_summary("not converged"), 2);
    assert_string_not_equal(harness_text(harness_step("out", 1), "status"), "converged");
    assert_true(harness_number(harness_step("out", 1), "residual") > 1e-9);
    assert_true(harness_exists("out/frame_0002.vtu"));
}

static void a_scene_that_cannot_start_keeps_earlier_results(void **state) {
    (void)state;
    harness_scene(SWING(2));
    harness_expect(RUN, 0, "");
    harness_scene("{" BAR ", 'gravity': [0, 0, -10], 'static': {}}");
    harness_expect(RUN, 2, "pin");
    harness_scene("{" BAR ", 'time': {'dt': 1, 'steps': 1}, 'obstacles': [{'sphere': {'center': "
                  "[0, 0, 0], 'radius': 0.01}}]}");
    harness_expect(RUN, 2, "vertex 0");
    assert_int_equal(steps_in_summary("converged"), 2);
    assert_true(harness_exists("out/frame_0002.vtu"));
}

static void a_shorter_run_removes_only_its_own_stale_files(void **state) {
    (void)state;
    harness_scene(SWING(5));
    harness_expect(RUN " --animation --surfaces", 0, "");
    harness_write("out/notes.txt", "mine");
    harness_write("out/frame_0005.vtu", "replaced by hand");
    assert_int_equal(link("out/frame_0001.vtu", "out/frame_0099.vtu"), 0);
    harness_scene(SWING(2));
    harness_expect(RUN, 0, "");
    assert_false(harness_exists("out/frame_0003.vtu") || harness_exists("out/frame_0004.vtu"));
    assert_false(harness_exists("out/animation.gif") || harness_exists("out/surface_0000.obj"));
    assert_true(harness_exists("out/notes.txt") && harness_exists("out/frame_0099.vtu"));

    harness_scene(SWING(5));
    harness_expect(RUN, 2, "out/frame_0005.vtu is in the way");
    assert_string_equal(harness_read("out/frame_0005.vtu", NULL), "replaced by hand");
    assert_int_equal(steps_in_summary("converged"), 2);
}

// Stops a run that would take far longer than the test, once it is under way.
static int stop_endless_run(const char *arguments, const char *awaited, int signal_number) {
    const pid_t child = harness_start(arguments, 0);
    for (int tries = 0; tries < 60000 && !harness_exists(awaited); tries++) {
        usleep(1000);
    }
    const int second_status = harness_wait(harness_start(RUN, 1));
    kill(child, signal_number);
    const int status = harness_wait(child);
    assert_int_equal(second_status, 2); // the folder was locked
    return status;
}

static void ctrl_c_and_a_kill_leave_a_run_that_resumes(void **state) {
    (void)state;
    harness_scene(SWING(1000000));
    assert_int_equal(stop_endless_run(RUN, "out/frame_0003.vtu", SIGKILL), 128 + SIGKILL);
    char name[64];
    int killed_at = 0;
    do {
        snprintf(name, sizeof name, "out/frame_%04d.vtu", ++killed_at);
    } while (harness_exists(name));
    snprintf(name, sizeof name, "out/frame_%04d.vtu", killed_at + 1);
    assert_int_equal(stop_endless_run(RUN " --resume", name, SIGINT), 130);

    const int steps = (int)steps_in_summary("interrupted");
    assert_true(steps > killed_at);
    assert_int_equal(harness_number(harness_step("out", steps), "step"), steps);
    snprintf(name, sizeof name, "frame_%04d.vtu", steps);
    assert_non_null(strstr(harness_read("out/run.pvd", NULL), name));
    assert_true(harness_exists("out/picture.png"));
}

static void a_resumed_run_ends_where_an_unbroken_one_does(void **state) {
    (void)state;
    const char *const integrators[] = {"backward-euler", "bdf2"};
    for (int i = 0; i < 2; i++) {
        harness_scene("{" BAR ", 'gravity': [0, 0, -10], 'pins': [{" LEFT_END
                      ", 'translate': [0, 0.1, 0]}], 'tolerance': 1e-9,"
                      "'springs': [{'between': [[0, 0, 0], [1, 1, 1]], 'stiffness': 1e3, 'length': "
                      "0.5, 'from_step': 2}],"
                      "'time': {'dt': 0.02, 'steps': 9, 'integrator': '%s'}}",
                      integrators[i]);
        harness_expect("run scene.json --out whole", 0, "");
        harness_expect(RUN " --every 4", 0, "");
        assert_false(harness_exists("out/frame_0007.vtu"));
        assert_int_equal(unlink("out/frame_0009.vtu") | truncate("out/frame_0008.vtu", 5000), 0);
        harness_expect(RUN " --resume", 0, "Resuming after step 4");
        assert_int_equal(steps_in_summary("converged"), 9);
        assert_same_frames("out", "whole", 9);
    }
}

static void resume_refuses_another_scene_mesh_or_method(void **state) {
    (void)state;
    harness_scene(SWING(2));
    harness_expect(RUN " --resume --method newton", 0, "");
    harness_expect(RUN " --resume", 0, "with newton");
    harness_expect(RUN " --resume --method cd", 2, "used newton");
    harness_scene(SWING(3));
    harness_expect(RUN " --resume", 2, "has changed");
    harness_scene(SWING(2));
    harness_write("bar.msh", "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 "
                             "0 1 0\n4 0 0 1\n$EndNodes\n"
                             "$Elements\n1\n1 4 0 1 2 3 4\n$EndElements\n");
    harness_expect(RUN " --resume", 2, "has changed");
    assert_int_equal(steps_in_summary("converged"), 2);
}

// A limit on the size of files fails a write as a full disk does.
static void a_failed_write_damages_no_earlier_frame(void **state) {
    (void)state;
    harness_scene(SWING(3));
    harness_expect(RUN, 0, "");
    size_t size = 0, later_size = 0;
    const char *before = harness_read("out/frame_0002.vtu", &size);
    assert_int_equal(unlink("out/frame_0003.vtu"), 0);
    assert_int_equal(harness_wait(harness_start(RUN " --resume", (long)size / 2)), 3);
    assert_non_null(
        strstr(harness_read("output", NULL), "cannot write out/frame_0003.vtu: File too large"));
    assert_int_equal(steps_in_summary("failed"), 2);
    assert_false(harness_exists("out/frame_0003.vtu") || harness_exists("out/.condense-partial"));
    const char *after = harness_read("out/frame_0002.vtu", &later_size);
    assert_int_equal(later_size, size);
    assert_memory_equal(after, before, size);
    harness_expect(RUN " --resume", 0, "3 of 3 steps converged");
}

// The right end is pushed half way to the left one, and then through it.
static void inverted_elements_are_counted(void **state) {
    (void)state;
    for (int inverted = 0; inverted < 2; inverted++) {
        harness_scene("{'mesh': 'bar.msh', 'material': {'model': 'linear', 'young': 1e6, "
                      "'poisson': 0, 'density': 1}, 'collisions': false, 'static': {'steps': 1}, "
                      "'pins': [{" LEFT_END "}, {" RIGHT_END ", 'translate': [%g, 0, 0]}]}",
                      inverted ? -1.5 : -0.5);
        harness_expect(RUN, 0, inverted ? "inverted elements in the last frame: 240" : "");
        harness_expect(RUN " --resume", 0, "");
        assert_int_equal(harness_number(harness_json("out/summary.json"), "inverted_elements"),
                         240 * inverted);
    }
}

// A frame of this size is measured on one thread while another writes it.
static void a_large_frame_holds_its_own_steps_measures(void **state) {
    (void)state;
    harness_write_grid("bar.msh", 3, 8);
    harness_scene("{'mesh': 'bar.msh', 'material': {'model': 'linear', 'young': 1e6, 'poisson': 0, "
                  "'density': 1}, 'static': {'steps': 2}, 'tolerance': 1e-8, 'pins': [{" LEFT_END
                  "}, {" RIGHT_END ", 'translate': [0.2, 0, 0]}]}");
    harness_expect(RUN, 0, "");
    for (int step = 0; step <= 2; step++) {
        size_t count = 0;
        const double *ratios = harness_array("out", step, "volume_ratio", &count);
        assert_int_equal(count, 6 * 40 * 8 * 8);
        for (size_t i = 0; i < count; i++) {
            assert_near(ratios[i], 1 + 0.1 * step, 1e-5);
        }
    }
}

static void by_default_a_large_body_gets_several_processors(void **state) {
    (void)state;
    cpu_set_t allowed;
    assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    harness_write_grid("bar.msh", 3, 8);
    harness_scene(SWING(1));
    harness_expect(RUN, 0, "");
    assert_int_equal(harness_number(harness_json("out/summary.json"), "threads") > 1,
                     CPU_COUNT(&allowed) > 1);
}

static double processor_seconds_of_children(void) {
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

static void one_thread_uses_one_processor_from_the_start(void **state) {
    (void)state;
    harness_scene(SWING(100));
    const double start = scene_clock(), used_before = processor_seconds_of_children();
    harness_expect(RUN " --threads 1", 0, "");
    assert_true(processor_seconds_of_children() - used_before <= 1.1 * (scene_clock() - start));
}

// Where the pixels of one hue are, on average, left of the colour bar.
static void find_hue(gdImagePtr image, bool red, double place[2]) {
    int count = 0;
    place[0] = place[1] = 0;
    for (int i = 0; i < image->sx * image->sy; i++) {
        const int x = i % image->sx, y = i / image->sx,
                  colour = gdImageGetTrueColorPixel(image, x, y);
        const int warmth = gdTrueColorGetRed(colour) - gdTrueColorGetBlue(colour);
        if (x < image->sx * 0.85 && (red ? warmth : -warmth) > 60) {
            place[0] += x;
            place[1] += y;
            count++;
        }
    }
    assert_true(count > 1000);
    place[0] /= count;
    place[1] /= count;
}

static void the_picture_has_gravity_down_and_stress_at_the_support(void **state) {
    (void)state;
    harness_scene("{" BAR ", 'gravity': [10, 0, 0], 'pins': [{" LEFT_END
                  "}], 'static': {'steps': 2}}");
    harness_expect(RUN " --animation", 0, "");
    gdImagePtr images[] = {gdImageCreateFromFile("out/picture.png"),
                           gdImageCreateFromFile("out/animation.gif")};
    assert_true(images[0] && images[1]);
    double stressed[2], relaxed[2];
    find_hue(images[0], true, stressed);
    find_hue(images[0], false, relaxed);
    assert_true(stressed[1] + 100 < relaxed[1]);
    assert_near(stressed[0], relaxed[0], 20);
    find_hue(images[1], false, relaxed); // its first frame has no load
    gdImageDestroy(images[0]);
    gdImageDestroy(images[1]);
}

static void compare_reports_every_method_and_keeps_to_its_time(void **state) {
    (void)state;
    harness_scene(SWING(2));
    harness_expect("compare scene.json --out out", 0, "jgs2");
    const char *table = harness_read("out/compare.csv", NULL);
    const char *const rows[] = {"\nnewton,converged,2,2,2", "\ncc,converged", "\njgs2,converged",
                                "\ncd,converged"};
    for (int i = 0; i < 4; i++) {
        assert_non_null(strstr(table, rows[i]));
    }
    assert_non_null(strstr(harness_read("out/compare.svg", NULL), "#0072B2")); // cc's line
    harness_scene(SWING(1000000));
    harness_expect("compare scene.json --out out --seconds 0.02", 1, "out of time");
}

int run_results_tests(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(the_summary_describes_each_step),
        HARNESS_TEST(an_iteration_cap_exits_with_1_and_still_writes),
        HARNESS_TEST(a_scene_that_cannot_start_keeps_earlier_results),
        HARNESS_TEST(a_shorter_run_removes_only_its_own_stale_files),
        HARNESS_TEST(ctrl_c_and_a_kill_leave_a_run_that_resumes),
        HARNESS_TEST(a_resumed_run_ends_where_an_unbroken_one_does),
        HARNESS_TEST(resume_refuses_another_scene_mesh_or_method),
        HARNESS_TEST(a_failed_write_damages_no_earlier_frame),
        HARNESS_TEST(inverted_elements_are_counted),
        HARNESS_TEST(a_large_frame_holds_its_own_steps_measures),
        HARNESS_TEST(by_default_a_large_body_gets_several_processors),
        HARNESS_TEST(one_thread_uses_one_processor_from_the_start),
        HARNESS_TEST(the_picture_has_gravity_down_and_stress_at_the_support),
        HARNESS_TEST(compare_reports_every_method_and_keeps_to_its_time)};
    return cmocka_run_group_tests_name("results", tests, NULL, NULL);
}
