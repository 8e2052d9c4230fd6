// Checks that name the case in hand and let a test go on, so that one run shows every back-end that
// fails. Also memory and random numbers that last for one test.
#ifndef TESTS_CORE_CHECK_H
#define TESTS_CORE_CHECK_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

typedef struct {
    void (*body)(void);
} test_case;

#define TEST(name)                                                                                 \
    {                                                                                              \
#name, check_run, NULL, NULL, &(test_case) { name }                                        \
    }
void check_run(void **state);
// Runs part of a test, and releases what that part took.
void check_scoped(void (*body)(void));

// These two say which case a failure is about.
void describe_backend(const char *name);
__attribute__((format(printf, 1, 2))) void describe(const char *format, ...);

// Each returns whether it held.
#define expect(claim) check_that(claim, __FILE__, __LINE__, "%s", #claim)
#define expect_between(value, low, high) check_between(value, low, high, #value, __FILE__, __LINE__)
#define expect_at_most(value, high)                                                                \
    check_between(value, -INFINITY, high, #value, __FILE__, __LINE__)
#define expect_at_least(value, low) check_between(value, low, INFINITY, #value, __FILE__, __LINE__)
#define expect_equal(value, wanted) check_between(value, wanted, wanted, #value, __FILE__, __LINE__)

__attribute__((format(printf, 4, 5))) bool check_that(bool holds, const char *file, int line,
                                                      const char *format, ...);
bool check_between(double value, double low, double high, const char *text, const char *file,
                   int line);

// Calls `release` when the test ends, newest first.
void at_test_end(void (*release)(void *thing), void *thing);
// Zeroed.
void *scratch(size_t count, size_t size);
double *numbers(int count);
double *copy_of(int count, const double *values);

// Every test starts from the same seed.
void random_seed(uint64_t seed);
double random_between(double low, double high);
int random_below(int count);
int *random_permutation(int count);

// The largest difference, or NaN. A NULL `b` stands for zeros.
double distance(int count, const double *a, const double *b);
bool identical(int count, const double *a, const double *b);

#endif
