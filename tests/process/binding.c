// OMP_PROC_BIND and its like take no processor from the solver, and give it none.
#include "core/check.h"
#include "process/child.h"
#include "process/suites.h"
#include <stdio.h>

// Of the host's own thread; the solver's threads; and the most processors that any thread has.
typedef struct {
    long own, threads, most;
} counts;

static counts count_in(launch how, const char *binding) {
    char environment[128];
    // OpenBLAS then has no threads to be counted.
    snprintf(environment, sizeof environment, "OPENBLAS_NUM_THREADS=1 %s", binding);
    how.environment = environment;
    describe("%s", binding);
    outcome found = child_run(&how);
    expect_equal(found.status, 0);
    char *next = memrchr(found.printed, '\n', strlen(found.printed) - 1); // OpenMP may have warned
    counts read = {.own = strtol(next ? next : found.printed, &next, 10)};
    read.threads = strtol(next, &next, 10);
    read.most = strtol(next, &next, 10);
    return read;
}

static void check_host(const char *program, bool stays_bound) {
    cpu_set_t all, last;
    child_need_processors(&all, &last);
    const counts unbound =
        count_in((launch){program, "processors", .limit = 0}, "OMP_PROC_BIND=false");
    expect_equal(unbound.own, CPU_COUNT(&all));
    const char *binding;
    for (int k = 0; (binding = child_binding(k, &all)); k++) {
        counts found = count_in((launch){program, "processors", .limit = 0}, binding);
        expect(stays_bound ? found.own == 1 || k == 0 : found.own == CPU_COUNT(&all));
        expect_equal(found.threads, unbound.threads);
        expect(found.threads == 1 || found.most == CPU_COUNT(&all));
        found = count_in((launch){program, "processors", .processors = &last}, binding);
        expect(found.own == 1 && found.threads == 1 && found.most == 1);
    }
}

static void host_without_openmp_keeps_its_processors(void) { check_host(HOST_PATH, false); }

static void host_with_openmp_stays_bound_but_workers_do_not(void) {
#ifdef OPENMP_HOST_PATH
    check_host(OPENMP_HOST_PATH, true);
#else
    skip();
#endif
}

static void host_that_pins_itself_is_obeyed(void) {
    const counts found =
        count_in((launch){HOST_PATH, "processors pinned", .limit = 0}, "OMP_PROC_BIND=true");
    expect(found.own == 1 && found.threads == 1);
}

int run_binding_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(host_without_openmp_keeps_its_processors),
        TEST(host_with_openmp_stays_bound_but_workers_do_not),
        TEST(host_that_pins_itself_is_obeyed),
    };
    return cmocka_run_group_tests_name("binding", tests, NULL, NULL);
}
