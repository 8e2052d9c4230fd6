// A host under ulimit -v and ulimit -d gets its answer or SOLVER_NO_MEMORY, and ends.
#include "process/body.h"
#include "process/sweep.h"
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static const char LEAN[] = "OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1";

static long loaded_size(int resource) {
    outcome found = child_run(&(launch){HOST_PATH, "size", .environment = LEAN});
    char *next;
    const long address_space = strtol(found.printed, &next, 10);
    return resource == RLIMIT_AS ? address_space : strtol(next, NULL, 10);
}

static void every_method_ends_under_every_limit(void) {
    for (int k = 0; k < 4 * (SOLVER_JGS2 + 1); k++) {
        const int method = k / 4, threads = 1 + k % 2, resource = k & 2 ? RLIMIT_DATA : RLIMIT_AS;
        char arguments[32];
        snprintf(arguments, sizeof arguments, "%d %d 1", method, threads);
        const launch how = {HOST_PATH, arguments, LEAN, .resource = resource};
        const long least = loaded_size(resource) + MB / 2;
        const long needed = 32 * MB + (method == SOLVER_CD ? 0 : BLAS_BUFFER);
        sweep(how, least, least + needed, child_run(&how).printed);
    }
}

static void blas_threads_without_room_become_one(void) {
    const launch how = {HOST_PATH, "1 1 3", LEAN, .resource = RLIMIT_AS};
    const long least = loaded_size(RLIMIT_AS) + BLAS_BUFFER + 32 * MB;
    for (long limit = least; limit < least + 7 * BLAS_BUFFER; limit += 28 * MB) {
        describe("%ld kB", limit);
        expect(sweep_try(how, limit, NULL));
    }
}

// Where a thread of OpenBLAS's finds no room for its buffer, or takes the last.
static void threads_that_openblas_starts_as_it_loads_cause_no_hang(void) {
    const long least = loaded_size(RLIMIT_AS) + 16 * MB;
    if (least > BLAS_BUFFER) {
        skip(); // this build maps its buffers before the host's first instruction
    }
    const launch how = {HOST_PATH, "0 1 1", "OPENBLAS_NUM_THREADS=2", .resource = RLIMIT_AS};
    const outcome unlimited = child_run(&how);
    for (long limit = least; limit < least + 2 * BLAS_BUFFER; limit += 16 * MB) {
        sweep_try(how, limit, unlimited.printed);
    }
    expect(sweep_try(how, least + 2 * BLAS_BUFFER + 16 * MB, unlimited.printed));
}

static void *repeat(void *b) { return body_repeats(b) ? b : NULL; }

static bool three_repeat_in_little_room(void *data) {
    body *bodies = data;
    char pages[32] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(pages, sizeof pages, file)) {
        return false;
    }
    const rlim_t limit = strtol(pages, NULL, 10) * getpagesize() + 1024L * 60 * MB;
    bool ok = setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) == 0;
    pthread_t threads[3];
    for (int k = 0; k < COUNT(threads); k++) {
        ok &= pthread_create(&threads[k], NULL, repeat, &bodies[k]) == 0;
    }
    for (int k = 0; k < COUNT(threads) && ok; k++) {
        void *result;
        pthread_join(threads[k], &result);
        ok = result != NULL;
    }
    return ok;
}

static void handles_take_turns_at_the_only_buffer(void) {
    const solver_options o = {.method = SOLVER_NEWTON, .threads = 1};
    body bodies[] = {body_create(o), body_create(o), body_create(o)};
    expect(child_confirms(three_repeat_in_little_room, bodies));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(every_method_ends_under_every_limit),
        TEST(blas_threads_without_room_become_one),
        TEST(threads_that_openblas_starts_as_it_loads_cause_no_hang),
        TEST(handles_take_turns_at_the_only_buffer),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests_name("limits", tests, NULL, NULL);
}
