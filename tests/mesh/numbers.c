// The decimal parser against the C library's, bit for bit.
#include "mesh/suites.h"

#include "mesh/decimal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void assert_parses_as_strtod(const char *text) {
    double value = NAN;
    const char *end = mesh_parse_decimal(text, &value, &(mesh_spelling){0});
    const double expected = strtod(text, NULL);
    if (!end || *end || value != expected || !signbit(value) != !signbit(expected)) {
        fail_msg("%s gave %a, not %a", text, value, expected);
    }
}

static uint64_t next_random(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return *seed >> 11;
}

static void random_numbers_round_correctly(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 50000; i++) {
        const int spread = i % 8 ? 100 : 1100;
        const double x =
            ldexp((double)next_random(&seed), (int)(next_random(&seed) % spread) * 2 - spread - 53);
        if (!isfinite(nextafter(x, INFINITY))) {
            continue;
        }
        char text[64];
        (void)snprintf(text, sizeof text, "%.*g", 1 + i % 23, i % 2 ? x : -x);
        assert_parses_as_strtod(text);
        // Nearly midway between two doubles, where rounding twice goes wrong.
        (void)snprintf(text, sizeof text, "%.18Le", ((long double)x + nextafter(x, INFINITY)) / 2);
        assert_parses_as_strtod(text);
    }
}

static void unusual_spellings_are_read(void **state) {
    static const char *const numbers[] = {"-0",
                                          "+.5",
                                          "5.",
                                          "1E+2",
                                          "000012.50",
                                          "9007199254740993",
                                          "18446744073709551616",
                                          "4.9e-324",
                                          "1e-99999999999",
                                          "0e99999999999",
                                          "0.000000000000000000000000000000001"};
    static const char *const others[] = {"", ".", "-", "e5", "nan", "inf", "-.e1"};
    (void)state;
    double value = 0;
    mesh_spelling spelling;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        assert_parses_as_strtod(numbers[i]);
    }
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        assert_null(mesh_parse_decimal(others[i], &value, &spelling));
    }
    assert_string_equal(mesh_parse_decimal("-2.5D-1,", &value, &spelling), ",");
    assert_true(value == -0.25 && spelling.digits == 2 && spelling.decimals == 2);
}

int test_numbers(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_numbers_round_correctly),
                                       cmocka_unit_test(unusual_spellings_are_read)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
