// OpenBLAS's threads and the host's OpenMP.
#include "process/body.h"
#include "process/child.h"
#include "process/suites.h"
#include <dlfcn.h>
#include <pthread.h>

// Looks a name up in whichever OpenBLAS and OpenMP the process has loaded.
#define LOOK_UP(pointer, name)                                                                     \
    memcpy(&(pointer), &(void *){dlsym(RTLD_DEFAULT, name)}, sizeof(void *))

static int get(const char *name) {
    int (*getter)(void);
    LOOK_UP(getter, name);
    return getter ? getter() : -1;
}

static void set(const char *name, int value) {
    void (*setter)(int);
    LOOK_UP(setter, name);
    if (setter) {
        setter(value);
    }
}

typedef struct {
    int values[6];
    cpu_set_t processors;
} settings;

static settings read_settings(void) {
    // Once this is set, OpenBLAS no longer follows OpenMP.
    const int *is_explicit = dlsym(RTLD_DEFAULT, "blas_is_num_threads_set_explicitly");
    const int *most = dlsym(RTLD_DEFAULT, "blas_omp_number_max");
    settings found = {.values = {get("openblas_get_num_threads"), get("omp_get_max_threads"),
                                 get("omp_get_max_active_levels"), get("omp_get_dynamic"),
                                 is_explicit ? *is_explicit : -1, most ? *most : -1}};
    sched_getaffinity(0, sizeof found.processors, &found.processors);
    return found;
}

static bool repeats_and_keeps_settings(void *b) {
    const settings before = read_settings();
    const bool repeated = body_repeats(b);
    const settings after = read_settings();
    return repeated && memcmp(&before, &after, sizeof before) == 0;
}

static body newton_on(int blas_threads) {
    describe("%d BLAS threads", blas_threads);
    return body_create(
        (solver_options){.method = SOLVER_NEWTON, .threads = 1, .blas_threads = blas_threads});
}

static bool repeats_under_unusual_settings(void *b) {
    bool ok = true;
    for (int k = 0; k < 4; k++) {
        set("omp_set_num_threads", k < 2 ? 7 : 1);
        set("omp_set_max_active_levels", 3 * (k % 2));
        set("omp_set_dynamic", k == 1);
        ok &= repeats_and_keeps_settings(b);
    }
    set("openblas_set_num_threads", 2);
    return ok && repeats_and_keeps_settings(b);
}

static void host_settings_are_kept_and_change_no_bit(void) {
    const settings before = read_settings();
    const double *serial = newton_on(1).expected;
    for (int blas_threads = 1; blas_threads <= 3; blas_threads++) {
        body b = newton_on(blas_threads);
        const settings after = read_settings();
        expect(memcmp(&before, &after, sizeof before) == 0);
        expect_at_most(distance(b.p->size, b.expected, serial), 1e-12);
        expect(child_confirms(repeats_under_unusual_settings, &b));
    }
}

static void environment_that_limits_teams_causes_no_hang(void) {
    const char *const environments[] = {"OMP_THREAD_LIMIT=1", "OMP_THREAD_LIMIT=2",
                                        "OMP_DYNAMIC=true", "OMP_MAX_ACTIVE_LEVELS=0",
                                        "OMP_NUM_THREADS=1"};
    for (int k = 0; k < COUNT(environments); k++) {
        describe("%s", environments[k]);
        expect_equal(
            child_run(&(launch){HOST_PATH, "0 0 0", .environment = environments[k]}).status, 0);
        expect_equal(
            child_run(&(launch){HOST_PATH, "1 1 3", .environment = environments[k]}).status, 0);
    }
}

static void *repeat_often(void *b) {
    bool ok = true;
    for (int k = 0; k < 3; k++) {
        ok &= body_repeats(b);
    }
    return ok ? b : NULL;
}

static void handles_with_any_blas_threads_run_together(void) {
    body bodies[] = {body_create((solver_options){.method = SOLVER_JGS2}), newton_on(1),
                     newton_on(1), newton_on(2), newton_on(2)};
    const settings before = read_settings();
    pthread_t threads[COUNT(bodies)];
    for (int k = 0; k < COUNT(bodies); k++) {
        assert_int_equal(pthread_create(&threads[k], NULL, repeat_often, &bodies[k]), 0);
    }
    for (int k = 0; k < COUNT(bodies); k++) {
        void *result;
        pthread_join(threads[k], &result);
        describe("handle %d", k);
        expect(result != NULL);
    }
    const settings after = read_settings();
    expect(memcmp(&before, &after, sizeof before) == 0);
}

static void *solve_while_pinned(void *b) {
    cpu_set_t one, after;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    const bool repeated = body_repeats(b);
    sched_getaffinity(0, sizeof after, &after);
    return repeated && CPU_EQUAL(&one, &after) ? b : NULL;
}

static void pinned_thread_stays_pinned(void) {
    body b = newton_on(1);
    pthread_t thread;
    void *result;
    assert_int_equal(pthread_create(&thread, NULL, solve_while_pinned, &b), 0);
    pthread_join(thread, &result);
    expect(result != NULL);
}

typedef struct {
    body bodies[2];
    bool passed[2];
} region;

static void solve_as_member(void *data) {
    region *r = data;
    const int member = get("omp_get_thread_num");
    const int before = get("omp_get_max_threads");
    r->passed[member] = body_repeats(&r->bodies[member]) && get("omp_get_max_threads") == before;
}

// What `#pragma omp parallel num_threads(2)` compiles to, on the runtime that CHOLMOD brought.
static bool both_members_pass(void *data) {
    region *r = data;
    void (*parallel)(void (*)(void *), void *, unsigned, unsigned);
    LOOK_UP(parallel, "GOMP_parallel");
    parallel(solve_as_member, r, 2, 0);
    return r->passed[0] && r->passed[1];
}

static bool both_pass_with_nested_teams(void *r) {
    set("omp_set_max_active_levels", 2);
    set("openblas_set_num_threads_local", 2);
    return both_members_pass(r);
}

// No child may open a region once this process has had one: GCC's runtime would wait for the team.
static void solves_run_inside_a_parallel_region_and_in_a_child_after_it(void) {
    if (get("omp_get_max_threads") < 0) {
        skip();
    }
    region r = {.bodies = {body_create((solver_options){0}), newton_on(2)}};
    expect(child_confirms(both_pass_with_nested_teams, &r));
    expect(both_members_pass(&r));
    expect(child_confirms(body_repeats, &r.bodies[0]));
    expect(child_confirms(body_repeats, &r.bodies[1]));
}

int run_openmp_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(host_settings_are_kept_and_change_no_bit),
        TEST(environment_that_limits_teams_causes_no_hang),
        TEST(handles_with_any_blas_threads_run_together),
        TEST(pinned_thread_stays_pinned),
        TEST(solves_run_inside_a_parallel_region_and_in_a_child_after_it),
    };
    return cmocka_run_group_tests_name("openmp", tests, NULL, NULL);
}
