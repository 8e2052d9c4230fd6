// The command under limits on its memory, OpenMP's binding and signals.
#include "cli/harness.h"
#include "core/check.h"
#include "process/sweep.h"
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static void leave_folder(void *unused) {
    (void)unused;
    harness_leave(NULL);
}

static void enter_folder_with_scene(void) {
    assert_int_equal(harness_enter(NULL), 0);
    at_test_end(leave_folder, "");
    harness_write_grid("bar.msh", 3, 4);
    harness_scene("{" HANGING_BAR ", 'time': {'dt': 0.001, 'steps': 1}}");
}

static long least_that_loads(int resource) {
    long least = 0, enough = 64L * BLAS_BUFFER;
    while (enough - least > 16) {
        const launch how = {COMMAND_PATH, "--version", .resource = resource,
                            .limit = (least + enough) / 2};
        if (child_run(&how).status == 0) {
            enough = how.limit;
        } else {
            least = how.limit;
        }
    }
    return enough;
}

static void sweep_of_limits_ends_in_results_or_no_memory(void) {
    const char *const runs[] = {"run scene.json -q --threads 1 --method cc",
                                "run scene.json -q --threads 2 --method cc",
                                "run scene.json -q --threads 1 --method newton",
                                "run scene.json -q --threads 2 --method jgs2",
                                "run scene.json -q --threads 2 --method cd",
                                "compare scene.json -q --threads 2"};
    enter_folder_with_scene();
    for (int k = 0; k < COUNT(runs); k++) {
        const int resource = k % 2 ? RLIMIT_DATA : RLIMIT_AS;
        const long least = least_that_loads(resource);
        sweep((launch){COMMAND_PATH, runs[k], .resource = resource}, least,
              least + BLAS_BUFFER + 32 * MB, "");
    }
}

// Some builds of OpenBLAS want the buffer as they load.
static void limit_below_one_buffer_ends_in_no_memory(void) {
    enter_folder_with_scene();
    const launch how = {COMMAND_PATH, "run scene.json --method newton", .resource = RLIMIT_DATA};
    expect(!sweep_try(how, BLAS_BUFFER, NULL));
}

static long kilobytes_after(const char *text, const char *words) {
    const char *found = strstr(text, words);
    if (!found) {
        fail_msg("no \"%s\" in:\n%s", words, text);
        return 0;
    }
    return (long)(1e9 / 1024 * strtod(found + strlen(words), NULL));
}

// What it asks for is a lower bound, and not far from enough.
static void factor_that_cannot_fit_is_refused_with_its_size(void) {
    enter_folder_with_scene();
    harness_write_grid("bar.msh", 3, 10);
    const char *const runs[] = {"run scene.json -q --threads 1 --method cc",
                                "run scene.json -q --threads 1 --method newton"};
    launch how = {COMMAND_PATH, .resource = RLIMIT_DATA,
                  .limit = least_that_loads(RLIMIT_DATA) + 32 * MB};
    for (int k = 0; k < COUNT(runs); k++) {
        how.arguments = runs[k];
        outcome found = child_run(&how);
        while (found.status == 3 && !strstr(found.printed, "no room for the factor")) {
            how.limit += 8 * MB;
            found = child_run(&how);
        }
        expect_equal(found.status, 3);
        const long needed = kilobytes_after(found.printed, "6050 vertices: it needs at least ");
        const long besides =
            how.limit - kilobytes_after(found.printed, "limits leave ") + k * BLAS_BUFFER;
        expect(!sweep_try(how, besides + needed + MB / 8, NULL));
        expect(sweep_try(how, besides + 2 * needed, NULL));
    }
}

static double threads_used(const char *binding, const cpu_set_t *processors) {
    describe("%s", binding);
    const outcome found = child_run(
        &(launch){COMMAND_PATH, "run scene.json -q -o out", binding, .processors = processors});
    expect_equal(found.status, 0);
    assert_string_equal(found.printed, "");
    return harness_number(harness_json("out/summary.json"), "threads");
}

static void binding_is_ignored_and_taskset_is_not(void) {
    cpu_set_t all, last;
    child_need_processors(&all, &last);
    enter_folder_with_scene();
    const double unbound = threads_used("OMP_PROC_BIND=false", &all);
    const char *binding;
    for (int k = 0; (binding = child_binding(k, &all)); k++) {
        expect_equal(threads_used(binding, &all), unbound);
        expect_equal(threads_used(binding, &last), 1);
    }
    // It loads on whichever processor it finds itself on.
    expect_equal(threads_used("OMP_PLACES={0}", &last), 1);
}

static bool has_ended(pid_t child) {
    siginfo_t facts = {0};
    waitid(P_PID, child, &facts, WEXITED | WNOHANG | WNOWAIT);
    return facts.si_pid != 0;
}

static void second_signal_ends_a_command_that_is_stuck(void) {
    enter_folder_with_scene();
    int ends[2];
    assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
    while (write(ends[1], "full", 4) > 0) {
    }
    fcntl(ends[1], F_SETFL, 0);
    const pid_t child =
        child_start(&(launch){COMMAND_PATH, "run scene.json -o out", .limit = 0}, ends[1]);
    while (!harness_exists("out/picture.png") && !has_ended(child)) {
        usleep(10000);
    }
    int sent = 0;
    for (; !has_ended(child); sent++) {
        kill(child, SIGTERM);
        usleep(200000);
    }
    expect_at_least(sent, 2);
    expect_equal(child_wait(child), 128 + SIGTERM);
    close(ends[0]);
    close(ends[1]);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(sweep_of_limits_ends_in_results_or_no_memory),
        TEST(limit_below_one_buffer_ends_in_no_memory),
        TEST(factor_that_cannot_fit_is_refused_with_its_size),
        TEST(binding_is_ignored_and_taskset_is_not),
        TEST(second_signal_ends_a_command_that_is_stuck),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests_name("command", tests, NULL, NULL);
}
