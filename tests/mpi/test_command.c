// condense-mpi against condense, and when one of its ranks fails.
#include "cli/harness.h"
#include "core/check.h"
#include "process/child.h"
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define DROP(steps)                                                                                \
    "{" HANGING_BAR ", 'tolerance': 1e-7, 'time': {'dt': 0.02, 'steps': " #steps                   \
    "}, 'obstacles': "                                                                             \
    "[{'plane': {'point': [0, 0, -0.004], 'normal': [0, 0, 1]}, 'friction': 0.3}]}"
#define RUN COMMAND_PATH " run scene.json -o out"

static void leave_folder(void *unused) {
    (void)unused;
    harness_leave(NULL);
}

static void enter_folder(void) {
    assert_int_equal(harness_enter(NULL), 0);
    at_test_end(leave_folder, "");
    harness_write_grid("bar.msh", 3, 6); // 1,519 vertices, which is enough to be distributed
}

static void expect_launch(const char *arguments, int status, const char *printed) {
    const outcome found = child_run(&(launch){LAUNCH_PATH, arguments, .limit = 0});
    const char *first = strstr(found.printed, printed);
    if (found.status != status || !first || strstr(first + 1, printed) ||
        strstr(found.printed, "computed no factor")) {
        fail_msg("%s: expected status %d and one \"%s\", found %d and:\n%s", arguments, status,
                 printed, found.status, found.printed);
    }
}

static void expect_frame_as_alone(int step) {
    size_t count;
    const double *alone = harness_array("alone", step, "displacement", &count);
    const double *found = harness_array("out", step, "displacement", &count);
    expect_at_most(distance((int)count, found, alone), 1e-4 * distance((int)count, alone, NULL));
}

static void contact_on_any_ranks_gives_one_process_answer(void) {
    enter_folder();
    harness_scene(DROP(2));
    harness_expect("run scene.json -o alone", 0, "2 of 2 steps converged");
    expect_at_least(harness_number(harness_step("alone", 2), "contacts"), 10);
    const char *const runs[][2] = {{"-n 1 " RUN, "on 1 rank."},
                                   {"-n 2 " RUN " --out-of-core .", "on 2 ranks."},
                                   {"-n 4 " RUN, "on 4 ranks."}};
    for (int k = 0; k < COUNT(runs); k++) {
        describe("%s", runs[k][1]);
        expect_launch(runs[k][0], 0, runs[k][1]);
        expect_frame_as_alone(2);
    }
}

static void bad_input_ends_all_ranks_with_one_message(void) {
    enter_folder();
    expect_launch("-n 2 " RUN, 2, "scene.json");
    harness_scene(DROP(1));
    harness_expect("run scene.json --out-of-core .", 2, "only condense-mpi");
}

// The rank can start, but has no room for OpenBLAS's buffer.
static void lack_of_memory_on_one_rank_ends_all_and_keeps_the_frames(void) {
    enter_folder();
    harness_scene(DROP(1));
    harness_expect("run scene.json -o out", 0, "1 of 1 steps converged");
    expect_launch("-n 2 " RUN " : -n 1 prlimit --data=120000000 " COMMAND_PATH, 3,
                  "no room for the factor on rank 2");
    expect(harness_exists("out/frame_0001.vtu"));
}

// Returns the job's status. It may have ended before the signal.
static int kill_rank_1_after_frame_2(void) {
    harness_write("noted.sh", "echo $$ >pid; exec '$@'");
    remove("out/frame_0002.vtu");
    const int output = open("output", O_WRONLY | O_TRUNC);
    const pid_t job = child_start(
        &(launch){LAUNCH_PATH, "-n 1 " RUN " : -n 1 sh noted.sh " COMMAND_PATH, .limit = 0},
        output);
    close(output);
    for (int waits = 0; !harness_exists("out/frame_0002.vtu") && waits < 300000; waits++) {
        usleep(100);
    }
    const pid_t rank = (pid_t)strtol(harness_read("pid", NULL), NULL, 10);
    assert_true(rank > 1);
    kill(rank, SIGKILL);
    return child_wait(job);
}

static void after_a_rank_is_killed_other_ranks_resume(void) {
    enter_folder();
    harness_scene("{" HANGING_BAR ", 'tolerance': 1e-7, 'time': {'dt': 0.002, 'steps': 8}}");
    harness_expect("run scene.json -o alone", 0, "8 of 8 steps converged");
    int status = kill_rank_1_after_frame_2();
    for (int tries = 0; harness_exists("out/frame_0008.vtu") && tries < 10; tries++) {
        status = kill_rank_1_after_frame_2();
    }
    expect_equal(status, 128 + SIGKILL);
    expect_frame_as_alone(2);
    expect_launch("-n 3 " RUN " --resume", 0, "Resuming after step");
    expect_frame_as_alone(8);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(contact_on_any_ranks_gives_one_process_answer),
        TEST(bad_input_ends_all_ranks_with_one_message),
        TEST(lack_of_memory_on_one_rank_ends_all_and_keeps_the_frames),
        TEST(after_a_rank_is_killed_other_ranks_resume),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests_name("condense-mpi", tests, NULL, NULL);
}
