#include "core/check.h"

#include <stdio.h>

typedef struct belonging {
    void (*release)(void *thing);
    void *thing;
    struct belonging *older;
} belonging;

static belonging *belongings;
static const char *backend_name = "";
static char case_name[200];
static int failures;
static uint64_t random_state;

static void release_belongings(const belonging *kept) {
    while (belongings != kept) {
        belonging *newest = belongings;
        belongings = newest->older;
        newest->release(newest->thing);
        free(newest);
    }
}

void check_run(void **state) {
    release_belongings(NULL); // of a test that was cut short
    failures = 0;
    backend_name = "";
    case_name[0] = '\0';
    random_seed(1);
    ((const test_case *)*state)->body();
    release_belongings(NULL);
    assert_int_equal(failures, 0);
}

void check_scoped(void (*body)(void)) {
    const belonging *kept = belongings;
    body();
    release_belongings(kept);
}

void describe_backend(const char *name) { backend_name = name; }

void describe(const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(case_name, sizeof case_name, format, values);
    va_end(values);
}

bool check_that(bool holds, const char *file, int line, const char *format, ...) {
    enum { MOST_SHOWN = 25 };
    if (!holds && failures++ < MOST_SHOWN) {
        va_list values;
        va_start(values, format);
        print_error("%s:%d: [%s] [%s] ", strrchr(file, '/') + 1, line, backend_name, case_name);
        vprint_error(format, values);
        print_error("\n");
        va_end(values);
    }
    return holds;
}

bool check_between(double value, double low, double high, const char *text, const char *file,
                   int line) {
    return check_that(value >= low && value <= high, file, line,
                      "%s is %.9g, not from %.9g to %.9g", text, value, low, high);
}

void at_test_end(void (*release)(void *thing), void *thing) {
    belonging *newest = malloc(sizeof *newest);
    if (!newest || !thing) {
        abort();
    }
    *newest = (belonging){release, thing, belongings};
    belongings = newest;
}

void *scratch(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    at_test_end(free, memory);
    return memory;
}

double *numbers(int count) { return scratch(count, sizeof(double)); }

double *copy_of(int count, const double *values) {
    return memcpy(numbers(count), values, count * sizeof *values);
}

void random_seed(uint64_t seed) { random_state = seed * 0x9E3779B97F4A7C15U; }

double random_between(double low, double high) {
    random_state ^= random_state << 13;
    random_state ^= random_state >> 7;
    random_state ^= random_state << 17;
    return low + (high - low) * ldexp((double)(random_state >> 11), -53);
}

int random_below(int count) { return (int)random_between(0, count); }

int *random_permutation(int count) {
    int *order = scratch(count, sizeof *order);
    for (int k = 0; k < count; k++) {
        const int other = random_below(k + 1);
        order[k] = order[other];
        order[other] = k;
    }
    return order;
}

double distance(int count, const double *a, const double *b) {
    double largest = 0;
    for (int k = 0; k < count && !isnan(largest); k++) {
        const double gap = fabs(a[k] - (b ? b[k] : 0));
        largest = gap <= largest ? largest : gap;
    }
    return largest;
}

bool identical(int count, const double *a, const double *b) {
    return memcmp((const void *)a, (const void *)b, count * sizeof *a) == 0;
}
