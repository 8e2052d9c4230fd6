// A lack of memory in the fuzzer's seeds, which so stay valid. The linker sends the allocations of
// the scene, picture, mesh and fem libraries through this file. The address sanitizer finds leaks.
#include "cli/harness.h"
#include "picture/still.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static long until_failure; // the request that fails, counted from 1

static bool grant(void) {
    if (until_failure > 0 && --until_failure == 0) {
        errno = ENOMEM;
        return false;
    }
    return true;
}

#define WATCH(type, name, parameters, arguments)                                                   \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type watched_##name parameters __asm__("__wrap_" #name);                                       \
    type watched_##name parameters { return grant() ? real_##name arguments : NULL; }

WATCH(void *, malloc, (size_t size), (size))
WATCH(void *, calloc, (size_t count, size_t size), (count, size))
WATCH(void *, realloc, (void *memory, size_t size), (memory, size))
WATCH(char *, strndup, (const char *text, size_t size), (text, size))

static const char *const SEEDS[] = {SEED_FOLDER "/block.json",  SEED_FOLDER "/bodies.json",
                                    SEED_FOLDER "/bricks.json", SEED_FOLDER "/cloth.json",
                                    SEED_FOLDER "/rubber.json", SEED_FOLDER "/sheet.json",
                                    SEED_FOLDER "/sheets.json"};

// Returns whether the call failed, which it must if a request did, and only then.
static bool was_refused(bool failed, const scene_message *message) {
    if (failed && (until_failure != 0 || !strstr(message->text, "memory"))) {
        fail_msg("%s", message->text);
    }
    assert_true(failed || until_failure != 0);
    until_failure = failed ? -1 : until_failure;
    return failed;
}

static void each_allocation_of_the_reader_may_fail(void **state) {
    (void)state;
    for (size_t k = 0; k < sizeof SEEDS / sizeof *SEEDS; k++) {
        long failing = 0;
        do {
            scene_message message = {""};
            until_failure = ++failing;
            scene_description *scene = scene_read(SEEDS[k], &message);
            was_refused(!scene, &message);
            scene_free(scene);
        } while (until_failure < 0);
        until_failure = -1;
        assert_true(failing > 30);
    }
}

// Repeats each call that is refused. Returns the largest displacement.
static double simulate(const scene_description *scene) {
    scene_simulation simulation;
    scene_message message = {""};
    solver_stats stats;
    solver_options options = scene->options;
    options.threads = 1;
    while (was_refused(scene_start(&simulation, scene, &options, &message), &message)) {
        scene_stop(&simulation);
    }
    while (was_refused(scene_prepare(&simulation, &message), &message)) {
    }
    while (simulation.step < 2) {
        was_refused(scene_advance(&simulation, &stats, &message), &message);
    }
    while (scene->mode_count > 0 &&
           was_refused(scene_find_modes(&simulation, &stats, &message), &message)) {
    }
    const double displacement = scene_largest_displacement(&simulation);
    scene_stop(&simulation);
    return displacement;
}

static void a_simulation_goes_on_after_each_failure(void **state) {
    (void)state;
    static const char *const paths[] = {SEED_FOLDER "/block.json", SEED_FOLDER "/bricks.json",
                                        SEED_FOLDER "/cloth.json"};
    for (size_t k = 0; k < sizeof paths / sizeof *paths; k++) {
        until_failure = -1;
        const scene_description *scene = harness_load(paths[k]);
        const double undisturbed = simulate(scene);
        assert_true(undisturbed > 0);
        for (long failing = 1; until_failure < 0; failing++) {
            until_failure = failing;
            assert_near(simulate(scene), undisturbed, 1e-4 * undisturbed);
        }
    }
    until_failure = -1;
}

static void a_picture_is_whole_or_absent(void **state) {
    (void)state;
    scene_simulation simulation;
    scene_message message;
    const scene_description *scene = harness_load(SEED_FOLDER "/cloth.json");
    assert_false(scene_start(&simulation, scene, &scene->options, &message));
    long failing = 0;
    for (bool whole = false; !whole;) {
        size_t size;
        until_failure = ++failing;
        char *png = still_take(&simulation, &size);
        whole = until_failure > 0;
        assert_int_equal(png != NULL, whole);
        free(png);
    }
    until_failure = -1;
    assert_true(failing > 10);
    scene_stop(&simulation);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_allocation_of_the_reader_may_fail),
                                       cmocka_unit_test(a_simulation_goes_on_after_each_failure),
                                       cmocka_unit_test(a_picture_is_whole_or_absent)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
