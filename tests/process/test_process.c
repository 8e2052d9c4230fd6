// No hang and no side effect in someone else's process. The argument is "busy", or a filter.
#include "core/check.h"
#include "process/suites.h"

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "busy") == 0) {
        return run_busy_fork_tests();
    }
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    int failures = run_openmp_tests();
    failures += run_fork_tests();
    failures += run_binding_tests();
    failures += run_quota_tests();
    return failures;
}
