#ifndef TESTS_PROCESS_SUITES_H
#define TESTS_PROCESS_SUITES_H

int run_binding_tests(void);
int run_busy_fork_tests(void);
int run_fork_tests(void);
int run_openmp_tests(void);
int run_quota_tests(void);

#endif
